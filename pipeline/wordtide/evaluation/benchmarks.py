"""How well the measures agree with people's ratings. Each function gives rows for one file."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.evaluation import agreement
from wordtide.inputs.layout import Layout
from wordtide.inputs.ratings import read_ratings
from wordtide.measures import BIGRAM_MATCHES, MEASURES
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Published
from wordtide.warehouse.arrays import Array

Row = dict[str, Any]


@dataclass(frozen=True)
class Benchmark:
    name: str
    frame: pl.DataFrame  # word_a, word_b, rating, and a column for each measure
    measures: list[str]
    pairs: Pairs | None = None  # None if the scores came with the file

    def column(self, name: str) -> Array:
        return self.frame[name].cast(pl.Float64).to_numpy()


def benchmark_names(paths: Sequence[Path]) -> list[str]:
    stems = [path.stem for path in paths]
    return [p.stem if stems.count(p.stem) == 1 else str(p) for p in paths]


def score_benchmarks(
    build: Published, paths: Sequence[Path], layout: Layout, measures: Sequence[str], era: Era
) -> list[Benchmark]:
    chosen = list(dict.fromkeys(map(build.measure_named, measures)))
    layout = replace(layout, language=build.language.code)
    files = [read_ratings(path, layout) for path in paths]
    # One scope for all the files, so that the staged data are searched once for their rare words.
    joined = pl.concat(files)
    every = Pairs.of(build, joined["word_a"].to_list(), joined["word_b"].to_list(), era)
    if absent := [measure for measure in chosen if measure not in every.scope.model.measures]:
        raise WordtideError(f"{absent[0]} cannot be scored within {era}.")
    scored, start, benchmarks = every.scored().with_columns(joined["rating"]), 0, []
    for name, file in zip(benchmark_names(paths), files, strict=True):
        own = slice(start, start := start + len(file))
        pairs = Pairs(every.scope, every.a[own], every.b[own])
        benchmarks.append(Benchmark(name, scored[own], chosen or every.scope.model.measures, pairs))
    return benchmarks


def read_benchmarks(paths: Sequence[Path], layout: Layout, column: str) -> list[Benchmark]:
    """Files that hold another system's scores in `column`, beside the ratings."""
    files = (read_ratings(path, layout, scores=column) for path in paths)
    named = zip(benchmark_names(paths), files, strict=True)
    return [Benchmark(name, file, ["given"]) for name, file in named]


def agreement_rows(benchmark: Benchmark) -> Iterator[Row]:
    frame = benchmark.frame
    shared = frame["same_article"].sum() if benchmark.pairs else None
    for measure in benchmark.measures:
        found = asdict(agreement.agreement(benchmark.column(measure), benchmark.column("rating")))
        leading = {name: found[name] for name in ("scored", "pearson", "spearman")}
        yield {"measure": measure, "pairs": len(frame), **leading, **found, "same_article": shared}


def missing_rows(benchmark: Benchmark) -> Iterator[Row]:
    for measure in benchmark.measures:
        for row in benchmark.frame.filter(pl.col(measure).is_null()).iter_rows(named=True):
            is_unseen = MEASURES[measure].signals == (BIGRAM_MATCHES,) and row["jaccard"] == 0
            reason = "the words were never seen side by side" if is_unseen else row["reason"]
            terms = {name: row[name] for name in ("word_a", "word_b", "rating")}
            yield {"measure": measure, **terms, "reason": reason}


def comparison_rows(benchmark: Benchmark) -> Iterator[Row]:
    first, second = benchmark.measures
    found = agreement.compare(*map(benchmark.column, (first, second, "rating")))
    yield {"measure_a": first, "measure_b": second, **asdict(found)}


def label_rows(benchmark: Benchmark, grades: int) -> Iterator[Row]:
    ratings = benchmark.column("rating")
    low, high = agreement.rating_range(ratings)
    for measure in benchmark.measures:
        found = agreement.label_accuracy(benchmark.column(measure), ratings, (low, high), grades)
        yield {
            "measure": measure,
            "pairs": len(ratings),
            "scored": found.pairs,
            "correct_above_zero": found.correct_above_zero,
            "correct_equal_intervals": found.correct_equal_intervals,
            "grades": grades,
            "rating_scale": f"{low:g} to {high:g}",
        }


def weight_rows(benchmark: Benchmark) -> Iterator[Row]:
    columns = map(benchmark.column, ("books_distance", "views_distance", "rating"))
    found = asdict(agreement.fit_weights(*columns))
    yield {"pairs": len(benchmark.frame), "scored": found.pop("pairs"), **found}
