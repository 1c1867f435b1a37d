import subprocess
import sys

import pytest

from tests.shared import ROOT
from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term, read_vocabulary
from wordtide.terms.words import Language


def typed(path):
    return [term.typed for term in read_vocabulary(path, Language())]


@pytest.mark.parametrize(
    "lines",
    [
        ["Washington, D.C."],
        ["Diana,_Princess_of_Wales", "Charles,_Prince_of_Wales"],
        ["Paris, 1919", "war"],
        ["September 11, 2001", "July 4, 1776"],
        ["10,000 Maniacs", "1,2-Dichloroethane"],
        ["Apollo 11", "Apollo 13"],
        ["null", "NA", "nan"],
        ["1914", "1918", "war"],
        ["war", "1914", "1918"],
        ["title", "article", "word", "term", "word"],
        ['"Weird Al" Yankovic', '12" single', "Mercury (planet)", "AC/DC", "Steins;Gate"],
        ["word"],
    ],
)
def test_each_line_is_one_term_whatever_it_holds(saved, lines):
    assert typed(saved("\n".join(lines))) == lines


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# mine\r\n war \r\n\r\n#old\r\n\thard drive\r\nnull",
        "Word\nwar\nhard drive\nnull\n",
        "My list\n\nterm\nwar\nhard drive\nnull\n",
        "war,\nhard drive,\nnull\n",
        '"war";;\n"hard drive";;\n;;\n"null";;\n',
        "war,12\nhard drive,NA\nnull,3\nTotal,15\n",
        "war, 12\nhard drive, 7\nnull, 3\n",
        "war\t12\nhard drive\t7\nnull\t3\n",
        "1\twar\n2\thard drive\n3\tnull\n",
        "Counts\n\n12;war\n7;hard drive\n3;null\n",
        ",0\n0,war\n1,hard drive\n2,null\n",
        '"","x"\n"1","war"\n"2","hard drive"\n"3","null"\n',
        "Skill,Uses\nwar,12\nhard drive,7\nnull,3\n",
        "war\nhard drive,7\nnull,3\n",
        "article,topic\nwar,x\nhard drive,y\nnull,z\n",
        "group,word\nx,war\ny,hard drive\nz,null\n",
        "Report\nBy,me\n#,TERM,notes\n1,war,a\n2,hard drive\n3,null,b,c\n",
        "word\tnotes\nwar\tsure\nhard drive\nnull\todd\n",
    ],
)
def test_a_list_saved_from_a_spreadsheet_gives_just_its_terms(saved, content):
    expected = [Term(word, None, word, ()) for word in ("war", "hard drive", "null")]
    assert read_vocabulary(saved(content), Language()) == expected


@pytest.mark.parametrize(
    "content",
    [
        "DC\twashington, D.C.\nPlane\t\tplane (geometry)\tAirplane\nHard_Drive\n",
        "word\nDC\twashington, D.C.\nPlane\t\tplane (geometry)|Airplane\nHard_Drive\n",
        'senses,word,article\n,DC,"washington, D.C."\n'
        "plane (geometry) | Airplane,Plane\n,Hard_Drive",
    ],
)
def test_titles_and_senses_come_after_tabs_or_under_their_names(saved, content):
    assert read_vocabulary(saved(content), Language()) == [
        Term("dc", "Washington,_D.C.", "DC", ()),
        Term("plane", None, "Plane", ("Plane_(geometry)", "Airplane")),
        Term("hard drive", None, "Hard_Drive", ()),
    ]


def test_the_term_word_can_come_first_with_a_title_a_count_or_a_header(saved):
    for content in ("word\tMicrosoft Word\nwar\n", "word,3\nwar,4\n", "word\nword\nwar\n"):
        assert typed(saved(content)) == ["word", "war"]


def test_total_is_a_term_unless_it_sums_the_rest(saved):
    assert typed(saved("war,5\npeace,4\ntotal,3\n")) == ["war", "peace", "total"]


def test_a_number_can_have_a_title(saved):
    assert (
        read_vocabulary(saved("1984\tNineteen Eighty-Four"), Language())[0].title
        == "Nineteen_Eighty-Four"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing yet\n", "holds no terms"),
        ("word,count\n,3\n", "holds no terms"),
        ("war,peace,love\n", "line 1: more than one column.*one term on each line"),
        ("term\tAcademic year\nwar\tWar\n", "line 1: this could be a header"),
        ("12\twar\n7\tpeace\n", "line 1: the numbers could be terms or counts"),
        ("word count\nwar 12\nhard drive 7\n", "line 1: .*tab or comma"),
        ("word,count\nWashington, D.C.,3\n", "line 2: .*quotes around"),
        ("war\tWar\n\tPeace\n", "line 2: there is a title but no term"),
        ("war\n" + "x" * 301, "line 2: .*limit of 300"),
    ],
)
def test_a_doubtful_list_is_refused_with_the_edit_to_make(saved, content, message):
    with pytest.raises(WordtideError, match=message) as refusal:
        read_vocabulary(saved(content), Language())
    assert "--" not in str(refusal.value).partition("mine.csv")[2]


def test_reading_a_vocabulary_loads_no_array_library():
    code = "import sys, wordtide.inputs.vocabulary; print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"
