"""What a signal is, and the simplest one: the series itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, ClassVar

from wordtide.kernels.formulas import Say
from wordtide.kernels.metrics import DOT, Metric, prepare
from wordtide.signals.counts import Counts, Series
from wordtide.timeline import Timeline
from wordtide.warehouse.arrays import Array, Mask, Rows, StoredRows
from wordtide.warehouse.derived import Derived, Naming, Work


@dataclass(frozen=True)
class Signal(ABC):
    """One way to make a vector of a term's counts. By default it is an embedding: a unit vector."""

    name: str
    source: str
    _: KW_ONLY
    say: Say | None = None  # in relatedness
    count_power: float | None = None  # if it is refined; see kernels/refinement.py
    leads: bool = False  # that refinement

    is_embedding: ClassVar[bool] = True  # or else it is compared by the settings' metric
    has_eras: ClassVar[bool] = True  # or else it draws on all periods at once

    def fit(self, derived: Derived, reference: Counts, timeline: Timeline) -> Path | None:
        """Learn from the reference terms alone, so that no score depends on a vocabulary."""
        return None

    @abstractmethod
    def embed(
        self, derived: Derived, fit: Any, counts: Counts, timeline: Timeline, metric: Metric
    ) -> Rows:
        """Vectors for any terms. `fit` is what the method of that name gave."""

    def metric(self, chosen: Metric) -> Metric:
        return DOT if self.is_embedding else chosen

    @property
    def reason(self) -> str:
        """The column that says why a term lacks it."""
        return f"{self.source}_reason"

    def why_missing(self, term: Mapping[str, Any], timeline: Timeline) -> str:
        """For a term that the source has seen. `term` is its row of facts."""
        return f'"{term["word"]}" has too little data for {self.name}'


@dataclass(frozen=True)
class ComputedRows(Rows):
    """Vectors that are worked out when asked for, as `function(series, ids, *arguments)`."""

    function: Callable[..., tuple[Mask, Array]]
    series: Series
    arguments: tuple[Any, ...]

    @property
    def has(self) -> Mask:
        return self.series.counts.has

    @property
    def width(self) -> int:
        return self.series.counts.width

    def found(self, ids: Array) -> tuple[Mask, Array]:
        return self.function(self.series, ids, *self.arguments)

    def holds(self, ids: Array) -> Mask:
        return self.found(ids)[0]


def stored(derived: Derived, name: str, vectors: Rows) -> Rows:
    if not isinstance(vectors, ComputedRows):
        return vectors
    return StoredRows((derived.get(_store, vectors, naming=Naming("Embedding terms", name)),))


def _store(work: Work, vectors: Rows) -> None:
    StoredRows.write(work.out, map(vectors.found, vectors.runs()))


class Standardised(Signal):
    """The series itself, as the metric compares it."""

    is_embedding = False

    def embed(
        self, derived: Derived, fit: None, counts: Counts, timeline: Timeline, metric: Metric
    ) -> Rows:
        return standardised(Series(counts.rows, timeline), metric)

    def why_missing(self, term: Mapping[str, Any], timeline: Timeline) -> str:
        how_often = "daily" if timeline.unit == "day" else f"{timeline.unit}ly"
        return f'"{term["word"]}" has a flat {how_often} series in the window'


def standardised(series: Series, metric: Metric) -> Rows:
    return ComputedRows(_standardise, series, (metric,))


def _standardise(series: Series, ids: Array, metric: Metric) -> tuple[Mask, Array]:
    has, rates = series.varying(ids)
    return has, prepare(rates, metric)
