"""Distances and nearest rows from their definitions, in float64."""

import math

import numpy as np


def distance(x, y, metric):
    x, y = np.asarray(x, float), np.asarray(y, float)
    if metric.name == "dtw":
        return warped(x.tolist(), y.tolist(), metric.band)
    if metric.name == "dot":
        return -(x @ y)
    if metric.name in ("cosine", "pearson", "spearman"):
        return 1 - x @ y
    p = {"manhattan": 1, "euclidean": 2}.get(metric.name, metric.p)
    largest = abs(x - y).max(initial=0)
    return largest and largest * ((abs(x - y) / largest) ** p).sum() ** (1 / p)


def warped(x, y, band):
    least = {(-1, -1): 0.0}
    for i in range(len(x)):
        for j in range(max(0, i - band), min(len(y), i + band + 1)):
            before = (
                least.get(cell, math.inf) for cell in [(i - 1, j), (i, j - 1), (i - 1, j - 1)]
            )
            least[i, j] = (x[i] - y[j]) ** 2 + min(before)
    return math.sqrt(least[len(x) - 1, len(y) - 1])


def dense(a, b, metric):
    return np.array([distance(x, y, metric) for x in a for y in b]).reshape(len(a), len(b))


def nearest(table, row_stems, column_stems, k):
    """The ids and distances of each row's k least entries in a whole table of distances."""
    table = np.where(row_stems[:, None] == column_stems, np.inf, table)
    table = np.pad(table, [(0, 0), (0, k)], constant_values=np.inf)
    ids = np.argsort(table, axis=1, kind="stable")[:, :k]
    distances = np.take_along_axis(table, ids, axis=1)
    return np.where(np.isinf(distances), -1, ids), distances
