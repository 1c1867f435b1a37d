"""The model: fitted to reference terms within a window, it embeds any terms.

A build is `fit` and `embed`. A rare word is `embed` with the build's model. An era is `within`,
which fits to the same reference terms in a narrower window, and `embed` again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NoReturn, Self, cast

import numpy as np

from wordtide.embedded import EmbeddedTerms
from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.kernels.formulas import Calibration, Say, Scale, Scoring, calibrate
from wordtide.kernels.metrics import Metric, bound
from wordtide.measures import MEASURES, Measure
from wordtide.signals import phrases
from wordtide.signals.counts import Counts, Series
from wordtide.signals.refinement import Unrefined
from wordtide.signals.signal import Signal, stored
from wordtide.sources.catalogue import is_by_sense, signals_of, why_impossible
from wordtide.sources.ngrams.bigrams import Periods
from wordtide.sources.ngrams.books import Books
from wordtide.sources.pageviews.views import Views
from wordtide.sources.source import Inputs, Source
from wordtide.terms.term import Term
from wordtide.timeline import MIN_POINTS, Timeline
from wordtide.warehouse.arrays import Rows, StoredRows
from wordtide.warehouse.derived import Derived, Work, step, value_in

# An era is fitted while the user waits, so on fewer terms than a build.
ERA_REFERENCE_TERMS = 10_000


@dataclass(frozen=True)
class Model:
    sources: dict[str, Source]
    measures: list[str]
    language: str
    metric: Metric
    weights: dict[str, float]  # by source, for TWSR
    era: Era = Era()
    # What fitting adds.
    references: dict[str, Counts] = field(default_factory=dict)  # by source
    fits: dict[str, Path | None] = field(default_factory=dict)  # by signal
    refinements: dict[str, Path] = field(default_factory=dict)  # by source
    reference_vectors: dict[str, Rows] = field(default_factory=dict)
    scoring: Scoring = Scoring({}, {})

    @classmethod
    def of(cls, sources: dict[str, Source], inputs: Inputs) -> Self:
        """Not fitted yet. It has the measures that the settings choose, or all that can be had."""
        chosen, twsr = inputs.settings.score.measures, inputs.settings.twsr
        reasons = {name: why_impossible(MEASURES[name], sources) for name in chosen or MEASURES}
        for name in filter(reasons.get, chosen or ()):
            raise WordtideError(
                f"score.measures asks for {name}, but {reasons[name]}. "
                "Ingest what it needs, or take it out of settings.toml."
            )
        measures = [name for name, reason in reasons.items() if not reason]
        metric = Metric(twsr.metric, twsr.p, twsr.band)
        weights = {Books.name: twsr.books_weight, Views.name: twsr.views_weight}
        return cls(sources, measures, inputs.language.code, metric, weights)

    def fit(self, derived: Derived, commonest: Mapping[str, Counts]) -> Self:
        references = {n: s.reference(derived, commonest[n]) for n, s in self.sources.items()}
        return replace(self, references=references)._fitted(derived)

    def _fitted(self, derived: Derived) -> Self:
        """Fit each signal to its source's reference terms, and set the measures' formulas."""
        model = replace(self, fits={}, refinements={}, reference_vectors={})
        calibrations = {}
        for source, timeline in self.timelines.items():
            whole = reference = self.references[source]
            if self.era and whole.words:
                ids = np.arange(min(len(whole.words), ERA_REFERENCE_TERMS))
                reference = whole.picked(ids[Series(whole.rows, timeline).varying(ids)[0]])
            signals = [signal for signal in self.signals if signal.source == source]
            for signal in signals:
                model.fits[signal.name] = signal.fit(derived, reference, timeline)
            if refined := [signal for signal in signals if signal.count_power]:
                unrefined = model._unrefined(derived, refined, reference, is_stored=True)
                model.refinements[source] = unrefined.fit(derived, refined)
            blended = [signal for signal in signals if signal.say]
            vectors = model._vectors(derived, blended, reference, is_stored=True)
            for name, say in ((signal.name, signal.say) for signal in signals if signal.say):
                found = value_in(derived.get(_calibration, say, vectors[name]))
                calibrations[name] = Calibration(say, *found)
            model.reference_vectors.update(model._vectors(derived, signals, whole, not self.era))
        return replace(model, scoring=self.scoring_with(calibrations))

    def within(self, derived: Derived, era: Era, measure: str | None = None) -> Self:
        """The model of an era, for those measures that work in it, or just for one of them."""
        model = replace(self, era=era)
        usable = {signal.name for signal in model.signals}

        def works(measure: Measure) -> bool:
            if measure.is_counted:
                return measure.is_by_period and Books.name in model.timelines
            has = [signal.name in usable for signal in signals_of(measure)]
            return any(has) if measure.signals is None else all(has)

        working = [name for name in self.measures if works(MEASURES[name])]
        if measure and measure not in working:
            choices = ", ".join(working)
            raise WordtideError(f"{measure} cannot be scored within {era}. Choose from {choices}.")
        return replace(model, measures=[measure] if measure else working)._fitted(derived)

    def count(
        self, derived: Derived, groups: list[list[Term]], beside: list[str]
    ) -> list[dict[str, Counts]]:
        """For each group of terms, by source. `beside` are the words that were counted before."""
        counts = (source.count(derived, groups, beside) for source in self.sources.values())
        return [dict(zip(self.sources, group, strict=True)) for group in zip(*counts, strict=True)]

    def embed(self, derived: Derived, counts: Mapping[str, Counts]) -> EmbeddedTerms:
        """Vectors for counted terms. An era's are worked out only when they are asked for."""
        vectors: dict[str, Rows] = {}
        composed = []
        for source in (source for source in self.timelines if source in counts):
            signals = [signal for signal in self.signals if signal.source == source]
            vectors |= self._vectors(derived, signals, counts[source], not self.era)
            refined = [signal for signal in signals if signal.count_power]
            if refined and not self.era and counts[source].words != self.references[source].words:
                composed += self._compose(derived, refined, counts[source], vectors)
        kept = {name: replace(each, candidates=None) for name, each in counts.items()}
        return EmbeddedTerms(kept, vectors, composed)

    @cached_property
    def timelines(self) -> dict[str, Timeline]:
        """By source. One that an era does not reach takes no part in it."""
        whole = {name: source.timeline for name, source in self.sources.items()}
        if not self.era:
            return whole
        found: dict[str, Timeline] = {}
        for span in filter(None, (Era(years=self.era.years), Era(days=self.era.days))):
            asked = {name: each.within(span) for name, each in whole.items() if each.takes(span)}
            reached = {n: t for n, t in asked.items() if len(t.used_points) >= MIN_POINTS}
            found |= reached or refuse_era(span, *next(iter(asked.items())))
        return {name: found[name] for name in whole if name in found}

    @cached_property
    def signals(self) -> list[Signal]:
        """Those that the data allow and the measures need, and each source's series.

        `pair` gives the series' distances, and says which are flat.
        """
        needed = {signal for name in self.measures for signal in signals_of(MEASURES[name])}
        found = []
        for source in (self.sources[name] for name in self.timelines):
            wanted, lacks = {source.signals[0], *needed}, source.lacks()
            if any(signal.count_power for signal in wanted.intersection(source.signals)):
                wanted |= {signal for signal in source.signals if signal.count_power}
            possible = (s for s in source.signals if s in wanted and not lacks[s.name])
            found += [signal for signal in possible if signal.has_eras or not self.era]
        return found

    @property
    def books(self) -> Books:
        """The source of the measures from 2-grams."""
        return cast(Books, self.sources[Books.name])

    @cached_property
    def periods(self) -> Periods:
        if not self.era.years:
            return self.books.periods
        first, last = self.era.years
        return Periods.of(self.books.timeline, first, last + 1, self.books.periods.length)

    @property
    def default_measure(self) -> str:
        """The first that has stored neighbours, which is relatedness if that is built."""
        stored = (name for name in self.measures if not is_by_sense(MEASURES[name]))
        return next(stored, (self.measures or [*MEASURES])[0])

    @property
    def counted(self) -> list[str]:
        return [name for name in self.measures if MEASURES[name].is_counted]

    def scoring_with(self, calibrations: Mapping[str, Calibration]) -> Scoring:
        metrics = {signal.name: signal.metric(self.metric) for signal in self.signals}
        scales = {
            signal.name: Scale(
                bound(metrics[signal.name], len(self.timelines[signal.source].used_points)),
                self.weights.get(signal.source, 1),
                calibrations.get(signal.name),
            )
            for signal in self.signals
        }
        formulas = {
            name: formula(
                {s.name: scales[s.name] for s in signals_of(MEASURES[name]) if s.name in scales}
            )
            for name in self.measures
            if callable(formula := MEASURES[name].formula)
        }
        return Scoring(metrics, formulas)

    def _vectors(
        self, derived: Derived, signals: Sequence[Signal], counts: Counts, is_stored: bool
    ) -> dict[str, Rows]:
        """Some signals of one source."""
        plain = (signal for signal in signals if not signal.count_power)
        vectors = {signal.name: self._raw(derived, signal, counts, is_stored) for signal in plain}
        if refined := [signal for signal in signals if signal.count_power]:
            unrefined = self._unrefined(derived, refined, counts, is_stored)
            vectors |= unrefined.refined(derived, self.refinements[refined[0].source], is_stored)
        return vectors

    def _raw(self, derived: Derived, signal: Signal, counts: Counts, is_stored: bool) -> Rows:
        timeline = self.timelines[signal.source]
        rows = signal.embed(derived, self.fits[signal.name], counts, timeline, self.metric)
        return stored(derived, signal.name, rows) if is_stored else rows

    def _unrefined(
        self, derived: Derived, signals: Sequence[Signal], counts: Counts, is_stored: bool
    ) -> Unrefined:
        raw = {signal.name: self._raw(derived, signal, counts, is_stored) for signal in signals}
        series = Series(counts.rows, self.timelines[signals[0].source])
        return Unrefined(raw, counts.words, self.language, series)

    def _compose(
        self, derived: Derived, signals: Sequence[Signal], counts: Counts, vectors: dict[str, Rows]
    ) -> list[str]:
        """Put phrases' vectors from their words into `vectors`, and return those phrases."""
        if not (inner := {word for term in counts.words for word in phrases.words_in(term)}):
            return []
        source = self.sources[signals[0].source]
        reference, timeline = self.references[source.name], source.timeline
        rare = [Term(word, None, word) for word in sorted(inner.difference(reference.words))]
        (others,) = source.count(derived, [rare], reference.words)
        theirs = self._vectors(derived, signals, others, is_stored=True)
        known = {name: self.reference_vectors[name] + rows for name, rows in theirs.items()}
        folder = derived.get(
            phrases.composed,
            (counts.words, Series(counts.rows, timeline), {name: vectors[name] for name in known}),
            (reference.words + others.words, Series(reference.rows + others.rows, timeline), known),
        )
        vectors |= {name: StoredRows((folder / name,)) for name in known}
        return value_in(folder)


def refuse_era(era: Era, source: str, timeline: Timeline) -> NoReturn:
    loaded = f"No {source} are loaded."
    if points := timeline.points:
        loaded = f"The {source} cover {timeline.label(points[0])} to {timeline.label(points[-1])}."
    raise WordtideError(f"{era} holds fewer than {MIN_POINTS} {timeline.noun}. {loaded}")


@step("Calibrating")
def _calibration(work: Work, say: Say, vectors: StoredRows) -> tuple[float, float]:
    return calibrate(say, vectors.present)[1:]
