"""Refining one source's embeddings together, by what related words have.

A word's vectors are pooled with those of the reference words that have its stem, drawn to its
nearest neighbours, and whitened. One embedding may lead: it finds those neighbours for all.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordtide.kernels.smoothing import neighbour_weights
from wordtide.kernels.vectors import Fit, Vectors, lengths, present, row_slices, unit, whitening

# Chosen on MEN dev, where it is on a plateau: what a word weighs besides its place under its stem.
OWN_WEIGHT = 0.2
# A stemmer also joins universe to university. So another word has its full weight only from this
# mean dot product on, and never less than this share of it. MEN dev hardly notices either way.
FULL_LIKENESS = 0.2
LEAST_SHARE = 0.2
# Chosen on MEN dev. A word leans on its nearest among the commonest words of this many stems
# (5,000 do as well, 20,000 slightly worse); then the directions common among those are damped.
POOL_SIZE = 8000
NEIGHBOUR_WEIGHT = 0.6
WHITENING_POWER = 0.25


def fit_refinement(
    signals: Mapping[str, Vectors],
    stems: Sequence[str],
    counts: NDArray[Any],
    count_powers: Mapping[str, float],
    leader: str | None,
) -> Fit:
    """Fit to the reference words' rows. A word with the same stem weighs its count over the word's
    own, to a signal's power. Stem s has the words `members[starts[s]:starts[s + 1]]`, by rank.
    """
    names, numbers = np.unique(np.array(stems, np.str_), return_inverse=True)
    fit: Fit = {
        "stems": names,
        "members": np.argsort(numbers, kind="stable"),
        "starts": np.concatenate([[0], np.cumsum(np.bincount(numbers))]),
        "counts": np.array(counts, np.float64),
        "leader": np.array([leader or ""]),
    }
    for name, rows in signals.items():
        fit |= {f"{name}_rows": rows, f"{name}_power": np.array([count_powers[name]])}
    heads = np.sort(fit["members"][fit["starts"][:-1]])
    heads = heads[present(signals[leader or next(iter(signals))])[heads]][:POOL_SIZE]
    # The extra last place answers for the stem number -1.
    fit["pool_places"] = np.full(len(names) + 1, -1)
    fit["pool_places"][numbers[heads]] = np.arange(len(heads))
    of_heads = {name: rows[heads] for name, rows in signals.items()}
    for name, pool in pooled(fit, of_heads, numbers[heads], counts[heads]).items():
        fit |= {f"{name}_pool": pool, f"{name}_whitening": whitening(pool, WHITENING_POWER)}
    return fit


def refine(
    fit: Fit, signals: Mapping[str, Vectors], stems: Sequence[str], counts: NDArray[Any]
) -> dict[str, Vectors]:
    """Unit vectors for terms with the same signals as the fit. A row of zeros stays so."""
    numbers, (leader,) = stem_numbers(fit, stems), fit["leader"]
    refined = {name: np.empty(rows.shape, np.float32) for name, rows in signals.items()}
    for chunk in row_slices(len(stems)):
        own = {name: rows[chunk] for name, rows in signals.items()}
        together = pooled(fit, own, numbers[chunk], counts[chunk])
        if leader:
            own_places = fit["pool_places"][numbers[chunk]]
            weights = neighbour_weights(together[leader], fit[f"{leader}_pool"], own_places)
            for name, rows in together.items():
                rows += NEIGHBOUR_WEIGHT * (weights @ fit[f"{name}_pool"]) * present(rows)[:, None]
        for name, rows in together.items():
            refined[name][chunk] = unit(rows @ fit[f"{name}_whitening"])
    return refined


def stem_numbers(fit: Fit, stems: Sequence[str]) -> NDArray[np.intp]:
    """Each stem's number, or -1 if no reference word has it."""
    wanted = np.array(stems, np.str_)
    first = np.searchsorted(fit["stems"], wanted, side="left")
    return np.where(np.searchsorted(fit["stems"], wanted, side="right") > first, first, -1)


def pooled(
    fit: Fit, signals: Mapping[str, Vectors], numbers: NDArray[np.intp], counts: NDArray[Any]
) -> dict[str, Vectors]:
    """Each row's weighted sum with those of its stem, at their mean length. Zeros stay zeros."""
    first = fit["starts"][numbers]
    sizes = np.where(numbers < 0, 0, fit["starts"][numbers + 1] - first)
    starts = np.concatenate([[0], np.cumsum(sizes)])
    # One entry for each row and each reference word with its stem.
    entries, words = np.arange(starts[-1]), np.repeat(np.arange(len(numbers)), sizes)
    members = fit["members"][first[words] + entries - starts[words]]

    theirs = {name: fit[f"{name}_rows"][members] for name in signals}
    dots = [np.einsum("ij,ij->i", signals[name][words], theirs[name]) for name in signals]
    shares = np.clip(np.mean(dots, axis=0) / FULL_LIKENESS, LEAST_SHARE, 1)
    ratios = (fit["counts"][members] + 1) / (counts[words] + 1)

    def pool(name: str, rows: Vectors) -> Vectors:
        values = shares * ratios ** fit[f"{name}_power"] * present(theirs[name])
        shape = (len(rows), len(entries))
        weights = sparse.csr_array((values.astype(np.float32), entries, starts), shape)
        length = OWN_WEIGHT * lengths(rows) + weights @ lengths(theirs[name])
        length *= present(rows)[:, None] / (OWN_WEIGHT + weights.sum(axis=1)[:, None])
        return unit(OWN_WEIGHT * rows + weights @ theirs[name]) * length

    return {name: pool(name, rows) for name, rows in signals.items()}
