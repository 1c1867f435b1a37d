"""How a measure follows from the distances between two terms' signals.

A series is compared by the chosen metric. An embedding's "distance" is minus the dot product. The
tables, the neighbour search and the SQL macros all take their arithmetic from here.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import hypot
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordtide.kernels.metrics import Metric
from wordtide.kernels.vectors import Vectors, present

TWSR_SCALE = 10.0
RANDOM_PAIRS = 20_000
FEWEST_TO_CALIBRATE = 30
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

    metrics: dict[str, Metric]  # by signal
    formulas: dict[str, list[Formula]]

    def only(self, measures: Collection[str]) -> "Scoring":
        formulas = {name: each for name, each in self.formulas.items() if name in measures}
        signals = {signal for each in formulas.values() for f in each for signal in f.weights}
        return Scoring({signal: self.metrics[signal] for signal in sorted(signals)}, formulas)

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


class Say(NamedTuple):
    """An embedding's say in a blend."""

    weight: float
    usual_deviation: float  # of unrelated terms' dot products, when it has ample data
    is_steady: bool = True  # one that changes nightly sets the blend's scale only if none is


class Calibration(NamedTuple):
    """An embedding's say, and how its dot products fall among random pairs."""

    say: Say
    mean: float
    deviation: float

    @property
    def spread(self) -> float:
        return max(self.deviation, self.say.usual_deviation)

    @property
    def weight(self) -> float:
        """A signal noisier than usual, as over a short window, counts by its inverse variance."""
        return self.say.weight * (self.say.usual_deviation / self.spread) ** 2


def calibrate(say: Say, reference: Vectors) -> Calibration:
    usable = np.flatnonzero(present(reference))
    if len(usable) < FEWEST_TO_CALIBRATE:
        return Calibration(say, 0.0, say.usual_deviation)
    random = np.random.default_rng(0)
    first = random.integers(len(usable), size=RANDOM_PAIRS)
    second = (first + random.integers(1, len(usable), size=RANDOM_PAIRS)) % len(usable)
    dots = np.einsum("ij,ij->i", reference[usable[first]], reference[usable[second]])
    return Calibration(say, float(dots.mean()), float(dots.std()))


class Scale(NamedTuple):
    """What a formula must know of one signal."""

    bound: float  # the most that its distance can be
    weight: float = 1  # beside other series, as the settings give it
    calibration: Calibration | None = None


def cosine(scales: Mapping[str, Scale]) -> list[Formula]:
    return [Formula(dict.fromkeys(scales, 1 / len(scales)), 0.0, -1.0, 1.0)]


def weighted_twsr(scales: Mapping[str, Scale]) -> list[Formula]:
    """10 * (1 - sum(w * distance) / sum(w * bound))."""
    most = sum(scale.weight * scale.bound for scale in scales.values())
    weights = {signal: TWSR_SCALE * scale.weight / most for signal, scale in scales.items()}
    return [Formula(weights, TWSR_SCALE, 0.0, TWSR_SCALE)]


def twsr(scales: Mapping[str, Scale]) -> list[Formula]:
    return weighted_twsr({signal: Scale(scale.bound) for signal, scale in scales.items()})


def blend(scales: Mapping[str, Scale]) -> list[Formula]:
    """A formula for each set of these embeddings that two terms may share, the largest first.

    The score lies between -1 and 1, and random pairs average 0. They spread about as widely
    whichever signals are shared, so no subset floods a neighbour list; the price is that fewer
    signals cannot reach as high a score.
    """
    known = {signal: scale.calibration for signal, scale in scales.items() if scale.calibration}
    steady = [each for each in known.values() if each.say.is_steady] or [*known.values()]
    steady_reach, steady_spread = _reach_and_spread(steady)
    formulas = []
    for size in range(len(known), 0, -1):
        for shared in combinations(known, size):
            reach, spread = _reach_and_spread([known[signal] for signal in shared])
            scale = max(reach, steady_reach * spread / steady_spread)
            weights = {signal: known[signal].weight / scale for signal in shared}
            offset = -sum(weight * known[signal].mean for signal, weight in weights.items())
            formulas.append(Formula(weights, offset, -_NO_LIMIT, _NO_LIMIT))
    return formulas


def _reach_and_spread(signals: Sequence[Calibration]) -> tuple[float, float]:
    """The largest size that a weighted sum of centred signals can have, and its deviation."""
    reach = sum(each.weight * (1 + abs(each.mean)) for each in signals)
    return reach, hypot(*(each.weight * each.spread for each in signals))
