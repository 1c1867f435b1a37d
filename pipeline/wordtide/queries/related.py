"""The terms most related to one. A stored answer is read; any other is worked out."""

from typing import TYPE_CHECKING, NamedTuple

from wordtide.errors import UsageError
from wordtide.measures import COMPOSED_MEASURES, COMPOSED_NOTE
from wordtide.queries.published import Answer, Published
from wordtide.text import literal
from wordtide.warehouse.sql import INTERNAL

if TYPE_CHECKING:
    from wordtide.era import Era
    from wordtide.queries.term_lists import TermList


class Candidates(NamedTuple):
    """Which terms may be listed."""

    inflections: bool = False  # the word's own
    one_per_stem: bool = False  # only the commonest form of each other word
    among: "TermList | None" = None  # in place of the lexicon


def related(
    build: Published,
    word: str,
    k: int = 10,
    measure: str | None = None,
    candidates: Candidates = Candidates(),  # noqa: B008
    era: "Era | None" = None,
) -> Answer:
    """rank, neighbour, score and percentile, best first."""
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 row or more.")
    measure = build.measure_named(measure)
    inflections, one_per_stem, among = candidates
    is_plain = among is None and not (era or one_per_stem)
    if is_plain and k <= build.measures[measure].stored_neighbours:
        arguments = f"k := {k}, measure := {literal(measure)}, inflections := {bool(inflections)}"
        stored = build.answer(f"from related({literal(word)}, {arguments})")
        if stored.rows and not _names_other_article(build, word):
            is_phrase = not word.isalpha() and measure in COMPOSED_MEASURES
            query = f"from {INTERNAL}.book_terms where {_is_word(word)}"
            is_composed = is_phrase and build.row(f"select is_composed {query}")["is_composed"]
            return stored._replace(note=COMPOSED_NOTE if is_composed else None)

    from wordtide.era import Era
    from wordtide.queries.nearest import nearest_terms

    return nearest_terms(build, word, k, measure, candidates, era or Era())


def _is_word(typed: str) -> str:
    return f"word = {INTERNAL}.word_of({literal(typed)})"


def _names_other_article(build: Published, typed: str) -> bool:
    """The stored neighbours are those of the lexicon's article, so Who's and not WHO's."""
    if typed == typed.lower() or build.facts["format_version"] == 1:
        return False
    is_other = f"{INTERNAL}.names_other_article({literal(typed)}, title, other_titles)"
    query = f"select {is_other} as is_other from {INTERNAL}.view_terms where {_is_word(typed)}"
    return build.row(query)["is_other"]
