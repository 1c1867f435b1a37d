"""Commands that answer from the published build."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wordtide.cli import options
from wordtide.cli.options import DEFAULT_WAREHOUSE, Format, era_of, layout_of
from wordtide.cli.output import print_answer, print_frame, print_rows
from wordtide.errors import UsageError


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
    separator: options.SeparatorOption = None,
    header: options.HeaderOption = None,
    columns: options.ColumnsOption = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2020.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark: point or comma.")] = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """List the terms most related to a word, or to a series of your own.

    \b
    Example:
      wordtide related gold
      wordtide related gold --years 1850-1900 --measure twsr_books
    """
    if word is not None and series is None:
        from wordtide.queries import related as query
        from wordtide.queries.published import Published

        choices = inflections, one_per_stem, among, era_of(years, days)
        found = query.related(Published(warehouse), word, k, measure, *choices)
        return print_answer(found, format)
    if series is None or word is not None:
        raise UsageError("Give either a word or --series FILE.")
    if measure:
        raise UsageError("A series is compared by TWSR, so --series takes no --measure.")

    from wordtide.api import Wordtide

    layout, era = layout_of(separator, header, columns, day_first, decimal), era_of(years, days)
    print_frame(
        Wordtide(warehouse).following(series, k, among=among, layout=layout, **vars(era)), format
    )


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


def pairs(
    file: Annotated[Path, typer.Argument(help="A CSV or text file with two terms on each row.")],
    measure: Annotated[
        list[str] | None,
        typer.Option("--measure", "-m", help="Add only this measure, and reason. May be repeated."),
    ] = None,
    years: options.YearsOption = None,
    days: options.DaysOption = None,
    separator: options.SeparatorOption = None,
    header: options.HeaderOption = None,
    columns: options.ColumnsOption = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Add the scores to a file of pairs. Its rows keep their order and columns.

    \b
    Example:
      wordtide pairs pairs.csv --format csv > scored.csv
    """
    from wordtide.api import Wordtide

    layout, era = layout_of(separator, header, columns), era_of(years, days)
    tide = Wordtide(warehouse)
    if format == Format.table and not measure:  # a terminal has no room for every column
        measure = [tide.build.measure_named(None)]
    frame = tide.pairs(file, measures=measure, layout=layout, **vars(era))
    print_frame(frame, format)
    name = tide.build.measure_named(measure[0] if measure else None)
    added = next(c for c in reversed(frame.columns) if c.replace("_wordtide", "") == name)
    if missing := frame[added].null_count():
        print(f"{missing:,} of {len(frame):,} pairs have no {name}; see reason.", file=sys.stderr)


def match(
    terms: Annotated[str, typer.Argument(metavar="LIST", help="A file, or a vocabulary's name.")],
    others: Annotated[str, typer.Argument(metavar="LIST", help="The list to match it against.")],
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="Matches for each term.")] = 3,
    measure: options.MeasureOption = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Give each term of one list its best matches in another, and score the two lists.

    \b
    Example:
      wordtide match offer.txt applicant.txt
    """
    from wordtide.api import Wordtide

    frame = Wordtide(warehouse).match(terms, others, k, measure)
    if format != Format.table:
        return print_frame(frame, format)
    print_frame(frame.drop("list_score"), format)
    if matched := (frame["rank"] == 1).sum():
        share = f"{matched:,} of {frame['term'].n_unique():,} terms"
        print(f"\nList score: {frame['list_score'][0]:.4f}, the mean best match of {share}.")


def drift(
    word: Annotated[str, typer.Argument(help="A word, phrase or article title.")],
    before: Annotated[str, typer.Argument(help="Years as 1900-1950, or days as FIRST..LAST.")],
    after: Annotated[str, typer.Argument(help="The era to compare it with.")],
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="Neighbours in each era.")] = 10,
    measure: options.MeasureOption = None,
    among: options.AmongOption = None,
    format: options.FormatOption = Format.table,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """List the neighbours that a word lost, kept and gained between two eras.

    \b
    Example:
      wordtide drift energy 1850-1939 1940-2019
    """
    from wordtide.api import Wordtide

    print_frame(Wordtide(warehouse).drift(word, before, after, k, measure, among=among), format)
