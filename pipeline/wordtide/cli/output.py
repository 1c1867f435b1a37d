"""Printing rows as a table, CSV or JSON."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from numbers import Number
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from wordtide.text import printable, spreadsheet_safe

if TYPE_CHECKING:
    import polars as pl

    from wordtide.queries.published import Answer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def print_answer(answer: "Answer", format: Format) -> None:
    if answer.note:
        print(f"Note: {answer.note}.", file=sys.stderr)
    print_rows(answer.columns, answer.rows, format)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], format: Format) -> None:
    if format != Format.table:
        _write_utf8()
    {Format.table: _table, Format.csv: _csv, Format.json: _json}[format](columns, rows)


def print_frame(frame: "pl.DataFrame", format: Format) -> None:
    """As `print_rows`. What is bound for a file or a pipe is written in bulk."""
    if format == Format.table or sys.stdout.isatty():
        return print_rows(frame.columns, frame.iter_rows(), format)
    from wordtide.outputs.frames import safe_for_spreadsheets

    _write_utf8()
    if format == Format.csv:
        sys.stdout.write(safe_for_spreadsheets(frame).write_csv())
    else:
        print(frame.write_json())


def _write_utf8() -> None:
    """For a file or a program, which must get every letter whatever the locale has."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def _table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """rich's own Table takes about a hundred times as long over many rows."""
    rows = list(rows)
    padded = [_column(name, [row[index] for row in rows]) for index, name in enumerate(columns)]
    sys.stdout.writelines("  ".join(line).rstrip() + "\n" for line in zip(*padded, strict=True))


def _column(name: str, values: list[Any]) -> list[str]:
    """The name, a rule and the values, all as wide as each other."""
    cells = [printable(name), *(_cell(value, name == "percentile") for value in values)]
    widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
    is_number = any(isinstance(v, Number) and not isinstance(v, bool) for v in values)
    pad, widest = str.rjust if is_number else str.ljust, max(widths)
    cells = [pad(c, len(c) + widest - width) for c, width in zip(cells, widths, strict=True)]
    return [cells[0], "-" * widest, *cells[1:]]


def _cell(value: Any, is_percent: bool) -> str:
    if not isinstance(value, float):
        return "" if value is None else printable(str(value))
    if is_percent:
        return f"{value:.2f}"
    return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"


def _csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Not by way of a frame: polars takes longer to load than `related` to answer."""
    is_terminal = sys.stdout.isatty()

    def safe(text: str) -> str:
        return spreadsheet_safe(printable(text) if is_terminal else text)

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(safe, columns))
    writer.writerows([safe(v) if isinstance(v, str) else v for v in row] for row in rows)


def _json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # An object cannot hold a name twice, as `select 1 as x, 2 as x` does.
    names = [f"{c}_{i}" if c in columns[:i] else c for i, c in enumerate(columns)]
    encode = json.JSONEncoder(allow_nan=False, default=_plain).encode
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        record = dict(zip(names, row, strict=True))
        try:
            text = encode(record)
        except ValueError:  # JSON has no NaN or infinity, which a user's own query can produce
            loose = json.dumps(record, default=_plain)
            text = encode(json.loads(loose, parse_constant=lambda _: None))
        sys.stdout.write(f"{',' if number else ''}\n{text}")
    sys.stdout.write("\n]\n")


def _plain(value: Any) -> float | str:
    return float(value) if isinstance(value, Number) else str(value)  # type: ignore[arg-type]
