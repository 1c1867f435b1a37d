"""A text file's lines, and the cells of each."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wordtide.errors import WordtideError
from wordtide.terms.words import MAX_TERM_LENGTH

# A million pairs with a few more columns take about 50 MB.
MAX_FILE_BYTES = 100_000_000
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 100_000
MAX_COLUMNS = 1000

# A code fence comes along when a table is copied from a page.
_COMMENT = re.compile(r'\s*(#(\s|#|$)|```)|"# ')


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]  # without the spaces around them

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def fault(path: Path, line: int, cause: str) -> WordtideError:
    return WordtideError(f"{path}, line {line}: {cause}")


def shown(cell: str) -> str:
    """A cell for a message: short, and with control characters escaped."""
    return repr(cell if len(cell) <= 40 else cell[:40] + "…")


def read_lines(path: Path) -> list[str]:
    text = _read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise WordtideError(f"{path} is over the limit of {MAX_LINES:,} lines. Split it.")
    lines = text.split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        number = next(n for n, line in enumerate(lines, 1) if len(line) > MAX_LINE_LENGTH)
        cause = f"over the limit of {MAX_LINE_LENGTH:,} characters. Put each row on its own line."
        raise fault(path, number, cause)
    return lines


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise WordtideError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise WordtideError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes. Split it.")
    advice = 'Save it as UTF-8 text (in a spreadsheet, "CSV UTF-8").'
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise WordtideError(f"{path} is a workbook. {advice}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise fault(path, line, f"this is not UTF-8 text. {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise fault(path, line, f"there is a NUL character. {advice}")
    return text


def take_separator_line(lines: list[str]) -> str | None:
    """The separator that a first line `sep=;` declares for Excel. That line is blanked."""
    if found := re.match(r'"?sep=(.)"?\W*$', lines[0]):
        lines[0] = ""
        return found[1]
    return None


def split_rows(path: Path, lines: Sequence[str], separator: str) -> Iterator[Row]:
    """Rows, less comments and those with nothing in them. A space stands for any run of blanks."""
    cut_at = None if separator == " " else separator
    resume = 0
    for index, line in enumerate(lines):
        if index < resume or _COMMENT.match(line):
            continue
        if '"' in line:
            cells, length = _split_quoted(path, lines, index, separator)
            resume = index + length
        else:
            cells = line.split(cut_at)
        cells = [cell.strip() for cell in cells]
        if any(cells[MAX_COLUMNS:]):
            cause = f"over the limit of {MAX_COLUMNS:,} columns. Put each row on its own line."
            raise fault(path, index + 1, cause)
        del cells[MAX_COLUMNS:]  # a spreadsheet can pad a row with thousands of empty cells
        if any(cells):
            yield Row(index + 1, cells)


def _split_quoted(
    path: Path, lines: Sequence[str], index: int, separator: str
) -> tuple[list[str], int]:
    """The cells of the row that starts at `index`, and how many lines it takes."""
    padded_end = f'" {separator}'
    rest = (
        lines[n].rstrip(" ").replace(padded_end, f'"{separator}') + "\n"
        for n in range(index, len(lines))
    )
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        if reader.line_num == 1 and lines[index].count('"') % 2 == 0:
            # The quotes belong to the text, as in: "Weird Al" Yankovic
            return lines[index].split(separator), 1
        cause = 'a quote (") opens and does not close. Close it or remove it.'
        raise fault(path, index + 1, cause) from None


def without_quoted(line: str) -> str:
    """The line with a letter in place of each quoted cell, whose commas separate nothing."""
    return re.sub(r'"[^"]*"', "q", line)


def check_term(path: Path, line: int, term: str) -> None:
    if len(term) > MAX_TERM_LENGTH:
        cause = f"{shown(term)} is over the limit of {MAX_TERM_LENGTH} characters for a term."
        raise fault(path, line, f"{cause} Shorten it, or put each term in its own row.")
    if "\n" in term:
        cause = f"the term {shown(term)} runs over a line end."
        raise fault(path, line, f'{cause} Remove the line break, or the stray quote (").')


def check_commas(path: Path, row: Row, text: str, width: int, last_used: int) -> None:
    """Refuse a comma-separated row that an unquoted comma made wider than its table.

    `text` is the row's line, and `last_used` the last column whose value matters.
    """
    if not any(row.cells[width:]):
        return
    pieces = without_quoted(text).split(",")
    # Where every comma has its space, a space says nothing.
    is_spaced = all(piece.startswith(" ") for piece in pieces[1:]) and width > 1
    cut = any(piece.startswith(("_", " ")) for piece in pieces[1 : last_used + 2]) and not is_spaced
    if cut or re.search(r"(^|,)[-+]?\d+,\d", ",".join(row.cells[last_used : last_used + 2])):
        cause = f"it has {len(row.cells)} cells where the table has {width}"
        raise fault(path, row.line, f"{cause}. Put quotes around a value that holds a comma.")


def name_of(cell: str) -> str:
    """A column's name for comparing: `Word 1`, `word_1` and `#WORD1` are one."""
    return re.sub(r"[\W_]+", "", cell.casefold())
