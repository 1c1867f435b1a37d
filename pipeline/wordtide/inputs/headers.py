"""Telling a table's rows from the title, header, units and totals around them."""

import re
from collections.abc import Sequence
from pathlib import Path

from wordtide.inputs.layout import SAMPLE_ROWS, Kind, Layout
from wordtide.inputs.numbers import is_index, is_missing, is_number, is_numeric
from wordtide.inputs.rows import Row, name_of, split_rows

TOTAL_LABELS = {"total", "totals", "grandtotal", "sum", "mean", "average"}
# A number gone wrong: 3-, about 2.5, inf, #DIV/0!. Such a row is reported, not taken for a header.
_FAULTY_NUMBER = re.compile(r"\W*\d|.*\d[.,]\d|[-+]?inf(inity)?$|#.*[!?]$", re.IGNORECASE)


def find_body(rows: list[Row], layout: Layout, kind: Kind) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the rows of data."""
    rows = [
        row
        for row in rows
        if not (row.cells[0].startswith("#") and _is_remark(row.cells, layout, kind))
    ]
    if rows and _is_total(rows[-1], kind):
        rows.pop()
    top = rows[:SAMPLE_ROWS]
    at = _header_position(top, layout, kind) if top else None
    if at is None:
        return None, rows[_title_rows(top, kind) :]
    header = rows[at].cells
    # Files joined end to end repeat their header.
    body = [row for row in rows[at + 1 :] if row.cells != header]
    return header, body[1:] if body and _is_units(body[0]) else body


def _header_position(top: list[Row], layout: Layout, kind: Kind) -> int | None:
    if layout.header is False:
        return None
    for at, row in enumerate(top):
        if _is_known_header(row.cells, layout, kind) and not _continues_data(top, at, kind):
            return at
    at = _first_full(top)
    if layout.header:
        return at
    if not kind.is_all_text:
        first = next((n for n, row in enumerate(top) if kind.is_data(row.cells)), 0)
        at = max(at, first - (2 if _is_units(top[first - 1]) else 1))
    elif not all(top[at].cells[1:2]) and heads_numbers(top[at + 1 :]):
        at += 1  # below a row of group names
    if (
        kind.is_all_text
        and layout.columns
        and not any(kind.is_data(r.cells) for r in top[at + 1 :])
    ):
        return None  # the numbers below are terms, as in war,1918
    return at if heads_numbers(top[at:]) else None


def _is_known_header(cells: list[str], layout: Layout, kind: Kind) -> bool:
    asked = {name_of(name) for name in layout.columns or () if not name.strip().isdecimal()}
    return kind.is_header(cells) or (bool(asked) and asked <= set(map(name_of, cells)))


def _continues_data(top: list[Row], at: int, kind: Kind) -> bool:
    """Whether a row is just one more after a row of data, as `w1,w2` is after `w0,w1`."""
    above, row = top[at - 1], top[at]
    is_alike = above.line == row.line - 1 and len(above.filled) == len(row.filled)
    return is_alike and kind.is_data(above.cells) and kind.is_data(row.cells)


def heads_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first row has names where the rows below have numbers."""
    if len(rows) < 2:
        return False
    names, below = rows[0].cells, rows[1:SAMPLE_ROWS]
    if not names[0] and is_index([row.cells[0] for row in below]):
        return True  # pandas leaves its index unnamed
    return not any(map(is_number, names)) and any(
        is_numeric([row.cells[n] for row in below if n < len(row.cells) and not _is_units(row)])
        for n, name in enumerate(names)
        if not is_missing(name) and not _FAULTY_NUMBER.match(name)
    )


def commented_header(
    path: Path, lines: list[str], first: Row, separator: str, kind: Kind
) -> list[str] | None:
    """Names in a comment just above the data, as numpy writes them."""
    above = lines[first.line - 2] if first.line > 1 else ""
    if above.startswith("#") and '"' not in above:
        for row in split_rows(path, [above.lstrip("# ")], separator):
            if len(row.cells) == len(first.cells) and kind.is_header(row.cells):
                return row.cells
    return None


def with_row_names(header: list[str], rows: Sequence[Row]) -> list[str]:
    """R leaves the column of row numbers out of the header."""
    is_short = len(rows[0].cells) == len(header) + 1
    return ["", *header] if is_short and is_index([row.cells[0] for row in rows]) else header


def _first_full(top: list[Row]) -> int:
    return next((at for at, row in enumerate(top) if len(row.filled) > 1), 0)


def _title_rows(top: list[Row], kind: Kind) -> int:
    """How many of the rows above the first data are a title, and not data with an empty cell."""
    first = next((at for at, row in enumerate(top) if kind.is_data(row.cells)), 0)
    for at in range(first, 0, -1):
        above, below = top[at - 1], top[at]
        is_unlike = len(above.filled) == 1 or len(above.cells) != len(below.cells)
        if len(above.cells) == 1 or (is_unlike and below.line > above.line + 1):
            return at
    return 0


def _is_remark(cells: list[str], layout: Layout, kind: Kind) -> bool:
    """For a row that starts with # and no space: # may also head an index, or start a hashtag."""
    if cells[0] == "#" or _is_known_header(cells, layout, kind):
        return False
    is_failed_formula = cells[0].endswith(("!", "?", "N/A"))
    return not (is_failed_formula or (kind.is_all_text and kind.is_data(cells)))


def _is_units(row: Row) -> bool:
    unit = r"\(\D*\)|\[\D*\]" if all(row.cells) else r"\(\D*\)|\[\D*\]|\W+"
    return all(re.fullmatch(unit, cell) for cell in row.filled)


def _is_total(row: Row, kind: Kind) -> bool:
    label, *sums = row.filled
    is_summed = bool(sums) and all(map(is_number, sums))
    # Among pairs, "total,100" could be one.
    return (
        name_of(label) in TOTAL_LABELS and is_summed and not (kind.is_all_text and all(row.cells))
    )
