"""Agreement with ratings under other metrics and co-occurrence windows, without a rebuild."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from wordtide.evaluation.agreement import agreement
from wordtide.evaluation.benchmarks import Benchmark, Row
from wordtide.kernels.metrics import Metric
from wordtide.measures import METRICS
from wordtide.queries.era_signals import daily_series, yearly_series
from wordtide.queries.pairs import Pairs
from wordtide.scoring.bigrams import Periods
from wordtide.scoring.formulas import Scoring, twsr_formulas
from wordtide.scoring.profiles import paired_distances
from wordtide.scoring.series import Prepared, Series
from wordtide.settings import Cooccurrence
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
    scope, recipe = pairs.scope, pairs.scope.recipe
    readers: dict[str, Callable[..., Series]]
    readers = {"book_series": yearly_series, "view_series": daily_series}
    series = {
        name: read(recipe, scope.era) for name, read in readers.items() if name in scope.signals
    }
    points = {name: len(each.points) for name, each in series.items()}
    metrics = [Metric("minkowski", p) for p in choices.powers]
    metrics += [Metric(name, band=scope.scoring.metric.band) for name in METRICS[1:]]
    rows: list[tuple[Row, Array]] = []
    for metric in metrics:
        scoring = Scoring(metric, twsr_formulas(metric, points, *recipe.weights)).only(measures)
        signals = {name: Prepared(each, metric) for name, each in series.items()}
        distances = paired_distances(signals, scoring, pairs.a, pairs.b)
        for measure, scores in scoring.scores(distances).items():
            rows.append(({"measure": measure, "metric": metric.name, "p": metric.power}, scores))
    yield from sorted(rows, key=lambda row: measures.index(row[0]["measure"]))


def _windows(pairs: Pairs, measures: list[str], choices: Choices) -> Iterator[tuple[Row, Array]]:
    scope = pairs.scope
    for first, last in choices.ranges if "cooccurrence" in measures else ():
        for period in choices.periods:
            periods = Periods.of(Cooccurrence((first, last), period), scope.recipe.basis.books.axis)
            setting = {"first_year": first, "last_year": last, "period": period}
            scores, _ = scope.counted_scores("cooccurrence", pairs.a, pairs.b, periods)
            yield {"measure": "cooccurrence", **setting}, scores
