"""One pair's explanation, in a terminal."""

import sys
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import polars as pl

from wordtide.cli.options import Format
from wordtide.cli.output import print_rows
from wordtide.measures import MEASURES
from wordtide.queries.explanation import Explanation
from wordtide.sources.catalogue import SOURCES
from wordtide.text import printable

SPARK_WIDTH = 60
_BARS = "▁▂▃▄▅▆▇█"
_ASCII_BARS = "_.-=*#"


def print_explanation(explanation: Explanation, format: Format) -> None:
    row = explanation.row
    if format != Format.table:
        print_rows(list(row), [list(row.values())], format)
        sys.stderr.writelines(printable(note) + "\n" for note in explanation.notes)
        return
    print(printable(f"{row['word_a']} / {row['word_b']}") + "\n")
    measures = [
        (m, row[m], found, MEASURES[m].description) for m, found in explanation.percentiles.items()
    ]
    print_rows(["measure", "score", "percentile", "meaning"], measures, format)
    sections = (
        *(
            _series(SOURCES[s].title, f, row[f"{s}_distance"])
            for s, f in explanation.series.items()
        ),
        _together(explanation.periods),
        _remarks(explanation),
    )
    for lines in filter(None, map(list, sections)):
        print("", *map(printable, lines), sep="\n")


def sparkline(values: pl.Series) -> str:
    means = np.array(
        [part.mean() for part in np.array_split(values.to_numpy(), min(SPARK_WIDTH, len(values)))]
    )
    bars = _BARS if _BARS.encode(sys.stdout.encoding or "utf-8", "ignore") else _ASCII_BARS
    heights = (means - means.min()) / (np.ptp(means) or 1) * (len(bars) - 1)
    return "".join(bars[height] for height in heights.round().astype(int))


def _series(source: str, frame: pl.DataFrame, distance: float | None) -> Iterator[str]:
    terms = frame.partition_by("word", as_dict=True)
    if not terms:
        return
    points = frame.to_series(1)
    heading = f"{source}, {points[0]} to {points[-1]}"
    if distance is not None and len(terms) == 2:
        pearson = np.corrcoef([rows["z"].to_numpy() for rows in terms.values()])[0, 1]
        heading += f": distance {distance:.2f}, Pearson r {pearson:.2f}"
    yield heading
    width = max(len(word) for (word,) in terms)
    for (word,), rows in terms.items():
        yield f"  {word:{width}}  {sparkline(rows['z'].fill_null(0))}  {rows['count'].sum():,}"


def _together(periods: list[tuple[int, int, bool]]) -> Iterator[str]:
    if not periods:
        return
    runs = [list(run) for is_seen, run in groupby(periods, lambda period: period[2]) if is_seen]
    spans = ", ".join(f"{run[0][0]}-{run[-1][1]}" for run in runs)
    count = f"{sum(map(len, runs))} of {len(periods)} periods"
    yield f"Side by side in {count}, {periods[0][0]} to {periods[-1][1]}{spans and ': ' + spans}"


def _remarks(explanation: Explanation) -> Iterator[str]:
    row = explanation.row
    if row["signals"]:
        yield f"Signals in relatedness: {row['signals']}"
    if articles := [row[side] for side in ("article_a", "article_b") if row[side]]:
        yield f"Articles: {', '.join(articles)}"
    if row["same_article"]:
        yield "The terms share an article, so their page views agree trivially."
    if row["sense_a"]:
        yield f"Closest senses: {row['sense_a']}, {row['sense_b']}"
    if row["is_partial"]:
        yield "Partial: a shard that is not loaded could change these scores."
    if row["reason"]:
        yield f"Why: {row['reason']}."
    yield from explanation.notes
