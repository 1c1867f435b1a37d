"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, (12), <1."""

import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from wordtide.inputs.rows import Row, fault
from wordtide.text import shown

# What spreadsheets, R and statistics offices write for no value. In a term's column they are words.
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", ".", "..", "...", "…", ":"}
_SPELLINGS = {
    decimal: re.compile(
        rf"[-+<]?(?=[{decimal}]?\d)(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)"
        rf"([{decimal}]\d*)?([eE][-+]?\d+)?",
        re.ASCII,
    )
    for decimal, other in (".,", ",.")
}
# As accountants write it.
_NEGATIVE = re.compile(r"^\((.*)\)$|^(.*\d)-$")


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
    """The finite number that `cell` spells with this decimal mark. Google Trends' <1 is 0.5."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip("%$€£ ")
    text = _NEGATIVE.sub(r"-\1\2", text) if text.endswith((")", "-")) else text
    if not _SPELLINGS[decimal].fullmatch(text):
        return None
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))
    return number / (2 if text[0] == "<" else 1) if math.isfinite(number) else None


def read_numbers(path: Path, rows: Sequence[Row], column: int, marks: str) -> list[float]:
    """A column's numbers, under the one decimal mark of `marks` that suits them all."""
    readings = [[number_of(row.cells[column], mark) for row in rows] for mark in marks]
    best, *others = sorted(readings, key=lambda numbers: numbers.count(None))
    other = others[0] if others and None not in others[0] else best
    for row, one, another in zip(rows, best, other, strict=True):
        if one is None or one != another:
            cause = "is not a number. Correct it, or check --columns and --header."
            if one is not None:
                cause = f"could be {one:g} or {another:g}. Pass --decimal point or --decimal comma."
            elif is_number(row.cells[column]):
                cause = "has the other decimal mark. Correct it, or check --decimal."
            raise fault(path, row.line, f"{shown(row.cells[column])} {cause}")
    return [number for number in best if number is not None]
