"""A measure as vectors whose cosines rank terms as its scores do, in word2vec's two formats.

A weighted sum of dot products is the dot product of the signals set end to end, each scaled by
the root of its weight. That holds for one formula. `relatedness` has one for each set of signals
that two terms share, and no vectors of a practical size obey them all, so it is exact only among
terms that have the same signals.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordtide.errors import UsageError, WordtideError
from wordtide.kernels.formulas import Formula
from wordtide.kernels.metrics import DOT
from wordtide.kernels.vectors import unit
from wordtide.measures import MEASURES
from wordtide.model import Model
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.sources.catalogue import is_by_sense
from wordtide.text import counted
from wordtide.warehouse.arrays import Array, Rows, chunks

_CELLS = 1 << 20


@dataclass(frozen=True)
class Space:
    words: list[str]  # the lexicon, commonest first
    ids: Array  # the terms to write
    rows: dict[str, Rows]
    weights: dict[str, float]
    notes: list[str]

    @classmethod
    def of(cls, build: Published, measure: str, all_terms: bool = False) -> "Space":
        scope = Scope(build)
        formulas, rows, words = (
            _formulas(scope.model, measure),
            scope.terms.vectors,
            scope.terms.words,
        )
        # The formula by which each term would be compared with its like; -1 if there is none.
        own = np.full(len(words), -1)
        for number, formula in reversed(list(enumerate(formulas))):
            own[np.all([rows[signal].has for signal in formula.weights], axis=0)] = number
        if not (is_scored := own >= 0).any():
            raise WordtideError(f"No term of this build has a {measure} vector.")
        usual = int(np.bincount(own[is_scored]).argmax())
        is_odd, notes = is_scored & (own != usual), []
        if unscored := int((~is_scored).sum()):
            notes.append(f"Left out {counted(unscored, 'term')} that {measure} cannot score.")
        if is_odd.any() and all_terms:
            notes.append("The terms differ in their signals, so the neighbours are approximate.")
            return cls(words, np.flatnonzero(is_scored), rows, formulas[0].weights, notes)
        if is_odd.any():
            notes.append(
                f"Left out {counted(int(is_odd.sum()), 'term')}, such as {words[is_odd.argmax()]}, "
                f"whose signals are not exactly {' + '.join(formulas[usual].weights)}. "
                "--all-terms keeps them, but makes the neighbours approximate."
            )
        return cls(words, np.flatnonzero(own == usual), rows, formulas[usual].weights, notes)

    @property
    def width(self) -> int:
        return sum(self.rows[signal].width for signal in self.weights)

    def vectors(self, ids: Array) -> Array:
        scaled = [unit(self.rows[s].take(ids)) * weight**0.5 for s, weight in self.weights.items()]
        return unit(np.hstack(scaled)).astype("<f4")

    def write(self, path: Path, is_binary: bool) -> None:
        with path.open("wb") as file:
            file.write(f"{len(self.ids)} {self.width}\n".encode())
            for chunk in chunks(len(self.ids), self.width, _CELLS):
                # A space ends the key. No word holds an underscore, so keys stay distinct.
                keys = [self.words[at].replace(" ", "_") for at in self.ids[chunk]]
                vectors = self.vectors(self.ids[chunk])
                rows = map(bytes, vectors) if is_binary else _decimal_rows(vectors)
                file.writelines(
                    b"%s %s\n" % (key.encode(), row) for key, row in zip(keys, rows, strict=True)
                )


def _decimal_rows(vectors: Array) -> list[bytes]:
    """Each number in the fewest digits that give it back exactly."""
    import polars as pl

    frame = pl.from_numpy(vectors, orient="row")
    return frame.write_csv(separator=" ", include_header=False).encode().splitlines()


def _formulas(model: Model, measure: str) -> list[Formula]:
    formulas, metric = model.scoring.formulas.get(measure), model.metric
    if not formulas or is_by_sense(MEASURES[measure]):
        raise UsageError(
            f"{measure} has no vector for each term. Export neighbours or pair_scores instead."
        )
    signals = formulas[0].weights
    # z-scores all have the same length, so one Euclidean distance falls as their cosine rises.
    is_euclidean = metric.power == 2 and len(signals) == 1
    is_embedded = all(model.scoring.metrics[signal] == DOT for signal in signals)
    if not (is_embedded or metric.is_cosine or is_euclidean):
        raise WordtideError(
            f"word2vec tools rank by cosine, and this build's {measure} uses {metric.name} "
            'distance.\nSet metric = "pearson" under [twsr] and score again, or export neighbours.'
        )
    return formulas
