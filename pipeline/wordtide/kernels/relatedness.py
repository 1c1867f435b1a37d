"""Refining the books and context signals, and blending all signals into one score."""

from collections.abc import Collection, Mapping, Sequence
from math import hypot
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordtide.kernels.inflections import families_of, fit_families, pooled
from wordtide.kernels.smoothing import neighbour_weights
from wordtide.kernels.vectors import Model, Vectors, chunks, present, unit, whitening
from wordtide.system.workers import Workers

# Chosen on MEN dev. A word leans on its nearest in the books among the heads of this many families
# (5,000 do as well, 20,000 slightly worse); then the directions common among those are damped.
POOL_SIZE = 8000
NEIGHBOUR_WEIGHT = 0.6
WHITENING_POWER = 0.25

# How far unrelated words' dot products spread when a signal has ample data, as measured on the
# English books of 1800-2019 and on eight years of views.
USUAL_DEVIATION = {"books": 0.07, "context": 0.09, "views": 0.15}
# Context's weight was chosen on MEN dev. Too few rated words have views to choose theirs: it gives
# them about half the say of either other signal (weight times deviation).
WEIGHTS = {"books": 1.0, "context": 0.9, "views": 0.25}

RANDOM_PAIRS = 20_000
FEWEST_TO_CALIBRATE = 30


class Calibration(NamedTuple):
    """Of a signal's dot product over random pairs."""

    mean: float
    deviation: float


def fit_refinement(
    signals: Mapping[str, Vectors],
    stems: Sequence[str],
    match_counts: NDArray[Any],
    workers: Workers | None = None,
) -> tuple[Model, dict[str, Vectors]]:
    """Fit to the reference words' "books" and "context" rows, and refine those rows.

    The work is matrix products, which BLAS spreads over the cores; no task goes to `workers`.
    """
    if not signals:
        return {}, {}
    model = fit_families(signals, stems, match_counts)
    heads = np.sort(model["members"][model["starts"][:-1]])
    heads = heads[present(signals.get("books", next(iter(signals.values()))))[heads]][:POOL_SIZE]
    families = families_of(model, [stems[head] for head in heads])
    # The extra last place answers for family -1.
    model["pool_places"] = np.full(len(model["stems"]) + 1, -1)
    model["pool_places"][families] = np.arange(len(heads))
    of_heads = {name: rows[heads] for name, rows in signals.items()}
    for name, pool in pooled(model, of_heads, families, match_counts[heads]).items():
        model[f"{name}_pool"] = pool
        model[f"{name}_whitening"] = whitening(pool, WHITENING_POWER)
    return model, refine(model, signals, stems, match_counts)


def refine(
    model: Model, signals: Mapping[str, Vectors], stems: Sequence[str], match_counts: NDArray[Any]
) -> dict[str, Vectors]:
    """Unit vectors for terms with the same signals as the fit. A row of zeros stays so."""
    if not signals:
        return {}
    families = families_of(model, stems)
    refined = {name: np.empty(rows.shape, np.float32) for name, rows in signals.items()}
    for chunk in chunks(len(stems)):
        own = {name: rows[chunk] for name, rows in signals.items()}
        together = pooled(model, own, families[chunk], match_counts[chunk])
        for name, rows in _smoothed(model, together, families[chunk]).items():
            refined[name][chunk] = unit(rows @ model[f"{name}_whitening"])
    return refined


def _smoothed(
    model: Model, signals: dict[str, Vectors], families: NDArray[np.intp]
) -> dict[str, Vectors]:
    """Both signals lean on the neighbours in the books; those in context make the blend worse."""
    if "books" not in signals:
        return signals
    own_places = model["pool_places"][families]
    weights = neighbour_weights(signals["books"], model["books_pool"], own_places)
    return {
        name: rows + NEIGHBOUR_WEIGHT * (weights @ model[f"{name}_pool"]) * present(rows)[:, None]
        for name, rows in signals.items()
    }


def calibrate(vectors: Mapping[str, Vectors]) -> dict[str, Calibration]:
    """Each signal's calibration, from its own reference rows alone."""
    return {name: _calibration(name, rows) for name, rows in vectors.items()}


def _calibration(name: str, rows: Vectors) -> Calibration:
    usable = np.flatnonzero(present(rows))
    if len(usable) < FEWEST_TO_CALIBRATE:
        return Calibration(0.0, USUAL_DEVIATION[name])
    random = np.random.default_rng(0)
    first = random.integers(len(usable), size=RANDOM_PAIRS)
    second = (first + random.integers(1, len(usable), size=RANDOM_PAIRS)) % len(usable)
    dots = np.einsum("ij,ij->i", rows[usable[first]], rows[usable[second]])
    return Calibration(float(dots.mean()), float(dots.std()))


def blend(
    calibrations: Mapping[str, Calibration], shared: Collection[str]
) -> tuple[dict[str, float], float]:
    """Weights and an offset: relatedness = offset + sum(weights[s] * dot product of s).

    The score lies between -1 and 1, and random pairs average 0. They spread about as widely
    whichever signals are `shared`, so no subset floods a neighbour list; the price is that fewer
    signals cannot reach as high a score.
    """
    if not shared:
        return {}, 0.0
    # Views change nightly, so they set the scale only when there is nothing else.
    basis = [name for name in calibrations if name != "views"] or ["views"]
    basis_reach, basis_spread = _reach_and_spread(calibrations, basis)
    reach, spread = _reach_and_spread(calibrations, shared)
    scale = max(reach, basis_reach * spread / basis_spread)
    weights = {name: _weight(name, calibrations[name]) / scale for name in sorted(shared)}
    return weights, -sum(weight * calibrations[name].mean for name, weight in weights.items())


def _weight(name: str, calibration: Calibration) -> float:
    """A signal noisier than usual, as over a short window, is weighted by its inverse variance."""
    return WEIGHTS[name] * (USUAL_DEVIATION[name] / _deviation(name, calibration)) ** 2


def _deviation(name: str, calibration: Calibration) -> float:
    return max(calibration.deviation, USUAL_DEVIATION[name])


def _reach_and_spread(
    calibrations: Mapping[str, Calibration], names: Collection[str]
) -> tuple[float, float]:
    """The largest size that a weighted sum of centred signals can have, and its deviation."""
    signals = [(name, calibrations[name]) for name in sorted(names)]
    reach = sum(_weight(name, found) * (1 + abs(found.mean)) for name, found in signals)
    return reach, hypot(
        *(_weight(name, found) * _deviation(name, found) for name, found in signals)
    )
