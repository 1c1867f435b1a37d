"""Signals within an era: the series standardised inside it, and co-movement fitted to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.kernels.relatedness import Calibration, calibrate, fit_refinement, refine
from wordtide.kernels.vectors import Model, present
from wordtide.scoring.embeddings import Embedded, fit_comovement
from wordtide.scoring.facts import MIN_POINTS
from wordtide.scoring.formulas import Scoring, embedding_formulas, twsr_formulas
from wordtide.scoring.profiles import Signal
from wordtide.scoring.recipe import Recipe
from wordtide.scoring.series import DailySeries, Prepared, YearlySeries
from wordtide.terms.stems import stems
from wordtide.warehouse.arrays import Array, Mask
from wordtide.warehouse.derived import Derived

# An era is fitted while the user waits, so on fewer words than a build.
REFERENCE_WORDS = 10_000


def yearly_series(recipe: Recipe, era: Era) -> YearlySeries:
    series = YearlySeries(recipe.rows["book_counts"], recipe.basis.books.axis)
    if not era.years:
        return series
    if len((series := series.within(*era.years)).points) < MIN_POINTS:
        years = series.axis.years
        loaded = f"The books cover {years[0]} to {years[-1]}." if years else "No books are loaded."
        raise WordtideError(f"{Era(era.years)} holds fewer than {MIN_POINTS} years. {loaded}")
    return series


def daily_series(recipe: Recipe, era: Era) -> DailySeries:
    views = recipe.basis.views
    series = DailySeries(recipe.rows["view_counts"], views)
    if not era.days:
        return series
    first, last = era.days
    asked = Era(days=era.days)
    if any(str(first) <= day.day <= str(last) and not day.is_in_window for day in views.days):
        raise WordtideError(
            f"{asked} reaches outside the build's window. "
            "Widen days, under [series] in settings.toml, and run `wordtide score`."
        )
    if len((series := series.within(first.toordinal(), last.toordinal())).points) < MIN_POINTS:
        days = [day.day for day in views.days]
        loaded = f"The views cover {days[0]} to {days[-1]}." if days else "No views are loaded."
        raise WordtideError(f"{asked} holds fewer than {MIN_POINTS} usable days. {loaded}")
    return series


@dataclass(frozen=True)
class Refined:
    """Co-movement in books, pooled and smoothed as a build's is, worked out when asked for."""

    raw: Embedded
    words: list[str]
    language: str
    reference: Array

    @property
    def width(self) -> int:
        return self.raw.width

    def _inputs(self, ids: Array) -> tuple[Mask, tuple[dict[str, Array], list[str], Array]]:
        series = self.raw.series
        assert isinstance(series, YearlySeries)
        has, vectors = self.raw.found(ids)
        named = stems([self.words[at] for at in ids[has].tolist()], self.language)
        return has, ({"books": vectors}, named, series.counts.take(ids[has]) @ series.axis.used)

    @cached_property
    def fit(self) -> tuple[Model, dict[str, Array]]:
        return fit_refinement(*self._inputs(self.reference)[1])

    def found(self, ids: Array) -> tuple[Mask, Array]:
        has, inputs = self._inputs(ids)
        vectors = refine(self.fit[0], *inputs)["books"]
        has[has] = kept = present(vectors)
        return has, vectors[kept]


def era_signals(
    recipe: Recipe, era: Era, derived: Derived, with_comovement: bool
) -> tuple[dict[str, Signal], dict[str, Signal], Scoring]:
    """The terms' signals, those of the most viewed articles, and the formulas that suit them."""
    basis, built = recipe.basis, recipe.basis.signals
    signals: dict[str, Signal] = {}
    most_viewed: dict[str, Signal] = {}
    points: dict[str, int] = {}
    calibrations: dict[str, Calibration] = {}
    if era.years:
        yearly = yearly_series(recipe, era)
        signals["book_series"] = Prepared(yearly, basis.metric)
        points["book_series"] = len(yearly.points)
        if "books" in built and with_comovement:
            ids = np.arange(min(REFERENCE_WORDS, len(recipe.cohorts[0].words)))
            raw = Embedded(yearly, fit_comovement(yearly, ids, derived.scratch))
            signals["books"] = refined = Refined(raw, recipe.words, basis.books.language, ids)
            calibrations |= calibrate(refined.fit[1])
    if era.days:
        daily = daily_series(recipe, era)
        articles = DailySeries(recipe.most_viewed, basis.views, daily.span)
        signals["view_series"] = Prepared(daily, basis.metric)
        most_viewed["view_series"] = Prepared(articles, basis.metric)
        points["view_series"] = len(daily.points)
        if "views" in built and with_comovement:
            ids = np.arange(len(articles.counts))
            model = fit_comovement(articles, ids, derived.scratch)
            signals["views"], most_viewed["views"] = (Embedded(s, model) for s in (daily, articles))
            calibrations |= calibrate({"views": most_viewed["views"].found(ids)[1]})
    formulas = embedding_formulas(calibrations) | twsr_formulas(
        basis.metric, points, *recipe.weights
    )
    return signals, most_viewed, Scoring(basis.metric, formulas).only(recipe.measures)
