"""Distances and scores between terms, whichever signals each of them has. NaN marks a gap."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from wordtide.kernels.distances import dense, paired
from wordtide.kernels.metrics import Metric
from wordtide.scoring.formulas import Scoring

Ids = NDArray[Any]
Floats = NDArray[np.float32]
# Values copied at once. More would not be faster.
CELLS = 1 << 23


class Signal(Protocol):
    """A vector for some of a list of terms."""

    @property
    def width(self) -> int: ...

    def found(self, ids: Ids) -> tuple[NDArray[np.bool_], NDArray[Any]]:
        """Which of these terms have a vector, and just those vectors."""
        ...


# By name. "sense_series" has a row per sense, in term order; "sense_counts" says how many each has.
Signals = Mapping[str, Signal]


def paired_distances(signals: Signals, scoring: Scoring, a: Ids, b: Ids) -> dict[str, Floats]:
    """For each signal, the distance between terms a[i] and b[i]."""
    return {
        name: closest_senses(signals, scoring.metric, a, b)[0]
        if name == "sense_series"
        else paired_distances_of(signals[name], scoring.metric_of(name), a, b)
        for name in scoring.signals
    }


def dense_scores(signals: Signals, scoring: Scoring, a: Ids, b: Ids) -> dict[str, Floats]:
    """For each measure, the scores of each term of `a` (rows) with each of `b`."""
    distances = {
        name: _dense_senses(signals, scoring.metric, a, b)
        if name == "sense_series"
        else _dense(signals[name], scoring.metric_of(name), a, b)
        for name in scoring.signals
    }
    return scoring.scores(distances)


def paired_distances_of(signal: Signal, metric: Metric, a: Ids, b: Ids) -> Floats:
    distances = np.full(len(a), np.nan, np.float32)
    most_rows = max(2, 4 * CELLS // max(1, signal.width))
    step = max(1, len(a)) if len(np.union1d(a, b)) <= most_rows else most_rows // 2
    for start in range(0, len(a), step):
        run = slice(start, start + step)
        ids, places = np.unique(np.concatenate([a[run], b[run]]), return_inverse=True)
        has, vectors = signal.found(ids)
        rows_a, rows_b = np.where(has, np.cumsum(has) - 1, -1)[places].reshape(2, -1)
        both = (rows_a >= 0) & (rows_b >= 0)
        if both.any():
            distances[run][both] = paired(vectors, rows_a[both], vectors, rows_b[both], metric)
    return distances


def _dense(signal: Signal, metric: Metric, a: Ids, b: Ids) -> Floats:
    return distances_to(*signal.found(a), signal, metric, b)


def distances_to(
    has: NDArray[np.bool_], vectors: Floats, signal: Signal, metric: Metric, ids: Ids
) -> Floats:
    """The distances from some vectors, which fill the rows where `has`, to these terms."""
    distances = np.full((len(has), len(ids)), np.nan, np.float32)
    step = max(1, CELLS // max(1, signal.width))
    for start in range(0, len(ids) if has.any() else 0, step):
        others_have, others = signal.found(ids[start : start + step])
        if has.all() and others_have.all():
            distances[:, start : start + step] = dense(vectors, others, metric)
        elif others_have.any():
            rows, columns = np.flatnonzero(has), start + np.flatnonzero(others_have)
            distances[rows[:, None], columns] = dense(vectors, others, metric)
    return distances


def _sense_spans(signals: Signals, ids: Ids) -> tuple[Ids, Ids]:
    """Each term's first row among the senses, and how many it has."""
    counts = signals["sense_counts"].found(np.arange(ids.max(initial=-1) + 1))[1][:, 0]
    return (np.cumsum(counts) - counts)[ids], counts[ids]


def ranges(counts: Ids) -> Ids:
    """0..counts[0], then 0..counts[1], and so on."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def closest_senses(signals: Signals, metric: Metric, a: Ids, b: Ids) -> tuple[Floats, Ids, Ids]:
    """The least distance between a sense of a[i] and one of b[i], and which senses those are."""
    (first_a, count_a), (first_b, count_b) = _sense_spans(signals, a), _sense_spans(signals, b)
    counts = count_a * count_b
    pairs = np.repeat(np.arange(len(a)), counts)
    sense_a, sense_b = np.divmod(ranges(counts), count_b[pairs])
    rows = first_a[pairs] + sense_a, first_b[pairs] + sense_b
    found = paired_distances_of(signals["sense_series"], metric, *rows)
    has = counts > 0
    best = np.lexsort((found, pairs))[(np.cumsum(counts) - counts)[has]]
    distances, which = np.full(len(a), np.nan, np.float32), np.full((2, len(a)), -1)
    distances[has], which[:, has] = found[best], (sense_a[best], sense_b[best])
    return distances, which[0], which[1]


def _dense_senses(signals: Signals, metric: Metric, a: Ids, b: Ids) -> Floats:
    spans = _sense_spans(signals, a), _sense_spans(signals, b)
    rows = [np.repeat(first, counts) + ranges(counts) for first, counts in spans]
    distances = np.full((len(a), len(b)), np.nan, np.float32)
    if len(rows[0]) and len(rows[1]):
        found = _dense(signals["sense_series"], metric, *rows)
        for axis, (_, counts) in enumerate(spans):
            found = np.minimum.reduceat(found, (np.cumsum(counts) - counts)[counts > 0], axis)
        distances[np.ix_(spans[0][1] > 0, spans[1][1] > 0)] = found
    return distances
