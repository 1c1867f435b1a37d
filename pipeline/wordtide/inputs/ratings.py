"""Files of pairs with people's ratings."""

from pathlib import Path

import polars as pl

from wordtide.inputs.layout import Kind, Layout
from wordtide.inputs.numbers import is_missing, is_number, read_numbers
from wordtide.inputs.pairs import check_terms, has_two_terms, names_two_terms, term_columns
from wordtide.inputs.rows import Row, fault
from wordtide.inputs.tables import Table, chosen_columns, read_table, value_column

# In order of trust: beside "human", a "score" is some program's.
_RATING_NAMES = (
    r"human(mean|score|rating|judge?ment)?s?|gold(score)?|(mean|average)?ratings?|simlex(999)?",
    r"(mean|average)?(score|similarity|sim|relatedness|judge?ment)|mean|average",
)
# The MEN collection marks nouns, verbs and adjectives.
_PARTS_OF_SPEECH = ("-n", "-v", "-j")


def _is_rated_pair(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    # A term can be a number too, as in: 1984, orwell, 8.5
    return (numbers > 0 and has_two_terms(cells)) or (numbers > 1 and sum(map(bool, cells)) > 2)


RATINGS = Kind("rated pairs", ("FIRST", "SECOND", "RATING"), _is_rated_pair, names_two_terms)


def read_ratings(path: Path, layout: Layout) -> pl.DataFrame:
    """`word_a`, `word_b` and `rating` for every row, repeats included, with terms as typed."""
    table = read_table(path, layout, RATINGS)
    if layout.columns:
        *terms, rating = chosen_columns(table, layout.columns)
    else:
        terms = term_columns(table, RATINGS)
        rating = value_column(table, terms, _RATING_NAMES, RATINGS)
    table.check_unbroken([*terms, rating])
    check_terms(table, terms, layout)
    _check_complete(table, terms, rating)
    # No scale runs to thousands, so the mark in 3.125 or 3,125 is a decimal one.
    pointed = [Row(row.line, [row.cells[rating].replace(",", ".")]) for row in table.rows]
    ratings = read_numbers(path, pointed, 0, ".", None)
    first, second = ([row.cells[column] for row in table.rows] for column in terms)
    if all(term.lower().endswith(_PARTS_OF_SPEECH) for term in first + second):
        first, second = [term[:-2] for term in first], [term[:-2] for term in second]
    return pl.DataFrame({"word_a": first, "word_b": second, "rating": ratings})


def _check_complete(table: Table, terms: list[int], rating: int) -> None:
    for row in table.rows:
        lacks_term = not all(row.cells[column] for column in terms)
        if lacks_term or is_missing(row.cells[rating]):
            cause = f"the row lacks a {'term' if lacks_term else 'rating'}."
            raise fault(table.path, row.line, f"{cause} Fill it in, or start the line with #.")
