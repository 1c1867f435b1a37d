"""The neighbours that a term gained and lost between two eras."""

import warnings

import polars as pl

from wordtide.era import Era
from wordtide.errors import WordtideWarning
from wordtide.queries.nearest import ranked
from wordtide.queries.published import Published
from wordtide.queries.term_lists import TermList


def drift(
    build: Published,
    word: str,
    before: Era,
    after: Era,
    k: int = 10,
    measure: str | None = None,
    among: TermList | None = None,
) -> pl.DataFrame:
    """Each term in the top k of either era, with its rank and score in both.

    Only the commonest form of each stem takes part, or one word's forms would fill the list.
    """
    measure = build.measure_named(measure)
    sides = []
    for name, era in (("before", before), ("after", after)):
        found = ranked(
            build, word, measure, inflections=False, one_per_stem=True, among=among, era=era
        )
        if found.note:
            warnings.warn(found.note, WordtideWarning, stacklevel=3)
        frame = pl.DataFrame({"neighbour": pl.Series(found.words), f"score_{name}": found.scores})
        sides.append(frame.with_row_index(f"rank_{name}", 1).cast({f"rank_{name}": pl.Int64}))
    was, is_now = ((pl.col(f"rank_{name}") <= k).fill_null(False) for name in ("before", "after"))
    change = pl.when(was & is_now).then(pl.lit("kept")).when(was).then(pl.lit("lost"))
    return (
        sides[0]
        .join(sides[1], "neighbour", how="full", coalesce=True)
        .filter(was | is_now)
        .with_columns(change=change.otherwise(pl.lit("gained")))
        .sort(~was, is_now, pl.when(is_now).then("rank_after").otherwise("rank_before"))
        .select("change", "neighbour", "rank_before", "rank_after", "score_before", "score_after")
    )
