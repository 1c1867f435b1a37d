"""Fitting the models on the commonest words and articles, and embedding any term with them.

A fit sees the reference words alone, so no score depends on the user's vocabularies.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordtide.kernels.vectors import present, unit
from wordtide.scoring.bigrams import partner_counts
from wordtide.scoring.series import DailySeries, Series, YearlySeries, varying
from wordtide.system.atomic import unique_name
from wordtide.system.workers import Workers
from wordtide.terms.stems import stems
from wordtide.warehouse.arrays import Array, Mask, Rows, chunks, load_all, save_all
from wordtide.warehouse.derived import Derived, Work, step

# In a phrase, a word with this share of all matches counts half as much as a rare one.
HALF_WEIGHT_SHARE = 1e-3
# A phrase printed in fewer years has only spikes to move with, and its words say more.
MIN_PHRASE_YEARS = 10
_CONTEXT_SQL = "derive/context_counts"


@dataclass(frozen=True)
class BookModels:
    words: list[str]  # the reference words
    language: str
    fits: dict[str, Path]  # "books" and "context", where the data allow
    refinement: Path  # its model, and the reference words' vectors

    def vectors(self, folder: Path) -> dict[str, Rows]:
        return {signal: Rows((folder / signal,)) for signal in self.fits}


def fit_comovement(series: Series, ids: Array, scratch: Path) -> dict[str, Array]:
    from wordtide.kernels import comovement

    if isinstance(series, YearlySeries):
        counts = series.counts.found(ids)[1][:, series.axis.used]
        return comovement.fit_books(counts, series.axis.used_totals, series.points)
    runs = (varying(series, ids[run]) for run in chunks(len(ids), series.counts.width))
    views = Rows.write(
        scratch / unique_name(), ((has, rows.astype(np.float32)) for has, rows in runs)
    )
    return comovement.fit_views(views.present, series.points)


@dataclass(frozen=True)
class Embedded:
    """Co-movement vectors, worked out when asked for."""

    series: Series
    model: Mapping[str, Array]

    @property
    def width(self) -> int:
        return self.series.counts.width

    def found(self, ids: Array) -> tuple[Mask, Array]:
        from wordtide.kernels import comovement

        has, rows = varying(self.series, ids)
        if isinstance(self.series, YearlySeries):
            counts = self.series.counts.take(ids[has])[:, self.series.axis.used]
            vectors = comovement.embed_books(dict(self.model), counts)
        else:
            vectors = comovement.embed_views(dict(self.model), rows.astype(np.float32))
        has[has] = kept = present(vectors)
        return has, vectors[kept].astype(np.float32, copy=False)

    def write(self, folder: Path) -> Rows:
        return Rows.write(folder, map(self.found, chunks(len(self.series.counts), self.width)))


@step("Fitting co-movement")
def comovement_model(work: Work, series: Series) -> None:
    model = fit_comovement(series, np.arange(len(series.counts)), work.scratch)
    save_all(work.out / "model", model)
    Embedded(series, model).write(work.out / "vectors")


@step("Embedding daily series")
def view_vectors(work: Work, fit: Path, series: DailySeries) -> None:
    Embedded(series, load_all(fit / "model")).write(work.out)


@step("Fitting context", _CONTEXT_SQL)
def _context_model(work: Work, bigrams: list[Path], words: list[str]) -> None:
    from wordtide.kernels.context import embed_context, fit_context

    before, after = _context_counts(work, bigrams, words, words)
    model = fit_context(after)
    save_all(work.out / "model", model)
    _write(work.out / "vectors", embed_context(model, before, after))


def _context_counts(
    work: Work, bigrams: list[Path], words: list[str], known: list[str]
) -> list[Any]:
    from wordtide.kernels.context import CONTEXT_WORDS

    partners = known[:CONTEXT_WORDS]
    return [partner_counts(work, bigrams, words, partners, side) for side in ("before", "after")]


def _write(folder: Path, vectors: Array) -> None:
    has = present(vectors)
    Rows.write(
        folder, [(has, (vectors if has.all() else vectors[has]).astype(np.float32, copy=False))]
    )


def window_matches(series: YearlySeries) -> Array:
    runs = chunks(len(series.counts), series.counts.width)
    return np.concatenate([series.counts.take(run) @ series.axis.used for run in runs])


def fit_book_models(
    derived: Derived,
    words: list[str],
    language: str,
    series: YearlySeries,
    bigrams: list[Path],
    signals: list[str],
) -> BookModels:
    fits = {}
    if "books" in signals:
        fits["books"] = derived.get(comovement_model, series)
    if "context" in signals:
        fits["context"] = derived.get(_context_model, bigrams, words)
    refinement = derived.get(_refinement, fits, words, language, series, derived.workers)
    return BookModels(words, language, fits, refinement)


@step("Refining vectors")
def _refinement(
    work: Work,
    fits: dict[str, Path],
    words: list[str],
    language: str,
    series: YearlySeries,
    workers: Workers,
) -> None:
    from wordtide.kernels.relatedness import fit_refinement

    raw = {s: Rows((fit / "vectors",)).take(np.arange(len(words))) for s, fit in fits.items()}
    model, refined = fit_refinement(raw, stems(words, language), window_matches(series), workers)
    save_all(work.out / "model", model)
    for signal, vectors in refined.items():
        _write(work.out / signal, vectors)


@step("Embedding terms", _CONTEXT_SQL)
def book_vectors(
    work: Work, models: BookModels, words: list[str], series: YearlySeries, bigrams: list[Path]
) -> None:
    from wordtide.kernels.relatedness import refine

    raw = {}
    if fit := models.fits.get("books"):
        embedded = Embedded(series, load_all(fit / "model")).write(work.scratch / "books")
        raw["books"] = embedded.take(np.arange(len(words)))
    if fit := models.fits.get("context"):
        from wordtide.kernels.context import embed_context

        sides = _context_counts(work, bigrams, words, models.words)
        raw["context"] = embed_context(load_all(fit / "model"), *sides)
    model = load_all(models.refinement / "model")
    refined = refine(model, raw, stems(words, models.language), window_matches(series))
    for signal, vectors in refined.items():
        _write(work.out / signal, vectors)


def parts_of(word: str) -> list[str]:
    """The words of a phrase or a hyphenated term, without their punctuation. Empty for one word."""
    parts = [re.sub(r"'s\W*$|^\W+|\W+$", "", part) for part in re.split(r"[ -]", word)]
    return [part for part in parts if part] if " " in word or "-" in word else []


@step("Composing phrases")
def composed_vectors(
    work: Work,
    words: list[str],
    own: dict[str, Rows],
    series: YearlySeries,
    known_words: list[str],
    known: dict[str, Rows],
    known_series: YearlySeries,
) -> None:
    """A phrase without a vector gets the weighted mean of its words', if they all have one."""
    place_of = {word: place for place, word in enumerate(known_words)}
    vectors = {signal: rows.take(np.arange(len(words))) for signal, rows in own.items()}
    runs = chunks(len(words), series.counts.width)
    years = np.concatenate(
        [(series.counts.take(run) > 0)[:, series.axis.used].sum(1) for run in runs]
    )
    has_own = np.any([rows.has for rows in own.values()], axis=0)
    has_own &= years >= min(MIN_PHRASE_YEARS, series.axis.used.sum() / 2)
    all_matches = max(1, known_series.axis.used_totals.sum())
    composed = []
    for at, word in enumerate(words):
        if not has_own[at] and (ids := np.array([place_of[p] for p in parts_of(word)], int)).size:
            shares = known_series.counts.take(ids) @ known_series.axis.used / all_matches
            weights = HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + shares)
            for signal, rows in known.items():
                vectors[signal][at] = 0
                if rows.has[ids].all():
                    vectors[signal][at] = unit(weights[None] @ rows.take(ids))[0]
                    composed.append(word)
    for signal, filled in vectors.items():
        _write(work.out / signal, filled)
    (work.out / "composed.json").write_text(json.dumps(composed))


def calibrations_of(derived: Derived, vectors: Mapping[str, Rows]) -> dict[str, Any]:
    """Each embedding's calibration, from its reference rows."""
    from wordtide.kernels.relatedness import Calibration

    return {
        signal: Calibration(
            *np.load(derived.get(_calibration, signal, rows) / "values.npy").tolist()
        )
        for signal, rows in vectors.items()
    }


@step("Calibrating")
def _calibration(work: Work, signal: str, rows: Rows) -> None:
    from wordtide.kernels.relatedness import calibrate

    np.save(work.out / "values.npy", np.array(calibrate({signal: rows.present})[signal]))
