"""Cutting lines of text into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.headers import SAMPLE_ROWS, Kind
from wordtide.inputs.rows import MAX_COLUMNS, Row, fault

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def find_separator(path: Path, lines: list[str], kind: Kind) -> str:
    """The mark that gives the most rows of this kind; of equals, the one that CleverCSV picks."""
    top = [line for line in lines[: 20 * SAMPLE_ROWS] if line.strip() and line[:2] != "# "]
    top = [line[:2000] for line in top[:SAMPLE_ROWS]]
    fits: dict[str, tuple[bool, float]] = {}
    marks = kind.marks(top)
    for mark in [mark for mark in marks if any(mark in line for line in top)] or marks[:1]:
        rows: list[Row] = []
        with suppress(WordtideError):  # quotes need not pair up under the wrong separator
            rows.extend(split_rows(path, top, mark))
        # A quote left at a cell's start shows that the row was cut in the wrong places.
        is_headed, count = fit([r for r in rows if all(c[:1] != '"' for c in r.cells)], kind)
        fits[mark] = (False, count / 2) if mark == " " else (is_headed, count)  # terms hold spaces
    best = [mark for mark in fits if fits[mark] == max(fits.values())]
    if best[1:] and best[0] != "\t":  # a tab is never punctuation
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(top)[:10_000], delimiters=best)
        best = [mark for mark in best if dialect and mark == dialect.delimiter] or best
    return best[0]


def fit(rows: list[Row], kind: Kind) -> tuple[bool, int]:
    """Whether the first rows have a known header, and how many of them look like data."""
    top = rows[:SAMPLE_ROWS]
    is_headed = any(kind.is_header(row, top[:at]) for at, row in enumerate(top))
    return is_headed, sum(kind.is_data(row.cells) for row in top)


def without_quoted(text: str) -> str:
    """With a letter in place of each quoted cell, whose commas separate nothing."""
    return re.sub(r'"[^"]*"', "q", text)


def split_rows(path: Path, lines: Sequence[str], separator: str) -> Iterator[Row]:
    """The rows with something in them. A space stands for any run of blanks."""
    cut_at, resume = None if separator == " " else separator, 0
    for index, line in enumerate(lines):
        # A code fence comes along when a table is copied from a page.
        if index < resume or line.startswith("```"):
            continue
        if '"' in line:
            cells, resume = _split_quoted(path, lines, index, separator)
        else:
            cells = line.split(cut_at, MAX_COLUMNS)
        if any(cells := [cell.strip() for cell in cells]):
            yield Row(index + 1, cells, line)


def _split_quoted(
    path: Path, lines: Sequence[str], index: int, separator: str
) -> tuple[list[str], int]:
    """The cells of the row that starts at `index`, and where the next row starts."""
    is_comment = lines[index].lstrip().startswith("#")
    rest = (
        lines[n].rstrip(" ").replace(f'" {separator}', f'"{separator}') + "\n"
        for n in range(index, index + 1 if is_comment else len(lines))
    )
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), index + reader.line_num
    except csv.Error:
        if is_comment or (reader.line_num == 1 and lines[index].count('"') % 2 == 0):
            # The quotes belong to the text, as in: "Weird Al" Yankovic
            return lines[index].split(separator), index + 1
        cause = 'a quote (") opens and does not close. Close it or remove it.'
        raise fault(path, index + 1, cause) from None
