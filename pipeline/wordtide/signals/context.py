"""The context signal. The arithmetic is in kernels/context.py, which is slow to import."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wordtide.kernels.metrics import Metric
from wordtide.kernels.vectors import nonzero
from wordtide.signals.counts import Counts
from wordtide.signals.signal import Signal
from wordtide.system.atomic import unique_name
from wordtide.text import Sql
from wordtide.timeline import Timeline
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Rows, StoredRows, load_all, save_all
from wordtide.warehouse.columns import numbered
from wordtide.warehouse.derived import Derived, Work, step, value_in
from wordtide.warehouse.sql import Query

NO_BIGRAMS = sql.no_rows(
    first_word="varchar", second_word="varchar", match_count="bigint", years="smallint[]"
)
_SQL = "derive/context_counts"
_FIRST, _SECOND = Sql("first_word"), Sql("second_word")


class Context(Signal):
    """The company that a word keeps in bigrams."""

    has_eras = False

    def fit(self, derived: Derived, reference: Counts, timeline: Timeline) -> Path:
        return derived.get(_context_fit, reference.bigrams, reference.words)

    def embed(
        self, derived: Derived, fit: Path, counts: Counts, timeline: Timeline, metric: Metric
    ) -> Rows:
        return StoredRows((derived.get(_context_vectors, fit, counts.bigrams, counts.words),))

    @property
    def reason(self) -> str:
        return f"{self.name}_reason"

    def why_missing(self, term: Mapping[str, Any], timeline: Timeline) -> str:
        return term["bigrams_reason"] or f'"{term["word"]}" has too few 2-grams for context'


@step("Fitting context", _SQL)
def _context_fit(work: Work, bigrams: list[Path], words: list[str]) -> list[str]:
    """Returns the words that serve as contexts."""
    from wordtide.kernels.context import CONTEXT_WORDS, fit_context

    partners = words[:CONTEXT_WORDS]
    save_all(work.out, fit_context(_matrix(work, bigrams, partners, partners, _FIRST, _SECOND)))
    return partners


@step("Embedding terms", _SQL)
def _context_vectors(work: Work, fit: Path, bigrams: list[Path], words: list[str]) -> None:
    from wordtide.kernels.context import embed_context

    sides = (_SECOND, _FIRST), (_FIRST, _SECOND)
    before, after = (_matrix(work, bigrams, words, value_in(fit), *side) for side in sides)
    StoredRows.write(work.out, [nonzero(embed_context(load_all(fit), before, after))])


def _matrix(
    work: Work, bigrams: list[Path], words: list[str], partners: list[str], own: Sql, other: Sql
) -> Any:
    """A sparse matrix of how often a word stands on its `own` side of each partner.

    Its entries are on disk, so that memory does not grow with the bigrams.
    """
    from scipy import sparse

    tables = {"row_words": numbered("word", words), "column_words": numbered("word", partners)}
    query = Query(_SQL, bigrams=bigrams or NO_BIGRAMS, row_side=own, column_side=other, **tables)
    files, sizes = [work.scratch / unique_name() for _ in range(2)], np.zeros(len(words), np.int64)
    with work.run(query) as rows, files[0].open("wb") as columns, files[1].open("wb") as counts:
        for batch in rows.to_arrow_reader(1 << 20):
            sizes += np.bincount(batch[0].to_numpy(), minlength=len(words))
            columns.write(batch[1].to_numpy().data)
            counts.write(batch[2].to_numpy().data)
    shape = (len(words), len(partners))
    if not sizes.any():
        return sparse.csr_array(shape, dtype=np.float32)
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    indices, data = np.memmap(files[0], np.int32, "r"), np.memmap(files[1], np.float32, "r")
    return sparse.csr_array((data, indices, starts), shape)
