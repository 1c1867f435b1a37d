"""Refining a source's embeddings together: one fit with an output for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordtide.kernels.vectors import nonzero
from wordtide.signals.counts import Series
from wordtide.signals.signal import ComputedRows, Signal
from wordtide.terms.stems import stems
from wordtide.warehouse.arrays import Array, Mask, Rows, StoredRows, load_all, save_all
from wordtide.warehouse.derived import Derived, Work, step


@dataclass(frozen=True)
class Unrefined:
    """Some terms' embeddings, and what refining them takes."""

    vectors: dict[str, Rows]
    words: list[str]
    language: str
    series: Series

    def fit(self, derived: Derived, signals: Sequence[Signal]) -> Path:
        powers = {signal.name: signal.count_power for signal in signals}
        leader = next((signal.name for signal in signals if signal.leads), None)
        return derived.get(_refinement_fit, self, powers, leader)

    def refined(self, derived: Derived, fit: Path, is_stored: bool) -> dict[str, Rows]:
        if is_stored:
            folder = derived.get(_refined, self, fit)
            return {name: StoredRows((folder / name,)) for name in self.vectors}
        return {name: ComputedRows(_one, self.series, (self, fit, name)) for name in self.vectors}

    def inputs(self, ids: Array | None = None) -> tuple[dict[str, Array], list[str], Array]:
        sums = self.series.all_sums() if ids is None else self.series.sums(ids)
        ids = np.arange(len(self.words)) if ids is None else ids
        vectors = {name: rows.take(ids) for name, rows in self.vectors.items()}
        return vectors, stems([self.words[at] for at in ids.tolist()], self.language), sums


@step("Refining vectors")
def _refinement_fit(
    work: Work, reference: Unrefined, powers: dict[str, float], leader: str | None
) -> None:
    from wordtide.kernels.refinement import fit_refinement

    save_all(work.out, fit_refinement(*reference.inputs(), powers, leader))


@step("Refining vectors")
def _refined(work: Work, terms: Unrefined, fit: Path) -> None:
    from wordtide.kernels.refinement import refine

    for name, vectors in refine(load_all(fit), *terms.inputs()).items():
        StoredRows.write(work.out / name, [nonzero(vectors)])


def _one(series: Series, ids: Array, terms: Unrefined, fit: Path, name: str) -> tuple[Mask, Array]:
    from wordtide.kernels.refinement import refine

    return nonzero(refine(load_all(fit), *terms.inputs(ids))[name])
