"""`wordtide evaluate`: agreement with people's ratings."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wordtide.cli import options
from wordtide.cli.options import DEFAULT_WAREHOUSE, Format, Layout, era_of, reads_files
from wordtide.cli.output import print_rows
from wordtide.errors import UsageError

if TYPE_CHECKING:
    from wordtide.evaluation.benchmarks import Benchmark, Row
    from wordtide.evaluation.sweep import Choices


@reads_files()
def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Files of two terms and a rating per row.")],
    measure: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="Only this measure. May be repeated."),
    ] = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="List the pairs without a score, with the reason.")
    ] = False,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="A B", help="Test two measures on the pairs that both score."),
    ] = None,
    labels: Annotated[
        bool, typer.Option("--labels", help="Count the labels that cooccurrence gets right.")
    ] = False,
    grades: Annotated[int, typer.Option(min=2, help="With --labels: how many labels.")] = 2,
    fit_weights: Annotated[
        bool, typer.Option("--fit-weights", help="Fit TWSR's weights, and cross-validate them.")
    ] = False,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Compare metrics, and co-occurrence windows.")
    ] = False,
    p: Annotated[
        list[float] | None, typer.Option("--p", min=1, help="With --sweep: a p to try.")
    ] = None,
    year_range: Annotated[
        list[str] | None,
        typer.Option("--range", help="With --sweep: years to try, as 1900-2000; end exclusive."),
    ] = None,
    period: Annotated[
        list[int] | None, typer.Option(min=1, help="With --sweep: a period length to try.")
    ] = None,
    scores: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Judge the scores in this column of the file instead."),
    ] = None,
    years: options.YearsOption = None,
    days: options.DaysOption = None,
    plot: options.PlotOption = None,
    layout: Layout = Layout(),
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Measure agreement with human ratings: Pearson, Spearman, 95% intervals and coverage.

    \b
    Example:
      wordtide evaluate ratings.csv
      wordtide evaluate ratings.csv --compare relatedness twsr_books
    """
    from wordtide.evaluation import benchmarks as stage
    from wordtide.queries.published import Published

    modes = {"--missing": missing, "--compare": compare, "--fit-weights": fit_weights}
    modes |= {"--sweep": sweep, "--labels": labels}
    _check_modes([name for name, is_on in modes.items() if is_on], bool(scores), measure)
    if (p or year_range or period) and not sweep:
        raise UsageError("--p, --range and --period go with --sweep.")
    if plot:
        from wordtide.outputs import figures

        figures.check_plot(plot)
    if scores:
        benchmarks = stage.read_benchmarks(files, layout, scores)
    else:
        build = Published(warehouse)
        chosen = compare or (["cooccurrence"] if labels else ["twsr"] if fit_weights else measure)
        if compare and len(set(map(build.measure_named, compare))) < 2:
            raise UsageError("--compare takes two different measures.")
        chosen = chosen or ([build.measure_named(None)] if missing else [])
        benchmarks = stage.score_benchmarks(build, files, layout, chosen, era_of(years, days))

    rows_of: Callable[[Benchmark], Iterable[Row]] = stage.agreement_rows
    if sweep:
        from wordtide.evaluation.sweep import sweep_rows

        rows_of = partial(sweep_rows, choices=_choices(p, year_range, period))
    elif labels:
        rows_of = partial(stage.label_rows, grades=grades)
    elif missing:
        rows_of = stage.missing_rows
    elif compare:
        rows_of = stage.comparison_rows
    elif fit_weights:
        rows_of = stage.weight_rows
    rows = [{"benchmark": each.name, **row} for each in benchmarks for row in rows_of(each)]
    print_rows(list(rows[0]) if rows else ["benchmark"], [list(r.values()) for r in rows], format)
    if rows_of is stage.agreement_rows and any(row["scored"] < row["pairs"] for row in rows):
        print("Pairs without a score are left out; --missing lists them.", file=sys.stderr)
    if any(row.get("spearman", row.get("fitted_spearman", 0)) is None for row in rows):
        print("A correlation needs 3 scored pairs, with scores that differ.", file=sys.stderr)
    if plot:
        figures.draw_sweep(rows, plot) if sweep else figures.draw_agreement(benchmarks, plot)


def _check_modes(modes: list[str], has_scores: bool, measures: list[str] | None) -> None:
    if len(modes) > 1:
        raise UsageError(f"{modes[0]} and {modes[1]} print different tables. Choose one.")
    if has_scores and (measures or modes not in ([], ["--labels"])):
        raise UsageError(f"--scores does not go with {modes[0] if modes else '--measure'}.")
    if measures and modes not in ([], ["--missing"], ["--sweep"]):
        raise UsageError(f"{modes[0]} chooses its own measures. Leave out --measure.")


def _choices(
    powers: list[float] | None, ranges: list[str] | None, periods: list[int] | None
) -> "Choices":
    from wordtide.era import year_span
    from wordtide.evaluation.sweep import PERIODS, POWERS, RANGES, Choices

    return Choices(
        powers or POWERS, list(map(year_span, ranges or ())) or RANGES, periods or PERIODS
    )
