"""The one reader: any file as a table of text, and the ways to pick its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import multimode

from wordtide.errors import UsageError, WordtideError
from wordtide.inputs import files
from wordtide.inputs.headers import SAMPLE_ROWS, Kind, find_body
from wordtide.inputs.layout import Layout
from wordtide.inputs.numbers import is_index, is_numeric
from wordtide.inputs.rows import MAX_CELLS, MAX_COLUMNS, Row, check_size, fault, listed, name_of
from wordtide.inputs.splitting import find_separator, fit, split_rows, without_quoted
from wordtide.terms.words import MAX_TERM_LENGTH, too_long
from wordtide.text import shown

MAX_LINES = 5_000_000
INDEX_NAMES = "id|index|idx|no|nr|row|pairid|unnamed0"
# Columns that hold words, but not the terms.
OTHER_NAMES = f"{INDEX_NAMES}|rank|pos|notes?|comments?|remarks?|relation"


@dataclass(frozen=True)
class Table:
    path: Path
    kind: Kind
    separator: str | None  # None unless it is a text file's
    has_header: bool
    names: list[str]  # one per column; empty where the file gives none
    rows: list[Row]  # each as wide as `names`
    usual_width: int

    def column(self, column: int, most: int | None = None) -> list[str]:
        return [row.cells[column] for row in self.rows[:most]]

    def sample(self, column: int) -> list[str]:
        return self.column(column, SAMPLE_ROWS)

    def named(self, pattern: str) -> list[int]:
        return [n for n, name in enumerate(self.names) if re.fullmatch(pattern, name_of(name))]

    def whole(self, defaults: dict[int, str]) -> dict[int, tuple[str, list[str]]]:
        """Each column's own name and cells, less those that a last separator leaves."""
        columns, taken = {}, set()  # in lower case, as SQL compares names
        for n, given in enumerate(self.names):
            name = given or defaults.get(n, f"column_{n + 1}")
            while name.lower() in taken:
                name += f"_{n + 1}"
            if any(cells := self.column(n)) or given or n in defaults:
                taken.add(name.lower())
                columns[n] = name, cells
        return columns

    def chosen(self, columns: Sequence[str]) -> list[int]:
        """The positions, from 0, of the columns that --columns names."""
        positions = [self._position(column.strip()) for column in columns]
        if len(set(positions)) < len(positions):
            raise UsageError("--columns names one column twice.")
        return positions

    def _position(self, column: str) -> int:
        if column.isdecimal() and len(column) < 9 and 1 <= int(column) <= len(self.names):
            return int(column) - 1
        exact = [n for n, name in enumerate(self.names) if name == column]
        found = exact or self.named(re.escape(name_of(column)))
        if len(found) == 1 and self.names[found[0]]:
            return found[0]
        names = listed([name for name in self.names if name])
        raise WordtideError(
            f"{self.path} has {'more than one' if column and len(found) > 1 else 'no'} column "
            f"{shown(column)}. --columns takes numbers from 1 to {len(self.names)}"
            + (f", or these names: {names}." if names else "; the file has no header.")
        )

    def value_columns(self, taken: Sequence[int], names: Sequence[str]) -> list[int]:
        """Those under the first of the `names` patterns to match, or else all that hold numbers."""
        free = [n for n in range(len(self.names)) if n not in taken]
        numeric = [n for n in free if is_numeric(self.sample(n))]
        for pattern in names:
            if found := [n for n in self.named(pattern) if n in (numeric or free)]:
                return found
        return [n for n in numeric if not self._numbers_the_rows(n, len(numeric) > 1)]

    def _numbers_the_rows(self, column: int, has_rival: bool) -> bool:
        if self.names[column]:
            is_named = column in self.named(INDEX_NAMES)
            return is_named or (has_rival and is_index(self.sample(column)))
        # An unnamed index keeps its numbers when the rows are sorted or filtered.
        return column == 0 and ((has_rival and self.has_header) or is_index(self.sample(0)))

    def only(self, columns: Sequence[int], what: str) -> int:
        if len(columns) != 1:
            raise self.undecided(columns, what)
        return columns[0]

    def undecided(self, columns: Sequence[int], what: str) -> WordtideError:
        names = [shown(self.names[n]) if self.names[n] else str(n + 1) for n in columns[:12]]
        cause = f"columns {', '.join(names)} could each hold" if columns else "no column holds"
        advice = f"Pass --columns {','.join(self.kind.needs)} (names, or numbers from 1)."
        return fault(self.path, self.rows[0].line, f"{cause} {what}. {advice}")

    def check_unbroken(self, columns: Sequence[int]) -> None:
        """Refuse a row that a comma inside one of these columns has made wider than the table."""
        width, last = self.usual_width, max(columns)
        for row in self.rows if self.separator == "," and len(self.names) > width else ():
            if any(row.cells[width:]):
                pieces = without_quoted(row.text).split(",")[1:]
                # Where every comma has its space, a space says nothing.
                is_spaced = width > 1 and all(piece.startswith(" ") for piece in pieces)
                is_cut = not is_spaced and any(p.startswith(("_", " ")) for p in pieces[: last + 1])
                if is_cut or re.match(r"[-+]?\d+,\d", ",".join(row.cells[last : last + 2])):
                    cause = f"it has more cells than the table's {width}."
                    raise fault(self.path, row.line, f"{cause} Put quotes around a value's comma.")

    def check_terms(self, columns: Sequence[int]) -> None:
        self.check_unbroken(columns)
        for column in columns:
            for row in self.rows:
                if len(term := row.cells[column]) > MAX_TERM_LENGTH:
                    raise fault(self.path, row.line, f"{too_long(term)} Check --columns.")
                if "\n" in term and self.separator:
                    cause = f"the term {shown(term)} runs over a line end."
                    raise fault(self.path, row.line, f'{cause} Remove it, or the stray quote (").')


def read_table(path: Path, layout: Layout, kind: Kind) -> Table:
    if layout.columns and len(layout.columns) != len(kind.needs) > 1:
        raise UsageError(f"For {kind.holds}, --columns takes {','.join(kind.needs)}.")
    separator, (header, rows) = _read(path, layout, kind)
    if not rows or not (header or layout.columns or any(kind.is_data(r.cells) for r in rows)):
        needs = f" Each row needs {', '.join(kind.needs)}; if the rows have that, pass"
        advice = f"{needs} --separator or --columns." if rows else ""
        raise WordtideError(f"{path} holds no {kind.holds}.{advice}")
    names, widths = header or [], [len(row.cells) for row in rows]
    if header and widths[0] == len(header) + 1 and is_index([row.cells[0] for row in rows]):
        names = ["", *header]  # R leaves the column of row numbers out of the header
    width, usual = max(len(names), max(widths)), len(names) or min(multimode(widths))
    check_size(path, width, MAX_COLUMNS, "columns")
    check_size(path, width * len(rows), MAX_CELLS, "cells")
    for row in rows if min(widths) < width else ():
        row.cells.extend([""] * (width - len(row.cells)))
    names = names + [""] * (width - len(names))
    return Table(path, kind, separator, header is not None, names, rows, usual)


def _read(
    path: Path, layout: Layout, kind: Kind
) -> tuple[str | None, tuple[list[str] | None, list[Row]]]:
    """The separator, the header and the rows. The content tells the format, as a pipe must."""
    content = files.read_bytes(path)
    if content.startswith(b"PAR1\x15"):
        return None, files.parquet_records(path, content)
    if content.startswith(files.WORKBOOKS):
        sheets = files.sheets(path, content, layout.sheet)
        ranks = {name: tuple(map(bool, fit(rows, kind))) for name, rows in sheets.items()}
        best = [name for name in sheets if ranks[name] == max(ranks.values())]
        if best[1:] and any(ranks[best[0]]):
            cause = f"sheets {listed(best)} could each hold the {kind.holds}"
            raise WordtideError(f"{path}: {cause}. Pass --sheet NAME.")
        return None, find_body(sheets[best[0]], layout, kind)
    text = files.decoded(path, content, layout)
    check_size(path, text.count("\n"), MAX_LINES, "lines")
    lines = text.split("\n")
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return None, files.json_records(path, lines)
    if declared := re.match(r'"?sep=(.)"?\W*$', lines[0]):  # for Excel
        lines[0] = ""
    separator = layout.mark or (declared[1] if declared else find_separator(path, lines, kind))
    return separator, find_body(list(split_rows(path, lines, separator)), layout, kind)
