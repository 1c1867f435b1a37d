"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wordtide.cli.output import Format
from wordtide.inputs.layout import Layout
from wordtide.warehouse.folder import DEFAULT_WAREHOUSE, WAREHOUSE_VARIABLE

if TYPE_CHECKING:
    from wordtide.era import Era


__all__ = ["DEFAULT_WAREHOUSE", "Format", "Layout"]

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
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Save the rows: .xlsx, .csv or .parquet."),
]

# An option for each field of `Layout`: its type, its names and its help.
_TABLE_OPTIONS = {
    "columns": (str, "--columns", "The columns to read, by name or number, such as 1,2."),
    "header": (bool, "--header/--no-header", "Whether the file has a header."),
    "separator": (str, "--separator", "comma, tab, semicolon, space or one character."),
    "sheet": (str, "--sheet", "A workbook's sheet, by name or number."),
    "encoding": (str, "--encoding", "A text file's encoding, such as windows-1250."),
}
_SERIES_OPTIONS = {
    "day_first": (bool, "--day-first/--month-first", "How to read 03/04/2020."),
    "decimal": (str, "--decimal", "The decimal mark: point or comma."),
    "entity": (list[str], "--entity", "Only the rows with this cell. May be repeated."),
    "missing_code": (list[str], "--missing-code", "A number that stands for no value, or none."),
    "dated": (str, "--dated", "Which day of its week, quarter or year a date is: start or end."),
}


def reads_files(has_series: bool = False) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Offer a command's parameters `layout` and `other_layout` as an option for each field."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        given = signature(command).parameters
        groups = {
            "": _TABLE_OPTIONS | (_SERIES_OPTIONS if has_series else {}),
            "other_": _TABLE_OPTIONS if "other_layout" in given else {},
        }

        @wraps(command)
        def run(**values: Any) -> None:
            for prefix in (prefix for prefix in groups if groups[prefix]):
                fields = {name: values.pop(prefix + name) for name in groups[prefix]}
                fields["columns"] = fields["columns"].split(",") if fields["columns"] else None
                fields |= {k: tuple(v) or None for k, v in fields.items() if isinstance(v, list)}
                values[f"{prefix}layout"] = Layout(**fields)
            command(**values)

        parameters = [each for name, each in given.items() if not name.endswith("layout")]
        for prefix, group in groups.items():
            for name, (kind, flags, help) in group.items():
                if prefix:
                    flags, help = (
                        flags.replace("--", "--other-"),
                        f"As --{name}, for the second file.",
                    )
                option = typer.Option(flags, help=help, metavar=None if kind is bool else "TEXT")
                typed: Any = Annotated[kind | None, option]
                added = Parameter(prefix + name, Parameter.KEYWORD_ONLY, default=None)
                parameters.append(added.replace(annotation=typed))
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def era_of(years: str | None, days: str | None) -> "Era":
    from wordtide.era import Era

    return Era.of(years, days)
