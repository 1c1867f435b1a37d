"""Matching two lists of terms."""

import numpy as np
import polars as pl
import pyarrow as pa

from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError
from wordtide.measures import HIGHEST
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.term_lists import TermList, terms_of
from wordtide.scoring.pair_query import percentile_sql
from wordtide.warehouse.arrays import Array, chunks

# About ten minutes' work.
MAX_PAIRS = 10**10


def match(
    build: Published, terms: TermList, others: TermList, k: int = 3, measure: str | None = None
) -> pl.DataFrame:
    """For each term, its k best matches among `others`. A term without any has one row of nulls.

    `list_score` is the mean score of the best matches, over the terms that have one.
    """
    measure = build.measure_named(measure)
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 match or more.")
    firsts, seconds = terms_of(build, terms), terms_of(build, others)
    if len(firsts) * len(seconds) > MAX_PAIRS:
        raise WordtideError(f"The lists make more than {MAX_PAIRS:,} pairs. Shorten one.")
    scope = Scope(build, firsts + seconds, Era())
    a, b = map(scope.distinct_ids, (firsts, sorted(seconds, key=lambda term: term.word)))
    found = [_best(scope, measure, a[run], b, k) for run in chunks(len(a), len(b))]
    matches, scores, is_same = map(np.concatenate, zip(*found, strict=True))

    places, ranks = np.nonzero(~np.isnan(scores) | (np.arange(scores.shape[1]) == 0))
    scores, words = scores[places, ranks], scope.book_facts["word"]
    lacks, composed = np.isnan(scores), scope.composed(measure)
    rows = {
        "term": words.take(a[places]),
        "rank": pa.array(ranks + 1, mask=lacks),
        "match": words.take(pa.array(matches[places, ranks], mask=lacks)),
        "score": pa.array(scores, mask=lacks),
        "is_composed": (composed[a[places]] | composed[matches[places, ranks]]) & ~lacks,
    }
    percentile = percentile_sql("score", scope.random_scores(measure))
    columns = f"term, rank, match, score, {percentile} as percentile, is_composed"
    frame = build.connection.sql(
        f"select {columns} from {scope.table('found', pa.table(rows))}"
    ).pl()
    alone = Pairs(scope, a[places[lacks]], a[places[lacks]]).scored()
    other_cause = pl.lit("no term of the second list has a score with it")
    why = pl.when(pl.col(measure).is_null()).then("reason").fill_null(other_cause)
    reasons = np.full(len(places), None)
    reasons[is_same[places, ranks]] = "both lists have the term"
    reasons[lacks] = alone.select(why).to_series().to_numpy()
    return frame.with_columns(
        reason=pl.Series(reasons.tolist(), dtype=pl.String),
        list_score=pl.col("score").filter(pl.col("rank") == 1).cast(pl.Float64).mean(),
    )


def _best(scope: Scope, measure: str, a: Array, b: Array, k: int) -> tuple[Array, Array, Array]:
    """The best of `b`, which is in word order, for each of `a`; NaN where there are too few.

    With their scores, and whether each is the term itself.
    """
    scores, ties = scope.grid(measure, a, b)
    is_same = scope.are_same(a, b)
    if measure in HIGHEST:  # a term that both lists name is matched, whatever is known of it
        scores[is_same] = HIGHEST[measure]
    worse = np.nan_to_num(-scores, nan=np.inf)
    k = min(k, len(b))
    # Only what ties with the k-th best or beats it needs sorting.
    rows, columns = np.nonzero(worse <= np.partition(worse, k - 1, axis=1)[:, k - 1 : k])
    order = np.lexsort((-ties[rows, columns], worse[rows, columns], rows))
    best = columns[order][np.searchsorted(rows, np.arange(len(a)))[:, None] + np.arange(k)]
    return b[best], np.take_along_axis(scores, best, 1), np.take_along_axis(is_same, best, 1)
