import subprocess
import sys

import pytest

from tests.inputs.lists import read_vocabulary
from tests.shared import ROOT
from wordtide.errors import WordtideError
from wordtide.inputs.layout import Layout
from wordtide.terms.term import Term
from wordtide.terms.words import Language


def typed(path, **options):
    return [term.typed for term in read_vocabulary(path, Language(), Layout(**options))]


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
        "war\t1.5\t[1, 2]\nhard drive\t0.5\t[0, 1]\nnull\t1\t[1, 1]\n",
        'word,notes\nwar,"a\tb"\nhard drive,c\td\nnull,\n',
        "Code\tTitle\tDescription\n1-1\twar\tA, b\n1-2\thard drive\tC\n1-3\tnull\tD\n",
        "Mine\n#\tword\tnotes\n1\twar\tx\n2\thard drive\ty\n3\tnull\tz\n",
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
        ("word count\nwar 12\nhard drive 7\n", "line 1: .*tab or comma"),
        ("word,count\nWashington, D.C.,3\n", "line 2: .*quotes around"),
        ("war\tWar\n\tPeace\n", "line 2: there is a title but no term"),
        ("war\n" + "x" * 301, "line 2: .*limit of 300"),
    ],
)
def test_a_faulty_list_is_refused_with_the_edit_to_make(saved, content, message):
    with pytest.raises(WordtideError, match=message):
        read_vocabulary(saved(content), Language())


SKILLS = (
    'uri,level,label,synonyms\nu:a,low,war,"a fight\nthe strife\nbig row"\nu:b,top,peace,calm\n'
)


@pytest.mark.parametrize(
    ("content", "given", "asked", "settled"),
    [
        (SKILLS, {}, "'label'.*--columns", {"columns": ("label",)}),
        (SKILLS, {"columns": ("3",)}, "--header", {"header": True}),
        ("war,x\npeace,y\n", {"columns": ("1",)}, "--no-header", {"header": False}),
        ("Skill,Field,Uses\nwar,x,3\npeace,y,4\n", {}, "'Field'.*--columns", {"columns": ("1",)}),
        ("term\tAcademic year\nwar\tWar\npeace\n", {}, "--header", {"header": True}),
        (
            "Job Code\tSkill\n1-a\twar\n1-b\tpeace\n",
            {"columns": ("2",)},
            "--header",
            {"header": True},
        ),
        ("12\twar\n7\tpeace\n", {}, "columns 1, 2.*--columns", {"columns": ("2",)}),
    ],
)
def test_a_doubtful_list_names_the_option_that_settles_it(saved, content, given, asked, settled):
    with pytest.raises(WordtideError, match=asked):
        typed(saved(content), **given)
    assert typed(saved(content), **given, **settled) == ["war", "peace"]


def test_any_column_can_be_chosen_with_its_titles(saved):
    path = saved("Code,Title,Example\n1,Farmers,harvest\n2,Landlords,rent\n")
    assert typed(path) == ["Farmers", "Landlords"]
    chosen = read_vocabulary(path, Language(), Layout(columns=("example", "title")))
    assert chosen == [Term("harvest", "Farmers", "harvest"), Term("rent", "Landlords", "rent")]


def test_reading_a_plain_list_loads_no_array_or_table_library(saved):
    path = saved("war\nWashington, D.C.\nmercury\tMercury (element)\n")
    code = f"""
import pathlib, sys
from wordtide.inputs.vocabulary import Language, Layout, read_list
print(len(read_list(pathlib.Path({str(path)!r}), Language(), Layout())[0]))
print({{'numpy', 'polars', 'pyarrow', 'clevercsv', 'python_calamine'}} & set(sys.modules))"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT)
    assert output.split() == [b"3", b"set()"]


def test_a_row_of_group_names_may_stand_above_the_header(saved):
    assert typed(saved("Details,Values\nterm,count\nwar,1200\npeace,35\n")) == ["war", "peace"]
