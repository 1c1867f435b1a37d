"""A source and a measure from outside the package, on the files of toy_format.py."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from wordtide.kernels.formulas import Say, cosine, twsr
from wordtide.measures import Measure
from wordtide.signals.comovement import ComovementOfShares
from wordtide.signals.counts import Counts
from wordtide.signals.signal import Standardised
from wordtide.sources.source import Source
from wordtide.terms.term import Term
from wordtide.timeline import Timeline
from wordtide.warehouse.arrays import StoredRows
from wordtide.warehouse.derived import step


@dataclass(frozen=True)
class Toy(Source):
    name, title, unit = "toy", "Toy counts", "month"
    signals = (
        Standardised("toy_series", name),
        ComovementOfShares("toy_wobble", name, say=Say(weight=1.0, usual_deviation=0.15)),
    )

    files: list[Path]
    totals: list[tuple[date, int]]
    words: list[str]

    @classmethod
    def load(cls, derived, inputs):
        files = list(map(inputs.manifest.name_of, inputs.manifest.of_kind("toy")))
        if not files:
            return cls([], [], [])
        rows = _rows(derived.work, files)
        totals = rows.group_by("period").agg(pl.sum("count")).sort("period")
        return cls(files, totals.rows(), rows["word"].unique(maintain_order=True).to_list())

    @cached_property
    def timeline(self):
        return Timeline.of(self.unit, dict(self.totals))

    def commonest(self, derived, size):
        return [Term(word, None, word) for word in self.words[:size]]

    def count(self, derived, groups, beside):
        groups = ([term.word for term in terms] for terms in groups)
        return [Counts(g, StoredRows((derived.get(_toy_counts, self, g),))) for g in groups]


def _rows(work, files):
    return pl.read_parquet(list(map(work.locate, files)))


@step("Counting toys")
def _toy_counts(work, toy, words):
    found = _rows(work, toy.files).rows() if toy.files else []
    cells = {(word, period): count for word, period, count in found}
    counts = np.array([[cells.get((word, day), 0) for day, _ in toy.totals] for word in words], int)
    is_seen = counts.any(axis=1)
    StoredRows.write(work.out, [(is_seen, counts[is_seen])])


TOY_MEASURES = [
    Measure("twsr_toy", "TWSR from the toy's series", ("toy_series",), twsr, (0, 10)),
    Measure("play", "Cosine of the toy's wobble", ("toy_wobble",), cosine, (-1, 1)),
    Measure("rarer_share", "A 2-gram measure", ("bigram_matches",), "shared / either", (0, 1)),
]
