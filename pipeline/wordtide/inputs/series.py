"""A user's own series: periods or dates, and a value for each."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from statistics import median

from wordtide.errors import WordtideError
from wordtide.inputs.dates import any_date_of, read_dates
from wordtide.inputs.headers import Kind
from wordtide.inputs.layout import DECIMALS, Layout
from wordtide.inputs.numbers import is_missing, is_number, is_text, number_of, read_numbers
from wordtide.inputs.rows import Row, fault, listed, name_of
from wordtide.inputs.tables import Table, read_table
from wordtide.text import shown

_DATE_NAMES = "(year|quarter|month|week|date|day)s?|(time)?period|time(stamp)?|datetime"
_DATE_NAMES += "|observationdate"
_PARTS = {"month": "-", "day": "-", "week": "-W", "quarter": "-Q"}
_VALUE_NAMES = ("(obs)?values?", "counts?|views|pageviews")


@dataclass(frozen=True)
class UserSeries:
    """In rising order."""

    unit: str  # what the file's dates name: a year, quarter, month, week or day
    days: list[date]
    values: list[float | None]  # a date without a value still shows the spacing


def _is_observation(cells: list[str]) -> bool:
    at = next((n for n, cell in enumerate(cells) if any_date_of(cell)), None)
    others = [] if at is None else cells[:at] + cells[at + 1 :]
    return any(map(is_number, others)) or (bool(others) and all(map(is_missing, others)))


def _runs_across(cells: list[str]) -> bool:
    """Whether these are the names of a table with a column for each period."""
    days = [found.day for found in map(any_date_of, cells) if found]
    is_run = len(days) > 2 and sorted(set(days)) in (days, days[::-1])
    is_close = is_run and abs(days[-1].year - days[0].year) <= 10 * len(days)
    return is_close and all(any_date_of(cell) for cell in cells if is_number(cell))


def _is_header(row: Row, above: list[Row]) -> bool:
    if _runs_across(row.cells):
        return not any(_is_observation(each.cells) for each in above[-1:])
    is_named = any(re.fullmatch(_DATE_NAMES, name_of(cell)) for cell in row.cells)
    return is_named and len(row.cells) > 1 and not any(map(any_date_of, row.cells))


SERIES = Kind("series", ("YEAR_OR_DATE", "VALUE"), _is_observation, _is_header)


def read_series(path: Path, layout: Layout) -> UserSeries:
    table = _of_entity(read_table(path, layout, SERIES), layout.entity or ())
    rows = _observations(table, layout)
    if all(_is_split_year(row.cells[0]) for row in rows):
        rows = [Row(row.line, [row.cells[0][:4], row.cells[1]]) for row in rows]
    dates, seen = read_dates(path, rows, 0, layout.day_first), dict[date, Row]()
    for row, (day, _) in zip(rows, dates, strict=True):
        if seen.setdefault(day, row) is not row:
            raise _repeated(table, seen[day], row)
    codes = layout.missing_code or ()
    present = [row for row in rows if not (is_missing(row.cells[1]) or row.cells[1] in codes)]
    # Those who write 1.234 for a thousand and more do not separate their cells with commas.
    is_pointed = table.separator in (None, ",", " ") and not any("," in r.cells[1] for r in present)
    is_pointed = is_pointed and not any(row.cells[1].count(".") > 1 for row in present)
    marks = DECIMALS[layout.decimal] if layout.decimal else "." if is_pointed else ".,"
    coded = [number_of(code.replace(",", "."), ".") for code in codes]
    numbers = zip(present, read_numbers(path, present, 1, marks), strict=True)
    values = {id(row): number for row, number in numbers if number not in coded}
    if "none" not in codes and (code := _code_among(list(values.values()))) is not None:
        line, (_, cell), _ = next(row for row in present if values.get(id(row)) == code)
        advice = f"Pass --missing-code {cell}, or --missing-code none if it is a value."
        raise fault(path, line, f"{cell} looks like a code for no value. {advice}")
    if not values:
        raise WordtideError(f"{path} has no values beside its dates. Check --columns.")
    return UserSeries(dates[0].unit, sorted(seen), [values.get(id(seen[d])) for d in sorted(seen)])


def _of_entity(table: Table, names: tuple[str, ...]) -> Table:
    for name in names:
        rows = [row for row in table.rows if name.casefold() in map(str.casefold, row.cells)]
        if not rows:
            raise WordtideError(f"{table.path} has no row for --entity {shown(name)}.")
        table = replace(table, rows=rows)
    return table


def _observations(table: Table, layout: Layout) -> list[Row]:
    """A date and a value in each."""
    if _runs_across(table.names) and not layout.columns:
        dated = [(n, name) for n, name in enumerate(table.names) if any_date_of(name)]
        return [Row(row.line, [name, row.cells[n]]) for row in table.rows[:2] for n, name in dated]
    if layout.columns:
        column, value = table.chosen(layout.columns)
    else:
        column = _date_column(table)
    # Where a year has several rows, the rest of the date may have columns of its own.
    rest = [(n, joint) for name, joint in _PARTS.items() for n in table.named(name)]
    is_parted = column in table.named("year") and len(set(table.column(column))) < len(table.rows)
    most = 2 if len(table.named("month|day")) > 1 else 1
    parts = [(column, ""), *(rest[:most] if is_parted else ())]
    if not layout.columns:
        taken = [column, *table.named(_DATE_NAMES)]
        value = table.only(table.value_columns(taken, _VALUE_NAMES), "the values")
    table.check_unbroken([column, value])
    return [Row(row.line, [_joined(row, parts), row.cells[value]]) for row in table.rows]


def _joined(row: Row, parts: list[tuple[int, str]]) -> str:
    return "".join(joint + row.cells[n].removeprefix(joint[1:]) for n, joint in parts)


def _date_column(table: Table) -> int:
    """Of the columns of dates, the named ones; and of those, the ones that no number could be."""
    samples = [table.sample(n) for n in range(len(table.names))]
    found = [n for n, cells in enumerate(samples) if median(bool(any_date_of(c)) for c in cells)]
    named = table.named(_DATE_NAMES)
    sure = [n for n in found if is_text(samples[n][0]) and len(set(samples[n])) > 1]
    likely = [n for n in found if n in named] or named or found
    return table.only([n for n in sure if n in named] or sure or likely[:1], "the years or dates")


def _is_split_year(cell: str) -> bool:
    """As 2011-12, which among other months is December."""
    found = re.fullmatch(r"(\d{4})[-–/](?:\d\d)?(\d\d)", cell)
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))


def _repeated(table: Table, first: Row, second: Row) -> WordtideError:
    one, other = (next(r.cells for r in table.rows if r.line == x.line) for x in (first, second))
    names = (n for n, cell in enumerate(one) if cell != other[n] and cell not in first.cells)
    cause = f"{shown(second.cells[0])} repeats line {first.line}. Keep one row for each date."
    if found := sorted(names, key=lambda n: is_number(one[n])):
        series = listed(list(dict.fromkeys(table.column(found[0]))))
        cause = f"the dates repeat, for each of {series}. Choose one with --entity NAME."
    return fault(table.path, second.line, cause)


def _code_among(numbers: list[float]) -> float | None:
    """An extreme that stands apart from the rest, with enough other signs of being no value."""
    distinct = sorted(set(numbers))
    for value, *rest in (distinct, distinct[::-1]) if len(distinct) > 3 else ():
        gaps = abs(value - rest[0]) / abs(rest[0] - rest[-1])
        is_nines = bool(re.fullmatch(r"(-99|999)9*\.(9+|0)", str(value)))
        is_apart = gaps > 1 or (value < 0 and min(rest) > (-1 if is_nines else 1))
        if is_apart and (is_nines or (value < 0) + (numbers.count(value) > 1) + (gaps > 100) > 1):
            return value
    return None
