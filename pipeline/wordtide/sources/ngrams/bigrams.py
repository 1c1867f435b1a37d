"""Bigrams between lexicon words, and the co-occurrence counts that follow from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordtide.measures import MEASURES
from wordtide.signals.context import NO_BIGRAMS
from wordtide.signals.counts import Counts
from wordtide.text import Sql
from wordtide.timeline import Timeline
from wordtide.warehouse.columns import numbered, read_table
from wordtide.warehouse.derived import Derived
from wordtide.warehouse.sql import Query

# DuckDB cannot spill the lists that merging case variants builds, so the work is cut into slices
# of first words. This is what one staged row with a few hundred years costs there.
BYTES_PER_ROW = 2000
# So few terms need no slicing: each has at most one bigram per lexicon word and letter case.
FEW_TERMS = 50
NO_PERIODS = "no year of the co-occurrence window has a total"


@dataclass(frozen=True)
class Periods:
    """The co-occurrence window, whose end is exclusive, cut into periods."""

    first_year: int
    last_year: int
    length: int
    numbers: list[int]  # of the periods that have a total
    all_matches: float  # in all loaded years

    @classmethod
    def of(cls, timeline: Timeline, first: int, last: int, length: int) -> Self:
        numbers = {(year - first) // length for year in timeline.points if first <= year < last}
        return cls(first, last, length, sorted(numbers), sum(timeline.exposures))

    def cooccurrences(self, bigrams: object) -> Query:
        """The co-occurrences in this window of a relation of bigrams."""
        bit_of = {number: 1 << bit for bit, number in enumerate(self.numbers)}
        end = min(self.last_year - self.first_year, (max(bit_of, default=0) + 1) * self.length)
        bits = [bit_of.get(year // self.length, 0) for year in range(end)]
        listed = f"'{bits}'::ubigint[]"
        if len(bit_of) > 64:
            listed = f"'[{', '.join(f'{each:0{len(bit_of)}b}' for each in bits)}]'::bit[]"
        values = {"bits": Sql(listed), "first_year": self.first_year}
        return Query("derive/cooccurrences", bigrams=bigrams or NO_BIGRAMS, **values)

    def scoring_values(self) -> dict[str, object]:
        """What fills in macros/bigram_scores."""
        counted = (f"{m.formula} as {m.name}" for m in MEASURES.values() if m.is_counted)
        totals = {"periods": len(self.numbers), "all_matches": float(self.all_matches)}
        return {"formulas": Sql(", ".join(counted)), **totals}

    def scored(self, pairs: object, counts: Counts, cooccurrences: object = None) -> Query:
        """A relation of word_a and word_b, with the measures from 2-grams added."""
        relations = {
            "terms": counts.fact_files,
            "cooccurrences": cooccurrences or counts.cooccurrences,
        }
        return Query("queries/scored_pairs", pairs=pairs, **relations, **self.scoring_values())


def bigram_files(
    derived: Derived, staged: list[Path], terms: list[str], others: list[str]
) -> list[Path]:
    """Parquet files of the bigrams that join a term to a term, or to one of the others."""
    terms, others = ([word for word in words if " " not in word] for words in (terms, others))
    queries = []
    for firsts, seconds in ((terms, terms + others), (others, terms)):
        if firsts and seconds and staged:
            values = {"bigrams": staged, "seconds": numbered("word", seconds)}
            slices = _slices(derived, firsts, values) if terms[FEW_TERMS:] else [firsts]
            for words in slices:
                span = {"low": min(words), "high": max(words), "firsts": numbered("word", words)}
                queries.append(Query("derive/bigrams", **values, **span))
    return derived.queries("Building bigrams", queries)


def _slices(derived: Derived, firsts: list[str], values: dict[str, object]) -> list[list[str]]:
    query = Query("derive/bigram_sizes", firsts=numbered("word", firsts), **values)
    words, sizes = read_table(derived.query("Sizing bigrams", query)).to_pydict().values()
    slices: list[list[str]] = []
    room = 0
    for word, size in zip(words, sizes, strict=True):
        if size > room:
            slices.append([])
            room = derived.workers.task_memory // BYTES_PER_ROW
        slices[-1].append(word)
        room -= size
    return slices
