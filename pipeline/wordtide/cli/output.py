"""Printing rows as a table, CSV or JSON."""

import io
import math
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from enum import StrEnum
from numbers import Number
from typing import TYPE_CHECKING, Any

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
    rows = list(rows)
    lines: list[list[str]] = [[] for _ in range(len(rows) + 2)]
    for index, name in enumerate(columns):
        values = [row[index] for row in rows]
        is_percent = name == "percentile"
        texts = [
            f"{v:.2f}" if is_percent and isinstance(v, float) else cell_text(v) for v in values
        ]
        cells = [printable(name), *texts]
        widths = list(map(_width, cells))
        widest = max(widths)
        cells.insert(1, "-" * widest)
        widths.insert(1, widest)
        is_number = any(isinstance(v, Number) and not isinstance(v, bool) for v in values)
        for line, cell, width in zip(lines, cells, widths, strict=True):
            padding = " " * (widest - width)
            line.append(padding + cell if is_number else cell + padding)
    sys.stdout.writelines("  ".join(line).rstrip() + "\n" for line in lines)


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    return printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(bool(unicodedata.combining(letter)) for letter in text)


def _csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    import csv

    is_terminal = sys.stdout.isatty()

    def safe(text: str) -> str:
        return spreadsheet_safe(printable(text) if is_terminal else text)

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(safe, columns))
    writer.writerows([safe(v) if isinstance(v, str) else v for v in row] for row in rows)


def _json(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    import json

    # An object cannot hold a name twice, as `select 1 as x, 2 as x` does.
    names = [f"{c}_{i}" if c in columns[:i] else c for i, c in enumerate(columns)]
    encode = json.JSONEncoder(allow_nan=False, default=_plain).encode
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        record = dict(zip(names, row, strict=True))
        try:
            text = encode(record)
        except ValueError:
            text = encode(_finite(record))
        sys.stdout.write(f"{',' if number else ''}\n{text}")
    sys.stdout.write("\n]\n")


def _plain(value: Any) -> float | str:
    return float(value) if isinstance(value, Number) else str(value)  # type: ignore[arg-type]


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, which a user's own query can produce."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
