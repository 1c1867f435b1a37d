"""Everything about a group of terms: series, vectors, bigrams and facts.

A build has two cohorts: the commonest words, on which the models are fitted, and the terms that
only vocabularies name. A query about a word outside the lexicon makes a third in the same way.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from wordtide.kernels.metrics import Metric
from wordtide.scoring import embeddings, facts
from wordtide.scoring.articles import Articles, candidate_senses, follow_redirects
from wordtide.scoring.bigrams import Periods, bigram_files, cooccurrence_file
from wordtide.scoring.books import yearly_counts
from wordtide.scoring.embeddings import BookModels
from wordtide.scoring.lexicon import Terms
from wordtide.scoring.senses import sense_series
from wordtide.scoring.series import DailySeries, Prepared, YearlySeries, prepared_series
from wordtide.scoring.sources import Books, Views
from wordtide.scoring.titles import article_of, typed_title
from wordtide.scoring.views import Pieces, daily_counts, read_pieces
from wordtide.terms.words import Language
from wordtide.warehouse.arrays import Array, Rows, chunks
from wordtide.warehouse.derived import Derived, Work, step


@dataclass(frozen=True)
class Basis:
    """What a cohort is worked out from."""

    books: Books
    views: Views
    periods: Periods
    metric: Metric
    signals: list[str]  # those that the data allow and the chosen measures need
    articles: Articles
    book_models: BookModels | None = None
    views_model: Path | None = None

    @property
    def language(self) -> Language:
        return Language(self.books.language, self.views.wiki_code)


@dataclass(frozen=True)
class BookSide:
    rows: dict[str, Rows]
    facts: Path
    bigrams: list[Path]
    cooccurrences: Path


@dataclass(frozen=True)
class ViewSide:
    rows: dict[str, Rows]
    facts: Path


@dataclass(frozen=True)
class Cohort:
    words: list[str]
    books: BookSide
    views: ViewSide

    @property
    def rows(self) -> dict[str, Rows]:
        return self.books.rows | self.views.rows


def joined_rows(*cohorts: dict[str, Rows]) -> dict[str, Rows]:
    """The cohorts' rows, end to end."""
    return {
        name: Rows(tuple(folder for rows in cohorts for folder in rows[name].folders))
        for name in cohorts[0]
    }


def fit_books(derived: Derived, basis: Basis, terms: Terms) -> tuple[Basis, BookSide]:
    """The books' side of the commonest words, and the models fitted on them."""
    books = basis.books
    series = YearlySeries(yearly_counts(derived, books, terms.tokens), books.axis)
    bigrams = bigram_files(derived, books, terms.words)
    vectors = {}
    if {"books", "context"} & set(basis.signals):
        models = embeddings.fit_book_models(
            derived, terms.words, books.language, series, bigrams, basis.signals
        )
        basis, vectors = replace(basis, book_models=models), models.vectors(models.refinement)
    return basis, _book_side(derived, basis, terms.words, series, bigrams, vectors, None)


def profile_books(
    derived: Derived, basis: Basis, terms: Terms, commonest: Cohort, others: list[str]
) -> BookSide:
    """The books' side of further terms. `others` are the lexicon's words so far."""
    books, models = basis.books, basis.book_models
    series = YearlySeries(yearly_counts(derived, books, terms.tokens), books.axis)
    bigrams = bigram_files(derived, books, terms.words, others)
    vectors, composed = {}, None
    if models:
        folder = derived.get(embeddings.book_vectors, models, terms.words, series, bigrams)
        if parts := {part for word in terms.words for part in embeddings.parts_of(word)}:
            known = _with_parts(derived, books, models, commonest, parts)
            own = models.vectors(folder)
            folder = derived.get(embeddings.composed_vectors, terms.words, own, series, *known)
            composed = folder / "composed.json"
        vectors = models.vectors(folder)
    return _book_side(derived, basis, terms.words, series, bigrams, vectors, composed)


def copied_books(derived: Derived, basis: Basis, cohorts: list[Cohort], ids: Array) -> BookSide:
    """The books' side of terms whose words these cohorts have, with other articles."""
    rows = joined_rows(*(cohort.books.rows for cohort in cohorts))
    folder = derived.get(_copied, rows, [cohort.books.facts for cohort in cohorts], ids)
    copies = {name: Rows((folder / name,)) for name in rows}
    return BookSide(copies, folder / facts.FACTS, [], cooccurrence_file(derived, [], basis.periods))


@step("Copying terms")
def _copied(work: Work, rows: dict[str, Rows], described: list[Path], ids: Array) -> None:
    for name, each in rows.items():
        Rows.write(work.out / name, (each.found(ids[run]) for run in chunks(len(ids), each.width)))
    pq.write_table(facts.read_facts(described).take(ids), work.out / facts.FACTS)


def _with_parts(
    derived: Derived, books: Books, models: BookModels, commonest: Cohort, parts: set[str]
) -> tuple[list[str], dict[str, Rows], YearlySeries]:
    """The commonest words and any other words of phrases, with their vectors and series."""
    words = sorted(parts - set(commonest.words))
    counts = yearly_counts(derived, books, words)
    bigrams = bigram_files(derived, books, words, commonest.words)
    series = YearlySeries(counts, books.axis)
    folder = derived.get(embeddings.book_vectors, models, words, series, bigrams)
    vectors = joined_rows(models.vectors(models.refinement), models.vectors(folder))
    all_series = YearlySeries(commonest.rows["book_counts"] + counts, books.axis)
    return commonest.words + words, vectors, all_series


def _book_side(
    derived: Derived,
    basis: Basis,
    words: list[str],
    series: YearlySeries,
    bigrams: list[Path],
    vectors: dict[str, Rows],
    composed: Path | None,
) -> BookSide:
    rows = {"book_counts": series.counts, **vectors}
    if "book_series" in basis.signals:
        rows["book_series"] = Rows((derived.get(prepared_series, Prepared(series, basis.metric)),))
    described = derived.get(facts.book_facts, basis.books, words, rows, composed) / facts.FACTS
    return BookSide(rows, described, bigrams, cooccurrence_file(derived, bigrams, basis.periods))


@dataclass(frozen=True)
class Wanted:
    """The articles that a cohort's terms stand for."""

    terms: Terms
    articles: list[str]
    senses: list[list[str]]

    @classmethod
    def of(cls, derived: Derived, basis: Basis, terms: Terms) -> "Wanted":
        senses = []
        if "sense_series" in basis.signals:
            senses = candidate_senses(
                derived, basis.views, basis.articles, terms.titles, terms.senses
            )
        return cls(terms, follow_redirects(derived, basis.articles, terms.titles), senses)

    @property
    def sense_articles(self) -> list[str]:
        return [article for articles in self.senses for article in articles]


def read_views(
    derived: Derived, basis: Basis, wanted: list[Wanted], also: list[str], is_kept: bool = True
) -> Pieces:
    """One pass over the staged views serves all cohorts."""
    articles = also + [a for each in wanted for a in each.articles + each.sense_articles]
    return read_pieces(derived, basis.views, basis.articles.redirects, articles, is_kept)


def view_rows(derived: Derived, basis: Basis, series: DailySeries) -> dict[str, Rows]:
    rows = {"view_counts": series.counts}
    if "view_series" in basis.signals:
        rows["view_series"] = Rows((derived.get(prepared_series, Prepared(series, basis.metric)),))
    if basis.views_model:
        rows["views"] = Rows((derived.get(embeddings.view_vectors, basis.views_model, series),))
    return rows


def daily_series(
    derived: Derived, basis: Basis, pieces: Pieces, articles: list[str]
) -> DailySeries:
    if not pieces.batches:
        return DailySeries(Rows((derived.get(_no_rows, len(articles)),)), basis.views)
    return DailySeries(daily_counts(derived, pieces, articles), basis.views)


@step("Building daily series")
def _no_rows(work: Work, count: int) -> None:
    Rows.write(work.out, [(np.zeros(count, bool), np.zeros((0, 0), np.int32))])


def profile_views(derived: Derived, basis: Basis, wanted: Wanted, pieces: Pieces) -> ViewSide:
    rows = view_rows(derived, basis, daily_series(derived, basis, pieces, wanted.articles))
    titles = None
    if "sense_series" in basis.signals:
        series = daily_series(derived, basis, pieces, wanted.sense_articles)
        folder = derived.get(sense_series, wanted.senses, Prepared(series, basis.metric))
        rows |= {f"sense_{name}": Rows((folder / name,)) for name in ("series", "counts")}
        titles = folder / "titles.json"
    names = {"word": wanted.terms.words, "title": wanted.terms.titles, "article": wanted.articles}
    others = [
        [t.title for t in known if article_of(typed_title(t.title, known) or "", known) != article]
        for known, article in zip(wanted.terms.known, wanted.articles, strict=True)
    ]
    absent = facts.why_no_views(basis.views)
    described = derived.get(facts.view_facts, absent, names, others, rows, titles)
    return ViewSide(rows, described / facts.FACTS)
