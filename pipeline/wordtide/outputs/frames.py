"""Keeping a frame's text as text in a spreadsheet."""

import polars as pl

from wordtide.text import FORMULA, spreadsheet_safe


def safe_for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    """`spreadsheet_safe` for every name and every cell of text."""
    return pl.DataFrame(list(map(_safe, frame)))


def _safe(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        suspects = column.filter(column.str.contains(FORMULA)).unique()
        column = column.replace({"": None} | {text: spreadsheet_safe(text) for text in suspects})
    return column.alias(spreadsheet_safe(column.name))
