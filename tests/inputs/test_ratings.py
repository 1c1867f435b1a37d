import csv
import io
import random

import pytest

from tests.shared import DATA, needs_data
from wordtide.errors import UsageError, WordtideError
from wordtide.inputs.layout import Layout
from wordtide.inputs.ratings import read_ratings

CLEAN = [("war", "peace", 2.75), ("null", "NA", 1.0), ("nan", "nan", 3.125)]
BODY = "war,peace,2.75\nnull,NA,1\nnan,nan,3.125\n"
SAVED_AS = {
    "bare": BODY,
    "bom and crlf": "\ufeffWORD 1,Word 2,Score\r\n" + BODY.replace("\n", "\r\n"),
    "cr": BODY.replace("\n", "\r"),
    "aligned": "war    peace  2.75\nnull   NA     1\nnan    nan    3.125",
    "spaces and decimal commas": "war peace 2,75\nnull NA 1\nnan nan 3,125\n",
    "sep line": "sep=|\n" + BODY.replace(",", "|"),
    "title and unknown names": "Study 2, spring\nRaters,12\n\nWort,Partner,Note\n" + BODY,
    "title and no names": "Study 2, spring\n\n" + BODY,
    "units and total": "word1,word2,score\n,,(points)\n" + BODY + "Total,,7",
    "comments": '# he said, "no\n#old,row,3\n' + BODY + "# end\n",
    "commented header": "# word1,word2,n,human\n"
    + "war,peace,9,2.75\nnull,NA,8,1\nnan,nan,9,3.125\n",
    "bare index": "1,war,peace,2.75\n2,null,NA,1\n3,nan,nan,3.125\n",
    "filtered index": ",a,b,c\n7,war,peace,2.75\n2,null,NA,1\n9,nan,nan,3.125\n",
    "from R": '"a" "b" "c"\n"1" "war" "peace" 2.75\n"2" "null" "NA" 1\n"3" "nan" "nan" 3.125\n',
    "labels first": "p1,N,war,peace,2.75\np2,N,null,NA,1\np3,V,nan,nan,3.125\n",
    "reversed": "sim,word_b,word_a\n2.75,peace,war\n1,NA,null\n3.125,nan,nan\n",
    "ragged": "war\tpeace\t2.75\tsure; quite\nnull\tNA\t1\nnan\tnan\t3.125\t\t\n",
    "parts of speech": "war-n peace-n 2.75\nnull-j NA-n 1\nnan-v nan-n 3.125\n",
    "mean, then raters": "war,peace,2.75,2,3.5\nnull,NA,1,0,2\nnan,nan,3.125,3,3.25\n",
    "raters, then mean": "war,peace,2,3.5,2.75\nnull,NA,0,2,1\nnan,nan,3,3.25,3.125\n",
    "mean, spread, raters": "war peace 2.75 0.8 2 3.5\nnull NA 1 1 0 2 1\nnan nan 3.125 0 3 3.25",
    "one name for all raters": "WORD1 WORD2 AVG_SCORE STD SCORES..\n"
    + "war peace 2.75 0.8 2 3.5\nnull NA 1 1 0 2\nnan nan 3.125 0.1 3 3.25\n",
    "joined files": "word1,word2,sim\nwar,peace,2.75\nword1,word2,sim\nnull,NA,1\nnan,nan,3.125",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_gives_the_same_ratings_however_it_was_saved(saved, form):
    assert read_ratings(saved(SAVED_AS[form]), Layout()).rows() == CLEAN


@pytest.mark.parametrize("seed", range(150))
def test_whatever_a_csv_writer_saves_is_read_back(saved, seed):
    pick = random.Random(seed).choice
    terms = ["war", "hard drive", "Washington, D.C.", "null", 'the "Rock"', "中国", "Steins;Gate"]
    rated = [(pick(terms), pick(terms), pick(range(80)) / 8) for _ in range(pick([2, 5, 40]))]
    decimal, has_index = pick(".,"), pick([True, False])
    rows = [
        [n] * has_index + [a, b, str(r).replace(".", decimal)] for n, (a, b, r) in enumerate(rated)
    ]
    names = pick([[], ["word1", "word2", "score"], ["Stimulus", "Partner", "Mittel"]])
    above = pick([[], [["Ratings of May"], []]]) + [[""] * has_index + names] * bool(names)
    text = io.StringIO()
    quoting = pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=pick(",;\t"), quoting=quoting).writerows(above + rows)
    assert read_ratings(saved(text.getvalue()), Layout()).rows() == rated


def test_a_suffix_stays_unless_every_term_has_one(saved):
    assert read_ratings(saved("type-n,war,1\n"), Layout()).rows() == [("type-n", "war", 1.0)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no rated pairs"),
        ("word1,word2,score\n", "holds no rated pairs"),
        ("war,peace\ncat,dog\n", "holds no rated pairs"),
        ("0,war,peace\n1,cat,dog\n", "no column holds the ratings"),
        ("war,peace,1,7\ncat,dog,3,2\n", "columns 3, 4 could each hold the ratings.*--columns"),
        ("war,peace,1,7,2\ncat,dog,3,2,9\n", "columns 3, 4, 5 could each hold the ratings"),
        ("war,peace,\n" + BODY, "line 1: the row lacks a rating"),
        ("war,peace,#DIV/0!\n" + BODY, "line 1: '#DIV/0!' is not a number"),
        (BODY + "cat,dog,inf\n", "line 4: 'inf' is not a number"),
        (BODY + "cat,dog,1e999\n", "line 4: '1e999' is not a number"),
        (BODY + ",dog,2\n", "line 4: the row lacks a term"),
        ("word1,word2,score\n" + BODY + "cat,dog,3,5\n", "line 5: .*quotes around"),
        ("hard drive disk 3.5\nice cream cone 2.5\n", "line 1: spaces alone"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(saved, content, message):
    with pytest.raises(WordtideError, match=f"mine.csv.*{message}"):
        read_ratings(saved(content), Layout())


@pytest.mark.parametrize("columns", [("1", "2", "4"), ("One", "TWO", "late")])
def test_columns_are_chosen_by_name_or_number(saved, columns):
    path = saved("one,two,early,late\nwar,peace,1,7\n")
    assert read_ratings(path, Layout(columns=columns)).rows() == [("war", "peace", 7.0)]


def test_wrong_columns_are_answered_with_the_right_ones(saved):
    path = saved("word1,word2,score\n" + BODY)
    with pytest.raises(WordtideError, match=r"no column 'sim'.*1 to 3.*'score'"):
        read_ratings(path, Layout(columns=("word1", "word2", "sim")))
    with pytest.raises(UsageError, match="FIRST,SECOND,RATING"):
        read_ratings(path, Layout(columns=("1", "2")))
    with pytest.raises(UsageError, match="twice"):
        read_ratings(path, Layout(columns=("1", "word1", "3")))


@needs_data
@pytest.mark.parametrize(
    ("name", "pairs", "separator", "rating_column"),
    [
        ("cooccurrence-paper-table.tsv", 30, "\t", 2),
        ("mc-30.tsv", 30, "\t", 2),
        ("men-dev.txt", 2000, " ", 2),
        ("mturk-287.csv", 287, ",", 2),
        ("simlex-999.txt", 999, "\t", 3),
        ("layouts/mc-30-semicolons.csv", 30, ";", 2),
        ("layouts/mturk-285-comments.tsv", 285, "\t", 2),
        ("layouts/mturk-287-index-column.csv", 287, ",", 3),
        ("layouts/simlex-999-comment-header.txt", 999, "\t", 2),
        ("layouts/simverb-500-ragged.txt", 500, "\t", 3),
    ],
)
def test_published_ratings_are_read_without_options(name, pairs, separator, rating_column):
    path = DATA / "ratings" / name
    rows = [line.split(separator) for line in path.read_text().splitlines()[-pairs:]]
    first, end = int("index" in name), -2 if name == "men-dev.txt" else None
    expected = [(r[first][:end], r[first + 1][:end], float(r[rating_column])) for r in rows]
    assert read_ratings(path, Layout()).rows() == expected
