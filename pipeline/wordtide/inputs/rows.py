"""Rows of cells, and how messages point at them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wordtide.errors import WordtideError
from wordtide.text import shown

MAX_COLUMNS = 16_384  # as in a workbook
# Rows are padded to the widest, so this bounds what one wild line can cost.
MAX_CELLS = 20_000_000


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]  # without the spaces around them
    text: str = ""  # its first line, in a text file

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def fault(path: Path, line: int, cause: str) -> WordtideError:
    return WordtideError(f"{path}, line {line}: {cause}")


def check_size(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise WordtideError(f"{path} is over the limit of {limit:,} {unit}. Split it.")


def listed(cells: Sequence[str]) -> str:
    return ", ".join(map(shown, cells[:12])) + (" and more" if cells[12:] else "")


def name_of(cell: str) -> str:
    """A column's name for comparing: `Word 1`, `word_1` and `#WORD1` are one."""
    return re.sub(r"[\W_]+", "", cell.casefold())
