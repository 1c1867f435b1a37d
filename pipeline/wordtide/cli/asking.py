"""Commands that answer from the published build."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordtide.cli import options
from wordtide.cli.options import DEFAULT_WAREHOUSE, Format, Layout, era_of, reads_files
from wordtide.cli.output import print_answer, print_frame, print_rows
from wordtide.errors import UsageError
from wordtide.text import counted

if TYPE_CHECKING:
    import polars as pl

    from wordtide.api import Wordtide
    from wordtide.queries.term_lists import TermList


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL, or - to read it from standard input.")],
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Run a read-only query.

    \b
    Example:
      wordtide sql "select * from related('gold')"
    """
    from wordtide.queries.published import Published, query_errors

    build = Published(warehouse)
    with query_errors():
        if not (query := sys.stdin.read() if query == "-" else query).strip():
            raise UsageError("The query is empty.")
        result = build.spilling.execute(query)
        columns = [column[0] for column in result.description or ()]
        # Fetched before anything is printed, so that most failures leave no half answer.
        first = result.fetchmany(10_000)
        rest = (row for rows in iter(lambda: result.fetchmany(10_000), []) for row in rows)
        print_rows(columns, (row for rows in (first, rest) for row in rows), format)


@reads_files(has_series=True)
def related(
    word: Annotated[str | None, typer.Argument(help="A word, phrase or article title.")] = None,
    k: options.KOption = 10,
    measure: options.MeasureOption = None,
    inflections: Annotated[
        bool, typer.Option("--inflections", help="Keep the word's own inflections.")
    ] = False,
    one_per_stem: Annotated[
        bool, typer.Option("--one-per-stem", help="List only the commonest form of each word.")
    ] = False,
    among: options.AmongOption = None,
    years: options.YearsOption = None,
    days: options.DaysOption = None,
    series: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Instead of a word: years or dates, with values."),
    ] = None,
    layout: Layout = Layout(),
    other_layout: Layout = Layout(),
    source: Annotated[
        str | None, typer.Option(help="With --series: compare it with the books, or the views.")
    ] = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """List the terms most related to a word, or to a series of your own.

    \b
    Example:
      wordtide related gold
      wordtide related gold --years 1850-1900 --measure twsr_books
      wordtide related --series unemployment.csv --entity France
    """
    if word is not None and series is None:
        from wordtide.queries import related as query
        from wordtide.queries.published import Published

        if source or other_layout != Layout():
            raise UsageError("--source and the --other- options go with --series.")
        choices = inflections, one_per_stem, _among(among, layout), era_of(years, days)
        found = query.related(Published(warehouse), word, k, measure, *choices)
        return print_answer(found, format)
    if series is None or word is not None:
        raise UsageError("Give either a word or --series FILE.")
    if measure:
        raise UsageError("A series is compared by TWSR, so --series takes no --measure.")

    from wordtide.api import Wordtide

    files: dict[str, Any] = {"layout": layout, "other_layout": other_layout}
    frame = Wordtide(warehouse).following(
        series, k, among=among, source=source, **files, **vars(era_of(years, days))
    )
    if format != Format.table:
        return print_frame(frame, format)
    print_frame(frame.drop("left_out", "span", "first", "last", "source"), format)
    for row in frame.head(1).iter_rows(named=True):
        spans = f"{counted(row['points'], row['span'])}, {row['first']} to {row['last']}"
        others = f" Left out {row['left_out']:,} that the {row['source']} do not cover"
        others += " or the window excludes."
        print(f"\nCompared with the {row['source']} over {spans}.{others * bool(row['left_out'])}")


def _among(among: str | None, layout: Layout) -> "TermList | None":
    if among is None:
        if layout != Layout():
            raise UsageError("The options for reading a file go with --among or --series.")
        return None
    from wordtide.queries.term_lists import ListFile

    return ListFile(among, layout)


def _deliverer(
    output: Path | None, inputs: list[str | Path], tide: "Wordtide", format: Format
) -> Callable[["pl.DataFrame"], None]:
    """What prints the rows, or saves them. A name that cannot be written is refused at once."""
    if output is None:
        return partial(print_frame, format=format)
    from wordtide.outputs.tables import checked_output, save_frame

    return partial(save_frame, target=checked_output(output, inputs, tide.build.warehouse))


def pair(
    a: Annotated[str, typer.Argument(help="A word, phrase or article title.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    years: options.YearsOption = None,
    days: options.DaysOption = None,
    plot: options.PlotOption = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Score two terms under every measure, and explain the scores.

    \b
    Example:
      wordtide pair gold silver --plot gold-silver.png
    """
    from wordtide.cli.explaining import print_explanation
    from wordtide.queries.explanation import explain
    from wordtide.queries.published import Published

    if plot:
        from wordtide.outputs.figures import check_plot, draw_pair

        check_plot(plot)
    explanation = explain(Published(warehouse), a, b, era_of(years, days))
    print_explanation(explanation, format)
    if plot:
        draw_pair(explanation, plot)


@reads_files()
def pairs(
    file: Annotated[Path, typer.Argument(help="A table with two terms on each row, or -.")],
    measure: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="Add only this measure, and reason. May be repeated."),
    ] = None,
    years: options.YearsOption = None,
    days: options.DaysOption = None,
    layout: Layout = Layout(),
    output: options.OutputOption = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Add the scores to a file of pairs. Its rows keep their order and columns.

    \b
    Example:
      wordtide pairs pairs.csv --format csv > scored.csv
      wordtide pairs pairs.xlsx --output scored.xlsx
    """
    from wordtide.api import Wordtide

    era, tide = era_of(years, days), Wordtide(warehouse)
    deliver = _deliverer(output, [file], tide, format)
    if format == Format.table and not (
        measure or output
    ):  # a terminal has no room for every column
        measure = [tide.build.measure_named(None)]
    frame = tide.pairs(file, measures=measure, layout=layout, **vars(era))
    deliver(frame)
    name = tide.build.measure_named(measure[0] if measure else None)
    added = next(c for c in reversed(frame.columns) if c.replace("_wordtide", "") == name)
    if missing := frame[added].null_count():
        print(f"{missing:,} of {len(frame):,} pairs have no {name}; see reason.", file=sys.stderr)


@reads_files()
def match(
    terms: Annotated[str, typer.Argument(metavar="LIST", help="A file, or a vocabulary's name.")],
    others: Annotated[str, typer.Argument(metavar="LIST", help="The list to match it against.")],
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="Matches for each term.")] = 3,
    measure: options.MeasureOption = None,
    layout: Layout = Layout(),
    other_layout: Layout = Layout(),
    output: options.OutputOption = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Give each term of one list its best matches in another, and score the two lists.

    \b
    Example:
      wordtide match offer.txt applicant.txt
      wordtide match jobs.csv skills.xlsx --columns Job --other-columns label -o matches.xlsx
    """
    from wordtide.api import Wordtide

    tide = Wordtide(warehouse)
    deliver = _deliverer(output, [terms, others], tide, format)
    frame = tide.match(terms, others, k, measure, layout=layout, other_layout=other_layout)
    if format != Format.table or output:
        return deliver(frame)
    deliver(frame.drop("list_score"))
    if matched := frame.filter(rank=1)["term"].n_unique():
        share = f"{matched:,} of {frame['term'].drop_nulls().n_unique():,} terms"
        print(f"\nList score: {frame['list_score'][0]:.4f}, the mean best match of {share}.")


@reads_files()
def drift(
    word: Annotated[str, typer.Argument(help="A word, phrase or article title.")],
    before: Annotated[str, typer.Argument(help="Years as 1900-1950, or days as FIRST..LAST.")],
    after: Annotated[str, typer.Argument(help="The era to compare it with.")],
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="Neighbours in each era.")] = 10,
    measure: options.MeasureOption = None,
    among: options.AmongOption = None,
    layout: Layout = Layout(),
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """List the neighbours that a word lost, kept and gained between two eras.

    \b
    Example:
      wordtide drift energy 1850-1939 1940-2019
    """
    from wordtide.api import Wordtide

    listed = _among(among, layout)
    print_frame(Wordtide(warehouse).drift(word, before, after, k, measure, among=listed), format)
