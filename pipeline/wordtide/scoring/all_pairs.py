"""The scores of every pair in a vocabulary, in strips of rows."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.errors import WordtideError
from wordtide.kernels.metrics import estimate_seconds
from wordtide.scoring.columns import strings
from wordtide.scoring.formulas import Scoring
from wordtide.scoring.profiles import dense_scores
from wordtide.text import size_text
from wordtide.warehouse.arrays import Array, Rows
from wordtide.warehouse.derived import Derived, Work, step

STRIP_PAIRS = 1 << 19
# Fewer rows would spend more time fetching the other words' vectors than comparing them.
MIN_STRIP_ROWS = 64


def refuse_oversized(sizes: Mapping[str, int], measures: int, folder: Path) -> None:
    """Each pair is held twice, as a derived file and in the build: four bytes a score."""
    pairs = {name: size * (size - 1) // 2 for name, size in sizes.items()}
    needed, free = sum(pairs.values()) * 2 * (4 * measures + 8), shutil.disk_usage(folder).free
    if needed > free:
        name = max(pairs, key=pairs.__getitem__)
        raise WordtideError(
            f"Vocabulary {name} has {sizes[name]:,} terms, so {pairs[name]:,} pairs. The all-pairs "
            f"tables would need about {size_text(needed)}, and the disk has {size_text(free)} free."
            f"\nFree some space, or {'lower lexicon.all_pairs' if name == 'top' else 'split it'}; "
            "pair(a, b) scores any two lexicon words without a table."
        )


def _seconds_for(rows: dict[str, Rows], scoring: Scoring, ids: Array, cores: int) -> float:
    def vectors(name: str) -> int:
        is_senses = name == "sense_series"
        return int((rows["sense_counts"].take(ids) if is_senses else rows[name].has[ids]).sum())

    return sum(
        estimate_seconds(scoring.metric_of(name), vectors(name) ** 2 // 2, rows[name].width, cores)
        for name in scoring.signals
    )


def pair_strips(
    derived: Derived, rows: dict[str, Rows], scoring: Scoring, ids: Array, words: list[str]
) -> list[Path]:
    """Parquet files with a row for each two of `words`, which are sorted and have these ids."""
    needed = {name: rows[name] for name in (*scoring.signals, "sense_counts") if name in rows}
    calls = [
        (needed, scoring, ids[start:], words[start:], count) for start, count in _strips(len(ids))
    ]
    seconds = _seconds_for(rows, scoring, ids, derived.workers.count)
    return [folder / "pairs.parquet" for folder in derived.map(_strip, calls, seconds=seconds)]


def _strips(size: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < size - 1:
        count = min(size - start, max(MIN_STRIP_ROWS, STRIP_PAIRS // (size - start)))
        yield start, count
        start += count


@step("Scoring all pairs")
def _strip(
    work: Work, rows: dict[str, Rows], scoring: Scoring, ids: Array, words: list[str], count: int
) -> None:
    """The first `count` words, each with every later word."""
    is_later = np.arange(count)[:, None] < np.arange(len(ids))
    names = strings(words)
    columns = {
        side: pa.DictionaryArray.from_arrays(places.astype(np.int32), names)
        for side, places in zip(("word_a", "word_b"), np.nonzero(is_later), strict=True)
    }
    for measure, scores in dense_scores(rows, scoring, ids[:count], ids).items():
        columns[measure] = pa.array(scores[is_later], from_pandas=True)  # NaN becomes NULL
    options = {"use_dictionary": ["word_a", "word_b"], "compression": "lz4", "store_schema": False}
    pq.write_table(pa.table(columns), work.out / "pairs.parquet", row_group_size=1 << 17, **options)
