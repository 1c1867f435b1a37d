"""The terms whose series follow a user's own."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError, did_you_mean
from wordtide.inputs.series import UserSeries
from wordtide.kernels import distances
from wordtide.kernels.formulas import Scale, twsr
from wordtide.kernels.metrics import Metric, bound, prepare
from wordtide.queries.nearest import best_first
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.spans import Spans, Summed, readings
from wordtide.queries.term_lists import TermList, terms_of
from wordtide.signals.counts import Series
from wordtide.warehouse.arrays import Array, chunks

MIN_SHARED_SPANS = 3
# A less usual reading of the dates needs this many spans, and must bring its best term this much
# nearer, or chance would choose it.
_SPANS_TO_TELL, _CLEARLY_NEARER = 10, 1.5


class _Shared(NamedTuple):
    """The spans that have both a user's value and a source's counts."""

    source: str
    spans: Spans
    values: Array
    summed: Summed

    def distances(self, metric: Metric, ids: Array) -> Array:
        found, own = np.full(len(ids), np.nan, np.float32), prepare(self.values[None], metric)
        for run in chunks(len(ids), self.summed.series.counts.width):
            has, rates = self.summed.varying(ids[run])
            if has.any():
                found[run[has]] = distances.dense(own, prepare(rates, metric), metric)[0]
        return found


def following(
    build: Published,
    own: UserSeries,
    k: int,
    among: TermList | None,
    era: Era,
    source: str | None = None,
    dated: str | None = None,
) -> pl.DataFrame:
    """The terms nearest to a series, by TWSR over the spans that both have."""
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 row or more.")
    listed = [] if among is None else terms_of(build, among)
    scope = Scope(build, listed)
    ids, metric = scope.distinct_ids(listed), scope.model.metric
    tried: list[tuple[float, _Shared, Array]] = []
    for shared in _shared(scope, own, era, source, dated):
        if tried and len(shared.values) < _SPANS_TO_TELL:
            continue
        (formula,) = twsr({"own": Scale(bound(metric, len(shared.values)))})
        found = shared.distances(metric, ids)
        least = np.nanmin(found, initial=np.inf) / bound(metric, len(shared.values))
        scores = formula.of(formula.weights["own"] * found)
        tried.append((least * (_CLEARLY_NEARER if tried else 1), shared, scores))
    _, shared, scores = min(tried, key=lambda each: each[0])
    ids, scores = ids[~np.isnan(scores)], scores[~np.isnan(scores)]
    best = best_first(scope, ids, scores, scores)[:k]
    rows = {
        "rank": np.arange(1, len(best) + 1),
        "neighbour": pl.Series(scope.words.take(ids[best])),
        "score": scores[best],
        "pearson": 1 - shared.distances(Metric("pearson"), ids[best]),
        "points": np.full(len(best), len(shared.values)),
    }
    return pl.DataFrame(rows).with_columns(
        left_out=pl.lit(sum(value is not None for value in own.values) - len(shared.values)),
        span=pl.lit(shared.spans.name),
        first=pl.lit(int(shared.spans.starts[0])).cast(pl.Date),
        last=pl.lit(int(shared.spans.ends[-1]) - 1).cast(pl.Date),
        source=pl.lit(shared.source),
    )


def _shared(
    scope: Scope, own: UserSeries, era: Era, source: str | None, dated: str | None
) -> list[_Shared]:
    """For each reading of the dates, what it shares with the first source that has enough."""
    names, possible, most = list(scope.model.timelines), readings(own, dated), 0
    if source is not None and source not in names:
        raise UsageError(f"No source {source} is loaded.{did_you_mean(source, names)}")
    span = possible[0].name
    for name in [source] if source else names:
        whole = scope.model.timelines[name]
        series = Series(scope.terms.counts[name].rows, whole.within(era or Era((0, 9999))))
        # Books know only the year of printing, so a fiscal year is the one that it is named for.
        is_yearly = whole.unit == span == "year"
        choices = readings(replace(own, unit="year"), None) if is_yearly else possible
        found = [_overlap(name, series, spans, own, era) for spans in choices]
        most = max(most, *(len(each.values) for each in found))
        if enough := [each for each in found if len(each.values) >= MIN_SHARED_SPANS]:
            if varying := [each for each in enough if np.ptp(each.values)]:
                return varying
            raise WordtideError(f"The series is flat on the loaded {span}s: nothing can follow it.")
    where = f" in the {source}" * bool(source) + f" within {era}" * bool(era)
    needs = f" Books are counted by year, so {span}s need page views."
    raise WordtideError(
        f"Only {most} of the series' {span}s are loaded and usable{where}, and it takes "
        f"{MIN_SHARED_SPANS}.{needs * (span != 'year' and not most)}\n"
        "`wordtide status` shows what is loaded."
    )


def _overlap(source: str, series: Series, spans: Spans, own: UserSeries, era: Era) -> _Shared:
    values, (kept, summed) = np.array(own.values, float), Summed.over(series, spans)
    first, last = np.array(era.as_days() or (date.min, date.max), "datetime64[D]").astype(int)
    kept &= ~np.isnan(values) & (spans.starts >= first) & (spans.ends <= last + 1)
    spans = Spans(spans.name, spans.starts[kept], spans.ends[kept])
    return _Shared(source, spans, values[kept], Summed(series, summed.bounds[kept]))
