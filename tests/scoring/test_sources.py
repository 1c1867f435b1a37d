"""Warehouses that hold only some sources, shards or years."""

import gzip

import pytest
from pytest import approx

from tests import dumps, world
from tests.dumps import YEARS, build, rows
from tests.world import BIGRAMS, UNIGRAMS, VIEWS
from wordtide.errors import WordtideError
from wordtide.measures import MEASURES

FEW = {word: UNIGRAMS[word] for word in ("lift", "elevator", "gold", "silver")}


def books(root, unigrams=FEW, **options):
    dumps.write_totals(root / "dumps", options.pop("totals", None))
    dumps.write_ngrams(root / "dumps", unigrams, shards=options.pop("shards", 1))
    return build(root, **options)


def built(db):
    return [row["measure"] for row in rows(db, "from measures where is_built")]


def test_1_grams_alone_give_relatedness(tmp_path):
    db = books(tmp_path, UNIGRAMS)
    assert built(db) == ["relatedness", "comovement_books", "twsr_books"]
    assert rows(db, "from related('cloud', 1)")[0]["neighbour"] in ("rain", "storm")
    (row,) = rows(db, "from pair('gold', 'silver')")
    assert (row["signals"], row["twsr"], row["cooccurrence"]) == ("books", None, None)
    assert row["reason"] == "no page views are loaded; no 2-grams are loaded"


def test_page_views_alone_give_relatedness_over_the_most_viewed_articles(tmp_path):
    extra = {title: dict.fromkeys(dumps.DAYS, 10**6) for title in ("Main_Page", "Special:Search")}
    dumps.write_months(tmp_path / "dumps", VIEWS | extra | {"AC/DC": VIEWS["Gold"]})
    db = build(tmp_path)
    assert built(db) == ["relatedness", "comovement_views", "twsr_views"]
    titles = {row["word"]: row["title"] for row in rows(db, "from words")}
    assert titles == {title.lower(): title for title in [*VIEWS, "AC/DC"]}
    assert rows(db, "from related('cloud', 1)")[0]["neighbour"] in ("rain", "storm")


def test_the_commonest_words_are_untagged_letters_with_cases_summed(tmp_path):
    counts = {
        "Gold": {1950: 4},
        "gold": {1950: 4, 1960: 1},
        "gold_NOUN": {1950: 99},
        "tin": {1950: 8},
    }
    counts |= {"zinc": {1950: 8}, "1950": {1950: 99}, "a-": {1950: 99}, "old": {1900: 99}}
    db = books(tmp_path, counts, settings="[lexicon]\nsize = 2\n[series]\nyears = [1940, 1999]")
    assert sorted((r["word"], r["match_count"]) for r in rows(db, "from words")) == [
        ("gold", 9),
        ("tin", 8),
    ]
    z = {row["year"]: row["z"] for row in rows(db, "from word_years where word = 'gold'")}
    assert list(z) == list(YEARS) and z[1939] is None and z[1940] is not None


def test_a_year_without_a_total_is_left_out_of_series_and_periods(tmp_path):
    dumps.write_ngrams(tmp_path / "dumps", BIGRAMS, n=2)
    db = books(tmp_path, totals={year: 10**6 for year in YEARS if not 1980 <= year < 1990})
    assert len(rows(db, "from word_years where word = 'gold'")) == 90
    assert rows(db, "from pair('lift', 'elevator')")[0]["cooccurrence"] == approx(14 / 18)


def test_a_missing_shard_gives_null_for_nothing_seen_and_a_flag_for_something(tmp_path):
    dumps.write_ngrams(tmp_path / "dumps", {"lift elevator": BIGRAMS["lift elevator"]}, 2, shards=3)
    db = books(tmp_path)
    for query, score in (
        ("pair(?, ?)", "cooccurrence"),
        ("cooccurrence(?, ?, 1900, 2000, 5)", "score"),
    ):
        (seen,), (unseen,) = (rows(db, f"from {query}", "lift", b) for b in ("elevator", "gold"))
        assert (seen[score], seen["is_partial"]) == (0.4, True)
        assert unseen[score] is None
        assert "only 1 of 3 2-gram shards are loaded" in unseen["reason"]
    assert rows(db, "from neighbours where measure = 'cooccurrence' and word = 'gold'") == []


def test_a_word_that_a_missing_shard_could_hold_is_not_called_absent(tmp_path):
    db = books(tmp_path, shards=2, vocabularies={"mine": ["zinc"]})
    (row,) = rows(db, "from pair('gold', 'zinc')")
    assert "only 1 of 2 1-gram shards are loaded" in row["reason"]
    assert rows(db, "from pair('gold', 'silver')")[0]["is_partial"]


def test_2012_shards_say_by_their_names_which_pairs_are_complete(tmp_path):
    (folder := tmp_path / "dumps").mkdir()
    lines = {
        "1gram-20120701-g": ["gold", "goat"],
        "1gram-20120701-t": ["tin"],
        "2gram-20120701-go": ["gold tin"],
    }
    for name, ngrams in lines.items():
        text = "".join(
            f"{ngram}\t{year}\t{year % 7 + 1}\t1\n" for ngram in ngrams for year in YEARS
        )
        (folder / f"googlebooks-eng-all-{name}.gz").write_bytes(gzip.compress(text.encode()))
    totals = "".join(f"\t{year},1000,1,1" for year in YEARS)
    (folder / "googlebooks-eng-all-totalcounts-20120701.txt").write_text(totals)
    db = build(tmp_path)
    found = [
        rows(db, "from pair(?, ?)", *words)[0]
        for words in (("gold", "goat"), ("goat", "tin"), ("gold", "tin"))
    ]
    assert [(row["cooccurrence"], row["is_partial"]) for row in found] == [
        (0, False),
        (None, False),
        (1, True),
    ]


@pytest.mark.parametrize("word", ["door-handle", "host's", "didn't"])
def test_a_term_that_google_splits_says_why_it_has_no_series(tide, word):
    assert "Google splits words at hyphens and apostrophes" in tide.pair(word, "gold")["reason"][0]


def test_counts_without_totals_are_published_without_scores(tmp_path):
    dumps.write_ngrams(tmp_path / "dumps", FEW)
    db = build(tmp_path)
    assert built(db) == []
    assert "no total counts are loaded" in rows(db, "from pair('gold', 'silver')")[0]["reason"]


@pytest.mark.parametrize("words", [0, 1, 2])
def test_a_lexicon_of_almost_nothing_builds(tmp_path, world_dumps, words):
    db = build(tmp_path, world_dumps, settings=f"[lexicon]\nsize = {words}")
    assert len(rows(db, "from words")) == words
    assert len(rows(db, "from pair_scores")) == words * (words - 1)


def test_vocabularies_do_not_change_a_pairs_scores(tmp_path, world_dumps, db):
    other = build(
        tmp_path, world_dumps, settings=world.SETTINGS, vocabularies={"v": ["xslt", "acid rain"]}
    )
    for words in (("gold", "navy"), ("acid rain", "storm")):
        (one,), (two,) = (rows(each, "from pair(?, ?)", *words) for each in (db, other))
        names = [*MEASURES, "percentile"]
        assert [one[name] for name in names] == approx([two[name] for name in names], abs=1e-5)


def test_a_measure_that_the_data_do_not_allow_is_refused(tmp_path):
    with pytest.raises(WordtideError, match="asks for twsr_views, but no page views are loaded"):
        books(tmp_path, settings='[score]\nmeasures = ["twsr_views"]')


def test_two_titles_for_one_word_are_refused(tmp_path):
    with pytest.raises(WordtideError, match='"abba" has two titles: ABBA in vocabulary a and Abba'):
        books(tmp_path, vocabularies={"a": ["ABBA"], "b": ["Abba"]})


def test_a_vocabulary_too_large_for_the_disk_is_refused_before_any_work(tmp_path, monkeypatch):
    usage = type("Usage", (), {"free": 10**6})
    monkeypatch.setattr("wordtide.build.all_pairs.shutil.disk_usage", lambda folder: usage)
    with pytest.raises(
        WordtideError, match=r"big has 1,000 terms, so 499,500 pairs.* at least 12.0 MB"
    ):
        books(tmp_path, vocabularies={"big": [f"w{n}" for n in range(1000)]})
    assert list((tmp_path / "derived").glob("*")) == []


def test_years_without_a_total_do_not_rank_a_word(tmp_path):
    counts = {"aa": {1950: 1, 1952: 500}, "bb": {1950: 10, 1951: 20}, "dd": {1952: 3}}
    dumps.write_ngrams(tmp_path / "dumps", {"aa bb": {1950: 1}}, n=2)
    options = {"settings": "[lexicon]\nsize = 1", "vocabularies": {"mine": ["dd"]}}
    db = books(tmp_path, counts, totals=dict.fromkeys([1950, 1951, 1953], 1000), **options)
    assert sorted(row["word"] for row in rows(db, "from words")) == ["bb", "dd"]
    assert rows(db, "from pair('bb', 'dd')")[0]["cooccurrence"] == 0


def test_a_window_of_co_occurrence_that_misses_the_totals_is_a_reason(tmp_path, world_dumps):
    db = build(tmp_path, world_dumps, settings="[cooccurrence]\nyears = [1800, 1850]")
    (row,) = rows(db, "from pair('gold', 'coin')")
    assert (row["cooccurrence"], row["reason"]) == (
        None,
        "no year of the co-occurrence window has a total",
    )


def test_phrases_that_were_printed_in_one_year_do_not_move_together(tmp_path):
    dumps.write_ngrams(tmp_path / "dumps", {"ann lee": {1999: 90}, "bob ray": {1999: 70}}, n=2)
    db = books(tmp_path, UNIGRAMS, vocabularies={"names": ["Ann Lee", "Bob Ray"]})
    (row,) = rows(db, "from pair('ann lee', 'bob ray')")
    assert row["comovement_books"] is None and "too little data" in row["reason"]


def test_views_staged_for_the_wrong_wiki_fail_and_can_be_staged_again(tmp_path):
    dumps.write_months(tmp_path / "dumps", VIEWS, wiki="mt")
    with pytest.raises(AssertionError, match="has no line in 3 dumps"):
        build(tmp_path)
    assert "Nothing is scored from the views" in world.run(tmp_path, "score").stderr
    assert len(rows(build(tmp_path, settings='[sources]\nwiki = "mt"'), "from words")) == len(VIEWS)
