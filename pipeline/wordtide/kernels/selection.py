"""Choosing the best few of each row of scores."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def best_columns(scores: NDArray[Any], ties: NDArray[Any] | None, k: int) -> NDArray[Any]:
    """Each row's k best columns, padded with -1. Equal scores go by higher `ties`, then column."""
    losses = np.where(np.isnan(scores), np.inf, -scores)
    # Only what ties with the k-th best or beats it needs sorting.
    last = min(k, scores.shape[1]) - 1
    limits = np.partition(losses, last, axis=1)[:, [last]]
    rows, columns = np.nonzero((losses <= limits) & (losses < np.inf))
    tie_key = columns if ties is None else -ties[rows, columns]
    columns = columns[np.lexsort((columns, tie_key, losses[rows, columns], rows))]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    best, is_kept = np.full((len(scores), k), -1), ranks < k
    best[rows[is_kept], ranks[is_kept]] = columns[is_kept]
    return best
