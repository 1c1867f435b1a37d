"""Scores within a window. "mouse" moves with the weather until 1950, and then with money."""

from datetime import date

import pytest
from pytest import approx

from tests import world
from tests.dumps import DAYS, YEARS, build, wobbling, write_months, write_ngrams, write_totals
from tests.naive import scores as naive
from tests.world import ask, daily, yearly
from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError
from wordtide.kernels.metrics import Metric

METRIC = Metric("minkowski", 1.6)
MONEY, _, WEATHER, *_ = map(set, world.TOPICS)


def test_series_are_standardised_inside_the_era(tide):
    row = tide.pair("mouse", "gold", years=(1940, 1979)).row(0, named=True)
    series = (yearly(word, 1940, 1979) for word in ("mouse", "gold"))
    assert row["twsr_books"] == approx(naive.twsr(METRIC, (1, *series)), abs=1e-4)
    assert (row["signals"], row["context"]) == ("books", None) and "this era has no" in row[
        "reason"
    ]
    row = tide.pair("xslt", "gold", days=(DAYS[10], DAYS[39])).row(0, named=True)
    series = (daily(word)[10:40] for word in ("xslt", "gold"))
    assert row["twsr_views"] == approx(naive.twsr(METRIC, (1, *series)), abs=1e-4)
    assert (row["signals"], row["twsr_books"]) == ("views", None)


def test_an_era_agrees_with_pair_history(tide):
    for row in tide.sql(
        "from pair_history('lift', 'elevator', width := 32, step := 34)"
    ).to_dicts():
        found = tide.pair("lift", "elevator", years=(row["first_year"], row["last_year"]))
        expected = (row["twsr_books"], row["cooccurrence"])
        assert found.select("twsr_books", "cooccurrence").row(0) == approx(expected, abs=1e-4)


@pytest.mark.parametrize("measure", ["relatedness", "twsr_books"])
def test_neighbours_change_with_the_era(world_root, measure):
    for years, topic in (("1900-1949", WEATHER), ("1950-1999", MONEY)):
        found = ask(world_root, "related", "mouse", "-k", 3, "--years", years, "-m", measure)
        assert {row["neighbour"] for row in found} <= topic
        assert found[0]["percentile"] > 95


def test_drift_lists_what_was_lost_and_gained(world_root):
    found = ask(world_root, "drift", "mouse", "1900-1949", "1950-1999", "-k", 3)
    assert [row["change"] for row in found] == ["lost"] * 3 + ["gained"] * 3
    assert {row["neighbour"] for row in found[:3]} == WEATHER
    assert all(row["rank_after"] <= 3 < row["rank_before"] for row in found[3:])
    steady = ask(
        world_root, "drift", "cloud", "2021-01-01..2021-02-14", "2021-02-15..2021-03-31", "-k", 2
    )
    assert [row["change"] for row in steady] == ["kept"] * 2


def test_a_series_that_is_flat_in_the_era_has_a_reason(tide):
    row = tide.pair("xslt navy", "gold", years=(1900, 1950)).row(0, named=True)
    assert row["twsr_books"] is None and "flat yearly series" in row["reason"]


def test_an_era_of_few_points_says_so(world_root, tide):
    note = "1995 to 2030 holds only 5 loaded years"
    assert note in world.run(world_root, "related", "gold", "--years", "1995-2030").stderr
    with pytest.warns(UserWarning, match=note):
        tide.drift("gold", (1900, 1950), "1995-2030")


def test_an_era_without_data_is_refused(tide):
    with pytest.raises(WordtideError, match="The books cover 1900 to 1999"):
        tide.pair("gold", "coin", years=(1700, 1800))
    with pytest.raises(WordtideError, match="The views cover 2021-01-01 to 2021-03-31"):
        tide.related("gold", days=(date(2010, 1, 1), date(2011, 1, 1)))
    with pytest.raises(WordtideError, match="context cannot be scored within 1900 to 1950"):
        tide.related("gold", measure="context", years=(1900, 1950))


@pytest.mark.parametrize("joint", ["-", "..", ":", " to ", "–", ",", " "])
def test_spans_are_read_as_people_type_them(joint):
    assert Era.parse(f"1900{joint}1950") == Era(years=(1900, 1950))
    assert Era.parse(f"2021-01-01{joint}2021-03-31") == Era(days=(DAYS[0], DAYS[-1]))


@pytest.mark.parametrize("text", ["1950", "1950-1900", "2021-02-30..2021-03-01", "1900-2021-01-01"])
def test_a_wrong_span_is_a_usage_error(text):
    with pytest.raises(UsageError):
        Era.parse(text)


def test_an_era_gives_no_reason_that_holds_only_outside_it(tmp_path):
    write_ngrams(tmp_path / "dumps", wobbling([["gold", "iron"], ["rain"]], YEARS))
    write_totals(tmp_path / "dumps"), write_months(tmp_path / "dumps", wobbling([["Gold"]], DAYS))
    build(tmp_path, settings="[series]\nyears = [1700, 1800]").close()
    (row,) = ask(tmp_path, "pair", "gold", "iron", "--years", "1920-1960")
    assert "2-grams" not in row["reason"] and "have a total" not in row["reason"]
