"""When two spellings are the same word, and which language says so."""

import random
import unicodedata

import duckdb
import pyarrow as pa
import pytest

from tests import dumps
from tests.dumps import DAYS, YEARS, build, rows, wobbling
from wordtide import Wordtide
from wordtide.errors import WordtideError
from wordtide.terms.folding import folding_values
from wordtide.terms.words import Language, fold, lower_case, variants
from wordtide.warehouse import sql

SAME = {
    "λόγος": ["ΛΌΓΟΣ", "λόγοσ", "λο\u0301γος"],
    "blessing": ["bleſſing", "Blesſing"],
    "office": ["oﬃce", "of\u00adﬁce", "ＯＦＦＩＣＥ"],
    "café": ["cafe\u0301", "CAFE\u0301", "\u200ecafé"],
    "quelqu'un": ["quelqu’un", "quelquʼun"],
    "что-то": ["Что\u2011то"],
    "maße": ["MAẞE"],
    "masse": ["MASSE"],
    "istanbul": ["İstanbul", "I\u0307stanbul"],
}


def awkward_terms():
    dice = random.Random(0)
    letters = [c for c in map(chr, range(1, 0x3400)) if unicodedata.category(c) != "Cn"]
    pool = [*list(variants())[:200], *"IiİıΣσςαa '_-\u0307\u0301\u0345" * 10]
    return [f"α{c}" for c in letters] + ["".join(dice.choices(pool, k=5)) for _ in range(3000)]


@pytest.mark.parametrize("code", ["en", "tr"])
def test_the_macro_folds_as_python_does(code):
    language, terms, connection = Language(code), awkward_terms(), duckdb.connect()
    sql.Query("macros/word_of", **folding_values(language)).on(connection)
    connection.register("typed", pa.table({"term": terms}))
    found = connection.sql(f"select {sql.INTERNAL}.word_of(term) from typed").fetchall()
    assert [word for (word,) in found] == list(map(language.word_of, terms))


def test_a_word_is_its_own_spelling_and_can_be_found_from_a_staged_token():
    for term in awkward_terms():
        assert fold(term) == fold(fold(term)) == fold(lower_case(term)), ascii(term)


def test_only_turkic_languages_have_a_dotless_i():
    assert [Language("tr").word_of(term) for term in ("IRMAK", "İzmir")] == ["ırmak", "izmir"]
    assert Language("de").word_of("IRMAK") == "irmak"


@pytest.fixture(scope="module")
def spelled(tmp_path_factory):
    root = tmp_path_factory.mktemp("spelled")
    counts = wobbling(
        [[spelling] for word, others in SAME.items() for spelling in (word, *others)], YEARS
    )
    counts["ſeldom"] = dict.fromkeys(YEARS[::2], 1)
    pairs = {"bleſſing oﬃce": {1950: 2}, "Blessing office": {1950: 1}, "café ſeldom": {1960: 5}}
    dumps.write_totals(root / "dumps"), dumps.write_ngrams(root / "dumps", counts)
    dumps.write_ngrams(root / "dumps", pairs, n=2)
    build(root, settings=f"[lexicon]\nsize = {len(SAME)}").close()
    return Wordtide(root), counts


def test_spellings_are_summed_under_their_word(spelled):
    tide, counts = spelled
    found = tide.sql("select word, match_count from word_years where year = 1950").rows()
    assert dict(found) == {w: sum(counts[s][1950] for s in (w, *SAME[w])) for w in SAME}
    assert tide.sql("from bigrams").rows() == [("blessing", "office", 3, [1950])]


def test_any_spelling_finds_the_word_in_sql_and_in_python(spelled):
    tide, _ = spelled
    for word, others in SAME.items():
        expected = tide.related(word)
        assert len(expected) and all(tide.related(other).equals(expected) for other in others)
    typed = [other for others in SAME.values() for other in others]
    scores = tide.pairs([(t, w) for w, others in SAME.items() for t in others])["twsr_books"]
    assert scores.round(3).to_list() == [10] * len(typed)


def test_rare_words_and_phrases_are_summed_too(spelled):
    tide, _ = spelled
    assert tide.series("seldom")["match_count"].sum() == 50
    assert tide.series("blessing office")["match_count"].sum() == 3
    assert tide.pair("seldom", "café")["cooccurrence"][0] == pytest.approx(1 / 20)


def test_a_word_that_the_corpus_keeps_whole_is_in_the_lexicon(tmp_path):
    words = ["что-то", "aujourd'hui", "rock'n'roll", "می\u200cروم", "בית־ספר"]
    counts = wobbling([[*words, "нечто"], ["-то", "l'", "a--b", "1-2", "e.g"]], YEARS)
    dumps.write_totals(tmp_path / "dumps"), dumps.write_ngrams(tmp_path / "dumps", counts)
    assert {row["word"] for row in rows(build(tmp_path), "from words")} == {*words, "нечто"}


def write_german_books(root):
    dumps.write_totals(root / "books")
    dumps.write_ngrams(root / "books", wobbling([["hund", "hunde", "katzen"]], YEARS))
    return (root / "books/20200217/eng").rename(root / "books/20200217/ger")


def write_views(folder):
    folder.mkdir(exist_ok=True)
    lines = "de.wikipedia Hund 1 desktop 30 A10B20\nen.wikipedia Hund 1 desktop 3 A1B2\n"
    (folder / "pageviews-202101-user").write_text(lines)
    return folder


@pytest.mark.parametrize(
    ("settings", "wiki", "views", "stem"),
    [
        ("", "de", 30, "katz"),
        ('wiki = "en"', "en", 3, "katz"),
        ('language = "en"', "en", 3, "katzen"),
    ],
)
def test_the_books_language_picks_the_wiki_and_the_stemmer(tmp_path, settings, wiki, views, stem):
    paths = write_german_books(tmp_path), write_views(tmp_path / "views")
    db = build(tmp_path / "w", *paths, settings=f"[sources]\n{settings}")
    query = """select wiki, (select sum(views) from word_days), stem from build, words
        where word = 'katzen'"""
    assert db.sql(query).fetchall() == [(wiki, views, stem)]


def test_books_are_not_blended_with_another_languages_views_unasked(tmp_path):
    build(tmp_path / "w", write_views(tmp_path / "views")).close()
    books = write_german_books(tmp_path)
    with pytest.raises(WordtideError, match=r'(?s)match the ger books.*set wiki = "en"'):
        build(tmp_path / "w", books)
    db = build(tmp_path / "w", books, settings='[sources]\nwiki = "en"')
    assert db.sql("select language, wiki from build").fetchall() == [("de", "en")]


def test_views_alone_are_stemmed_in_their_language(tmp_path):
    dumps.write_months(tmp_path / "dumps", wobbling([["Katzen"]], DAYS), "de")
    db = build(tmp_path, settings='[sources]\nlanguage = "de"')
    assert db.sql("select stem from words").fetchall() == [("katz",)]
