import pytest

from wordtide.errors import WordtideError
from wordtide.inputs.layout import Layout
from wordtide.inputs.pairs import read_pairs


def terms(path, **options):
    found = read_pairs(path, Layout(**options))
    return found.frame.select(found.first, found.second).rows()


def test_the_users_columns_come_back_as_text_in_their_order(saved):
    path = saved('id;Term A;note;Term B;\n007;War;"two\n# lines";peace;\n008;null;;NA;\n')
    found = read_pairs(path, Layout())
    assert (found.first, found.second) == ("Term A", "Term B")
    assert found.frame.to_dict(as_series=False) == {
        "id": ["007", "008"],
        "Term A": ["War", "null"],
        "note": ["two\n# lines", ""],
        "Term B": ["peace", "NA"],
    }


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("war,peace,1.50\n", ["word_a", "word_b", "column_3"]),
        (",0,1\n0,war,peace\n", ["column_1", "0", "1"]),
        ("word1,word2,n,N\nwar,peace,1,2\n", ["word1", "word2", "n", "N_4"]),
        ("#,skill,job\n1,war,peace\n", ["#", "skill", "job"]),
    ],
)
def test_every_column_gets_a_name_of_its_own(saved, content, names):
    assert read_pairs(saved(content), Layout()).frame.columns == names
    assert terms(saved(content)) == [("war", "peace")]


def test_repeats_self_pairs_hashtags_and_empty_terms_are_kept(saved):
    rows = [("cat", ""), ("w0", "w1"), ("w1", "w2"), ("w1", "w2"), ("war", "war")]
    rows += [("#metoo", "women"), ("1984", "orwell"), ("", "dog")]
    assert terms(saved("".join(f"{a},{b}\n" for a, b in rows))) == rows


@pytest.mark.parametrize(
    "content",
    [
        'My pairs\nhard drive,"Washington, D.C."\n\n,\nwar,peace',
        'My pairs,\n,\n"hard drive" , "Washington, D.C." \nwar, peace',
        "hard drive;Washington, D.C.\nwar;peace\n",
        "hard drive\tWashington, D.C.\nwar\tpeace\n",
        '"hard drive" "Washington, D.C."\nwar peace\n',
        'hard drive,"Washington, D.C.",odd; check\nwar,peace,fine; done\n',
    ],
)
def test_spaces_and_commas_inside_terms_survive(saved, content):
    assert terms(saved(content)) == [("hard drive", "Washington, D.C."), ("war", "peace")]


def test_a_first_row_that_could_be_names_or_a_pair_needs_an_option(saved):
    path = saved("left,right\nwar,peace\n")
    with pytest.raises(WordtideError, match=r"line 1: .*--header or --no-header"):
        terms(path)
    assert terms(path, header=True) == [("war", "peace")]
    assert terms(path, header=False) == [("left", "right"), ("war", "peace")]


def test_three_named_columns_of_words_need_an_option(saved):
    path = saved("field,skill,job,n\nit,sql,analyst,3\n")
    with pytest.raises(WordtideError, match=r"'field', 'skill', 'job'.*--columns"):
        terms(path)
    assert terms(path, columns=("job", "skill")) == [("analyst", "sql")]


def test_a_column_of_numbers_holds_terms_when_it_is_chosen(saved):
    path = saved("war,peace\nwar,1918\n")
    assert terms(path, columns=("1", "2")) == [("war", "peace"), ("war", "1918")]


def test_a_third_word_between_spaces_needs_an_option(saved):
    path = saved("war peace\nhard drive disk\n")
    with pytest.raises(WordtideError, match=r"line 2: .*--separator space"):
        terms(path)
    assert terms(path, separator="space") == [("war", "peace"), ("hard", "drive")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("war\npeace\n", "holds no pairs"),
        ("word2,score\nwar,3\n", "no column holds a second term"),
        ("war,peace\ncat,dog\nWashington, D.C.,city\n", "line 3: .*quotes around"),
        ('war,peace\n"cat,dog\nsun,moon\n', "line 2: a quote"),
        ('war,peace\n"cat,dog\nsun",moon\n', "line 2: .*runs over a line end"),
        ("war,peace\ncat," + "x" * 301, "line 2: .*limit of 300"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(saved, content, message):
    with pytest.raises(WordtideError, match=message):
        terms(saved(content))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("first", [("(c)", "(r)"), ("# of votes", "ballots"), ("total", "100")])
def test_a_pair_is_never_taken_for_a_comment_units_or_a_total(saved, first, separator):
    rows = [first, ("war", "peace"), ("cat", "dog"), first]
    lines = [separator.join(row) for row in [("word1", "word2"), *rows]]
    assert terms(saved("\n".join(["# mine,yours", *lines, "# checked, twice"]))) == rows


def test_a_hash_may_head_the_row_numbers_between_tabs(saved):
    found = read_pairs(saved("#\tword1\tword2\n1\twar\tpeace\n"), Layout())
    assert found.frame.columns == ["#", "word1", "word2"]


def test_a_cell_beside_the_terms_may_hold_a_whole_document(saved):
    text = "One line, of many.\n" * 20_000 + "End"
    path = saved(f'word1,word2,text\nwar,peace,"{text}"\ncat,dog,short\n')
    assert read_pairs(path, Layout()).frame["text"].to_list() == [text, "short"]


@pytest.mark.parametrize("row", ["(c),,", "Star Wars: Rebels,,", "mean,,3", "# of votes,2020,"])
def test_a_row_that_lacks_a_word_comes_back_from_either_end(saved, row):
    found = terms(saved(f"word1,word2,n\n{row}\nwar,peace,1\ncat,dog,5\n\n{row}\n"))
    assert found[0] == found[3] == tuple(row.split(",")[:2])


def test_the_words_are_the_terms_in_a_file_that_also_names_their_articles(saved):
    path = saved("article_a,article_b,word_a,word_b\nWar,Peace,wars,peaceful\n")
    assert terms(path) == [("wars", "peaceful")]
