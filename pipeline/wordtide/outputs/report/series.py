"""The terms' standardised series, thinned to means where there would be too many points."""

from math import ceil

import numpy as np

from wordtide.outputs.report.packing import Record, packed
from wordtide.outputs.report.terms import Terms
from wordtide.queries.published import Published
from wordtide.text import Sql
from wordtide.warehouse import sql

# About 2 MB of the page.
MOST_DAILY_VALUES = 1_000_000
# z-scores travel as whole hundredths. One is at most the root of the number of points, so it fits.
Z_SCALE = 100
WEEK = 7


def series_of(build: Published, terms: Terms) -> Record:
    viewed = [row["word"] for row in terms.rows if row["article"]]
    years = build.row("select min(year) as first from years where is_in_window")
    days = build.row(
        "select min(day) as first, count(*) as count from days where is_usable and is_in_window"
    )
    step = days_per_point(len(viewed) * days["count"])
    return {
        "years": _series(build, terms.words, "year", years["first"], 1),
        "days": _series(build, viewed, "day", days["first"], step),
    }


def days_per_point(values: int) -> int:
    """One, or whole weeks, so that no mean has more weekends than another."""
    return 1 if values <= MOST_DAILY_VALUES else WEEK * ceil(values / MOST_DAILY_VALUES / WEEK)


def _series(
    build: Published, words: list[str], point: str, first: object, step: int
) -> Record | None:
    """A point is `step` years or days; `spans` numbers those that have data, from `first`."""
    if first is None or not words:
        return None
    names = {"point": Sql(point), "view": Sql(f"word_{point}s")}
    query = sql.filled("report/series", words=words, first=first, step=step, **names)
    places, spans, z = build.connection.sql(query).fetchnumpy().values()
    if not len(z):
        return None
    (places, rows), (spans, columns) = (np.unique(a, return_inverse=True) for a in (places, spans))
    values = np.zeros((len(places), len(spans)))
    values[rows, columns] = z
    axis = {"first": first, "step": step, "spans": spans.tolist(), "places": places.tolist()}
    return {**axis, "scale": Z_SCALE, "z": packed(np.round(values * Z_SCALE), "int16")}
