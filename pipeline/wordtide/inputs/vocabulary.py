"""Lists of terms."""

import re
from dataclasses import replace
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.headers import Kind
from wordtide.inputs.layout import Layout
from wordtide.inputs.numbers import is_index, is_missing, is_number, is_text
from wordtide.inputs.rows import Row, fault, listed, name_of
from wordtide.inputs.splitting import without_quoted
from wordtide.inputs.tables import OTHER_NAMES, Table, read_table
from wordtide.terms.term import Term
from wordtide.terms.words import Language

_TERMS, _TITLES = "words?|terms?|keywords?|vocabulary", "titles?|articles?|articletitle"
_OTHERS = f"{OTHER_NAMES}|senses?|count|frequency|freq|views|category|group|definition"
_OTHERS += "|description|code"
# In a title a comma has a space or underscore after it (Washington, D.C.), or digits on both
# sides (10,000 Maniacs). Any other comma parts two cells.
_PARTING = {";": r";(?![ _])", ",": r"(?<!\d),(?![ _])|,(?![ _\d])", "|": r"\w\|\d"}
# MediaWiki allows these in no title.
_NO_TITLE = re.compile(r"[\[\]{}<>]|^https?://")


def _count(pattern: str, cells: list[str]) -> int:
    return sum(bool(re.fullmatch(pattern, name_of(cell))) for cell in cells)


def _is_sure_header(cells: list[str]) -> bool:
    terms, titles, others = (_count(names, cells) > 0 for names in (_TERMS, _TITLES, _OTHERS))
    return terms + titles + others > 1


def _is_header(row: Row, above: list[Row]) -> bool:
    if _is_sure_header(row.cells):
        return len(above) < 10
    is_wide = len(row.filled) > 1
    if above:  # in a plain list, only a sentence and an empty line are a title
        is_apart = row.line > above[-1].line + 1 and " " in above[0].filled[0]
        is_title = len(above) == len(above[0].filled) == 1
        if not (is_title and (is_apart or len(row.cells) > 1)):
            return False
    if "\t" in row.text.strip() or any(map(is_number, row.cells)):
        return False
    return _count(f"{_TERMS}|{_TITLES}" if is_wide else _TERMS, row.cells) > 0


def _marks(lines: list[str]) -> str:
    """Commas and semicolons belong to the terms, unless a header or half the rows say not."""
    kept = [line.strip() for line in lines if not line.lstrip().startswith("#")]
    rows, marks = without_quoted("\n".join(kept)).split("\n"), ""
    starts = [row.partition("\t")[0] for row in rows]
    for mark, parting in _PARTING.items():
        parted = sum(bool(re.search(parting, start)) for start in starts)
        # "war, 12" is a count where most lines are like it; "Paris, 1919" alone is a title.
        counted = sum(bool(re.search(rf"\D[{mark}] +[\d.]+$|^\d+[{mark}] ", s)) for s in starts)
        is_headed = any(_is_sure_header(start.split(mark)) for start in starts[:10])
        if is_headed or 2 * parted >= len(rows) or 2 * counted > max(len(rows), 2):
            marks += mark
    return marks if marks and 2 * sum("\t" in row for row in rows) <= len(rows) else "\t"


def _is_comment(row: Row) -> bool:
    """No title or token starts with #. Quotes keep a hashtag."""
    return not re.match(r'\s*"#\S', row.text)


LISTS = Kind("terms", ("TERM",), any, _is_header, True, _is_comment, _marks)


def read_list(path: Path, language: Language, layout: Layout) -> tuple[list[Term], Table]:
    """A term for each row of the table. It has no word where the row has none."""
    table = read_table(path, replace(layout, language=language.code), LISTS)
    if not table.has_header and _starts_with_title(*table.rows):
        del table.rows[0]
    if not table.names[1:2] or not table.has_header:
        table = _unindented(table)
    if layout.columns:
        term, *later = table.chosen(layout.columns)
        title, senses = later[:1], later[1:]
    else:
        term, title, senses = _columns(table)
    if layout.header is None and not table.has_header:
        _check_first_row_is_data(table)
    table.check_terms([term, *title])
    table.check_unbroken([term, *senses])
    terms = [_term_of(table, row, term, title, senses, language) for row in table.rows]
    if not any(term.word for term in terms):
        raise WordtideError(f"{path} holds no terms.")
    return terms, table


def _unindented(table: Table) -> Table:
    if any(len(row.filled) > 1 for row in table.rows):
        return table
    rows = [Row(row.line, [row.filled[0].rstrip(",; ")], row.text) for row in table.rows]
    return replace(table, names=table.names[:1], rows=rows)


def _starts_with_title(first: Row, *rest: Row) -> bool:
    """Set apart above rows that all have counts, a lone cell is a title. Otherwise it is a term."""
    is_apart = len(rest) > 1 and len(first.filled) == 1 and rest[0].line > first.line + 1
    return is_apart and all(row.filled[1:] and any(map(is_number, row.cells)) for row in rest)


def _text_columns(table: Table) -> list[int]:
    """Those that hold something other than numbers, marks for a missing one, lists or links."""
    columns = (set(table.column(n)) - {""} for n in range(len(table.names)))
    return [
        n
        for n, cells in enumerate(columns)
        if not all(map(_NO_TITLE.search, cells))
        and (any(is_text(c) and not is_missing(c) for c in cells) or not any(map(is_number, cells)))
    ] or [0]


def _columns(table: Table) -> tuple[int, list[int], list[int]]:
    """The term's column, the title's if there is one, and the senses'."""
    if table.has_header and table.usual_width > 1:
        terms, titles, senses = map(table.named, (_TERMS, _TITLES, "senses?"))
        texts = _text_columns(table)
        unknown = [n for n in texts if n not in table.named(_OTHERS)] or texts
        term = (terms + titles)[0] if terms or titles else table.only(unknown, "the terms")
        if senses[-1:] == [table.usual_width - 1]:
            senses += range(table.usual_width, len(table.names))
        return term, [n for n in titles if n != term][:1], senses
    term, *later = texts = _text_columns(table)
    if table.separator != "\t" and later:
        names = listed([table.rows[0].cells[n] or str(n + 1) for n in texts])
        cause = f"more than one column could hold the terms: {names}. Pass --columns with a name "
        raise fault(table.path, table.rows[0].line, f"{cause}from the header, or a number from 1.")
    if (
        table.separator == "\t"
        and term > 0
        and any(first := table.column(0))
        and not is_index(first)
    ):
        if len(table.rows) > 1:
            raise table.undecided([0, term], "the terms")
        term, later = 0, texts  # 1984, then its title
    if later and later[0] > term + 1 and not any(table.column(term + 1)):
        return term, [], later  # senses after an empty title
    return term, later[:1], later[1:]


def _check_first_row_is_data(table: Table) -> None:
    first, *rest = table.rows
    names = list(map(name_of, first.filled))
    if table.separator == "\t":  # but "word" may well have the title "Microsoft Word"
        ends = (name_of(cell.split()[-1]) for cell in first.filled)
        known = [
            end for end in ends if re.fullmatch(f"{_TERMS}|{_TITLES}|id|code|name|category", end)
        ]
        is_named = any(sum(end in name for name in names) == 1 for end in known)
        is_doubtful = is_named and len(names) > 1 and all(map(is_text, first.filled))
    else:
        is_doubtful = len(_text_columns(table)) > 1 and not any(map(is_number, first.cells))
    if is_doubtful:
        raise fault(table.path, first.line, "this could be a header. Pass --header or --no-header.")
    is_spaced = len(names) == 1 and rest and _is_sure_header(first.filled[0].split())
    if is_spaced and all(any(map(is_number, row.cells[0].split())) for row in rest):
        cause = "spaces cannot separate columns here. Put a tab or comma between them."
        raise fault(table.path, first.line, cause)


def _term_of(
    table: Table, row: Row, term: int, title: list[int], senses: list[int], language: Language
) -> Term:
    typed, given = row.cells[term], "".join(row.cells[n] for n in title)
    meanings = (language.title_of(each.strip()) for n in senses for each in row.cells[n].split("|"))
    word, titles = language.word_of(typed), tuple(filter(None, meanings))
    if not word and (given or titles):
        raise fault(table.path, row.line, "there is a title but no term. Put the term before it.")
    return Term(word, language.title_of(given) or None, typed, titles)
