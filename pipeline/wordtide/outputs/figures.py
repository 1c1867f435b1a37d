"""Figures for a pair, for agreement with ratings and for a sweep. They need the extra `plot`."""

import sys
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wordtide.errors import WordtideError
from wordtide.evaluation.agreement import agreement
from wordtide.evaluation.benchmarks import Benchmark, Row
from wordtide.outputs.saving import checked_target, saving
from wordtide.queries.explanation import Explanation
from wordtide.sample import SAMPLE_NOTE
from wordtide.sources.catalogue import SOURCES
from wordtide.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
# Okabe and Ito's, which stay distinct for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
PANELS_ACROSS = 4
LONGEST_LABEL = 40


def check_plot(path: Path) -> Path:
    """Fail now if no figure could be written there."""
    target = checked_target(path, SUFFIXES)
    if not find_spec("matplotlib"):
        raise WordtideError('--plot needs matplotlib: run `pip install ".[plot]"` in the checkout.')
    return target


def draw_pair(explanation: Explanation, path: Path) -> "Figure":
    """The two terms' standardised series, in a panel for each source that has either."""
    words = list(dict.fromkeys(explanation.row[side] for side in ("word_a", "word_b")))
    sources = {f"{SOURCES[s].title}, by {f.columns[1]}": f for s, f in explanation.series.items()}
    drawn = {name: frame for name, frame in sources.items() if frame["z"].count()}
    if not drawn:
        raise WordtideError("Neither term has a series that varies, so there is nothing to draw.")
    with _figure(path, 9, 0.6 + 3 * len(drawn)) as figure:
        figure.suptitle(" and ".join(map(_label, words)), fontweight="bold")
        for place, (name, frame) in enumerate(drawn.items(), 1):
            _series_panel(figure.add_subplot(len(drawn), 1, place), name, frame, words)
        if SAMPLE_NOTE in explanation.notes:
            figure.supxlabel(textwrap.fill(SAMPLE_NOTE, 130), fontsize="small", color="#555555")
    return figure


def _series_panel(axes: "Axes", name: str, frame: pl.DataFrame, words: list[str]) -> None:
    from matplotlib import dates, ticker

    found = []
    for word, colour in zip(words, COLOURS, strict=False):
        rows = frame.filter(pl.col("word") == word).drop_nulls("z")
        if rows.is_empty():
            axes.plot([], [], color=colour, label=f"{_label(word)} (no series)")
            continue
        points, z = rows.to_series(1).to_numpy(), rows["z"].to_numpy()
        found.append(z)
        # A NaN breaks the line, and a point with a gap on both sides needs a mark to be seen.
        gaps = np.flatnonzero(np.diff(rows["point"].to_numpy()) > 1) + 1
        points, z = np.insert(points, gaps, points[gaps - 1] + 1), np.insert(z, gaps, np.nan)
        is_gap = np.pad(np.isnan(z), 1, constant_values=True)
        alone = np.flatnonzero(is_gap[:-2] & is_gap[2:]).tolist()
        width = 1.4 if len(z) < 600 else 0.7
        axes.plot(points, z, ".-", color=colour, label=_label(word), lw=width, markevery=alone)
    axes.set_title(name, loc="left")
    if len(found) == 2:
        axes.set_title(f"Pearson r = {_figure_text(np.corrcoef(found)[0, 1])}", loc="right")
    if frame.dtypes[1] == pl.Date:
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3))
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set_ylabel("z-score")
    axes.margins(x=0.01)
    axes.legend(loc="best")


def draw_agreement(benchmarks: Sequence[Benchmark], path: Path) -> "Figure":
    """Scores against ratings, in a panel for each file and each measure that scores any pair."""
    blocks = [
        (benchmark, measures)
        for benchmark in benchmarks
        if (measures := [m for m in benchmark.measures if benchmark.frame[m].count()])
    ]
    if not blocks:
        raise WordtideError("No pair has a score, so there is nothing to draw.")
    across = min(PANELS_ACROSS, max(len(measures) for _, measures in blocks))
    heights = [ceil(len(measures) / across) for _, measures in blocks]
    with _figure(path, 1.2 + 3.1 * across, 3 * sum(heights) + 0.4 * len(blocks)) as figure:
        grid = figure.add_gridspec(len(blocks), 1, height_ratios=heights)
        for number, (benchmark, measures) in enumerate(blocks):
            block = figure.add_subfigure(grid[number])
            block.suptitle(_label(benchmark.name), fontweight="bold")
            for place, measure in enumerate(measures, 1):
                _scatter(block.add_subplot(heights[number], across, place), benchmark, measure)
    return figure


def _scatter(axes: "Axes", benchmark: Benchmark, measure: str) -> None:
    scores, ratings = benchmark.column(measure), benchmark.column("rating")
    found, has = agreement(scores, ratings, intervals=False), ~np.isnan(scores)
    opacity = 0.7 if found.scored < 500 else 0.3
    axes.scatter(ratings[has], scores[has], s=12, color=COLOURS[0], alpha=opacity, linewidths=0)
    figures = f"r = {_figure_text(found.pearson)}, ρ = {_figure_text(found.spearman)}"
    axes.set_title(f"{figures}, {found.scored:,} of {len(scores):,} pairs", fontsize="small")
    axes.set(xlabel="Rating", ylabel=measure)


def draw_sweep(rows: Sequence[Row], path: Path) -> "Figure":
    """For each file, Spearman's ρ by Minkowski's p, by metric and by co-occurrence window."""
    panels = {"Minkowski's p": _by_power, "Metric": _by_metric, "Years in a period": _by_period}
    rows = [row for row in rows if row["spearman"] is not None]
    names = list(dict.fromkeys(row["benchmark"] for row in rows))
    used = [label for label in panels if any(_sweep_axis(row) == label for row in rows)]
    if not rows:
        raise WordtideError("No setting gives a correlation, so there is nothing to draw.")
    with _figure(path, 0.6 + 4.4 * len(used), 4.6 * len(names)) as figure:
        grid = figure.add_gridspec(len(names), 1)
        for number, name in enumerate(names):
            block = figure.add_subfigure(grid[number])
            block.suptitle(_label(name), fontweight="bold")
            own = [row for row in rows if row["benchmark"] == name]
            # A measure keeps its colour from panel to panel.
            colours = dict(zip(_grouped(own, "measure"), COLOURS, strict=False))
            for place, label in enumerate(used, 1):
                axes = block.add_subplot(1, len(used), place)
                axes.set(xlabel=label, ylabel="Spearman ρ")
                if chosen := [row for row in own if _sweep_axis(row) == label]:
                    panels[label](axes, chosen, colours)
                    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), frameon=False)
                else:
                    axes.set(xticks=[], yticks=[], title="No correlation")
    return figure


def _sweep_axis(row: Row) -> str:
    if row["metric"] is None:
        return "Years in a period"
    return "Minkowski's p" if row["metric"] == "minkowski" else "Metric"


def _grouped(rows: list[Row], *keys: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault("-".join(str(row[key]) for key in keys), []).append(row)
    return groups


def _curve(axes: "Axes", name: str, rows: list[Row], key: str, colour: str, line: str) -> None:
    """A curve is named with its pairs, as curves over different pairs cannot be compared."""
    label = f"{name} ({max(row['scored'] for row in rows):,} pairs)"
    points = [row[key] for row in rows], [row["spearman"] for row in rows]
    axes.plot(*points, marker="o", markersize=4, linestyle=line, color=colour, label=label)


def _by_power(axes: "Axes", rows: list[Row], colours: dict[str, str]) -> None:
    for measure, own in _grouped(sorted(rows, key=lambda row: row["p"]), "measure").items():
        _curve(axes, measure, own, "p", colours[measure], "-")


def _by_metric(axes: "Axes", rows: list[Row], colours: dict[str, str]) -> None:
    for measure, own in _grouped(rows, "measure").items():
        _curve(axes, measure, own, "metric", colours[measure], "none")
    axes.tick_params("x", labelsize="small", labelrotation=20)


def _by_period(axes: "Axes", rows: list[Row], colours: dict[str, str]) -> None:
    ranges = _grouped(sorted(rows, key=lambda row: row["period"]), "first_year", "last_year")
    for number, (years, own) in enumerate(ranges.items()):
        _curve(axes, f"cooccurrence, {years}", own, "period", COLOURS[number % len(COLOURS)], "--")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]


def _figure_text(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}".replace("-", "−")


def _label(text: str) -> str:
    shown = printable(text)
    return shown if len(shown) <= LONGEST_LABEL else f"{shown[: LONGEST_LABEL - 1]}…"


@contextmanager
def _figure(path: Path, width: float, height: float) -> Iterator["Figure"]:
    """A figure to fill, which is then saved. It needs no screen and leaves pyplot alone."""
    target, kind = check_plot(path), path.suffix.lower()[1:]
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        matplotlib.rc("text", parse_math=False, usetex=False)  # a term such as $x$ is not a formula
        matplotlib.rc("axes.formatter", use_mathtext=False, useoffset=False)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("axes", grid=True, axisbelow=True, titlesize="medium")
        matplotlib.rc("legend", fontsize="small")
        matplotlib.rc("grid", color="#e6e6e6")
        matplotlib.rc("svg", fonttype="none")  # text stays editable, and in the viewer's fonts
        matplotlib.rc("pdf", fonttype=42)  # journals refuse Type 3 fonts
        yield (figure := Figure((width, height), layout="constrained"))
        with saving(target) as draft:
            figure.savefig(draft, format=kind, dpi=150)
    if kind != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        print("The font lacks some letters. An .svg figure shows them.", file=sys.stderr)
