"""The terms most related to one. A stored answer is read; any other is worked out."""

from typing import TYPE_CHECKING

from wordtide.era import Era
from wordtide.errors import UsageError
from wordtide.queries.published import Answer, Published
from wordtide.terms.words import checked_term
from wordtide.text import literal
from wordtide.warehouse import sql

if TYPE_CHECKING:
    from wordtide.queries.term_lists import TermList


def related(
    build: Published,
    word: str,
    k: int,
    measure: str | None,
    inflections: bool = False,
    one_per_stem: bool = False,
    among: "TermList | None" = None,
    era: Era = Era(),
) -> Answer:
    """rank, neighbour, score and percentile, best first."""
    checked_term(word)
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 row or more.")
    measure = build.measure_named(measure)
    is_plain = among is None and not (era or one_per_stem)
    if (
        is_plain
        and k <= build.measures[measure]["stored_neighbours"]
        and _is_as_stored(build, word)
    ):
        arguments = f"k := {k}, measure := {literal(measure)}, inflections := {bool(inflections)}"
        if (stored := build.answer(f"from related({literal(word)}, {arguments})")).rows:
            return stored

    from wordtide.queries.nearest import ranked

    return ranked(build, word, measure, inflections, one_per_stem, among, era).answer(k)


def _is_as_stored(build: Published, typed: str) -> bool:
    if typed.isalpha() and typed == typed.lower():
        return True
    return not build.answer(sql.filled("queries/not_as_stored", typed=typed)).rows
