"""A user's own series: years or dates, and a value for each."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordtide.errors import WordtideError
from wordtide.inputs.dates import is_date, is_point, not_a_point, read_dates, year_of
from wordtide.inputs.layout import Kind, Layout
from wordtide.inputs.numbers import is_missing, is_number, read_numbers
from wordtide.inputs.rows import fault, name_of, shown
from wordtide.inputs.tables import Table, chosen_columns, read_table, value_column

_POINT_NAMES = "years?|dates?|days?|time|timestamp|datetime|observationdate"
_VALUE_NAMES = ("values?", "counts?|views|pageviews")


@dataclass(frozen=True)
class UserSeries:
    """The points that have a value, in rising order."""

    is_daily: bool
    points: NDArray[np.int64]  # years, or `date.toordinal()`
    values: NDArray[np.float64]


def _is_observation(cells: list[str]) -> bool:
    at = next((n for n, cell in enumerate(cells) if is_point(cell)), None)
    if at is None:
        return False
    others = cells[:at] + cells[at + 1 :]
    return any(map(is_number, others)) or (bool(others) and all(map(is_missing, others)))


def _is_header(cells: list[str]) -> bool:
    is_named = any(re.fullmatch(_POINT_NAMES, name_of(cell)) for cell in cells)
    return is_named and len(cells) > 1 and not any(map(is_point, cells))


SERIES = Kind("series", ("YEAR_OR_DATE", "VALUE"), _is_observation, _is_header)


def read_series(path: Path, layout: Layout) -> UserSeries:
    table = read_table(path, layout, SERIES)
    if layout.columns:
        point, value = chosen_columns(table, layout.columns)
    else:
        point = _point_column(table)
        value = value_column(table, [point], _VALUE_NAMES, SERIES)
    table.check_unbroken([point, value])
    is_daily, points = _read_points(table, point, layout.day_first)
    _check_each_point_once(table, point, points)
    present = [n for n, row in enumerate(table.rows) if not is_missing(row.cells[value])]
    if not present:
        raise WordtideError(f"{path} has no values in column {value + 1}. Check --columns.")
    # Those who write 1.234 for a thousand and more do not separate their cells with commas.
    has_commas = any("," in row.cells[value] for row in table.rows)
    preferred = "." if table.separator in ", " and not has_commas else None
    rows = [table.rows[n] for n in present]
    values = np.array(read_numbers(path, rows, value, layout.decimal_marks, preferred))
    kept = np.array(points, np.int64)[present]
    order = np.argsort(kept)
    return UserSeries(is_daily, kept[order], values[order])


def _point_column(table: Table) -> int:
    """Of the columns of years or dates, the named ones; and of those, dates before years."""
    samples = {n: table.sample(n) for n in range(len(table.names))}
    found = [n for n, cells in samples.items() if 2 * sum(map(is_point, cells)) > len(cells)]
    named = table.named(_POINT_NAMES)
    found = [n for n in found if n in named or is_date(samples[n][0])] or named or found
    dated = [n for n in found if any(map(is_date, samples[n]))]
    if len(dated) > 1 or not found:
        raise table.undecided(dated, "the years or dates", SERIES)
    return (dated or found)[0]


def _read_points(table: Table, column: int, day_first: bool | None) -> tuple[bool, list[int]]:
    years = [year_of(row.cells[column]) for row in table.rows]
    if 2 * years.count(None) < len(years):
        if None in years:
            raise not_a_point(table.path, table.rows[years.index(None)], column)
        return False, [year for year in years if year]
    dates = read_dates(table.path, table.rows, column, day_first)
    # Statistics offices date a yearly figure by the year's first or last day.
    if len(dates) > 1 and {(day.month, day.day) for day in dates} in ({(1, 1)}, {(12, 31)}):
        return False, [day.year for day in dates]
    return True, [day.toordinal() for day in dates]


def _check_each_point_once(table: Table, column: int, points: list[int]) -> None:
    lines: dict[int, int] = {}
    for row, point in zip(table.rows, points, strict=True):
        if lines.setdefault(point, row.line) != row.line:
            cause = f"{shown(row.cells[column])} repeats line {lines[point]}."
            raise fault(table.path, row.line, f"{cause} Keep one row for each year or day.")
