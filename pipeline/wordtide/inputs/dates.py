"""Years, quarters, months, weeks and days as people write them."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from wordtide.inputs.rows import Row, fault
from wordtide.text import shown

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = r"(?:(?:t|,? )\d\d?:\d\d[\d:.]* ?(?:[ap]m|z|utc|[-+][\d:]+)?)?"
_YEAR, _ANY_YEAR = r"(?P<year>[12]\d{3})", r"(?P<year>\d{4}|\d\d)"
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?"
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling + _TIME, re.ASCII)
    for spelling in (
        rf"(?:fy ?)?{_YEAR}(?:[.,]0+| \[yr\d+\])?",  # the World Bank writes 1960 [YR1960]
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?:(?P<day>\d\d)(?:00)?)?",  # Wikimedia adds an hour of 00
        r"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
        r"(?P<one>\d\d?)[/.](?P<other>\d\d?)[/.](?P<year>\d\d)",
        rf"{_DAY}[- ]{_NAME},?[- ]{_ANY_YEAR}",
        rf"{_NAME} {_DAY},? (?P<year>\d{{4}})",
        rf"{_YEAR}(?:[-/]|[- ]?m)(?P<month>\d\d?)",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        rf"{_NAME},?[- ]{_ANY_YEAR}",
        rf"{_YEAR}[- ]{_NAME}",
        rf"{_YEAR}[-: ]?q0?(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]{_YEAR}",
        rf"{_YEAR}[- ]?w(?P<week>\d\d?)",
    )
]


class Dated(NamedTuple):
    day: date  # the first, where a longer period is named
    unit: str  # year, quarter, month, week or day


def date_of(cell: str, day_first: bool) -> Dated | None:
    text = " ".join(cell[:100].lower().split())
    if not (found := next(filter(None, (each.fullmatch(text) for each in _SPELLINGS)), None)):
        return None
    parts = {name: part for name, part in found.groupdict().items() if part}
    if "one" in parts:
        parts["day" if day_first else "month"] = parts["one"]
        parts["month" if day_first else "day"] = parts["other"]
    if (month := parts.get("month", "")).isalpha():
        numbers = (n for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(month))
        month = str(next(numbers, 0))
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as POSIX reads %y
    unit = next(unit for unit in ("day", "week", "month", "quarter", "year") if unit in parts)
    try:
        if unit == "week":
            return Dated(date.fromisocalendar(year, int(parts["week"]), 1), unit)
        number = int(month or 3 * int(parts.get("quarter", 1)) - 2)
        return Dated(date(year, number, int(parts.get("day", 1))), unit)
    except ValueError:
        return None


def any_date_of(cell: str) -> Dated | None:
    return date_of(cell, day_first=True) or date_of(cell, day_first=False)


def read_dates(path: Path, rows: Sequence[Row], column: int, day_first: bool | None) -> list[Dated]:
    """A column's dates, all of one unit, in the one order of day and month that suits them all."""
    orders = (True, False) if day_first is None else (day_first,)
    readings = [[date_of(row.cells[column], order) for row in rows] for order in orders]
    best, *others = sorted(readings, key=lambda dates: dates.count(None))
    other = others[0] if others and None not in others[0] else best
    unit = mode([each.unit for each in best if each] or [""])
    for row, one, another in zip(rows, best, other, strict=True):
        if one is None or one.unit != unit or one != another:
            cause = "could have the day or the month first. Pass --day-first or --month-first."
            if one is None:
                cause = _why_no_date(row.cells[column])
            elif one.unit != unit:
                cause = f"is a {one.unit} among {unit}s. Use {unit}s throughout."
            raise fault(path, row.line, f"{shown(row.cells[column])} {cause}")
    return [each for each in best if each]


def _why_no_date(cell: str) -> str:
    if any_date_of(cell):
        return "does not suit the other rows, or --day-first or --month-first. Write 2024-01-31."
    if re.fullmatch(r"[2-5]\d{4}", cell):
        return "looks like a spreadsheet's day number. Format the column as dates and save again."
    return "is not a year or a date. Write 1918 or 2024-01-31, or check --columns and --header."
