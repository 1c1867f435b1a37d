"""A user's weeks, months, quarters and years against our counts over the same spans."""

import random
from datetime import date, timedelta
from statistics import fmean

import pytest
from pytest import approx

from tests import dumps, world
from wordtide import Layout, Wordtide
from wordtide.errors import UsageError, WordtideError

DAYS = [date(2018, 1, 1) + timedelta(n) for n in range(1461)]
VIEWS = dumps.wobbling([["Gold"], ["Rain"], ["Navy"], ["Ship"], ["Acid"]], DAYS)
GAP = [day for day in DAYS if (day.year, day.month) == (2019, 5)]

pytestmark = pytest.mark.xdist_group("following")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Four years of views, less one month, and no books."""
    root = tmp_path_factory.mktemp("following")
    loaded = {
        title: {d: n for d, n in days.items() if d not in GAP} for title, days in VIEWS.items()
    }
    dumps.write_months(root / "dumps", loaded)
    dumps.build(root).close()
    return root


def weeks(first):
    return [DAYS[at : at + 7] for at in range(first, len(DAYS) - 6, 7)]


def months(length, first=1):
    spans = {}
    for day in DAYS:
        spans.setdefault((12 * day.year + day.month - first) // length, []).append(day)
    return [span for span in spans.values() if len(span) >= 28 * length]


def saved(folder, spans, place):
    """The mean of Rain's views over each span, dated by one of its days."""
    rows = (f"{span[place]},{fmean(VIEWS['Rain'][day] for day in span)}\n" for span in spans)
    (file := folder / "own.csv").write_text("DATE,VALUE\n" + "".join(rows))
    return file


@pytest.mark.parametrize(
    ("name", "spans", "place"),
    [
        *(("week", weeks(first), place) for first in (0, 5, 6) for place in (0, -1)),
        ("week", weeks(0), 3),
        *(("month", months(1), place) for place in (0, 14, -1)),
        *(("quarter", months(3), place) for place in (0, 45, -1)),
        *(("quarter", months(3, first=2), place) for place in (0, -1)),
        ("half-year", months(6), 0),
        *(("year", months(12), place) for place in (0, 181, -1)),
        ("14-day period", [DAYS[at : at + 14] for at in range(0, 400, 14)], -1),
    ],
)
def test_like_spans_are_compared_whichever_day_labels_them(root, tmp_path, name, spans, place):
    best = Wordtide(root).following(saved(tmp_path, spans, place)).row(0, named=True)
    covered = [span for span in spans if len(set(span) & set(GAP)) <= 0.1 * len(span)]
    assert (best["neighbour"], best["span"], best["source"]) == ("rain", name, "views")
    assert best["pearson"] == approx(1, abs=0.05 if name == "year" else 1e-4)
    assert (best["points"], best["left_out"]) == (len(covered), len(spans) - len(covered))
    assert (best["first"], best["last"]) == (covered[0][0], covered[-1][-1])


def test_the_user_can_say_which_day_a_date_is(root, tmp_path):
    file = saved(tmp_path, weeks(0)[1:], 0)
    assert Wordtide(root).following(file, layout=Layout(dated="end"))["first"][0] == DAYS[1]


def test_the_answer_says_which_spans_and_how_many(root, tmp_path):
    file = saved(tmp_path, months(1), 0)
    said = world.run(root, "related", "--series", file, "--years", "2019-2020").stdout
    assert "the views over 23 months, 2019-01-01 to 2020-12-31. Left out 25" in said


@pytest.mark.parametrize("day", ["01-01", "03-31", "06-30", "10-01", "12-31"])
def test_a_fiscal_year_is_compared_with_that_years_books(tide, tmp_path, day):
    rows = (f"{year}-{day},{count}\n" for year, count in world.UNIGRAMS["cloud"].items())
    (file := tmp_path / "own.csv").write_text("".join(rows))
    best = tide.following(file).select("neighbour", "pearson", "points", "source").row(0)
    assert best == ("cloud", approx(1, abs=1e-4), 100, "books")
    with pytest.raises(WordtideError, match=r"Only 0 of the series' years .* in the views"):
        tide.following(file, source="views")
    with pytest.raises(UsageError, match="Did you mean books"):
        tide.following(file, source="book")


def test_months_that_only_the_books_reach_are_refused_with_the_cause(tide, tmp_path):
    (file := tmp_path / "own.csv").write_text("".join(f"1950-{m:02},{m}\n" for m in range(1, 13)))
    with pytest.raises(WordtideError, match="months need page views"):
        tide.following(file)


def test_years_narrow_a_series_of_days(root):
    days = Wordtide(root).series("rain", by="day", years=(2020, 2021))["day"]
    assert days.to_list() == DAYS[730:]


def test_chance_does_not_choose_a_less_usual_reading(root, tmp_path):
    tide, sundays, pick = Wordtide(root), DAYS[6:400:7], random.Random(0)
    for count in (3, 5, 12, 50) * 3:
        rows = (f"{day},{pick.random()}\n" for day in sundays[:count])
        (file := tmp_path / "own.csv").write_text("".join(rows))
        assert tide.following(file)["first"][0] == sundays[0]


@pytest.mark.parametrize(
    "day_in",
    [
        lambda year: "06-30" if year < 1977 else "09-30",  # the United States' fiscal year
        lambda year: f"04-{1 + year * 7 % 28:02}",  # a survey each April
    ],
)
def test_yearly_figures_are_years_though_their_day_moves(tide, tmp_path, day_in):
    rows = (f"{year}-{day_in(year)},{n}\n" for year, n in world.UNIGRAMS["cloud"].items())
    (file := tmp_path / "own.csv").write_text("".join(rows))
    best = tide.following(file).select("neighbour", "pearson", "points", "span").row(0)
    assert best == ("cloud", approx(1, abs=1e-4), 100, "year")
