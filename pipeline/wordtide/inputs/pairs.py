"""Files with two terms in each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from wordtide.inputs.headers import REMARK, Kind
from wordtide.inputs.layout import Layout
from wordtide.inputs.numbers import is_numeric, is_text
from wordtide.inputs.rows import Row, fault, name_of
from wordtide.inputs.splitting import without_quoted
from wordtide.inputs.tables import OTHER_NAMES, Table, read_table
from wordtide.text import shown

_TERM = "(word|term|w|concept|lemma|token|item|title|article)"
_FIRST = f"{_TERM}(1|a|one)|(first|left|source){_TERM}"
_SECOND = f"{_TERM}(2|b|two)|(second|right|target){_TERM}"
# These head columns often, but each is also a pair that someone might want scored.
_DOUBTFUL = "a,b x,y first,second left,right from,to source,target cue,target cue,response"
_DOUBTFUL += " prime,target word,word term,term"
# Row labels (p017), dates and parts of speech.
_LABEL = re.compile(r"[A-Za-z]{0,5}[-_#]?\d[-/.:\d]*|[NVAJR]|NOUN|VERB|ADJ|ADV|")


@dataclass(frozen=True)
class PairFile:
    frame: pl.DataFrame  # all the user's columns, as text; an empty cell is ""
    first: str
    second: str


def has_two_terms(cells: list[str]) -> bool:
    return sum(map(is_text, cells)) >= 2


def named_for_terms(names: Sequence[str]) -> list[str]:
    """The two names such as word1 and word2, if there are such."""
    found = [[n for n in names if re.fullmatch(term, name_of(n))] for term in (_FIRST, _SECOND)]
    if not all(found):
        return []
    # A scored file also has article_a and article_b.
    return [min(each, key=lambda name: not re.search("word|term", name_of(name))) for each in found]


def names_two_terms(row: Row, above: list[Row]) -> bool:
    return bool(named_for_terms(row.cells))


def _is_comment(row: Row) -> bool:
    """`#metoo,women` and `# of votes,ballots` are pairs; `# checked, twice` is not."""
    is_prose = row.cells[0] == "#" or re.search("[,;] |^##", without_quoted(row.text))
    return len(row.filled) < 2 or bool(is_prose and REMARK.match(row.text))


PAIRS = Kind("pairs", ("FIRST", "SECOND"), has_two_terms, names_two_terms, True, _is_comment)


def read_pairs(path: Path, layout: Layout) -> PairFile:
    """Every row in the file's order, among them repeats and rows with an empty term."""
    table = read_table(path, layout, PAIRS)
    columns = term_columns(table, layout)
    first, second = (table.rows[0].cells[column] for column in columns)
    is_doubtful = f"{name_of(first)},{name_of(second)}" in _DOUBTFUL.split()
    if is_doubtful and layout.header is None and not table.has_header:
        cause = f"{shown(first)} and {shown(second)} could be column names or a pair."
        raise fault(path, table.rows[0].line, f"{cause} Pass --header or --no-header.")
    whole = table.whole(dict(zip(columns, ("word_a", "word_b"), strict=True)))
    frame = pl.DataFrame(dict(whole.values()), {name: pl.String for name, _ in whole.values()})
    return PairFile(frame, *(whole[column][0] for column in columns))


def term_columns(table: Table, layout: Layout) -> list[int]:
    chosen = layout.columns or named_for_terms(table.names)
    columns = table.chosen(chosen)[:2] if chosen else _first_two_of_words(table)
    table.check_terms(columns)
    if table.separator == " " and not (layout.separator or layout.columns):
        _check_spaces_part_terms(table, max(columns) + 1)
    return columns


def _first_two_of_words(table: Table) -> list[int]:
    samples = {n: table.sample(n) for n in range(len(table.names))}
    texts = [n for n, cells in samples.items() if any(cells) and not is_numeric(cells)]
    others = table.named(OTHER_NAMES)
    words = [n for n in texts if n not in others and not all(map(_LABEL.fullmatch, samples[n]))]
    found = words if len(words) >= 2 or table.named(f"{_FIRST}|{_SECOND}") else texts
    for names in (each.split(",") for each in _DOUBTFUL.split()):
        if len(named := [n for name in set(names) for n in table.named(name)]) == 2:
            return sorted(named, key=lambda n: names.index(name_of(table.names[n])))
    if len(found) < 2:
        raise table.undecided([], "a second term")
    if len(found) > 2 and table.names[found[2]]:
        raise table.undecided(found, "a term")
    return found[:2]


def _check_spaces_part_terms(table: Table, after_terms: int) -> None:
    """With spaces for separators, `hard drive disk` has no one reading."""
    spare = table.usual_width if table.has_header else after_terms
    cells = table.column(spare) if spare < len(table.names) else []
    is_ragged = table.has_header and not all(cells)
    for row, cell in zip(table.rows, cells, strict=False):
        if (is_text(cell) and not _LABEL.fullmatch(cell)) or (cell and is_ragged):
            raise fault(
                table.path,
                row.line,
                "spaces alone do not show where each term ends. Put a tab or comma between the "
                "terms, or pass --separator space if each is one word.",
            )
