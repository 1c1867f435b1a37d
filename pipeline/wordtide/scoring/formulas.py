"""How each measure follows from the distances between two words' signals.

A signal is one kind of vector: a prepared series, compared by the chosen metric, or an embedding,
whose "distance" is minus the dot product. The tables, the neighbour search and the SQL macros all
take their arithmetic from here.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtide.kernels.metrics import DOT, Metric, bound

EMBEDDINGS = ("books", "context", "views")
COSINES = {"comovement_books": "books", "context": "context", "comovement_views": "views"}
TWSR_SCALE = 10.0
_NO_LIMIT = 1e30


@dataclass(frozen=True)
class Formula:
    """score = offset - sum(weight * distance), kept within [low, high]."""

    weights: dict[str, float]
    offset: float
    low: float
    high: float

    def of(self, weighted_distance: NDArray[Any]) -> NDArray[np.float32]:
        return np.clip(self.offset - weighted_distance, self.low, self.high).astype(np.float32)


@dataclass(frozen=True)
class Scoring:
    """For each measure, its formulas: the first whose signals both words have is used."""

    metric: Metric
    formulas: dict[str, list[Formula]]

    def metric_of(self, signal: str) -> Metric:
        return DOT if signal in EMBEDDINGS else self.metric

    @property
    def signals(self) -> list[str]:
        return sorted({s for each in self.formulas.values() for f in each for s in f.weights})

    def only(self, measures: Collection[str]) -> "Scoring":
        return replace(self, formulas={m: f for m, f in self.formulas.items() if m in measures})

    def formula(self, measure: str, shared: Collection[str]) -> Formula | None:
        return next((f for f in self.formulas[measure] if f.weights.keys() <= set(shared)), None)

    def scores(self, distances: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[np.float32]]:
        """Each measure from each signal's distances. NaN marks what is missing, in and out."""
        scores = {}
        for measure, formulas in self.formulas.items():
            score = None
            for formula in formulas:
                terms = [weight * distances[signal] for signal, weight in formula.weights.items()]
                found = formula.of(sum(terms[1:], terms[0]))
                score = found if score is None else np.where(np.isnan(score), found, score)
                if not np.isnan(score).any():
                    break
            assert score is not None
            scores[measure] = score
        return scores

    @classmethod
    def from_json(cls, found: dict[str, Any]) -> "Scoring":
        formulas = {m: [Formula(**f) for f in each] for m, each in found["formulas"].items()}
        return cls(Metric(**found["metric"]), formulas)


def twsr_formulas(
    metric: Metric, points: Mapping[str, int], books_weight: float, views_weight: float
) -> dict[str, list[Formula]]:
    """10 * (1 - sum(w * distance) / sum(w * bound)). `points` holds each series' length."""
    weightings = {
        "twsr_books": {"book_series": 1.0},
        "twsr_views": {"view_series": 1.0},
        "twsr_mean": {"book_series": 1.0, "view_series": 1.0},
        "twsr": {"book_series": books_weight, "view_series": views_weight},
        "twsr_senses": {"sense_series": 1.0},
    }
    formulas = {}
    for measure, weights in weightings.items():
        if weights.keys() <= points.keys():
            most = sum(weight * bound(metric, points[s]) for s, weight in weights.items())
            scaled = {signal: TWSR_SCALE * weight / most for signal, weight in weights.items()}
            formulas[measure] = [Formula(scaled, TWSR_SCALE, 0.0, TWSR_SCALE)]
    return formulas


def embedding_formulas(calibrations: Mapping[str, Any]) -> dict[str, list[Formula]]:
    """A cosine for each calibrated embedding, and their blend for each subset of them."""
    from wordtide.kernels.relatedness import blend

    formulas = {
        measure: [Formula({signal: 1.0}, 0.0, -1.0, 1.0)]
        for measure, signal in COSINES.items()
        if signal in calibrations
    }
    signals = [signal for signal in EMBEDDINGS if signal in calibrations]
    for size in range(len(signals), 0, -1):
        for shared in combinations(signals, size):
            weights, offset = blend(calibrations, shared)
            ordered = {signal: float(weights[signal]) for signal in shared}
            blended = Formula(ordered, float(offset), -_NO_LIMIT, _NO_LIMIT)
            formulas.setdefault("relatedness", []).append(blended)
    return formulas
