"""The published tables and macros, against the definitions."""

import itertools
import shutil

import duckdb
import numpy as np
import pytest
from pytest import approx

from tests import world
from tests.dumps import DAYS, TOTAL, YEARS, rows
from tests.naive import scores as naive
from tests.world import BIGRAMS, UNIGRAMS, daily, yearly
from wordtide.era import Era
from wordtide.kernels.metrics import Metric
from wordtide.measures import MEASURES
from wordtide.queries.pairs import Pairs
from wordtide.queries.scores import counted_scores
from wordtide.sources.ngrams.bigrams import Periods
from wordtide.warehouse.sql import INTERNAL

METRIC = Metric("minkowski", 1.6)
STORED = [measure for measure in MEASURES if measure != "twsr_senses"]


def pair(db, a, b):
    (row,) = rows(db, "from pair(?, ?)", a, b)
    return row


def test_the_lexicon_is_the_commonest_words_and_the_vocabularies(db):
    words = {row["word"]: row for row in rows(db, "from words")}
    assert sorted(words) == sorted([*world.LEXICON, "acid rain", "gold coin ship", "nowhere"])
    assert words["gold"]["match_count"] == sum(yearly("gold"))
    assert words["acid rain"]["title"] == "Acid_rain"
    assert words["nowhere"]["match_count"] is None


@pytest.mark.parametrize("word", ["gold", "acid rain"])
def test_yearly_series_hold_counts_shares_and_z_scores(db, word):
    found = rows(db, "from word_years where word = ? order by year", word)
    assert [(row["year"], row["match_count"]) for row in found] == list(
        zip(YEARS, yearly(word), strict=True)
    )
    assert [row["per_million"] for row in found] == approx(np.array(yearly(word)) * 1e6 / TOTAL)
    assert [row["z"] for row in found] == approx(naive.prepared(yearly(word), METRIC))


def test_daily_series_hold_views_and_z_scores(db):
    found = rows(db, "from word_days where word = 'navy' order by day")
    assert [(row["day"], row["views"]) for row in found] == list(
        zip(DAYS, daily("navy"), strict=True)
    )
    assert [row["z"] for row in found] == approx(naive.prepared(daily("navy"), METRIC))


def test_a_term_never_seen_in_a_source_has_no_rows_for_it(db):
    assert rows(db, "from word_years where word = 'nowhere'") == []
    assert rows(db, "from word_days where word = 'lift'") == []


@pytest.mark.parametrize(("a", "b"), [("gold", "silver"), ("navy", "rain"), ("coin", "coins")])
def test_pair_gives_the_papers_measures(db, a, b):
    books, views = (yearly(a), yearly(b)), (daily(a), daily(b))
    expected = {
        "books_distance": naive.series_distance(*books, METRIC),
        "views_distance": naive.series_distance(*views, METRIC),
        "twsr_books": naive.twsr(METRIC, (1, *books)),
        "twsr_views": naive.twsr(METRIC, (1, *views)),
        "twsr_mean": naive.twsr(METRIC, (1, *books), (1, *views)),
        "twsr": naive.twsr(METRIC, (0.29, *books), (0.32, *views)),
        "cooccurrence": naive.cooccurrence(BIGRAMS, a, b, 1900, 2000, 5, YEARS),
        **naive.baselines(UNIGRAMS, BIGRAMS, a, b, TOTAL * len(YEARS)),
    }
    row = pair(db, a, b)
    assert {name: row[name] for name in expected} == approx(expected, abs=1e-4)
    assert (row["reason"], row["signals"]) == (None, "books, context, views")


def test_pair_takes_any_order_case_and_spacing(db):
    one, other = pair(db, "acid rain", "ozone"), pair(db, " OZONE ", "Acid_Rain")
    assert one["twsr_books"] > 9.5
    assert [other[m] for m in MEASURES] == approx([one[m] for m in MEASURES])


@pytest.mark.parametrize(
    ("word", "missing", "present", "reason"),
    [
        ("zzz", "relatedness", None, '"zzz" is not in the lexicon'),
        (None, "relatedness", None, "a term is empty"),
        ("'; drop table days; --", "cooccurrence", None, "is not in the lexicon"),
        ("nowhere", "cooccurrence", None, '"nowhere" is not in the books'),
        ("steady", "twsr_books", "cooccurrence", '"steady" has a flat yearly series'),
        ("lift", "twsr", "relatedness", '"lift" has no article'),
        ("acid rain", "cooccurrence", "twsr_books", "more than one word"),
        ("gold coin ship", "twsr_books", "relatedness", "a phrase is scored from its words"),
    ],
)
def test_missing_is_null_with_a_reason(db, word, missing, present, reason):
    row = pair(db, "gold", word)
    assert row[missing] is None
    assert present is None or row[present] is not None
    assert reason in row["reason"]


def test_the_tables_agree_with_the_macro(db):
    stored = rows(db, "from pair_scores order by word_a, word_b, vocabulary")
    assert len(stored) == len(world.LEXICON) * (len(world.LEXICON) - 1) + 6 * 5
    query = "select p.* from pair_scores s, pair(s.word_a, s.word_b) p order by word_a, word_b"
    for row, computed in zip(stored, rows(db, query), strict=True):
        assert [row[m] for m in MEASURES] == approx([computed[m] for m in MEASURES], abs=1e-4)


def brute_force(db, measure):
    """Each word's other words that have a score, best first."""
    tie = "coalesce(c.match_count, 0)" if measure == "cooccurrence" else "0::bigint + 0"
    has_score = "> 0" if measure in ("jaccard", "dice", "overlap") else "is not null"
    query = f"""
        select a.word, b.word as neighbour, p.{measure} as score, a.stem = b.stem as is_inflection
        from words a, words b, pair(a.word, b.word) p
        left join {INTERNAL}.cooccurrences c
            on c.word_a = least(p.word_a, p.word_b) and c.word_b = greatest(p.word_a, p.word_b)
        where a.word <> b.word and p.{measure} {has_score}
        order by a.word, score::float desc, {tie} desc, b.word
    """
    return {
        word: list(found) for word, found in itertools.groupby(rows(db, query), lambda r: r["word"])
    }


@pytest.mark.parametrize("measure", STORED)
def test_neighbours_are_the_exact_top_k_with_and_without_inflections(db, measure):
    expected = brute_force(db, measure)
    with_own = rows(db, "from neighbours where measure = ? order by word, rank", measure)
    query = "select word, r.* from words, related(word, 5, ?) r order by word, rank"
    for found, keeps in ((with_own, True), (rows(db, query, measure), False)):
        wanted = [
            {**row, "rank": rank}
            for others in expected.values()
            for rank, row in enumerate(
                [r for r in others if keeps or not r["is_inflection"]][:5], 1
            )
        ]
        keys = [[(r["word"], r["rank"], r["neighbour"]) for r in side] for side in (found, wanted)]
        assert keys[0] == keys[1] != []
        assert [r["score"] for r in found] == approx([r["score"] for r in wanted], abs=1e-4)


def test_relatedness_finds_the_planted_topics(db):
    for topic in world.TOPICS:
        found = rows(db, "from related(?, k := 2, inflections := true)", topic[1])
        assert {row["neighbour"] for row in found} <= {
            *topic,
            "mouse",
            "acid rain",
            "gold coin ship",
        }
        assert all(row["percentile"] > 95 for row in found)


def test_a_percentile_is_the_share_of_pairs_that_score_lower(db):
    scores = [
        r["twsr_books"]
        for r in rows(db, "from pair_scores where vocabulary = 'top' and twsr_books is not null")
    ]
    for share in (10, 50, 90):
        (row,) = rows(
            db, "select percentile('twsr_books', ?) as found", float(np.percentile(scores, share))
        )
        assert row["found"] == approx(share, abs=0.6)


def test_percentile_takes_its_measure_from_a_column(db):
    query = """select percentile(measure, n.score) as found, r.percentile from neighbours n,
        related(n.word, 1, n.measure, true) r where n.word = 'gold' and n.rank = 1"""
    found = rows(db, query)
    assert len(found) == len(STORED) and all(row["found"] == row["percentile"] for row in found)


def test_columns_named_like_a_macros_parameters_do_not_capture_them(db):
    named = "(values ('gold', 3, 'context', 'navy', 'army')) t(word, k, measure, a, b)"
    assert len(rows(db, f"from {named}, related(word, k, measure)")) == 3
    assert rows(db, f"select word_a, word_b from {named}, pair(b, a)") == [
        {"word_a": "army", "word_b": "navy"}
    ]


def test_the_macros_take_columns_called_word_a_and_word_b(db):
    given = "(values ('lift', 'elevator')) t(word_a, word_b)"
    assert rows(db, f"select p.word_b from {given}, pair('rain', word_a) p") == [{"word_b": "lift"}]
    assert rows(db, f"from {given}, cooccurrence(word_b, word_a, 1900, 2000, 5)")[0]["score"] == 0.7
    assert len(rows(db, f"from {given}, pair_history(word_b, word_a, 50, 50)")) == 2


def test_an_unknown_measure_is_an_error_that_lists_the_choices(db):
    with pytest.raises(duckdb.Error, match=r"under relatednes\. Choose from relatedness, "):
        rows(db, "from related('gold', measure := 'relatednes')")


@pytest.mark.parametrize(
    "window", [(1900, 2000, 5), (1850, 1950, 5), (1933, 1975, 10), (1970, 2000, 1)]
)
def test_cooccurrence_counts_both_orders_in_periods_that_have_a_total(db, window):
    (row,) = rows(db, "from cooccurrence('Elevator', 'lift', ?, ?, ?)", *window)
    assert row["score"] == approx(naive.cooccurrence(BIGRAMS, "lift", "elevator", *window, YEARS))
    assert row["score"] == row["periods_together"] / row["periods"]


def test_cooccurrence_without_data_is_null(db):
    for arguments in (("lift", "zzz", 1900, 2000, 5), ("lift", "elevator", 1700, 1800, 5)):
        (row,) = rows(db, "from cooccurrence(?, ?, ?, ?, ?)", *arguments)
        assert row["score"] is None and row["reason"]


def test_pair_history_follows_a_word_that_changes_company(db):
    found = rows(db, "from pair_history('mouse', 'rain', width := 25, step := 25)")
    assert [(row["first_year"], row["last_year"]) for row in found] == [
        (y, y + 24) for y in range(1900, 2000, 25)
    ]
    assert [row["pearson"] > 0.9 for row in found] == [True, True, False, False]
    together = rows(db, "from pair_history('lift', 'elevator', width := 25, step := 25)")
    assert [row["cooccurrence"] for row in together] == [1, 1, 0.8, 0]


def test_bigrams_hold_ordered_pairs_of_lexicon_words(db):
    found = {f"{r['first_word']} {r['second_word']}": r for r in rows(db, "from bigrams")}
    assert found.keys() == BIGRAMS.keys() - {"xslt navy"}
    assert found["lift elevator"]["match_count"] == 80
    assert found["lift elevator"]["years"] == list(range(1900, 1940))


def test_every_table_column_and_macro_has_a_comment(db):
    names = {"tables": "table_name", "views": "view_name", "functions": "function_name"}
    for kind, name in {**names, "columns": "table_name || '.' || column_name"}.items():
        query = f"""select {name} as name, comment from duckdb_{kind}()
            where database_name = 'wordtide' and not internal"""
        found = rows(db, query)
        assert found and [row["name"] for row in found if not row["comment"]] == []


def test_the_published_file_stands_alone(db, world_root, tmp_path):
    shutil.copyfile(world_root / "wordtide.duckdb", tmp_path / "copy.duckdb")
    config = {"enable_external_access": False, "autoload_known_extensions": False}
    with duckdb.connect(tmp_path / "copy.duckdb", read_only=True, config=config) as copy:
        assert pair(copy, "gold", "navy") == pair(db, "gold", "navy")
        assert (
            rows(copy, "from duckdb_databases() where not internal")[0]["tags"]["storage_version"]
            == "v1.4.0+"
        )


def test_more_than_64_periods_are_counted(tide):
    pairs = Pairs.of(tide.build, ["lift", "gold"], ["elevator", "coin"], Era())
    periods = Periods.of(pairs.scope.model.books.timeline, 1850, 1998, 1)
    expected = [
        naive.cooccurrence(BIGRAMS, *words, 1850, 1998, 1, YEARS)
        for words in (("lift", "elevator"), ("gold", "coin"))
    ]
    assert counted_scores(pairs.scope, "cooccurrence", pairs.a, pairs.b, periods)[0] == approx(
        expected
    )
