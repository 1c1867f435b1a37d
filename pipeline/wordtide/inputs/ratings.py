"""Files of pairs with people's ratings."""

from pathlib import Path

import numpy as np
import polars as pl

from wordtide.inputs.headers import Kind
from wordtide.inputs.layout import Layout
from wordtide.inputs.numbers import is_missing, is_number, number_of, read_numbers
from wordtide.inputs.pairs import has_two_terms, names_two_terms, term_columns
from wordtide.inputs.rows import Row, fault
from wordtide.inputs.tables import Table, read_table

# In order of trust: beside "human", a "score" is some program's.
_RATING_NAMES = (
    r"human(mean|score|rating|judge?ment)?s?|gold(score)?|(mean|average|avg)?ratings?|simlex(999)?",
    r"(mean|average|avg)?(score|similarity|sim|relatedness|judge?ment)|mean|average|avg",
)
# The MEN collection marks nouns, verbs and adjectives.
_PARTS_OF_SPEECH = ("-n", "-v", "-j")


def _is_rated_pair(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    # A term can be a number too, as in: 1984, orwell, 8.5
    return (numbers > 0 and has_two_terms(cells)) or (numbers > 1 and sum(map(bool, cells)) > 2)


RATINGS = Kind("rated pairs", ("FIRST", "SECOND", "RATING"), _is_rated_pair, names_two_terms)


def read_ratings(path: Path, layout: Layout, scores: str | None = None) -> pl.DataFrame:
    """`word_a`, `word_b` and `rating` for every row, repeats included, with terms as typed.

    `scores` names a column of another system's scores, which is added as `given`.
    """
    table = read_table(path, layout, RATINGS)
    terms, given = term_columns(table, layout), table.chosen([scores] if scores else [])
    named = table.chosen(layout.columns or ())[2:]
    found = named or table.value_columns(terms + given, _RATING_NAMES)
    numbers = [table.only(_means_of_the_rest(table, found) or found, "the ratings"), *given]
    table.check_unbroken(terms + numbers)
    for row in table.rows:
        lacks_term = not all(row.cells[column] for column in terms)
        if lacks_term or any(is_missing(row.cells[column]) for column in numbers):
            cause = f"the row lacks a {'term' if lacks_term else 'rating'}."
            raise fault(path, row.line, f"{cause} Fill it in, or start the line with #.")
    first, second = map(table.column, terms)
    if all(term.lower().endswith(_PARTS_OF_SPEECH) for term in first + second):
        first, second = [term[:-2] for term in first], [term[:-2] for term in second]
    # No scale runs to thousands, so the mark in 3.125 or 3,125 is a decimal one.
    rows = [Row(row.line, [row.cells[n].replace(",", ".") for n in numbers]) for row in table.rows]
    values = [read_numbers(path, rows, n, ".") for n in range(len(numbers))]
    names = ["word_a", "word_b", "rating", "given"]
    return pl.DataFrame(dict(zip(names, [first, second, *values], strict=False)))


def _means_of_the_rest(table: Table, columns: list[int]) -> list[int]:
    """Beside each rater's marks, their mean comes first or last, perhaps with a deviation."""
    cells = [[number_of(cell.replace(",", "."), ".") for cell in table.sample(n)] for n in columns]
    marks = np.ma.masked_invalid(np.array(cells, float))
    layouts = ((0, marks[1:]), (0, marks[2:]), (-1, marks[:-1]), (-2, marks[:-2]))
    means = ((at, rest.mean(axis=0)) for at, rest in layouts if len(rest) > 1)
    # A mean may be rounded to one decimal.
    return sorted(
        {columns[at] for at, mean in means if np.allclose(mean, marks[at].data, 0, 0.051)}
    )
