"""Keeping a frame's text as text in a spreadsheet."""

import polars as pl

from wordtide.text import FORMULA, NUMBER, spreadsheet_safe


def safe_for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    """`spreadsheet_safe` for every name and every cell of text."""

    def safe(column: pl.Series) -> pl.Series:
        name = spreadsheet_safe(column.name)
        if column.dtype == pl.String:
            is_formula = column.str.contains(FORMULA) & ~column.str.contains(f"^{NUMBER}$")
            column = ("'" + column).zip_with(is_formula, column).replace("", None)
        return column.alias(name)

    return pl.DataFrame(list(map(safe, frame)))
