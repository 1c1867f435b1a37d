"""Finding the table in a file as someone saved it: its separator, its header and its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wordtide.errors import UsageError, WordtideError
from wordtide.inputs.headers import commented_header, find_body, with_row_names
from wordtide.inputs.layout import SAMPLE_ROWS, Kind
from wordtide.inputs.layout import Layout as Layout
from wordtide.inputs.numbers import is_index, is_numeric
from wordtide.inputs.rows import (
    Row,
    check_commas,
    fault,
    name_of,
    read_lines,
    shown,
    split_rows,
    take_separator_line,
)

# Rows are padded to the widest, so this bounds what one wild line can cost.
MAX_CELLS = 20_000_000
INDEX_NAMES = {"", "id", "index", "idx", "no", "nr", "row", "rank", "pairid", "unnamed0"}
# Columns that hold words, but not the terms.
REMARK_NAMES = {"pos", "note", "notes", "comment", "comments", "remark", "remarks", "relation"}


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[str]
    separator: str
    has_header: bool
    names: list[str]  # one per column; empty where the file gives none
    rows: list[Row]  # each as wide as `names`
    usual_width: int

    def sample(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows[:SAMPLE_ROWS]]

    def named(self, pattern: str) -> list[int]:
        return [n for n, name in enumerate(self.names) if re.fullmatch(pattern, name_of(name))]

    def check_unbroken(self, columns: Sequence[int]) -> None:
        """Refuse rows in which a separator inside a value may have shifted these columns."""
        if self.separator == "," and len(self.names) > self.usual_width:
            for row in self.rows:
                text = self.lines[row.line - 1]
                check_commas(self.path, row, text, self.usual_width, max(columns))

    def undecided(self, columns: Sequence[int], what: str, kind: Kind) -> WordtideError:
        listed = ", ".join(
            shown(self.names[n]) if self.names[n] else str(n + 1) for n in columns[:8]
        )
        cause = f"columns {listed} could each hold" if columns else "no column holds"
        advice = f"Pass --columns {','.join(kind.needs)} (names, or numbers from 1)."
        return fault(self.path, self.rows[0].line, f"{cause} {what}. {advice}")


def read_table(path: Path, layout: Layout, kind: Kind) -> Table:
    if layout.columns is not None and len(layout.columns) != len(kind.needs):
        raise UsageError(f"For {kind.holds}, --columns takes {','.join(kind.needs)}.")
    lines = read_lines(path)
    declared = take_separator_line(lines)
    separator = layout.separator_character or declared or _find_separator(path, lines, kind)
    header, rows = find_body(list(split_rows(path, lines, separator)), layout, kind)
    if not rows or not (header or layout.columns or any(kind.is_data(r.cells) for r in rows)):
        raise WordtideError(
            f"{path} holds no {kind.holds}. Each row needs {', '.join(kind.needs)}; "
            "if the rows have them, pass --separator or --columns."
        )
    if header is None and layout.header is not False:
        header = commented_header(path, lines, rows[0], separator, kind)
    return _squared(path, lines, separator, header, rows)


def _find_separator(path: Path, lines: list[str], kind: Kind) -> str:
    """The separator under which there is a known header, or else the most rows look like data."""
    top = [line for line in lines[: 20 * SAMPLE_ROWS] if line and not line.startswith("# ")]
    top = top[:SAMPLE_ROWS]
    text = "\n".join(top)
    # A semicolon that always has a space after it is likelier than a comma to be punctuation.
    marks = "\t;, " if re.search(r";\S", text) else "\t,; "
    fitting = {}
    for mark in marks:
        rows: list[Row] = []
        with suppress(WordtideError):  # quotes need not pair up under the wrong separator
            rows.extend(split_rows(path, top, mark))
        if mark != " " and any(kind.is_header(row.cells) for row in rows):
            return mark
        # A quote left at a cell's start shows that the row was cut in the wrong places.
        unquoted = (row for row in rows if not any(cell.startswith('"') for cell in row.cells))
        fitting[mark] = float(sum(kind.is_data(row.cells) for row in unquoted))
    fitting[" "] /= 2  # terms and titles hold spaces, so these count for less
    if not any(fitting.values()):
        return next(mark for mark in marks if mark in text or mark == " ")
    return max(marks, key=fitting.__getitem__)


def _squared(
    path: Path, lines: list[str], separator: str, header: list[str] | None, rows: list[Row]
) -> Table:
    widths = Counter(len(row.cells) for row in rows)
    usual = max(widths, key=lambda width: (widths[width], -width))
    names = with_row_names(header, rows) if header else []
    usual = len(names) or usual
    width = max(usual, *widths)
    if width * len(rows) > MAX_CELLS:
        raise WordtideError(
            f"{path} has {len(rows):,} rows of up to {width:,} cells, over the limit of "
            f"{MAX_CELLS:,} cells. Remove some columns, or split it."
        )
    names = names + [""] * (width - len(names))
    for row in rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return Table(path, lines, separator, header is not None, names, rows, usual)


def chosen_columns(table: Table, columns: tuple[str, ...]) -> list[int]:
    """The positions, from 0, of the columns that --columns names."""
    positions = [_position(table, column.strip()) for column in columns]
    if len(set(positions)) < len(positions):
        raise UsageError("--columns names one column twice.")
    return positions


def _position(table: Table, column: str) -> int:
    if column.isdecimal() and 1 <= int(column) <= len(table.names):
        return int(column) - 1
    exact = [n for n, name in enumerate(table.names) if name == column]
    found = exact or table.named(re.escape(name_of(column)))
    if len(found) == 1 and table.names[found[0]]:
        return found[0]
    names = ", ".join(shown(name) for name in table.names[:20] if name)
    raise WordtideError(
        f"{table.path} has {'more than one' if column and len(found) > 1 else 'no'} column "
        f"{shown(column)}. --columns takes numbers from 1 to {len(table.names)}"
        + (f", or these names: {names}." if names else "; the file has no header.")
    )


def value_column(table: Table, taken: Sequence[int], names: Sequence[str], kind: Kind) -> int:
    """The column under the first of the `names` patterns to match, or the only one of numbers."""
    free = [n for n in range(len(table.names)) if n not in taken]
    numeric = [n for n in free if is_numeric(table.sample(n))]
    for pattern in names:
        named = [n for n in table.named(pattern) if n in free]
        found = [n for n in named if n in numeric] or ([] if numeric else named)
        if found:
            break
    else:
        found = [n for n in numeric if not _numbers_the_rows(table, n, len(numeric) > 1)]
    if len(found) != 1:
        raise table.undecided(found, f"the {kind.needs[-1].lower()}s", kind)
    return found[0]


def _numbers_the_rows(table: Table, column: int, has_rival: bool) -> bool:
    name, cells = table.names[column], table.sample(column)
    if name:
        return name_of(name) in INDEX_NAMES - {"rank"} or (has_rival and is_index(cells))
    if column > 0:
        return False
    # An index keeps its numbers when the rows are sorted or filtered.
    is_distinct = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
    return is_index(cells) or (is_distinct and has_rival and table.has_header)
