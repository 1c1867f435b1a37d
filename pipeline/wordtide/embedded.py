"""A list of terms, with each source's counts of them and each signal's vectors."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from wordtide.signals.counts import Counts
from wordtide.warehouse.arrays import PickedRows, Rows
from wordtide.warehouse.columns import places_in, strings


@dataclass(frozen=True)
class EmbeddedTerms:
    counts: dict[str, Counts]  # by source
    vectors: dict[str, Rows]  # by signal
    composed: list[str] = field(default_factory=list)  # phrases whose vectors are their words'

    @property
    def words(self) -> list[str]:
        return next(iter(self.counts.values())).words

    @property
    def stems(self) -> pa.Array:
        return next(iter(self.counts.values())).facts["stem"].combine_chunks()

    def __add__(self, other: "EmbeddedTerms") -> "EmbeddedTerms":
        """Both lists end to end, in the sources and signals that `other` has."""
        return EmbeddedTerms(
            {name: self.counts[name] + counts for name, counts in other.counts.items()},
            {name: self.vectors[name] + rows for name, rows in other.vectors.items()},
            self.composed + other.composed,
        )

    def with_titles(self, other: "EmbeddedTerms") -> "EmbeddedTerms":
        """Some of its words again, with the counts and vectors that `other` has for them."""
        places = places_in(strings(other.words), strings(self.words))
        ids = np.concatenate([np.arange(len(self.words)), places])
        counts = {name: each.picked(ids) for name, each in self.counts.items()}
        vectors: dict[str, Rows] = {
            name: PickedRows(rows, ids) for name, rows in self.vectors.items()
        }
        joined = self + other
        return EmbeddedTerms(counts | joined.counts, vectors | joined.vectors, self.composed)
