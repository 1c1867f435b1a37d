"""The source `books`: each word's matches by year, and the words beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.kernels.formulas import Say
from wordtide.measures import BIGRAM_MATCHES, BIGRAM_PERIODS
from wordtide.signals.comovement import ComovementOfShares
from wordtide.signals.context import Context
from wordtide.signals.counts import Counts, Series
from wordtide.signals.signal import Standardised
from wordtide.sources.ngrams.bigrams import NO_PERIODS, Periods, bigram_files
from wordtide.sources.ngrams.shards import Shards
from wordtide.sources.source import Coverage, Inputs, Source
from wordtide.terms.stems import stems
from wordtide.terms.term import Term
from wordtide.timeline import MIN_POINTS, Timeline
from wordtide.warehouse.arrays import Array, Mask, Rows, StoredRows, chunks
from wordtide.warehouse.columns import add_counts, numbered, read_table, strings
from wordtide.warehouse.derived import Derived, Work, step
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.sql import Query

FIRST_YEAR = 1800
BATCH_ROWS = 4096
_FACTS = "facts.parquet"


@dataclass(frozen=True)
class Books(Source):
    name, title = "books", "Books"
    # The deviations were measured on the English books of 1800-2019. The rest was chosen on MEN
    # dev, where neighbours found by context, and not by co-movement, make the blend worse.
    signals = (
        Standardised("book_series", name),
        ComovementOfShares("books", name, say=Say(1.0, 0.07), count_power=0.3, leads=True),
        Context("context", name, say=Say(0.9, 0.09), count_power=0.5),
    )

    unigrams: Shards
    bigrams: Shards
    totals: list[tuple[int, int]]  # each year that has any matches, and how many
    window: tuple[int, int]
    cooccurrence: tuple[int, int, int]  # as `Periods.of` takes it
    language: str

    @classmethod
    def load(cls, derived: Derived, inputs: Inputs) -> Self:
        manifest, settings, totals = inputs.manifest, inputs.settings, []
        for receipt in manifest.of_kind("totals")[:1]:
            rows = read_table(manifest.parquet(receipt)).to_pydict().values()
            totals = sorted((year, total) for year, total in zip(*rows, strict=True) if total > 0)
        return cls(
            Shards.of(manifest, 1, derived),
            Shards.of(manifest, 2, derived),
            totals,
            settings.series.years or (FIRST_YEAR, totals[-1][0] if totals else 9999),
            (*settings.cooccurrence.years, settings.cooccurrence.period),
            inputs.language.code,
        )

    @cached_property
    def timeline(self) -> Timeline:
        years, (first, last) = [year for year, _ in self.totals], self.window
        is_in_window = [first <= year <= last for year in years]
        return Timeline("year", years, [n for _, n in self.totals], is_in_window, [0] * len(years))

    @cached_property
    def periods(self) -> Periods:
        return Periods.of(self.timeline, *self.cooccurrence)

    @property
    def is_staged(self) -> bool:
        return bool(self.unigrams.files or self.bigrams.files)

    def why_absent(self) -> str | None:
        if not self.is_staged:
            return "no Google Books n-grams are loaded"
        if not self.totals:
            return "no total counts are loaded for the books"
        return super().why_absent() and f"fewer than {MIN_POINTS} years in the window have a total"

    def lacks(self) -> dict[str, str | None]:
        absent = self.why_absent()
        no_words, no_bigrams = (None if s.files else s.shortfall() for s in self._shards)
        return super().lacks() | {
            "books": absent or no_words,
            "context": no_bigrams or no_words,
            BIGRAM_PERIODS: no_bigrams or (None if self.periods.numbers else NO_PERIODS),
            BIGRAM_MATCHES: no_bigrams or no_words or (None if self.totals else absent),
        }

    @property
    def _shards(self) -> tuple[Shards, Shards]:
        return self.unigrams, self.bigrams

    def commonest(self, derived: Derived, size: int) -> list[Term]:
        if not self.unigrams.files:
            return []
        first, last = self.window
        years = self.timeline.used_points.tolist() or list(range(first, max(first, last) + 1))
        counted = np.isin(np.arange(years[0], years[-1] + 1), years).astype(int)
        window = {"first_year": years[0], "counted": str(counted.tolist())}
        queries = [
            Query("derive/shard_words", unigrams=f, **window) for f in self.unigrams.parquets
        ]
        query = Query(
            "derive/commonest_words",
            shard_words=derived.queries("Counting words", queries),
            unfolded=numbered("token", self.unigrams.unfolded_tokens()),
            size=size,
        )
        words = read_table(derived.query("Ranking words", query))["word"].to_pylist()
        return [Term(word, None, word) for word in words]

    def count(
        self, derived: Derived, groups: Sequence[list[Term]], beside: list[str]
    ) -> list[Counts]:
        found = []
        for terms in groups:
            words = [term.word for term in terms]
            tokens = [t.word.replace(" ", "_") if "_" in t.typed else t.word for t in terms]
            staged = self.unigrams.parquets, self.bigrams.parquets * any(" " in w for w in words)
            rows = StoredRows((derived.get(_yearly_counts, *staged, self.timeline.points, tokens),))
            bigrams = bigram_files(derived, self.bigrams.parquets, words, beside)
            together = derived.query("Counting co-occurrences", self.periods.cooccurrences(bigrams))
            facts = derived.get(_book_facts, self, words, rows) / _FACTS
            found.append(Counts(words, rows, [facts], bigrams, [together]))
            beside = beside + words
        return found

    def cooccurrences(self, counts: Counts, words: list[str], periods: Periods) -> object:
        """A relation that holds at least the co-occurrences of these words with any other."""
        if periods == self.periods or not counts.bigrams:
            return counts.cooccurrences
        given = {"bigrams": counts.bigrams, "words": numbered("word", words)}
        return periods.cooccurrences(Query("queries/bigrams_of", **given))

    def why_unseen(self, word: str) -> str:
        if word.count(" ") > 1:
            return f'"{word}" has more than two words, so the books have no series for it'
        if self.language == "en" and ("-" in word[1:-1] or "'" in word):
            return f'"{word}" has no series: Google splits words at hyphens and apostrophes'
        if not (shards := self.shards_for(word)).cover(word):
            return f'"{word}" is not in the loaded books: {shards.shortfall()}'
        return f'"{word}" is not in the books'

    def shards_for(self, word: str) -> Shards:
        return self.bigrams if " " in word else self.unigrams

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        years = enumerate(zip(self.totals, self.timeline.is_in_window, strict=True), 1)
        return {
            "years": [
                {
                    "year": year,
                    "total_matches": total,
                    "is_in_window": is_used,
                    "position": position,
                }
                for position, ((year, total), is_used) in years
            ],
            "shards": [
                {"n": s.n, "loaded": len(s.names), "expected": s.expected, "names": s.names}
                for s in self._shards
                if s.names
            ],
        }

    @classmethod
    def coverage(cls, manifest: Manifest) -> Iterator[Coverage]:
        corpus = manifest.fact("corpus")
        detail = corpus and f"{corpus} of {manifest.fact('release')}"
        for shards in (Shards.of(manifest, n) for n in (1, 2)):
            expected = shards.expected if shards.names else None
            yield Coverage(f"{shards.n}grams", len(shards.names), expected, detail=detail)
        yield Coverage("totals", len(manifest.of_kind("totals")[:1]), 1, detail=detail)


@step("Building yearly series", "derive/unigram_years", "derive/bigram_years")
def _yearly_counts(
    work: Work, unigrams: list[Path], bigrams: list[Path], years: list[int], tokens: list[str]
) -> None:
    """A 1-gram with underscores stands in for its spaced form, where that is no 2-gram."""

    def add(
        name: str, staged: list[Path], terms: dict[int, str], counts: Array, seen: Mask
    ) -> None:
        table = pa.table({"position": list(terms), "token": strings(list(terms.values()))})
        if terms and staged:
            with work.run(Query(name, staged=staged, terms=table)) as rows:
                for batch in rows.to_arrow_reader(BATCH_ROWS):
                    add_counts(counts, batch, np.array(years, int))
                    seen[batch[0].to_numpy()] = True

    def runs() -> Iterator[tuple[Mask, Array]]:
        for run in chunks(len(tokens), len(years), work.memory // 32):
            wanted = dict(enumerate(tokens[at] for at in run))
            counts, is_seen = np.zeros((len(run), len(years)), np.int64), np.zeros(len(run), bool)
            spaced = {at: token.replace("_", " ") for at, token in wanted.items()}
            two_words = {at: token for at, token in spaced.items() if token.count(" ") == 1}
            add("derive/bigram_years", bigrams, two_words, counts, is_seen)
            single = {at: t for at, t in wanted.items() if " " not in t and not is_seen[at]}
            add("derive/unigram_years", unigrams, single, counts, is_seen)
            yield is_seen, counts if is_seen.all() else counts[is_seen]

    StoredRows.write(work.out, runs())


@step("Describing terms")
def _book_facts(work: Work, books: Books, words: list[str], rows: Rows) -> None:
    terms = list(zip(words, rows.has.tolist(), strict=True))
    unseen = [None if is_seen else books.why_unseen(word) for word, is_seen in terms]

    def why_no_bigrams(word: str) -> str | None:
        if books.bigrams.files and " " in word:
            return f'"{word}" has more than one word, so no 2-gram holds it beside another'
        return None if books.bigrams.cover(word) else books.bigrams.shortfall()

    in_window = Series(rows, books.timeline).all_sums()
    in_all = np.concatenate([rows.take(run).sum(axis=1, dtype=np.int64) for run in rows.runs()])
    facts = {
        "word": strings(words),
        "stem": strings(stems(words, books.language)),
        "match_count": pa.array(in_window, mask=~(rows.has & books.timeline.used.any())),
        "all_matches": pa.array(in_all, mask=~rows.has),
        "has_all_bigrams": np.array([" " not in w and books.bigrams.cover(w) for w in words], bool),
        "is_partial": np.array([s and not books.shards_for(w).cover(w) for w, s in terms], bool),
        "books_reason": strings(unseen),
        "bigrams_reason": strings(
            [why_no_bigrams(w) or why for w, why in zip(words, unseen, strict=True)]
        ),
    }
    pq.write_table(pa.table(facts), work.out / _FACTS)
