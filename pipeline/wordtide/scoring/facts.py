"""What is known of each term besides its vectors: its counts, and why a signal is missing."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.scoring.columns import strings
from wordtide.scoring.embeddings import window_matches
from wordtide.scoring.series import YearlySeries
from wordtide.scoring.sources import Books, Shards, Views
from wordtide.terms.stems import stems
from wordtide.warehouse.arrays import Mask, Rows, chunks
from wordtide.warehouse.derived import Work, step

MIN_POINTS = 2
FACTS = "facts.parquet"


def read_facts(files: Iterable[Path]) -> pa.Table:
    return pa.concat_tables(pq.ParquetFile(file).read() for file in files)


def why_no_books(books: Books) -> str | None:
    if not books.is_loaded:
        return "no Google Books n-grams are loaded"
    if not books.axis.years:
        return "no total counts are loaded for the books"
    if books.axis.used.sum() < MIN_POINTS:
        return f"fewer than {MIN_POINTS} years in the window have a total"
    return None


def why_no_views(views: Views) -> str | None:
    if not views.days:
        return "no page views are loaded"
    if views.used.sum() < MIN_POINTS:
        return f"fewer than {MIN_POINTS} days in the window are usable"
    return None


def _series_reasons(
    absent: str | None,
    words: list[str],
    has: Mapping[str, Mask],
    signals: tuple[str, str, str],
    why_unseen: Callable[[int], str],
) -> list[str | None]:
    """`signals` are one source's counts, series and vectors. One that `has` lacks is not missed."""
    is_seen, varies, has_wobble = (has.get(name, np.ones(len(words), bool)) for name in signals)
    kind = "yearly" if signals[2] == "books" else "daily"

    def reason(at: int, word: str) -> str | None:
        if absent or not is_seen[at]:
            return absent or why_unseen(at)
        if not varies[at]:
            return f'"{word}" has a flat {kind} series in the window'
        return (
            None if has_wobble[at] else f'"{word}" has too little data for comovement_{signals[2]}'
        )

    return [reason(at, word) for at, word in enumerate(words)]


def books_reasons(
    absent: str | None, books: Books, words: list[str], has: Mapping[str, Mask]
) -> list[str | None]:
    signals = ("book_counts", "book_series", "books")
    return _series_reasons(absent, words, has, signals, lambda at: _why_unseen(books, words[at]))


def views_reasons(
    absent: str | None, words: list[str], articles: list[str], has: Mapping[str, Mask]
) -> list[str | None]:
    def why_unseen(at: int) -> str:
        return f'"{words[at]}" has no article: {articles[at]} has no page views'

    return _series_reasons(absent, words, has, ("view_counts", "view_series", "views"), why_unseen)


def _shards_for(books: Books, word: str) -> Shards:
    return books.bigrams if " " in word else books.unigrams


def _why_unseen(books: Books, word: str) -> str:
    if word.count(" ") > 1:
        return f'"{word}" has more than two words, so the books have no series for it'
    if books.language == "en" and ("-" in word[1:-1] or "'" in word):
        return f'"{word}" has no series: Google splits words at hyphens and apostrophes'
    shards = _shards_for(books, word)
    if not shards.cover(word):
        return f'"{word}" is not in the loaded books: {shards.shortfall()}'
    return f'"{word}" is not in the books'


@step("Describing terms")
def book_facts(
    work: Work, books: Books, words: list[str], rows: dict[str, Rows], composed: Path | None
) -> None:
    counts, count = rows["book_counts"], len(words)
    has = {name: signal.has for name, signal in rows.items()}
    is_seen, has_context = counts.has, has.get("context", np.ones(count, bool))
    phrases = set(json.loads(composed.read_bytes())) if composed else set()

    def bigrams_reason(at: int, word: str) -> str | None:
        if books.bigrams.files and " " in word:
            return f'"{word}" has more than one word, so no 2-gram holds it beside another'
        if not books.bigrams.cover(word):
            return books.bigrams.shortfall()
        return None if is_seen[at] else _why_unseen(books, word)

    def context_reason(at: int, word: str) -> str | None:
        if books.bigrams.files and has_context[at]:
            return None
        return bigrams_reason(at, word) or f'"{word}" has too few 2-grams for context'

    is_partial = [
        bool(s) and not _shards_for(books, w).cover(w) for w, s in zip(words, is_seen, strict=True)
    ]
    runs = chunks(count, counts.width)
    all_matches = np.concatenate([counts.take(run).sum(axis=1, dtype=np.int64) for run in runs])
    reasons = {"bigrams": bigrams_reason, "context": context_reason}
    facts = {
        "word": strings(words),
        "stem": strings(stems(words, books.language)),
        "match_count": pa.array(
            window_matches(YearlySeries(counts, books.axis)),
            mask=~(is_seen & books.axis.used.any()),
        ),
        "all_matches": pa.array(all_matches, mask=~is_seen),
        "has_all_bigrams": np.array([" " not in w and books.bigrams.cover(w) for w in words], bool),
        "is_partial": np.array(is_partial, bool),
        "is_composed": np.array([word in phrases for word in words], bool),
        "books_reason": strings(books_reasons(why_no_books(books), books, words, has)),
        **{
            f"{source}_reason": strings([reason(at, word) for at, word in enumerate(words)])
            for source, reason in reasons.items()
        },
    }
    pq.write_table(pa.table(facts), work.out / FACTS)


@step("Describing terms")
def view_facts(
    work: Work,
    absent: str | None,
    names: dict[str, list[str]],
    other_titles: list[list[str]],
    rows: dict[str, Rows],
    senses: Path | None,
) -> None:
    """`names` holds each term's word, title and article."""
    words, has = names["word"], {name: signal.has for name, signal in rows.items()}
    titles = json.loads(senses.read_bytes()) if senses else [None] * len(words)
    facts = {
        **{name: strings(values) for name, values in names.items()},
        "other_titles": pa.array(other_titles, pa.list_(pa.string())),
        "has_views": has["view_counts"],
        "views_reason": strings(views_reasons(absent, words, names["article"], has)),
        "senses": pa.array(titles, pa.list_(pa.string())),
    }
    pq.write_table(pa.table(facts), work.out / FACTS)
