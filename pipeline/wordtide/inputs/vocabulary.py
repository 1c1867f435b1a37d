"""Lists of terms. No command options reach these files, so messages say what to edit."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.headers import TOTAL_LABELS, heads_numbers, with_row_names
from wordtide.inputs.layout import SAMPLE_ROWS
from wordtide.inputs.numbers import is_index, is_missing, is_number, is_text, number_of
from wordtide.inputs.rows import (
    Row,
    check_commas,
    check_term,
    fault,
    name_of,
    read_lines,
    split_rows,
    take_separator_line,
    without_quoted,
)
from wordtide.inputs.tables import INDEX_NAMES, REMARK_NAMES
from wordtide.terms.words import Language

_TERM_NAMES = {"word", "words", "term", "terms", "keyword", "keywords", "vocabulary"}
_TITLE_NAMES = {"title", "titles", "article", "articles", "articletitle"}
_SENSE_NAMES = {"sense", "senses"}
_COUNT_NAMES = {"count", "frequency", "freq", "views"}
_OTHER_NAMES = INDEX_NAMES | REMARK_NAMES | _COUNT_NAMES | {"category", "group", "definition"}
# In a title a comma has a space or underscore after it (Washington, D.C.), or digits on both
# sides (10,000 Maniacs). Any other comma parts two cells.
_PARTING = {";": re.compile(r";(?![ _])"), ",": re.compile(r"(?<!\d),(?![ _])|,(?![ _\d])")}
_ADVICE = 'Put one term on each line, or add a header that names the terms\' column "word".'


@dataclass(frozen=True)
class Term:
    word: str
    title: str | None  # only where the file gives one
    typed: str
    senses: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Columns:
    term: int
    title: int | None = None
    senses: Sequence[int] = ()


def read_vocabulary(path: Path, language: Language) -> list[Term]:
    """The terms in the file's order, repeats included."""
    lines = read_lines(path)
    separator = take_separator_line(lines) or _find_separator(lines)
    if separator is None:  # no line has a tab inside it, so a tab leaves each line whole
        lines = [line.strip() for line in lines]
        _check_not_spaced(path, lines)
    rows = [
        row for row in split_rows(path, lines, separator or "\t") if not _is_comment(row, lines)
    ]
    header, rows = _find_header(path, rows, separator)
    if len(rows) > 2 and _is_total(rows):
        rows.pop()
    terms = _read_terms(path, lines, separator, header, rows, language) if rows else []
    if not terms:
        raise WordtideError(f"{path} holds no terms. Put one on each line, or remove the file.")
    return terms


def _read_terms(
    path: Path,
    lines: list[str],
    separator: str | None,
    header: list[str] | None,
    rows: list[Row],
    language: Language,
) -> list[Term]:
    header = header and with_row_names(header, rows)
    columns = _named_columns(header, rows) if header else _bare_columns(path, rows, separator)
    if header and separator == ",":
        for row in rows:
            last_used = max(columns.term, columns.title or 0, *columns.senses)
            check_commas(path, row, lines[row.line - 1], len(header), last_used)
    return [term for row in rows if (term := _term_of(path, row, columns, language))]


def _is_comment(row: Row, lines: list[str]) -> bool:
    """No title or token starts with #, but it can head an index column."""
    return lines[row.line - 1].lstrip().startswith("#") and not _is_sure_header(row.cells)


def _find_separator(lines: list[str]) -> str | None:
    """Commas and semicolons belong to the terms, unless a header or half the lines say not."""
    filled = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    unquoted = [without_quoted(line.strip()) for line in filled[:SAMPLE_ROWS]]
    if any("\t" in line.strip() for line in filled):
        return "\t"
    for mark, parting in _PARTING.items():
        is_headed = any(mark in line and _is_sure_header(line.split(mark)) for line in filled[:10])
        parted = sum(bool(parting.search(line)) for line in unquoted)
        # "war, 12" is a count where most lines are like it; "Paris, 1919" alone is a title.
        counted = sum(bool(re.search(rf"\D{mark} +[\d.]+$|^\d+{mark} ", line)) for line in unquoted)
        if is_headed or 2 * parted >= len(unquoted) or 2 * counted > max(len(unquoted), 2):
            return mark
    return None


def _check_not_spaced(path: Path, lines: list[str]) -> None:
    """Spaces belong to terms, so under `word count` every count would become part of one."""
    rows = list(islice(filter(None, lines), SAMPLE_ROWS))
    is_headed = len(rows) > 1 and _is_sure_header(rows[0].split())
    if is_headed and all(any(map(is_number, row.split())) for row in rows[1:]):
        cause = "spaces cannot separate columns here. Put a tab or comma between them."
        raise fault(path, lines.index(rows[0]) + 1, cause)


def _is_sure_header(cells: list[str]) -> bool:
    names = {name_of(cell) for cell in cells if cell}
    known = _TITLE_NAMES | _SENSE_NAMES | _OTHER_NAMES
    return bool(names & _TERM_NAMES and names & known) or bool(
        names & _TITLE_NAMES and names & (known - _TITLE_NAMES)
    )


def _find_header(
    path: Path, rows: list[Row], separator: str | None
) -> tuple[list[str] | None, list[Row]]:
    for at, row in enumerate(rows[:10]):
        if _is_sure_header(row.cells):
            return row.cells, rows[at + 1 :]
    has_title = len(rows) > 2 and _could_be_title(rows[0], rows[1], separator)
    for at in range(1 + has_title):
        if len(rows) > at + 1 and _is_header(path, rows[at:], separator):
            return rows[at].cells, rows[at + 1 :]
    # Set apart above rows that all have counts, a lone cell is a title. Otherwise it is a term.
    if has_title and rows[1].line > rows[0].line + 1:
        counted = [len(row.filled) > 1 and any(map(is_number, row.cells)) for row in rows[1:]]
        return None, rows[1:] if all(counted) else rows
    return None, rows


def _could_be_title(row: Row, below: Row, separator: str | None) -> bool:
    if len(row.filled) > 1 or not is_text(row.filled[0]):
        return False
    is_set_apart = below.line > row.line + 1 and " " in row.filled[0]
    return is_set_apart or (separator in (",", ";") and len(below.filled) > 1)


def _is_header(path: Path, rows: list[Row], separator: str | None) -> bool:
    """Whether the first of the rows is a header, given that nothing stands above it."""
    cells = rows[0].filled
    # A title can be a number too, so counts must stand in most rows.
    below = rows[1:SAMPLE_ROWS]
    is_counted = 2 * sum(any(map(is_number, row.cells)) for row in below) > len(below)
    if separator and is_counted and heads_numbers(rows):
        return True
    known = _TERM_NAMES | _TITLE_NAMES if len(cells) > 1 else _TERM_NAMES
    name = next((name for name in map(name_of, cells) if name in known), None)
    if name is None or any(map(is_number, cells)):
        return False
    if separator != "\t" or len(cells) == 1:
        return True
    if sum(name in name_of(cell) for cell in cells) > 1:
        return False  # the term "word" with the title "Microsoft Word"
    raise fault(
        path,
        rows[0].line,
        "this could be a header, or a term and its title. If it is a header, name another column "
        '"title" or "notes"; if it is a term, move it down.',
    )


def _is_total(rows: list[Row]) -> bool:
    """Whether the last row sums the others; "total" with a count of its own is a term."""
    label, *sums = rows[-1].filled
    if name_of(label) not in TOTAL_LABELS or not sums:
        return False
    *counts, total = (number_of(cell, ".") for cell in _column(rows, rows[-1].cells.index(sums[0])))
    return total == sum(filter(None, counts))


def _column(rows: list[Row], column: int) -> list[str]:
    return [_cell(row, column) for row in rows]


def _cell(row: Row, column: int | None) -> str:
    return row.cells[column] if column is not None and column < len(row.cells) else ""


def _text_columns(rows: list[Row]) -> list[int]:
    """The columns that hold something other than numbers and marks for a missing one."""
    columns = (set(_column(rows, n)) - {""} for n in range(max(len(row.cells) for row in rows)))
    return [
        n
        for n, cells in enumerate(columns)
        if any(is_text(cell) and not is_missing(cell) for cell in cells)
        or (cells and not any(map(is_number, cells)))
    ]


def _named_columns(header: list[str], rows: list[Row]) -> _Columns:
    def named(names: Iterable[str]) -> list[int]:
        return [n for n, cell in enumerate(header) if name_of(cell) in names]

    terms, titles, senses = named(_TERM_NAMES), named(_TITLE_NAMES), named(_SENSE_NAMES)
    term = (terms or titles or _text_columns(rows) or [0])[0]
    if terms and len(header) == 1:  # the lines below may still give titles after a tab
        return _Columns(0, 1, range(2, max(len(row.cells) for row in rows)))
    if senses and senses[-1] == len(header) - 1:
        senses.extend(range(len(header), max(len(row.cells) for row in rows)))
    return _Columns(term, next((n for n in titles if n != term), None), senses)


def _bare_columns(path: Path, rows: list[Row], separator: str | None) -> _Columns:
    """Without a header, columns of numbers are an index or counts, and are passed over."""
    texts = _text_columns(rows) or [0]
    if separator != "\t":
        if len(texts) > 1:
            row = next(row for row in rows if is_text(_cell(row, texts[1])))
            raise fault(path, row.line, f"more than one column could hold the terms. {_ADVICE}")
        return _Columns(texts[0])
    first = _column(rows, 0)
    if texts[0] > 0 and any(first) and not is_index(first):
        if len(rows) > 1:
            raise fault(path, rows[0].line, f"the numbers could be terms or counts. {_ADVICE}")
        texts = [0, *texts]  # 1984, then its title
    term, *later = texts
    if later and later[0] > term + 1 and not any(_column(rows, term + 1)):
        return _Columns(term, None, later)  # senses after an empty title
    return _Columns(term, later[0] if later else None, later[1:])


def _term_of(path: Path, row: Row, columns: _Columns, language: Language) -> Term | None:
    typed, title = _cell(row, columns.term), _cell(row, columns.title)
    if len(row.cells) == 1:
        typed = typed.rstrip(",; ")
    senses = [sense.strip() for n in columns.senses for sense in _cell(row, n).split("|")]
    for text in (typed, title, *senses):
        check_term(path, row.line, text)
    if word := language.word_of(typed):
        titles = tuple(filter(None, map(language.title_of, senses)))
        return Term(word, language.title_of(title) or None, typed, titles)
    if title or any(senses):
        raise fault(path, row.line, "there is a title but no term. Put the term before the tab.")
    return None
