"""Agreement with ratings under other metrics and co-occurrence windows, without a rebuild."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from wordtide.evaluation.agreement import agreement
from wordtide.evaluation.benchmarks import Benchmark, Row
from wordtide.kernels.metrics import METRICS, Metric
from wordtide.measures import MEASURES
from wordtide.queries.pairs import Pairs
from wordtide.queries.scores import counted_scores
from wordtide.signals.comparing import paired_scores
from wordtide.signals.counts import Series
from wordtide.signals.signal import Standardised, standardised
from wordtide.sources.catalogue import signals_of
from wordtide.sources.ngrams.bigrams import Periods
from wordtide.warehouse.arrays import Array

POWERS = (1.0, 1.2, 1.4, 1.6, 1.8, 2.0, 2.5, 3.0, 4.0, 6.0)
RANGES = ((1800, 1900), (1850, 1950), (1900, 2000), (1950, 2020), (1800, 2020))
PERIODS = (1, 2, 5, 10, 20, 25)
_BLANK = dict.fromkeys(("measure", "metric", "p", "first_year", "last_year", "period"))


@dataclass(frozen=True)
class Choices:
    powers: Sequence[float] = POWERS
    ranges: Sequence[tuple[int, int]] = RANGES  # the end is exclusive
    periods: Sequence[int] = PERIODS


def sweep_rows(benchmark: Benchmark, choices: Choices) -> Iterator[Row]:
    assert benchmark.pairs
    ratings = benchmark.column("rating")
    for sweep in (_metrics, _windows):
        for setting, scores in sweep(benchmark.pairs, benchmark.measures, choices):
            found = agreement(scores, ratings, intervals=False)
            figures = {"scored": found.scored, "pearson": found.pearson, "spearman": found.spearman}
            yield {**_BLANK, **setting, "pairs": len(ratings), **figures}


def _metrics(pairs: Pairs, measures: list[str], choices: Choices) -> Iterator[tuple[Row, Array]]:
    model, counts = pairs.scope.model, pairs.scope.terms.counts
    of_series = [
        name
        for name in measures
        if {type(signal) for signal in signals_of(MEASURES[name])} == {Standardised}
    ]
    series = {
        s.name: Series(counts[s.source].rows, model.timelines[s.source]) for s in model.signals
    }
    metrics = [Metric("minkowski", p) for p in choices.powers]
    metrics += [Metric(name, band=model.metric.band) for name in METRICS[1:]]
    rows: list[tuple[Row, Array]] = []
    for metric in metrics:
        scoring = replace(model, metric=metric, measures=of_series).scoring_with({}).only(of_series)
        vectors = {name: standardised(series[name], metric) for name in scoring.metrics}
        for measure, scores in paired_scores(vectors, scoring, pairs.a, pairs.b).items():
            rows.append(({"measure": measure, "metric": metric.name, "p": metric.power}, scores))
    yield from sorted(rows, key=lambda row: measures.index(row[0]["measure"]))


def _windows(pairs: Pairs, measures: list[str], choices: Choices) -> Iterator[tuple[Row, Array]]:
    scope, windowed = pairs.scope, [name for name in measures if MEASURES[name].is_by_period]
    for measure, (first, last), period in product(windowed, choices.ranges, choices.periods):
        periods = Periods.of(scope.model.books.timeline, first, last, period)
        setting = {"measure": measure, "first_year": first, "last_year": last, "period": period}
        yield setting, counted_scores(scope, measure, pairs.a, pairs.b, periods)[0]
