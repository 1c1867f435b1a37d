"""What one source knows of a list of terms."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordtide.timeline import Timeline
from wordtide.warehouse.arrays import Array, Mask, PickedRows, Rows
from wordtide.warehouse.columns import read_table


@dataclass(frozen=True)
class Counts:
    words: list[str]
    rows: Rows  # for each term that the source has seen, a count at each point of its timeline
    # Parquet with a row for each term: further columns for sql/tables/terms.sql.
    fact_files: list[Path] = field(default_factory=list)
    bigrams: list[Path] = field(default_factory=list)
    cooccurrences: list[Path] = field(default_factory=list)
    # The articles that the terms may mean, as derive/senses lists them, and their counts.
    candidates: tuple[Path, Rows] | None = None

    def __add__(self, other: "Counts") -> "Counts":
        names = ("words", "rows", "fact_files", "bigrams", "cooccurrences")
        return Counts(*(getattr(self, name) + getattr(other, name) for name in names))

    def picked(self, ids: Array) -> "Counts":
        return replace(self, words=[self.words[at] for at in ids], rows=PickedRows(self.rows, ids))

    @cached_property
    def facts(self) -> pa.Table:
        if not self.fact_files:
            return pa.table({})
        facts = read_table(*self.fact_files)
        return facts.take(self.rows.ids) if isinstance(self.rows, PickedRows) else facts


@dataclass(frozen=True)
class Series:
    """Counts along a timeline."""

    counts: Rows
    timeline: Timeline

    def varying(self, ids: Array) -> tuple[Mask, Array]:
        """Which of these terms are seen and not flat, and the rates of just those."""
        has, counts = self.counts.found(ids)
        varies, rates = self.timeline.varying(counts)
        has[has] = varies
        return has, rates

    def sums(self, ids: Array) -> Array:
        """These terms' counts within the window."""
        return self.counts.take(ids).sum(axis=1, where=self.timeline.used)

    def all_sums(self) -> Array:
        return np.concatenate([self.sums(run) for run in self.counts.runs()])
