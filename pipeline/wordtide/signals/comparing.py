"""Distances and scores between terms, whichever signals each of them has. NaN marks a gap."""

from collections.abc import Mapping

import numpy as np

from wordtide.kernels import distances as kernel
from wordtide.kernels.formulas import Scoring
from wordtide.kernels.metrics import Metric
from wordtide.signals.senses import SenseRows
from wordtide.warehouse.arrays import Array, Mask, Rows

# Values copied at once. More would not be faster.
CELLS = 1 << 23


def paired_scores(
    vectors: Mapping[str, Rows], scoring: Scoring, a: Array, b: Array
) -> dict[str, Array]:
    """For each measure, the score of terms a[i] and b[i]."""
    return scoring.scores({s: paired(vectors[s], m, a, b) for s, m in scoring.metrics.items()})


def dense_scores(
    vectors: Mapping[str, Rows], scoring: Scoring, a: Array, b: Array
) -> dict[str, Array]:
    """For each measure, the scores of each term of `a` (rows) with each of `b`."""
    return scoring.scores({s: _dense(vectors[s], m, a, b) for s, m in scoring.metrics.items()})


def paired(rows: Rows, metric: Metric, a: Array, b: Array) -> Array:
    if isinstance(rows, SenseRows):
        return closest_senses(rows, metric, a, b)[0]
    distances = np.full(len(a), np.nan, np.float32)
    most_rows = max(2, 4 * CELLS // max(1, rows.width))
    step = max(1, len(a)) if len(np.union1d(a, b)) <= most_rows else most_rows // 2
    for start in range(0, len(a), step):
        run = slice(start, start + step)
        ids, places = np.unique(np.concatenate([a[run], b[run]]), return_inverse=True)
        has, vectors = rows.found(ids)
        ones, others = np.where(has, np.cumsum(has) - 1, -1)[places].reshape(2, -1)
        if (both := (ones >= 0) & (others >= 0)).any():
            distances[run][both] = kernel.paired(vectors, ones[both], vectors, others[both], metric)
    return distances


def distances_to(has: Mask, vectors: Array, rows: Rows, metric: Metric, ids: Array) -> Array:
    """The distances from some vectors, which fill the rows where `has`, to these terms."""
    distances = np.full((len(has), len(ids)), np.nan, np.float32)
    step = max(1, CELLS // max(1, rows.width))
    for start in range(0, len(ids) if has.any() else 0, step):
        others_have, others = rows.found(ids[start : start + step])
        if has.all() and others_have.all():
            distances[:, start : start + step] = kernel.dense(vectors, others, metric)
        elif others_have.any():
            cells = np.ix_(np.flatnonzero(has), start + np.flatnonzero(others_have))
            distances[cells] = kernel.dense(vectors, others, metric)
    return distances


def _dense(rows: Rows, metric: Metric, a: Array, b: Array) -> Array:
    if not isinstance(rows, SenseRows):
        return distances_to(*rows.found(a), rows, metric, b)
    sizes = [np.diff(rows.starts)[side] for side in (a, b)]
    senses = [np.repeat(rows.starts[s], n) + ranges(n) for s, n in zip((a, b), sizes, strict=True)]
    distances = np.full((len(a), len(b)), np.nan, np.float32)
    if all(map(len, senses)):
        found = _dense(rows.series, metric, *senses)
        for axis, counts in enumerate(sizes):
            found = np.minimum.reduceat(found, (np.cumsum(counts) - counts)[counts > 0], axis)
        distances[np.ix_(rows.has[a], rows.has[b])] = found
    return distances


def closest_senses(rows: SenseRows, metric: Metric, a: Array, b: Array) -> tuple[Array, ...]:
    """The least distance between a sense of a[i] and one of b[i], and which senses those are."""
    sizes = np.diff(rows.starts)
    counts = sizes[a] * sizes[b]
    pairs = np.repeat(np.arange(len(a)), counts)
    sense_a, sense_b = np.divmod(ranges(counts), sizes[b][pairs])
    senses = rows.starts[a][pairs] + sense_a, rows.starts[b][pairs] + sense_b
    found, has = paired(rows.series, metric, *senses), counts > 0
    best = np.lexsort((found, pairs))[(np.cumsum(counts) - counts)[has]]
    distances, which = np.full(len(a), np.nan, np.float32), np.full((2, len(a)), -1)
    distances[has], which[:, has] = found[best], (sense_a[best], sense_b[best])
    return distances, *which


def ranges(counts: Array) -> Array:
    """0..counts[0], then 0..counts[1], and so on."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
