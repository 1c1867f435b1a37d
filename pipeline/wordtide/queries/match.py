"""Matching two lists of terms."""

import numpy as np
import polars as pl
import pyarrow as pa

from wordtide.errors import UsageError, WordtideError
from wordtide.kernels.selection import best_columns
from wordtide.measures import MEASURES
from wordtide.queries.match_columns import with_users_columns
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.scores import are_composed, grid, percentiles_of
from wordtide.queries.term_lists import TermList, rows_of
from wordtide.warehouse.arrays import Array, chunks

# About ten minutes' work.
MAX_PAIRS = 10**10


def match(
    build: Published, terms: TermList, others: TermList, k: int = 3, measure: str | None = None
) -> pl.DataFrame:
    """For each term, its k best matches among `others`. A term without any has one row of nulls.

    `list_score` is the mean score of the best matches, over the terms that have one. The columns
    of a list that is a table come last.
    """
    measure = build.measure_named(measure)
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 match or more.")
    own, other = rows_of(build, terms), rows_of(build, others)
    firsts, seconds = ([term for term in each[0] if term.word] for each in (own, other))
    if len(firsts) * len(seconds) > MAX_PAIRS:
        raise WordtideError(f"The lists make more than {MAX_PAIRS:,} pairs. Shorten one.")
    scope = Scope(build, firsts + seconds)
    a, b = map(scope.distinct_ids, (firsts, sorted(seconds, key=lambda term: term.word)))
    found = [_best(scope, measure, a[run], b, k) for run in chunks(len(a), len(b))]
    matches, scores, is_same = map(np.concatenate, zip(*found, strict=True))

    places, ranks = np.nonzero(~np.isnan(scores) | (np.arange(scores.shape[1]) == 0))
    scores, words = scores[places, ranks], scope.words
    lacks, composed = np.isnan(scores), are_composed(scope, measure)
    rows = {
        "term": words.take(a[places]),
        "rank": pa.array(ranks + 1, mask=lacks),
        "match": words.take(pa.array(matches[places, ranks], mask=lacks)),
        "score": (column := pa.array(scores, mask=lacks)),
        "percentile": percentiles_of(scope, [measure] * len(column), column),
        "is_composed": (composed[a[places]] | composed[matches[places, ranks]]) & ~lacks,
    }
    alone = Pairs(scope, a[places[lacks]], a[places[lacks]]).scored()
    other_cause = pl.lit("no term of the second list has a score with it")
    why = pl.when(pl.col(measure).is_null()).then("reason").fill_null(other_cause)
    reasons = np.full(len(places), None)
    reasons[is_same[places, ranks]] = "both lists have the term"
    reasons[lacks] = alone.select(why).to_series().to_numpy()
    answer = pl.DataFrame(pa.table(rows)).with_columns(
        reason=pl.Series(reasons.tolist(), dtype=pl.String),
        list_score=pl.col("score").filter(pl.col("rank") == 1).cast(pl.Float64).mean(),
    )
    pairs = a[places], np.where(lacks, -1, matches[places, ranks])
    return with_users_columns(answer, scope, *pairs, own, other)


def _best(scope: Scope, measure: str, a: Array, b: Array, k: int) -> tuple[Array, Array, Array]:
    """The best of `b`, which is in word order, for each of `a`; NaN where there are too few.

    With their scores, and whether each is the term itself.
    """
    scores, ties = grid(scope, measure, a, b)
    is_same = _are_same(scope, a, b)
    if np.isfinite(highest := MEASURES[measure].range[1]):
        scores[is_same] = highest  # a term that both lists name is matched, whatever is known of it
    best = best_columns(scores, ties, min(k, len(b)))
    scores, is_same = (np.take_along_axis(each, best, 1) for each in (scores, is_same))
    return b[best], np.where(best < 0, np.nan, scores), is_same & (best >= 0)


def _are_same(scope: Scope, a: Array, b: Array) -> Array:
    """For each of `a` (rows) and `b`: whether they are one word, and not two articles."""
    numbers = scope.words.take(np.concatenate([a, b])).dictionary_encode().indices.to_numpy()
    same = numbers[: len(a), None] == numbers[len(a) :]
    rows, columns = np.nonzero(same)
    pairs = zip(scope.articles(a[rows]), scope.articles(b[columns]), strict=True)
    same[rows, columns] = [one == other or not (one and other) for one, other in pairs]
    return same
