"""Years and dates as people write them."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.rows import Row, fault, shown

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_YEAR = re.compile(r"([12]\d{3})([.,]0+)?")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = r"(?:(?:t|,? )\d\d?:\d\d[\d:.]* ?(?:[ap]m|z|utc|[-+][\d:]+)?)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAMED_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_DATES = [
    re.compile(_WEEKDAY + spelling + _TIME, re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        # Wikimedia's page view service adds an hour of 00.
        r"(?P<year>[12]\d{3})(?P<month>\d\d)(?P<day>\d\d)(?:00)?",
        r"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
        r"(?P<one>\d\d?)[/.](?P<other>\d\d?)[/.](?P<year>\d\d)",
        rf"{_DAY}[- ]{_NAMED_MONTH},?[- ](?P<year>\d{{4}}|\d\d)",
        rf"{_NAMED_MONTH} {_DAY},? (?P<year>\d{{4}})",
    )
]


def year_of(cell: str) -> int | None:
    found = _YEAR.fullmatch(cell)
    return int(found[1]) if found else None


def date_of(cell: str, day_first: bool) -> date | None:
    text = " ".join(cell.lower().split())
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _DATES)), None)
    if found is None:
        return None
    parts = found.groupdict()
    day, month = parts.get("day") or parts["one"], parts.get("month") or parts["other"]
    if "one" in parts and not day_first:
        day, month = month, day
    if month.isalpha():
        month = next((str(n) for n, name in enumerate(_MONTHS, 1) if name.startswith(month)), "0")
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX reads %y
    try:
        return date(year, int(month), int(day))
    except ValueError:
        return None


def is_date(cell: str) -> bool:
    return bool(date_of(cell, day_first=True) or date_of(cell, day_first=False))


def is_point(cell: str) -> bool:
    return year_of(cell) is not None or is_date(cell)


def read_dates(path: Path, rows: Sequence[Row], column: int, day_first: bool | None) -> list[date]:
    """A column's dates, in the one order of day and month that suits them all."""
    orders = (True, False) if day_first is None else (day_first,)
    readings = [[date_of(row.cells[column], order) for row in rows] for order in orders]
    readings.sort(key=lambda dates: dates.count(None))
    best, other = readings[0], readings[-1]
    if None in best:
        raise not_a_point(path, rows[best.index(None)], column)
    if None not in other and best != other:
        row = next(row for row, one, two in zip(rows, best, other, strict=True) if one != two)
        cause = f"{shown(row.cells[column])} could have the day or the month first."
        raise fault(path, row.line, f"{cause} Pass --day-first or --month-first.")
    return [day for day in best if day]


def not_a_point(path: Path, row: Row, column: int) -> WordtideError:
    cell = row.cells[column]
    cause = "is not a year or a date. Write 1918 or 2024-01-31, or check --columns and --header."
    if is_date(cell) and not re.match(r"\d{4}", cell):
        cause = "does not suit the other rows, or --day-first or --month-first. Write 2024-01-31."
    elif is_point(cell):
        cause = "is among rows of the other kind. Use years throughout, or dates throughout."
    elif re.fullmatch(r"[2-5]\d{4}", cell):
        cause = "looks like a spreadsheet's day number. Format the column as dates and save again."
    return fault(path, row.line, f"{shown(cell)} {cause}")
