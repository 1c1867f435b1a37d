"""Pooling a word's vectors with those of its family: the reference words with the same stem."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordtide.kernels.vectors import Model, Vectors, lengths, present, unit

# Chosen on MEN dev, where they are on a plateau. A relative weighs its count over the word's own,
# to this power; the word has OWN_WEIGHT besides its place in the family.
COUNT_POWER = {"books": 0.3, "context": 0.5}
OWN_WEIGHT = 0.2
# A stemmer also joins universe to university. So a relative has its full weight only from this mean
# dot product on, and never less than this share of it. MEN dev hardly notices either way.
FULL_LIKENESS = 0.2
LEAST_SHARE = 0.2


def fit_families(
    signals: Mapping[str, Vectors], stems: Sequence[str], match_counts: NDArray[Any]
) -> Model:
    """Family f has `stems[f]`, and the words `members[starts[f]:starts[f + 1]]` in rank order."""
    names, families = np.unique(np.array(stems, np.str_), return_inverse=True)
    return {
        "stems": names,
        "members": np.argsort(families, kind="stable"),
        "starts": np.concatenate([[0], np.cumsum(np.bincount(families))]),
        "match_counts": np.array(match_counts, np.float64),
        **signals,
    }


def families_of(model: Model, stems: Sequence[str]) -> NDArray[np.intp]:
    """Each stem's family, or -1 if no reference word has it."""
    wanted = np.array(stems, np.str_)
    first = np.searchsorted(model["stems"], wanted, side="left")
    return np.where(np.searchsorted(model["stems"], wanted, side="right") > first, first, -1)


def pooled(
    model: Model,
    signals: Mapping[str, Vectors],
    families: NDArray[np.intp],
    match_counts: NDArray[Any],
) -> dict[str, Vectors]:
    """Each row's weighted sum with its relatives, at their mean length. Zeros stay zeros."""
    first = model["starts"][families]
    sizes = np.where(families < 0, 0, model["starts"][families + 1] - first)
    starts = np.concatenate([[0], np.cumsum(sizes)])
    # One entry for each row and relative of it.
    entries, words = np.arange(starts[-1]), np.repeat(np.arange(len(families)), sizes)
    relatives = model["members"][first[words] + entries - starts[words]]

    theirs = {name: model[name][relatives] for name in signals}
    dots = [np.einsum("ij,ij->i", signals[name][words], theirs[name]) for name in signals]
    shares = np.clip(np.mean(dots, axis=0) / FULL_LIKENESS, LEAST_SHARE, 1)
    ratios = (model["match_counts"][relatives] + 1) / (match_counts[words] + 1)

    def pool(name: str, rows: Vectors) -> Vectors:
        values = (shares * ratios ** COUNT_POWER[name] * present(theirs[name])).astype(np.float32)
        weights = sparse.csr_array((values, entries, starts), (len(rows), len(entries)))
        length = OWN_WEIGHT * lengths(rows) + weights @ lengths(theirs[name])
        length *= present(rows)[:, None] / (OWN_WEIGHT + weights.sum(axis=1)[:, None])
        return unit(OWN_WEIGHT * rows + weights @ theirs[name]) * length

    return {name: pool(name, rows) for name, rows in signals.items()}
