"""Reading the MediaWiki tables that Wikimedia publishes as mysqldump output.

    -- MySQL dump 10.19
    CREATE TABLE `redirect` (
      `rd_from` int(8) unsigned NOT NULL DEFAULT 0,
      ...
    INSERT INTO `redirect` VALUES (4108,0,'Turitg','',''),(6857,0,'Zürich','','');
    -- Dump completed on 2024-03-01 10:06:23

Rows are on one long line or a line each. Columns have come and gone over the years, so their
positions are taken from CREATE TABLE.
"""

import re
from collections.abc import Generator, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordtide.errors import DamagedDump
from wordtide.sources.lines import MAX_SAMPLES, SAMPLE_BYTES, LineCounts
from wordtide.sources.mediawiki import scanner
from wordtide.sources.parquet import wrapped

BATCH_ROWS = 1 << 16

SCHEMAS = {
    "page": pa.schema({"page_id": pa.int64(), "title": pa.string(), "is_redirect": pa.bool_()}),
    "redirect": pa.schema({"page_id": pa.int64(), "target": pa.string(), "fragment": pa.string()}),
    "page_props": pa.schema({"page_id": pa.int64()}),
    "linktarget": pa.schema({"target_id": pa.int64(), "title": pa.string()}),
    "pagelinks": pa.schema({"page_id": pa.int64(), "target": pa.string(), "target_id": pa.int64()}),
}
_ROLES = {
    **dict.fromkeys(["page_id", "rd_from", "pp_page", "lt_id", "pl_from"], scanner.ID),
    **{f"{prefix}_namespace": scanner.NAMESPACE for prefix in ("page", "rd", "lt", "pl")},
    **{f"{prefix}_title": scanner.TITLE for prefix in ("page", "rd", "lt", "pl")},
    "page_is_redirect": scanner.IS_REDIRECT,
    "rd_interwiki": scanner.INTERWIKI,
    "rd_fragment": scanner.FRAGMENT,
    "pp_propname": scanner.PROPERTY,
    "pl_from_namespace": scanner.FROM_NAMESPACE,
    "pl_target_id": scanner.TARGET_ID,
}
# A table must have all the columns of one of its sets.
_REQUIRED = {
    "page": [{"page_id", "page_namespace", "page_title", "page_is_redirect"}],
    "redirect": [{"rd_from", "rd_namespace", "rd_title"}],
    "page_props": [{"pp_page", "pp_propname"}],
    "linktarget": [{"lt_id", "lt_namespace", "lt_title"}],
    "pagelinks": [{"pl_from", "pl_target_id"}, {"pl_from", "pl_namespace", "pl_title"}],
}

_LINE = re.compile(rb"[^\n]*\n?")
_COLUMN = re.compile(rb"`(\w+)`")
_OPENING = (b"-- MySQL dump", b"-- MariaDB dump")
# Any other line is refused, since it may be an INSERT whose start was damaged.
_HARMLESS = re.compile(
    rb"$|--|/\*|(DROP TABLE|LOCK TABLES|UNLOCK TABLES|SET|COMMIT)\b", re.IGNORECASE
)


class TableReader:
    """Follows the statements from block to block, and hands each INSERT to the scanner.

    Each row is added to `counts` as a line. With `from_pages` (sorted), only rows whose first
    staged column is among them are kept.
    """

    def __init__(self, table: str, counts: LineCounts, from_pages: NDArray[np.int64] | None):
        self.table, self.counts = table, counts
        self.checks_source = from_pages is not None
        self.from_pages = np.array([] if from_pages is None else from_pages, np.int64)
        self.insert = re.compile(f"INSERT INTO `{table}` VALUES".encode())
        self.columns: list[str] | None = None  # only while inside CREATE TABLE
        self.roles: NDArray[np.int64] | None = None
        self.is_in_insert = False
        self.awaits_last_line = False
        self.rows = np.empty((BATCH_ROWS, scanner.ROW_FATE + 1), np.int64)
        self.texts = np.empty((2, 0), np.uint8)

    def read(self, blocks: Iterable[NDArray[np.uint8]]) -> Iterator[pa.Table]:
        """The rows about articles, with the columns of SCHEMAS[table]. Raises DamagedDump."""
        for block in blocks:
            yield from self._read_block(block)
            self.counts.check(finished=False)
        if self.roles is None:
            raise DamagedDump(f"it has no whole CREATE TABLE `{self.table}`")
        if self.is_in_insert:
            raise DamagedDump("it is cut short inside an INSERT statement")
        if self.awaits_last_line:
            raise DamagedDump('it is cut short: its last line, "Dump completed", is missing')

    def _read_block(self, block: NDArray[np.uint8]) -> Iterator[pa.Table]:
        if self.texts.shape[1] < len(block):
            self.texts = np.empty((2, len(block)), np.uint8)
        at = 0
        while at < len(block):
            if self.is_in_insert:
                at = yield from self._read_rows(block, at)
            elif self.roles is not None and (insert := self.insert.match(block.data, at)):
                self.is_in_insert, at = True, insert.end()
            elif line := _LINE.match(block.data, at):
                self._read_line(bytes(line[0]).strip())
                at = line.end()

    def _read_line(self, line: bytes) -> None:
        if self.columns is not None:
            if column := _COLUMN.match(line):
                self.columns.append(column[1].decode())
            elif line.startswith(b")"):
                self.roles, self.columns = _roles(self.table, self.columns), None
        elif self.roles is None and line == f"CREATE TABLE `{self.table}` (".encode():
            self.columns = []
        elif line.startswith(_OPENING):
            # mysqldump writes both comments or, with --skip-comments, neither.
            self.awaits_last_line = True
        elif line.startswith(b"-- Dump completed"):
            self.awaits_last_line = False
        elif not _HARMLESS.match(line):
            raise DamagedDump(f"a dump of `{self.table}` has no line like {_excerpt(line)}")

    def _read_rows(self, block: NDArray[np.uint8], at: int) -> Generator[pa.Table, None, int]:
        sources = self.from_pages, self.checks_source
        why, at, met, written, filtered = scanner.scan_rows(
            block, at, self.roles, scanner.new_fields(), *sources, self.rows, *self.texts
        )
        if why == scanner.MALFORMED:
            raise DamagedDump(f"a row is cut short or malformed: {_excerpt(block[at:].data)}")
        self.is_in_insert = why != scanner.STATEMENT_END
        self.counts.lines += met
        self.counts.filtered += filtered
        if written:
            yield self._batch(block, self.rows[:written])
        return at

    def _batch(self, block: NDArray[np.uint8], rows: NDArray[np.int64]) -> pa.Table:
        titles = _strings(self.texts[0], rows[:, scanner.ROW_TITLE_END])
        fragments = _strings(self.texts[1], rows[:, scanner.ROW_FRAGMENT_END])
        is_kept = (rows[:, scanner.ROW_FATE] == scanner.KEPT) & _is_utf8(titles)
        is_kept &= _is_utf8(fragments)
        rejected = rows[~is_kept, scanner.ROW_START : scanner.ROW_END + 1]
        self.counts.kept += len(rows) - len(rejected)
        self.counts.rejected += len(rejected)
        for start, end in rejected[:MAX_SAMPLES]:
            self.counts.sample(block[start:end].tobytes())

        ids, numbers = rows[:, scanner.ROW_ID].copy(), rows[:, scanner.ROW_NUMBER].copy()
        if self.table == "pagelinks":
            # During the change of schema a row had both. One suffices, and is not counted twice.
            has_title = np.diff(rows[:, scanner.ROW_TITLE_END], prepend=0) > 0
            titles = pc.if_else(has_title, titles, None)
            columns = [ids, titles, pa.array(numbers, mask=has_title)]
        else:
            last = numbers != 0 if self.table == "page" else fragments
            columns = [ids, titles, last][: len(SCHEMAS[self.table])]
        batch = pa.table(columns, names=SCHEMAS[self.table].names)
        return batch.filter(is_kept) if len(rejected) else batch


def _roles(table: str, columns: list[str]) -> NDArray[np.int64]:
    missing = min((required - set(columns) for required in _REQUIRED[table]), key=len)
    if missing:
        raise DamagedDump(f"its CREATE TABLE lacks {', '.join(sorted(missing))}")
    prefix = min(_REQUIRED[table][0]).split("_")[0] + "_"
    ours = {column: role for column, role in _ROLES.items() if column.startswith(prefix)}
    return np.array([ours.get(column, scanner.UNUSED) for column in columns], np.int64)


def _strings(text: NDArray[np.uint8], ends: NDArray[np.int64]) -> pa.Array:
    """A copy of the scanner's text, not yet checked to be UTF-8."""
    offsets = np.concatenate([[0], ends]).astype(np.int32)
    return wrapped(pa.string(), len(ends), offsets, text[: ends[-1]].copy())


def _is_utf8(strings: pa.Array) -> NDArray[np.bool_]:
    """Arrow judges a whole array at once, so halve it until the few bad rows stand alone."""
    try:
        strings.validate(full=True)
    except pa.ArrowInvalid:
        half = len(strings) // 2
        if not half:
            return np.zeros(1, np.bool_)
        return np.concatenate([_is_utf8(strings[:half]), _is_utf8(strings[half:])])
    return np.ones(len(strings), np.bool_)


def _excerpt(text: bytes | memoryview) -> str:
    return repr(bytes(text[:SAMPLE_BYTES]).decode(errors="replace"))
