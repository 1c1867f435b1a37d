"""Co-movement signals. The arithmetic is in kernels/comovement.py, which is slow to import."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wordtide.kernels.metrics import Metric
from wordtide.kernels.vectors import Fit, nonzero
from wordtide.signals.counts import Counts, Series
from wordtide.signals.signal import ComputedRows, Signal
from wordtide.timeline import Timeline
from wordtide.warehouse.arrays import Array, Mask, Rows, StoredRows, load_all, save_all
from wordtide.warehouse.derived import Derived, Work, step


class Comovement(Signal):
    def fit(self, derived: Derived, reference: Counts, timeline: Timeline) -> Path:
        return derived.get(_comovement_fit, self, Series(reference.rows, timeline))

    def embed(
        self, derived: Derived, fit: Path, counts: Counts, timeline: Timeline, metric: Metric
    ) -> Rows:
        return ComputedRows(_embed, Series(counts.rows, timeline), (self, fit))

    def why_missing(self, term: Mapping[str, Any], timeline: Timeline) -> str:
        return f'"{term["word"]}" has too little data for comovement_{self.source}'

    @abstractmethod
    def learn(self, reference: Series, scratch: Path) -> Fit: ...

    @abstractmethod
    def vectors(self, fit: Fit, counts: Array, rates: Array) -> Array:
        """For rows within the window."""


class ComovementOfShares(Comovement):
    """For counts out of known totals, as a word's are in a year's books."""

    def learn(self, reference: Series, scratch: Path) -> Fit:
        from wordtide.kernels.comovement import fit_books

        rows, timeline = reference.counts, reference.timeline
        counts = np.vstack([timeline.in_window(rows.found(run)[1]) for run in rows.runs()])
        return fit_books(counts, timeline.used_exposures, timeline.used_points)

    def vectors(self, fit: Fit, counts: Array, rates: Array) -> Array:
        from wordtide.kernels.comovement import embed_books

        return embed_books(fit, counts)


class ComovementOfTraffic(Comovement):
    """For counts that share a swing, as all articles' views do on a weekend."""

    def learn(self, reference: Series, scratch: Path) -> Fit:
        from wordtide.kernels.comovement import fit_views

        runs = map(reference.varying, reference.counts.runs())
        rates = StoredRows.write(scratch, ((has, rows.astype(np.float32)) for has, rows in runs))
        return fit_views(rates.present, reference.timeline.used_points)

    def vectors(self, fit: Fit, counts: Array, rates: Array) -> Array:
        from wordtide.kernels.comovement import embed_views

        return embed_views(fit, rates.astype(np.float32))


@step("Fitting co-movement")
def _comovement_fit(work: Work, signal: Comovement, reference: Series) -> None:
    save_all(work.out, signal.learn(reference, work.scratch))


def _embed(series: Series, ids: Array, signal: Comovement, fit: Path) -> tuple[Mask, Array]:
    has, counts = series.counts.found(ids)
    varies, rates = series.timeline.varying(counts)
    has[has] = varies
    counts = series.timeline.in_window(counts)[varies]
    kept, vectors = nonzero(signal.vectors(load_all(fit), counts, rates))
    has[has] = kept
    return has, vectors
