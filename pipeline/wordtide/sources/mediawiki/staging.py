"""Staging the MediaWiki tables from which redirects and senses are found."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wordtide.sources.lines import LineCounts
from wordtide.sources.mediawiki.reading import SCHEMAS, TableReader
from wordtide.sources.parquet import parquet_writer
from wordtide.sources.streams import blocks

ROW_GROUP_BYTES = 1 << 24
# The word in a title such as Plane_(disambiguation), by the wiki's language.
DISAMBIGUATION_SUFFIXES = {
    "de": ["Begriffsklärung"],
    "en": ["disambiguation"],
    "es": ["desambiguación"],
    "fr": ["homonymie"],
    "he": ["פירושונים"],
    "it": ["disambigua"],
    "mt": ["diżambigwazzjoni"],
    "ru": ["значения"],
    "zh": ["消歧义", "消歧義"],
}


def stage_table(
    path: Path, table: str, target: Path, memory: int, from_pages: NDArray[np.int64] | None = None
) -> LineCounts:
    """Write the dump's rows about articles to `target`, in the dump's order. A line is a row.

    `from_pages` is for pagelinks, and required there: the sorted ids of the pages whose links
    are wanted. After a failure `target` is unfinished, and the caller discards it.
    """
    if table == "pagelinks" and (from_pages is None or np.any(np.diff(from_pages) < 0)):
        raise ValueError("pagelinks needs the sorted ids of the pages whose links are wanted")
    counts = LineCounts()
    schema = SCHEMAS[table]
    key = schema.names[0]
    batches = TableReader(table, counts, from_pages).read(blocks(path))
    with parquet_writer(target, schema, [key], {key: "DELTA_BINARY_PACKED"}) as writer:
        for group in _row_groups(batches, min(ROW_GROUP_BYTES, memory // 8)):
            writer.write_table(group)
    counts.check()
    return counts


def _row_groups(batches: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    held, held_bytes = [], 0
    for batch in batches:
        held.append(batch)
        # Links from a few pages come as many tiny batches, each with its own overhead.
        held_bytes += batch.nbytes + 2048
        if held_bytes >= size:
            yield pa.concat_tables(held)
            held, held_bytes = [], 0
    if held:
        yield pa.concat_tables(held)


def disambiguation_pages(page: Path, page_props: Path | None = None) -> NDArray[np.int64]:
    """The sorted ids of the articles that list a word's senses, from staged tables.

    They have the page property, or are no redirect and have a title like Plane_(disambiguation).
    """
    words = "|".join(re.escape(word) for row in DISAMBIGUATION_SUFFIXES.values() for word in row)
    marked = pq.read_table(page_props)["page_id"].to_numpy() if page_props else []
    found = [np.empty(0, np.int64)]
    with pq.ParquetFile(page) as pages:
        for batch in pages.iter_batches(1 << 19, use_threads=False):
            ids = batch["page_id"].to_numpy()
            has_suffix = pc.match_substring_regex(batch["title"], rf"_\(({words})\)$")
            is_named = pc.and_not(has_suffix, batch["is_redirect"]).to_numpy(zero_copy_only=False)
            # page_props names no namespace; the staged pages are the articles.
            found.append(ids[is_named | np.isin(ids, marked)])
    return np.unique(np.concatenate(found))
