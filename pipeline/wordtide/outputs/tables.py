"""Saving an answer's rows as a workbook, CSV or Parquet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from wordtide.errors import UsageError, WordtideError
from wordtide.outputs.frames import safe_for_spreadsheets
from wordtide.outputs.saving import checked_target, saving
from wordtide.warehouse.folder import Warehouse

# Excel's limits.
MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_575, 16_384, 32_767
# What a workbook shows again as it was typed. It keeps 15 digits, and would make 7 of 007.
_PLAIN_NUMBER = re.compile(r"(?=.{1,15}$)-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def checked_output(path: Path, inputs: Iterable[str | Path], warehouse: Warehouse) -> Path:
    target = checked_target(path, (".xlsx", ".csv", ".parquet"), warehouse)
    if any(target.resolve() == Path(each).resolve() for each in inputs):
        raise UsageError(f"{path} is the file being read. Give --output another name.")
    return target


def save_frame(frame: pl.DataFrame, target: Path) -> None:
    with saving(target) as draft, draft.open("wb") as file:
        if target.suffix.lower() == ".xlsx":
            _write_workbook(frame, file)
        elif target.suffix.lower() == ".csv":
            safe_for_spreadsheets(frame).write_csv(file)
        else:
            frame.write_parquet(file)


def _write_workbook(frame: pl.DataFrame, file: Any) -> None:
    """No text becomes a formula, link or date. A column of nothing but plain numbers is numeric."""
    from xlsxwriter import Workbook

    texts = frame.select(pl.col(pl.String))
    is_long = any((column.str.len_chars() > MAX_CELL_LENGTH).any() for column in texts)
    if frame.height > MAX_ROWS or frame.width > MAX_COLUMNS or is_long:
        limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELL_LENGTH:,} characters"
        raise WordtideError(f"A workbook holds {limits} to a cell. Write .csv or .parquet.")
    numeric = [c.name for c in texts if all(_PLAIN_NUMBER.fullmatch(x) for x in c.unique() if x)]
    frame = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
    with Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, is_numeric = book.add_worksheet(), [name in numeric for name in frame.columns]
        decimals = [book.add_format({"num_format": f"{0:.{n}f}"}) for n in range(15)]
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(frame.columns):
            sheet.set_column(column, column, max(14, len(name[:40]) + 2))
            _write_text(sheet, 0, column, name)
        for row, values in enumerate(frame.iter_rows(), 1):
            for column, value in enumerate(values):
                if not isinstance(value, str):
                    sheet.write(row, column, value)
                elif value and is_numeric[column]:
                    places = len(value.partition(".")[2])
                    sheet.write_number(row, column, float(value), decimals[places])
                elif value:
                    _write_text(sheet, row, column, value)


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
