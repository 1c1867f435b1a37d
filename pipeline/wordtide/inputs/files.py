"""A file's bytes, and the libraries that turn them into text or into rows of cells."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wordtide.errors import UsageError, WordtideError
from wordtide.inputs.layout import Layout
from wordtide.inputs.rows import MAX_CELLS, Row, check_size, fault, listed
from wordtide.text import is_text

# A million pairs with a few more columns take about 50 MB, and five times that as a sheet's XML.
MAX_FILE_BYTES = 100_000_000
MAX_UNPACKED_WORKBOOK = 1_000_000_000
PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# The languages that Windows does not save as cp1252. Left to choose among code pages, chardet
# gets short lists wrong.
_CODE_PAGES = {
    **dict.fromkeys(("bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sq"), "cp1250"),
    **dict.fromkeys(("be", "bg", "mk", "ru", "sr", "uk"), "cp1251"),
    **{"el": "cp1253", "tr": "cp1254", "he": "cp1255", "ar": "cp1256", "fa": "cp1256"},
    **{
        "et": "cp1257",
        "lt": "cp1257",
        "lv": "cp1257",
        "ja": "cp932",
        "ko": "cp949",
        "zh": "gb18030",
    },
}


def read_bytes(path: Path) -> bytes:
    """Unpacked. The path - is standard input."""
    opener = PACKED.get(path.suffix.lower(), open)
    try:
        with sys.stdin.buffer if str(path) == "-" else opener(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise WordtideError(f"{path} cannot be read: {cause}.") from None
    check_size(path, len(content), MAX_FILE_BYTES, "bytes")
    return content


def decoded(path: Path, content: bytes, layout: Layout) -> str:
    """With a line feed for every kind of line end."""
    import chardet

    if (encoding := layout.encoding) is None:
        known = (*_UNICODE, _CODE_PAGES.get(layout.language, "cp1252"))
        guess = chardet.detect(content, max_bytes=MAX_FILE_BYTES, include_encodings=known)
        encoding = guess["encoding"] or "utf-8"
    advice = 'Pass --encoding, or save it as a workbook or as "CSV UTF-8".'
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except LookupError:
        raise UsageError("--encoding takes a name such as utf-8 or windows-1252.") from None
    except UnicodeError:
        raise WordtideError(f"{path} is not {encoding} text. {advice}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise fault(path, line, f"there is a NUL character. {advice}")
    return text


def sheets(path: Path, content: bytes, chosen: str | None) -> dict[str, list[Row]]:
    """By name: the chosen sheet, or all that are visible."""
    from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

    try:
        if content.startswith(b"PK"):
            size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            check_size(path, size, MAX_UNPACKED_WORKBOOK, "unpacked bytes")
        book, found = load_workbook(io.BytesIO(content)), {}
        for number, about in enumerate(book.sheets_metadata, 1):
            is_chosen = chosen and chosen.casefold() in (about.name.casefold(), str(number))
            if is_chosen or (not chosen and about.visible == SheetVisibleEnum.Visible):
                sheet = book.get_sheet_by_index(number - 1, load_merged_cells=False)
                cells = sheet.to_python(preserve_errors=True)
                found[about.name] = _rows(cells, 1 + (sheet.start or (0, 0))[0])
    except (CalamineError, zipfile.BadZipFile) as error:
        raise WordtideError(f"{path} cannot be read as a workbook: {error}.") from None
    if not found:
        raise WordtideError(f"{path} has no such sheet. It has {listed(book.sheet_names)}.")
    return found


def parquet_records(path: Path, content: bytes) -> tuple[list[str], list[Row]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_size(path, file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells")
        columns = [column.to_pylist() for column in file.read().columns]
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise WordtideError(f"{path} cannot be read as Parquet: {error}") from None
    return file.schema_arrow.names, _rows(zip(*columns, strict=True), 1)


def json_records(path: Path, lines: list[str]) -> tuple[list[str], list[Row]]:
    """JSON Lines. Numbers keep their spelling."""
    records: list[dict[str, Any]] = []
    for line in lines:
        try:
            records.append({**json.loads(line.strip() or "{}", parse_float=str)})
        except (ValueError, TypeError, RecursionError):
            raise fault(
                path, len(records) + 1, "JSON Lines needs one whole object to a line."
            ) from None
    names = list(dict.fromkeys(name for record in records for name in record))
    check_size(path, len(names) * len(records), MAX_CELLS, "cells")
    return names, _rows((map(record.get, names) for record in records), 1)


def _rows(records: Iterable[Iterable[Any]], first: int) -> list[Row]:
    rows = (Row(line, list(map(_text, values))) for line, values in enumerate(records, first))
    return [row for row in rows if any(row.cells)]


def _text(value: Any) -> str:
    """A typed value as a spreadsheet would save it in a CSV file."""
    if isinstance(value, str):
        return value.strip() if is_text(value) else value.encode(errors="replace").decode()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    # An error, such as #DIV/0!, has its text as its value.
    return "" if value is None else str(getattr(value, "value", value)).removesuffix(" 00:00:00")
