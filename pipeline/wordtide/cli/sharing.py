"""Commands that write files for other people and other tools."""

from pathlib import Path
from typing import Annotated

import typer

from wordtide.cli import options
from wordtide.cli.options import DEFAULT_WAREHOUSE, Layout, reads_files
from wordtide.errors import UsageError
from wordtide.outputs.report import DEFAULT_TERMS, MOST_TERMS
from wordtide.system.progress import Progress
from wordtide.terms.words import checked_term


@reads_files()
def report(
    file: Annotated[Path, typer.Argument(help="The page to write.")] = Path("report.html"),
    vocabulary: Annotated[
        str | None, typer.Option(metavar="NAME", help="The vocabulary to explore. Default: top.")
    ] = None,
    word: Annotated[str | None, typer.Option(help="The term that the page opens on.")] = None,
    max_terms: Annotated[
        int,
        typer.Option(min=2, max=MOST_TERMS, help="A larger vocabulary is cut to its commonest."),
    ] = DEFAULT_TERMS,
    ratings: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Show agreement with these ratings. May be repeated."),
    ] = None,
    layout: Layout = Layout(),
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Write one HTML page for the build: neighbours, series, coverage and accuracy.

    \b
    Example:
      wordtide report
      wordtide report metals.html --vocabulary metals --word gold --ratings ratings.csv
    """
    from wordtide.outputs.report.page import write_report
    from wordtide.outputs.report.terms import Choice
    from wordtide.queries.published import Published

    if not ratings and layout != Layout():
        raise UsageError("The options for reading a file go with --ratings.")
    choice = Choice(vocabulary, word and checked_term(word), max_terms)
    for line in write_report(Published(warehouse), file, choice, ratings or (), layout):
        Progress().say(line)


def export(
    name: Annotated[str, typer.Argument(help="A table or view, or a measure for its vectors.")],
    file: Annotated[
        Path,
        typer.Argument(help="A table: .parquet or .csv. word2vec: .vec or .txt, or binary .bin."),
    ],
    all_terms: Annotated[
        bool,
        typer.Option(
            "--all-terms",
            help="For relatedness: keep terms whose signals differ from most terms'. "
            "The neighbours are then approximate.",
        ),
    ] = False,
    warehouse: options.WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Write a table as Parquet or CSV, or a measure's vectors in word2vec format.

    \b
    Example:
      wordtide export word_years years.parquet
      wordtide export relatedness vectors.bin
    """
    from wordtide.outputs.export import export
    from wordtide.queries.published import Published

    for line in export(Published(warehouse), name, file, all_terms):
        Progress().say(line)
