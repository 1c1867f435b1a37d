"""Inputs that the kernel tests share."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from wordtide.kernels.metrics import DOT, METRICS, Metric
from wordtide.system.workers import Workers

EVERY_METRIC = [
    *(Metric(name, band=3) for name in METRICS),
    *(Metric("minkowski", p) for p in (1.01, 1.3, 1.99, 2.7, 4, 9, 500, 1e12)),
    DOT,
]


def label(metric):
    return f"p={metric.p:g}" if metric.name == "minkowski" else metric.name


every_metric = pytest.mark.parametrize("metric", EVERY_METRIC, ids=label)


def threads(count=2, **options):
    return Workers(ThreadPoolExecutor(count), count, **options)


def raw_series(rows, points, seed=0):
    """Counts with trends, spikes, zeros and tied values; no row is flat."""
    rng = np.random.default_rng(seed)
    trends = np.exp(np.cumsum(rng.normal(0, 0.2, (rows, points)), axis=1).clip(-4, 4))
    counts = rng.poisson(5 * trends * (1 + 30 * (rng.random((rows, points)) < 0.02)))
    counts[:, 0] = counts[:, 1] + 1
    return counts.astype(float)
