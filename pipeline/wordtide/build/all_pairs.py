"""The scores of every pair in a vocabulary, in strips of rows."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.build.lexicon import TOP
from wordtide.embedded import EmbeddedTerms
from wordtide.errors import WordtideError
from wordtide.kernels.formulas import Scoring
from wordtide.kernels.metrics import estimate_seconds
from wordtide.model import Model
from wordtide.signals.comparing import dense_scores
from wordtide.signals.senses import SenseRows
from wordtide.text import size_text
from wordtide.warehouse.arrays import Array, Rows
from wordtide.warehouse.columns import places_in, strings
from wordtide.warehouse.derived import Derived, Work, step

STRIP_PAIRS = 1 << 19
# Fewer rows would spend more time fetching the other words' vectors than comparing them.
MIN_STRIP_ROWS = 64


def refuse_oversized(vocabularies: Mapping[str, list[str]], measures: int, folder: Path) -> None:
    """Each pair is held twice, as a derived file and in the build: four bytes a score."""
    sizes = {name: len(words) for name, words in vocabularies.items()}
    pairs = {name: size * (size - 1) // 2 for name, size in sizes.items()}
    needed, free = sum(pairs.values()) * 2 * (4 * measures + 8), shutil.disk_usage(folder).free
    if needed > free:
        name = max(pairs, key=pairs.__getitem__)
        raise WordtideError(
            f"Vocabulary {name} has {sizes[name]:,} terms, so {pairs[name]:,} pairs. The all-pairs "
            f"tables need at least {size_text(needed)}, and the disk has {size_text(free)} free."
            f"\nFree some space, or {'lower lexicon.all_pairs' if name == TOP else 'split it'}; "
            "pair(a, b) scores any two lexicon words without a table."
        )


def pair_strips(
    derived: Derived, model: Model, lexicon: list[EmbeddedTerms], words: list[str]
) -> list[Path]:
    """Parquet files with a row for each two of `words`, which are sorted."""
    # A vocabulary of only the commonest words ignores the other terms, so a new one leaves it be.
    terms = lexicon[0] if set(words) <= set(lexicon[0].words) else sum(lexicon[1:], lexicon[0])
    ids, scoring = (
        places_in(strings(words), strings(terms.words)),
        model.scoring.only(model.measures),
    )
    vectors, seconds = {name: terms.vectors[name] for name in scoring.metrics}, 0.0
    for name, rows in vectors.items():
        size = int((np.diff(rows.starts) if isinstance(rows, SenseRows) else rows.has)[ids].sum())
        seconds += estimate_seconds(
            scoring.metrics[name], size**2 // 2, rows.width, derived.workers.count
        )
    calls = [(vectors, scoring, ids[at:], words[at:], count) for at, count in strips(len(ids))]
    return [folder / "pairs.parquet" for folder in derived.map(_strip, calls, seconds=seconds)]


def strips(size: int) -> Iterator[tuple[int, int]]:
    """Each strip's first row, and how many it has."""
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
