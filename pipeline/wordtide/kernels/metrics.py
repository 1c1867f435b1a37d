"""The ways to compare two series: their names, their preparation and their limits."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtide.errors import WordtideError
from wordtide.kernels.vectors import Vectors as Vectors

METRICS = ("minkowski", "euclidean", "manhattan", "cosine", "pearson", "spearman", "dtw")

_PREPARED_AT_ONCE = 1 << 20  # values; bounds the float64 working copies


@dataclass(frozen=True)
class Metric:
    """`p` matters to minkowski alone, and `band` to dtw: how far apart aligned points may be."""

    name: str
    p: float = 1.6
    band: int = 10

    def __post_init__(self) -> None:
        if self.name not in (*METRICS, "dot"):
            raise WordtideError(f"Unknown metric {self.name!r}. Use one of {', '.join(METRICS)}.")
        if not 1 <= self.p < math.inf:
            raise WordtideError(
                f"p is {self.p}. A Minkowski distance needs a finite p of 1 or more."
            )
        if self.band < 0:
            raise WordtideError(f"The time warping band is {self.band}. Use 0 or more points.")

    @property
    def power(self) -> float | None:
        """The exponent of a metric in the Minkowski family; None for the others."""
        return {"minkowski": float(self.p), "euclidean": 2.0, "manhattan": 1.0}.get(self.name)

    @property
    def is_cosine(self) -> bool:
        """Whether the distance is 1 minus the dot product of unit vectors."""
        return self.name in ("cosine", "pearson", "spearman")


DOT = Metric("dot")  # minus the dot product of any vectors, such as embeddings


def prepare(series: NDArray[Any], metric: Metric) -> NDArray[np.float32]:
    """The vectors that the kernels compare, from raw series: one row each, none of them flat."""
    prepared = np.empty(series.shape, np.float32)
    if prepared.size:
        step = max(1, _PREPARED_AT_ONCE // series.shape[1])
        for start in range(0, len(series), step):
            rows = np.asarray(series[start : start + step], np.float64)
            prepared[start : start + step] = _standardised(rows, metric)
    return prepared


def _standardised(rows: NDArray[np.float64], metric: Metric) -> NDArray[np.float64]:
    if metric.name == "dot":
        return rows
    if metric.name == "spearman":
        from scipy.stats import rankdata

        rows = rankdata(rows, axis=1)
    if metric.name == "cosine":
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    z = z_scores(rows)[0]
    return z / math.sqrt(rows.shape[1]) if metric.is_cosine else z


def z_scores(rows: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[Any], NDArray[Any]]:
    """Each row less its mean, over its population standard deviation; and those two."""
    points = max(1, rows.shape[1])
    means = rows.sum(axis=1) / points
    z = rows - means[:, None]
    deviations = np.sqrt(np.einsum("ij,ij->i", z, z) / points)
    z /= np.where(deviations > 0, deviations, 1)[:, None]
    return z, means, deviations


def bound(metric: Metric, points: int) -> float:
    """The most that the distance between two prepared series of this length can be."""
    if metric.name == "dot":
        return math.inf
    if metric.is_cosine:
        return 2.0
    return 2 * math.pow(points, 1 / min(metric.power or 2, 2))


def estimate_seconds(metric: Metric, pairs: int, points: int, cores: int) -> float:
    """Roughly how long a dense run takes, at two thirds of the speeds measured with AVX-512."""
    if metric.name == "dtw":
        return pairs * points * min(2 * metric.band + 1, points) / (3e9 * cores)
    per_second = {None: 12e9, 1.0: 12e9, 2.0: 12e9, 1.6: 7e9}.get(metric.power, 3.5e9)
    return pairs * points / (per_second * cores)
