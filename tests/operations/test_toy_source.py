"""One entry each is all that a source and a measure need."""

from datetime import date, timedelta

import pytest
from pytest import approx

from tests.dumps import wobbling
from tests.naive import scores as naive
from tests.operations import world
from tests.operations.toy_format import toy_dump
from tests.operations.toy_source import TOY_MEASURES, Toy
from tests.operations.world import query, rebuild
from tests.world import ask, run
from wordtide import Wordtide, WordtideError
from wordtide.kernels.formulas import twsr
from wordtide.kernels.metrics import Metric
from wordtide.measures import MEASURES, Measure
from wordtide.signals.signal import Standardised
from wordtide.sources.catalogue import SOURCES
from wordtide.sources.formats import FORMATS
from wordtide.sources.ngrams.books import Books

# In the toy, unlike the books, each metal goes with an animal. tin is outside the lexicon.
TOPICS = [["gold", "cat", "tin"], ["silver", "dog"], ["iron", "horse"], ["rain"], ["snow"]]
PERIODS = {
    "year": [date(1940 + n, 1, 1) for n in range(48)],
    "month": [date(1990 + n // 12, n % 12 + 1, 1) for n in range(48)],
    "week": [date(1990, 1, 1) + timedelta(weeks=n) for n in range(48)],
    "day": [date(1990, 1, 1) + timedelta(n) for n in range(48)],
}


def register(patch):
    patch.setitem(SOURCES, Toy.name, Toy)
    for measure in TOY_MEASURES:
        patch.setitem(MEASURES, measure.name, measure)


def write_toys(root, unit):
    counts = wobbling(TOPICS, PERIODS[unit])
    lines = (f"{word},{day},{n}\n" for word, days in counts.items() for day, n in days.items())
    (root / "dumps").mkdir(exist_ok=True)
    (root / "dumps" / "toy-1990.csv").write_text("".join(lines))
    FORMATS.append(toy_dump)
    try:
        rebuild(root)
    finally:
        FORMATS.remove(toy_dump)


def expected_twsr(unit, a, b, periods=slice(None)):
    counts, days = wobbling(TOPICS, PERIODS[unit]), PERIODS[unit][periods]
    totals = {day: sum(each[day] for each in counts.values()) for day in days}
    shares = ([counts[word][day] / totals[day] for day in days] for word in (a, b))
    return approx(naive.twsr(Metric("minkowski"), (1, *shares)), abs=1e-4)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        register(patch)
        write_toys(root := world.write_world(tmp_path_factory.mktemp("toy")), "month")
    return root


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    register(monkeypatch)


def test_they_are_in_pair_in_sql_and_in_the_command(root):
    (row,) = ask(root, "sql", "from pair('gold', 'cat')")
    assert row["twsr_toy"] == expected_twsr("month", "gold", "cat")
    assert row["play"] > 0.5 and row["toy_distance"] > 0 and "toy_wobble" in row["signals"]
    assert ask(root, "pair", "gold", "cat") == [approx(row, abs=1e-4)]
    assert (
        "Toy counts, 1990-01-01 to 1993-12-01: distance" in run(root, "pair", "gold", "cat").stdout
    )


def test_a_term_that_the_source_lacks_has_a_reason_and_a_rare_one_a_score(root):
    (row,) = ask(root, "sql", "from pair('gold', 'wind')")
    assert row["twsr_toy"] is None and '"wind" is not in the toy' in row["reason"]
    assert ask(root, "pair", "tin", "cat")[0]["twsr_toy"] == expected_twsr("month", "tin", "cat")


def test_they_are_in_neighbours_and_the_all_pairs_table(root):
    best = "select measure, neighbour from neighbours where word = 'gold' and rank = 1"
    found = dict(query(root, best))
    assert (found["twsr_toy"], found["play"]) == ("cat", "cat") and found["twsr_books"] != "cat"
    assert found["rarer_share"] == found["dice"]
    scores = "select twsr_toy, 2 * rarer_share - dice from pair_scores where word_a = 'gold'"
    assert query(root, f"{scores} and word_b = 'cat'")[0][0] == expected_twsr(
        "month", "gold", "cat"
    )
    assert query(root, f"{scores} and word_b = 'iron'")[0][1] == approx(0, abs=1e-6)


def test_months_take_an_era_of_years_or_of_days(root):
    for era in (["--years", "1991-1992"], ["--days", "1990-12-15..1992-12-01"]):
        (row,) = ask(root, "pair", "gold", "dog", *era)
        assert row["twsr_toy"] == expected_twsr("month", "gold", "dog", slice(12, 36))
        assert ask(root, "related", "silver", "-m", "play", *era)[0]["neighbour"] == "dog"
    (row,) = ask(root, "pair", "gold", "dog", "--years", "1900-1950")
    assert row["twsr_books"] and row["twsr_toy"] is None and "twsr_toy" in row["reason"]


def test_they_are_in_status_and_the_report(root, tmp_path):
    assert world.facts(root, "source")["toy"].state == "complete"
    assert "twsr_toy" in world.facts(root, "measures")["built"].detail.split()
    assert [row.state for row in world.facts(root, "build").values()] == ["current"]
    run(root, "report", tmp_path / "page.html")
    assert "TWSR from the toy's series" in (tmp_path / "page.html").read_text()


def test_without_the_source_its_build_still_answers_in_sql_and_says_what_to_run(root, monkeypatch):
    monkeypatch.undo()
    assert ask(root, "related", "gold", "-m", "play", "-k", 1)[0]["neighbour"] == "cat"
    with pytest.raises(WordtideError, match="Run `wordtide score`"):
        Wordtide(root).pair("gold", "cat")


@pytest.mark.parametrize("unit", ["year", "week", "day"])
def test_it_makes_a_whole_warehouse_alone_in_any_unit(tmp_path, monkeypatch, unit):
    monkeypatch.setattr(Toy, "unit", unit)
    write_toys(tmp_path, unit)
    assert ask(tmp_path, "related", "silver")[0]["neighbour"] == "dog"
    first, last = (day.year if unit == "year" else day for day in PERIODS[unit][10:40:29])
    (row,) = ask(
        tmp_path,
        "pair",
        "gold",
        "dog",
        f"--{'years' if unit == 'year' else 'days'}",
        f"{first}..{last}",
    )
    assert row["twsr_toy"] == expected_twsr(unit, "gold", "dog", slice(10, 40))


def test_a_source_with_nothing_staged_changes_no_score(built, original):
    rebuild(built)
    scores = (
        "select word, neighbour, score from neighbours where measure <> 'rarer_share' order by all"
    )
    assert query(built, scores) == query(original, scores)
    assert (
        "months of toy" in query(built, "select reason from measures where measure = 'play'")[0][0]
    )


def test_a_signal_joins_a_built_in_source(built, monkeypatch):
    level = Standardised("level", "books")
    monkeypatch.setattr(Books, "signals", (*Books.signals, level))
    monkeypatch.setitem(MEASURES, "again", Measure("again", "TWSR", ("level",), twsr, (0, 10)))
    rebuild(built)
    (row,) = ask(built, "pair", "gold", "cat")
    assert row["again"] == approx(row["twsr_books"])
