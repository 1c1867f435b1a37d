"""Telling a table's rows from the comments, title, header, units and totals around them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from math import isclose
from statistics import median_high, median_low

from wordtide.inputs.layout import Layout
from wordtide.inputs.numbers import is_index, is_missing, is_number, is_numeric, number_of
from wordtide.inputs.rows import Row, name_of

# The separator, the header and each column's kind are judged from this many rows.
SAMPLE_ROWS = 300
_TOTALS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
REMARK = re.compile(r"\s*#( |#|$)")
# A number gone wrong: 3-, about 2.5, inf, #DIV/0!. Such a row is reported, not taken for a header.
_FAULTY_NUMBER = re.compile(
    r"(?!\d{4} \w)\W*\d|.*\d[.,]\d|[-+]?inf(inity)?$|#.*[!?]$", re.IGNORECASE
)
_UNIT = re.compile(r"\(\D*\)|\[\D*\]|\W+")


@dataclass(frozen=True)
class Kind:
    """What tells one kind of file's rows from the lines around them."""

    holds: str  # for messages: "pairs"
    needs: tuple[str, ...]  # what --columns names, in order
    is_data: Callable[[list[str]], bool]
    is_header: Callable[[Row, list[Row]], bool]  # by its names alone, given the rows above it
    is_all_text: bool = False  # so that any line could be a row
    # Asked of a row that starts with #, as a failed formula also does.
    is_comment: Callable[[Row], bool] = lambda row: not row.cells[0].endswith(("!", "?", "N/A"))
    marks: Callable[[list[str]], str] = lambda lines: "\t;,| "  # that may separate these lines


def find_body(rows: list[Row], layout: Layout, kind: Kind) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows of data."""
    remarks = list(takewhile(lambda row: REMARK.match(row.text or row.cells[0]), rows))
    rows = [r for r in rows[len(remarks) :] if r.cells[0][:1] != "#" or not _is_comment(r, kind)]
    while len(rows) > 1 and _ends_in_footer(rows, kind):
        rows.pop()
    top = rows[:SAMPLE_ROWS]
    if not top or layout.header is False or (at := _header_position(top, layout, kind)) is None:
        # numpy and gensim put the names in a comment.
        names = [name for r in remarks[-1:] for cell in r.cells if (name := cell.lstrip("# "))]
        fits = top and len(names) == len(top[0].cells) > 1 and len(kind.needs) > 1
        is_named = fits and layout.header is not False and kind.is_header(Row(0, names), [])
        return names if is_named else None, rows[_title_rows(top, kind) :]
    header, body = rows[at].cells, rows[at + 1 :]
    if len(rows) == 1 == len(rows[0].filled):  # the list whose one term is "word"
        return None, rows
    if len(header) > 1:  # files joined end to end repeat their header
        body = [row for row in body if row.cells != header]
    has_units = bool(body) and _is_units(body[0], kind)
    if has_units and kind.is_all_text:  # a lone "(c)" is a term, unless it stands above a number
        under = (zip(body[0].cells, row.cells, strict=False) for row in body[1:2])
        has_units = any(unit and is_number(cell) for cells in under for unit, cell in cells)
    return header, body[has_units:]


def _header_position(top: list[Row], layout: Layout, kind: Kind) -> int | None:
    """The last row above the data that has known names, or else names above numbers."""
    asked = {name_of(name) for name in layout.columns or () if not name.strip().isdecimal()}
    known = [
        at
        for at, row in enumerate(top)
        if (kind.is_header(row, top[:at]) and not _continues_data(top, at, kind))
        or (asked and asked <= set(map(name_of, row.cells)))
    ]
    is_wide = median_high(len(row.filled) for row in top) > 1
    full = [at for at, row in enumerate(top) if len(row.filled) > is_wide]
    data = (at for at in full if kind.is_data(top[at].cells) and all(top[at].cells[1:2]))
    first = next((at for at in data if at >= min(known, default=0)), max(known, default=0))
    if layout.columns and not known and not any(kind.is_data(row.cells) for row in top[1:]):
        first = -1  # the numbers below are terms, as in war,1918
    found = known or [at for at in range(min(first, 30) + 1) if _heads_numbers(top[at:], kind)]
    return max((at for at in found if at <= first), default=full[0] if layout.header else None)


def _continues_data(top: list[Row], at: int, kind: Kind) -> bool:
    """Whether a row is just one more after a row of data, as `w1,w2` is after `w0,w1`."""
    above, row = top[at - 1], top[at]
    is_alike = above.line == row.line - 1 and len(set(above.filled)) == len(row.filled)
    is_data = kind.is_data(above.cells) and kind.is_data(row.cells)
    return is_alike and is_data and not _heads_numbers(top[at:], kind)


def _heads_numbers(rows: list[Row], kind: Kind) -> bool:
    names, below = rows[0].cells, [row.cells for row in rows[1:] if not _is_units(row, kind)]
    if len(names) < 2 or _is_units(rows[0], kind) or not below:
        return False
    if not names[0] and is_index([cells[0] for cells in below]):
        return True  # pandas leaves its index unnamed
    # In a list, where few rows may have a second cell, that cell can be a title such as 1984.
    is_sparse = not kind.needs[1:] and not median_low(any(map(is_number, c)) for c in below)
    return not (is_sparse or any(map(is_number, names))) and any(
        is_numeric([cells[n] for cells in below if n < len(cells)])
        for n, name in enumerate(names)
        if not is_missing(name) and not _FAULTY_NUMBER.match(name[:100])
    )


def _title_rows(top: list[Row], kind: Kind) -> int:
    """How many of the rows above the first data are a title, and not data with an empty cell."""
    first = next((at for at, row in enumerate(top) if kind.is_data(row.cells)), 0)
    for at in range(first, 0, -1):
        above, below = top[at - 1], top[at]
        is_unlike = len(above.filled) == 1 or len(above.cells) != len(below.cells)
        if len(above.cells) == 1 or (is_unlike and below.line > above.line + 1):
            return at
    return 0


def _is_comment(row: Row, kind: Kind) -> bool:
    """# may also head a column of row numbers."""
    is_names = (row.cells[0] == "#" and len(row.filled) > 2) or kind.is_header(row, [])
    return kind.is_comment(row) and (bool(REMARK.match(row.text)) or not is_names)


def _is_units(row: Row, kind: Kind) -> bool:
    return all(map(_UNIT.fullmatch, row.filled)) and not kind.is_data(row.cells)


def _ends_in_footer(rows: list[Row], kind: Kind) -> bool:
    """In a total, or a sentence such as "Source: the census"."""
    last, (label, *others) = rows[-1], rows[-1].filled
    is_total = name_of(label) in _TOTALS and any(map(is_number, others))
    if kind.is_all_text and is_total:  # "total" with a count of its own is a term
        at = last.cells.index(next(filter(is_number, others)))
        *parts, total = (number_of("".join(row.cells[at : at + 1]), ".") or 0 for row in rows)
        return sum(map(bool, parts)) > 1 and isclose(total, sum(parts))
    is_sentence = not others and (": " in label or (" " in label and last.line > rows[-2].line + 1))
    return (is_total or is_sentence) and not (kind.is_all_text or kind.is_data(last.cells))
