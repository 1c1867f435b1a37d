"""Files with two terms in each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wordtide.inputs.layout import Kind, Layout
from wordtide.inputs.numbers import is_numeric, is_text
from wordtide.inputs.rows import check_term, fault, name_of, shown
from wordtide.inputs.tables import INDEX_NAMES, REMARK_NAMES, Table, chosen_columns, read_table

_TERM = "(word|term|w|concept|lemma|token|item|title|article)"
_FIRST = f"{_TERM}(1|a|one)|(first|left|source){_TERM}"
_SECOND = f"{_TERM}(2|b|two)|(second|right|target){_TERM}"
# These head columns often, but each is also a pair that someone might want scored.
_DOUBTFUL_HEADERS = [
    ("a", "b"),
    ("x", "y"),
    ("first", "second"),
    ("left", "right"),
    ("from", "to"),
    ("source", "target"),
    ("cue", "target"),
    ("cue", "response"),
    ("prime", "target"),
    ("word", "word"),
    ("term", "term"),
]
_OTHER_NAMES = (INDEX_NAMES - {""}) | REMARK_NAMES
# Row labels (p017), dates and parts of speech.
_LABEL = re.compile(r"[A-Za-z]{0,5}[-_#]?\d[-/.:\d]*|[NVAJR]|NOUN|VERB|ADJ|ADV")


@dataclass(frozen=True)
class PairFile:
    frame: pl.DataFrame  # all the user's columns, as text; an empty cell is ""
    first: str
    second: str


def has_two_terms(cells: list[str]) -> bool:
    return sum(map(is_text, cells)) >= 2


def names_two_terms(cells: list[str]) -> bool:
    names = list(map(name_of, cells))
    return all(any(re.fullmatch(term, name) for name in names) for term in (_FIRST, _SECOND))


PAIRS = Kind("pairs", ("FIRST", "SECOND"), has_two_terms, names_two_terms, is_all_text=True)


def read_pairs(path: Path, layout: Layout) -> PairFile:
    """Every row in the file's order, among them repeats and rows with an empty term."""
    table = read_table(path, layout, PAIRS)
    columns = (
        chosen_columns(table, layout.columns) if layout.columns else term_columns(table, PAIRS)
    )
    if layout.header is None and not table.has_header:
        _check_first_row_is_data(table, columns)
    table.check_unbroken(columns)
    check_terms(table, columns, layout)
    names = _column_names(table, columns)
    cells = zip(*(row.cells for row in table.rows), strict=True)
    frame = pl.DataFrame(
        [
            pl.Series(names[n], column, pl.String)
            for n, column in enumerate(cells)
            if table.names[n] or n in columns or any(column)  # not what a trailing separator leaves
        ]
    )
    return PairFile(frame, names[columns[0]], names[columns[1]])


def term_columns(table: Table, kind: Kind) -> list[int]:
    """The two columns named for terms, or else the first two of words."""
    first, second = table.named(_FIRST), table.named(_SECOND)
    if len(first) == len(second) == 1:
        return first + second
    filled = [n for n in range(len(table.names)) if any(table.sample(n))]
    texts = [n for n in filled if not is_numeric(table.sample(n))]
    words = [n for n in texts if not _is_beside_the_terms(table, n)]
    found = words if len(words) >= 2 or first or second else texts
    by_name = {name_of(table.names[n]): n for n in found}
    for one, other in _DOUBTFUL_HEADERS:
        if one != other and one in by_name and other in by_name:
            return [by_name[one], by_name[other]]
    if len(found) < 2:
        raise table.undecided([], "a second term", kind)
    if len(found) > 2 and table.has_header and table.names[found[2]]:
        raise table.undecided(found, "a term", kind)
    return found[:2]


def _is_beside_the_terms(table: Table, column: int) -> bool:
    is_labels = all(_LABEL.fullmatch(cell) for cell in table.sample(column) if cell)
    return is_labels or name_of(table.names[column]) in _OTHER_NAMES


def check_terms(table: Table, columns: list[int], layout: Layout) -> None:
    if table.separator == " " and layout.separator is None and layout.columns is None:
        _check_spaces_part_terms(table, max(columns) + 1)
    for row in table.rows:
        for column in columns:
            check_term(table.path, row.line, row.cells[column])


def _check_first_row_is_data(table: Table, columns: list[int]) -> None:
    row = table.rows[0]
    first, second = (row.cells[column] for column in columns)
    if (name_of(first), name_of(second)) in _DOUBTFUL_HEADERS:
        cause = f"{shown(first)} and {shown(second)} could be column names or a pair."
        raise fault(table.path, row.line, f"{cause} Pass --header or --no-header.")


def _check_spaces_part_terms(table: Table, after_terms: int) -> None:
    """With spaces for separators, `hard drive disk` has no one reading."""
    spare = table.usual_width if table.has_header else after_terms
    for row in table.rows if spare < len(table.names) else []:
        cell = row.cells[spare]
        is_word = is_text(cell) and not _LABEL.fullmatch(cell)
        if is_word or (cell and table.has_header):
            raise fault(
                table.path,
                row.line,
                "spaces alone do not show where each term ends. Put a tab or comma between the "
                "terms, or pass --separator space if each is one word.",
            )


def _column_names(table: Table, columns: list[int]) -> list[str]:
    defaults = dict(zip(columns, ("word_a", "word_b"), strict=True))
    names: dict[str, str] = {}  # by their lower case, as SQL compares them
    for n, given in enumerate(table.names):
        name = given or defaults.get(n, f"column_{n + 1}")
        while name.lower() in names:
            name += f"_{n + 1}"
        names[name.lower()] = name
    return list(names.values())


def named_for_terms(names: Sequence[str]) -> list[str]:
    """The two names such as word1 and word2, if there are such."""
    found = [[n for n in names if re.fullmatch(term, name_of(n))] for term in (_FIRST, _SECOND)]
    return found[0] + found[1] if len(found[0]) == len(found[1]) == 1 else []
