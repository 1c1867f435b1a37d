"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5."""

import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from wordtide.inputs.rows import Row, fault, shown

# What spreadsheets, R and statistics offices write for no value. In a term's column they are words.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", ".", ".."}
_SPELLINGS = {
    decimal: re.compile(
        rf"[-+]?(?=[{decimal}]?\d)(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)"
        rf"([{decimal}]\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for decimal, other in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number(cell: str) -> bool:
    return number_of(cell, ".") is not None or number_of(cell, ",") is not None


def is_text(cell: str) -> bool:
    return bool(cell) and not is_number(cell)


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column holds numbers; a stray word in it is reported later, by its line."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def is_index(cells: Sequence[str]) -> bool:
    """Whether a column counts the rows, from 0 or 1."""
    return any(all(cell == str(n) for n, cell in enumerate(cells, first)) for first in (0, 1))


def number_of(cell: str, decimal: str) -> float | None:
    """The finite number that `cell` spells with this decimal mark."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip("%$€£ ")
    if not _SPELLINGS[decimal].fullmatch(text):
        return None
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return number if math.isfinite(number) else None


def read_numbers(
    path: Path, rows: Sequence[Row], column: int, marks: str, preferred: str | None
) -> list[float]:
    """A column's numbers, under the one decimal mark of `marks` that suits them all.

    Where 1.234 or 1,234 leaves both marks possible, `preferred` decides, or it is an error.
    """
    readings = {mark: [number_of(row.cells[column], mark) for row in rows] for mark in marks}
    whole = {
        mark: [number for number in numbers if number is not None]
        for mark, numbers in readings.items()
        if None not in numbers
    }
    if not whole:
        mark = min(marks, key=lambda mark: readings[mark].count(None))
        row = rows[readings[mark].index(None)]
        cell = row.cells[column]
        cause = "is not a number. Correct it, or check --columns and --header."
        if is_number(cell):
            cause = f"does not have the decimal mark {mark!r}. Correct it, or check --decimal."
        raise fault(path, row.line, f"{shown(cell)} {cause}")
    if preferred in whole:
        return whole[preferred]
    first, *others = whole.values()
    for other in others:
        for row, one, another in zip(rows, first, other, strict=True):
            if one != another:
                cause = f"{shown(row.cells[column])} could be {one:g} or {another:g}."
                raise fault(path, row.line, f"{cause} Pass --decimal point or --decimal comma.")
    return first
