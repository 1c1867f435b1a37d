"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wordtide.cli.output import Format
from wordtide.warehouse.folder import DEFAULT_WAREHOUSE, WAREHOUSE_VARIABLE

if TYPE_CHECKING:
    from wordtide.era import Era
    from wordtide.inputs.layout import Layout


__all__ = ["DEFAULT_WAREHOUSE", "Format"]

WarehouseOption = Annotated[
    Path,
    typer.Option("--warehouse", envvar=WAREHOUSE_VARIABLE, help="The warehouse's folder."),
]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask scheduler's workers."
    ),
]
KOption = Annotated[int, typer.Option("--k", "-k", help="How many rows to give.")]
MeasureOption = Annotated[
    str | None, typer.Option("--measure", "-m", help="The measure. Default: relatedness.")
]
AmongOption = Annotated[
    str | None,
    typer.Option(metavar="LIST", help="Rank only the terms of this file or vocabulary."),
]
YearsOption = Annotated[
    str | None, typer.Option(metavar="FIRST-LAST", help="Score within these years, as 1900-1950.")
]
DaysOption = Annotated[
    str | None,
    typer.Option(metavar="FIRST..LAST", help="Score within these days, as 2020-01-01..2020-06-30."),
]
PlotOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw a figure: .png, .svg or .pdf.")
]
SeparatorOption = Annotated[
    str | None, typer.Option(help="The file's separator: comma, tab, semicolon or space.")
]
HeaderOption = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether the file has a header.")
]
ColumnsOption = Annotated[
    str | None, typer.Option(help="The columns to read, by name or number, such as 1,2.")
]


def era_of(years: str | None, days: str | None) -> "Era":
    from wordtide.era import Era

    return Era.of(years, days)


def layout_of(
    separator: str | None,
    header: bool | None,
    columns: str | None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> "Layout":
    from wordtide.inputs.layout import Layout

    chosen = tuple(name.strip() for name in columns.split(",")) if columns else None
    return Layout(separator, header, chosen, day_first, decimal)
