"""A signal with several vectors to a term: the series of each article that it may mean."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from wordtide.kernels.metrics import Metric
from wordtide.signals.counts import Counts, Series
from wordtide.signals.signal import Signal, standardised
from wordtide.timeline import Timeline
from wordtide.warehouse.arrays import Array, Mask, Rows, StoredRows, chunks
from wordtide.warehouse.columns import read_table
from wordtide.warehouse.derived import Derived, Work, step

# The series of a barely viewed article is mostly chance, and with enough such senses two words
# always have a close pair. A term's most viewed sense is kept whatever its views.
MIN_DAILY_VIEWS = 5
MIN_SHARE_OF_TOP_SENSE = 0.01
_TITLES = "titles.json"


class Senses(Signal):
    is_embedding = False
    has_eras = False

    def embed(
        self, derived: Derived, fit: None, counts: Counts, timeline: Timeline, metric: Metric
    ) -> Rows:
        candidates, rows = counts.candidates or (None, counts.rows)
        size = len(counts.rows.has)
        return SenseRows((derived.get(_senses, size, candidates, Series(rows, timeline), metric),))


@dataclass(frozen=True)
class SenseRows(Rows):
    """`series` has a row for each sense, in term order. A term's own row is its first sense's."""

    sense_folders: tuple[Path, ...]

    def __add__(self, other: "SenseRows") -> "SenseRows":
        return SenseRows(self.sense_folders + other.sense_folders)

    @cached_property
    def series(self) -> Rows:
        return StoredRows(tuple(folder / "series" for folder in self.sense_folders))

    @cached_property
    def starts(self) -> Array:
        """Term t has the senses from starts[t] up to starts[t + 1]."""
        sizes = [StoredRows((folder / "counts",)).present[:, 0] for folder in self.sense_folders]
        return np.cumsum(np.concatenate([[0], *sizes]))

    @cached_property
    def has(self) -> Mask:
        return np.diff(self.starts) > 0

    @property
    def width(self) -> int:
        return self.series.width

    def found(self, ids: Array) -> tuple[Mask, Array]:
        return self.has[ids], self.series.take(self.starts[ids[self.has[ids]]])

    def titles(self) -> list[list[str]]:
        """Each term's senses, most viewed first."""
        return [each for f in self.sense_folders for each in json.loads((f / _TITLES).read_bytes())]


@step("Standardising senses")
def _senses(work: Work, size: int, candidates: Path | None, series: Series, metric: Metric) -> None:
    """Without `candidates`, each is its own."""
    positions, articles = list(range(size)), [""] * size
    if candidates:
        positions, articles = read_table(candidates).to_pydict().values()
    means = np.zeros(len(positions))
    for run in series.counts.runs():
        has, rates = series.varying(run)
        means[run[has]] = rates.mean(axis=1)
    terms, tops = np.array(positions, int), np.zeros(size)
    np.maximum.at(tops, terms, means)
    least = np.minimum(tops, np.maximum(MIN_DAILY_VIEWS, MIN_SHARE_OF_TOP_SENSE * tops))[terms]
    order = np.lexsort((-means, terms))
    kept = order[((means >= least) & (least > 0))[order]]

    vectors = standardised(series, metric)
    runs = (vectors.found(kept[run]) for run in chunks(len(kept), vectors.width))
    StoredRows.write(work.out / "series", runs)
    sizes = np.bincount(terms[kept], minlength=size)
    StoredRows.write(work.out / "counts", [(np.ones(size, bool), sizes[:, None])])
    titles: list[list[str]] = [[] for _ in range(size)]
    for at in kept:
        titles[positions[at]].append(articles[at])
    (work.out / _TITLES).write_text(json.dumps(titles))
