"""Bigrams between lexicon words, and the co-occurrence counts that follow from them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wordtide.scoring.columns import numbered, strings
from wordtide.scoring.sources import Books, Files, Years
from wordtide.settings import Cooccurrence
from wordtide.system.atomic import unique_name
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.derived import Derived, Work, step

# DuckDB cannot spill the lists that merging case variants builds, so the work is cut into slices
# of first words. This is what one staged row with a few hundred years costs there.
BYTES_PER_ROW = 2000
# So few terms need no slicing: each has at most one bigram per lexicon word and letter case.
FEW_TERMS = 50
_EVERY_WORD = ["", "\U0010ffff"]


@dataclass(frozen=True)
class Periods:
    """The co-occurrence window, and the numbers of its periods that have a total."""

    first_year: int
    last_year: int
    period: int
    periods: list[int]

    @classmethod
    def of(cls, settings: Cooccurrence, axis: Years) -> "Periods":
        (first, last), length = settings.years, settings.period
        numbers = {(year - first) // length for year in axis.years if first <= year < last}
        return cls(first, last, length, sorted(numbers))

    def cooccurrences(self, bigrams: Sql) -> Sql:
        """The co-occurrences in this window of a relation of bigrams."""
        counts = ["0"]
        for start in range(0, len(self.periods), 64):
            bit_of = {
                number: 1 << bit for bit, number in enumerate(self.periods[start : start + 64])
            }
            years = range(min(self.last_year - self.first_year, (max(bit_of) + 1) * self.period))
            bits = str([bit_of.get(year // self.period, 0) for year in years])
            counts.append(sql.nested("derive/period_bits", bits=bits, first_year=self.first_year))
        together = Sql(" + ".join(counts))
        return sql.nested("derive/cooccurrences", bigrams=bigrams, periods_together=together)


def bigram_files(
    derived: Derived, books: Books, terms: Sequence[str], others: Sequence[str] = ()
) -> list[Path]:
    """Parquet files of the bigrams that join a term to a term, or to one of the others."""
    terms, others = ([w for w in words if " " not in w] for words in (terms, others))
    calls = []
    for firsts, seconds in ((terms, terms + others), (others, terms)):
        if firsts and seconds and books.bigrams.files:
            ranges = [_EVERY_WORD]
            if len(terms) > FEW_TERMS:
                rows = derived.workers.task_memory // BYTES_PER_ROW
                folder = derived.get(_slices, books.bigrams.parquets, firsts, seconds, rows)
                ranges = json.loads((folder / "ranges.json").read_bytes())
            for low, high in ranges:
                inside = [word for word in firsts if low <= word <= high]
                calls.append((books.bigrams.parquets, inside, seconds))
    return [folder / "bigrams.parquet" for folder in derived.map(_bigrams, calls)]


def _word_tables(firsts: list[str], seconds: list[str]) -> dict[str, pa.Table]:
    sides = {"firsts": firsts, "seconds": seconds}
    return {name: pa.table({"word": strings(words)}) for name, words in sides.items()}


@step("Sizing bigrams", "derive/bigram_sizes")
def _slices(work: Work, files: Files, firsts: list[str], seconds: list[str], rows: int) -> None:
    with work.connect(**_word_tables(firsts, seconds)) as connection:
        query = sql.filled("derive/bigram_sizes", bigrams=work.staged(files))
        sizes = connection.sql(query).fetchall()
    ranges: list[list[str]] = []
    room = 0
    for word, size in sizes:
        if size > room:
            ranges.append([word, word])
            room = rows
        ranges[-1][1] = word
        room -= size
    (work.out / "ranges.json").write_text(json.dumps(ranges))


@step("Building bigrams", "derive/bigrams")
def _bigrams(work: Work, files: Files, firsts: list[str], seconds: list[str]) -> None:
    staged = work.staged(files)
    query = sql.filled("derive/bigrams", bigrams=staged, low=min(firsts), high=max(firsts))
    with work.connect(**_word_tables(firsts, seconds)) as connection:
        sql.copy_to(connection, query, work.out / "bigrams.parquet")


def bigram_relation(files: Sequence[Path]) -> Sql:
    return (
        sql.parquet(files)
        if files
        else sql.no_rows(
            first_word="varchar", second_word="varchar", match_count="bigint", years="smallint[]"
        )
    )


def cooccurrence_file(derived: Derived, bigrams: list[Path], periods: Periods) -> Path:
    return derived.get(_cooccurrences, bigrams, periods) / "cooccurrences.parquet"


@step("Counting co-occurrences", "derive/cooccurrences", "derive/period_bits")
def _cooccurrences(work: Work, bigrams: list[Path], periods: Periods) -> None:
    query = f"from {periods.cooccurrences(bigram_relation(bigrams))}"
    with work.connect() as connection:
        sql.copy_to(connection, query, work.out / "cooccurrences.parquet")


def partner_counts(
    work: Work, bigrams: list[Path], words: list[str], partners: list[str], side: str
) -> Any:
    """A sparse matrix of how often each partner comes just `side` ("before" or "after") a word.

    Its entries are on disk, so that memory does not grow with the bigrams.
    """
    from scipy import sparse

    sides = [Sql("first_word"), Sql("second_word")]
    row_side, column_side = sides if side == "after" else sides[::-1]
    query = sql.filled(
        "derive/context_counts",
        bigrams=bigram_relation(bigrams),
        row_side=row_side,
        column_side=column_side,
    )
    tables = {"row_words": numbered("word", words), "column_words": numbered("word", partners)}
    folder, sizes = work.scratch / unique_name(), np.zeros(len(words), np.int64)
    folder.mkdir()
    files = [folder / "columns", folder / "counts"]
    with (
        work.connect(**tables) as connection,
        files[0].open("wb") as columns,
        files[1].open("wb") as counts,
    ):
        for batch in connection.sql(query).to_arrow_reader(1 << 20):
            sizes += np.bincount(batch[0].to_numpy(), minlength=len(words))
            columns.write(batch[1].to_numpy().data)
            counts.write(batch[2].to_numpy().data)
    shape = (len(words), len(partners))
    if not sizes.any():
        return sparse.csr_array(shape, dtype=np.float32)
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    indices, data = np.memmap(files[0], np.int32, "r"), np.memmap(files[1], np.float32, "r")
    return sparse.csr_array((data, indices, starts), shape)
