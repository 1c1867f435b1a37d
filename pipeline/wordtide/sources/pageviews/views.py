"""The source `views`: the daily views of each term's article."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.kernels.formulas import Say
from wordtide.measures import MEASURES
from wordtide.signals.comovement import ComovementOfTraffic
from wordtide.signals.counts import Counts
from wordtide.signals.senses import Senses
from wordtide.signals.signal import Standardised
from wordtide.sources.mediawiki import titles as wiki
from wordtide.sources.mediawiki.articles import Articles
from wordtide.sources.pageviews.batches import Extracts, ViewsFile, batches_of, extract
from wordtide.sources.pageviews.calendar import Day, choose_days, timeline_of
from wordtide.sources.source import Coverage, Inputs, Source
from wordtide.terms.term import Term
from wordtide.terms.wikis import NOT_AN_ARTICLE, main_pages
from wordtide.terms.words import Language
from wordtide.text import counted
from wordtide.timeline import MIN_POINTS, Timeline
from wordtide.warehouse.arrays import Rows
from wordtide.warehouse.columns import read_table, strings
from wordtide.warehouse.derived import Derived, Work, step
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.sql import Query

# The most viewed articles stand for all articles.
REFERENCE_ARTICLES = 5000
# Ranking every title of every day each night would cost as much as the first build. So each batch
# of days names its most viewed titles once, and an article's rank comes from those lists.
TITLES_PER_BATCH = 500_000
MIN_SETTLED_MONTHS = 6
# A few articles cost less to read than a task does to start.
FEW_ARTICLES = 20_000
_FACTS = "facts.parquet"


@dataclass(frozen=True)
class Views(Source):
    name, title, is_by_title = "views", "Page views", True
    # The deviation was measured on eight years of views. Too few rated words have views to choose
    # their weight: this gives them about half the say of either signal from the books.
    signals = (
        Standardised("view_series", name),
        ComovementOfTraffic("views", name, say=Say(0.25, 0.15, is_steady=False)),
        Senses("sense_series", name),
    )

    days: list[Day]
    files: dict[str, ViewsFile]  # by receipt
    articles: Articles
    language: Language
    knows_senses: bool
    finds_senses: bool  # as a chosen measure needs them

    @classmethod
    def load(cls, derived: Derived, inputs: Inputs) -> Self:
        manifest, settings, language = inputs.manifest, inputs.settings, inputs.language
        receipts = manifest.views_of(language.wiki)
        files = {
            receipt.id: ViewsFile(
                manifest.name_of(receipt), len(receipt.days), "capitals" not in receipt.facts
            )
            for receipt in receipts
        }
        values = {"not_an_article": NOT_AN_ARTICLE, "main_pages": main_pages(language.wiki)}
        queries = [Query("derive/day_traffic", staged=f.path, **values) for f in files.values()]
        weighed = zip(
            files, map(read_table, derived.queries("Weighing days", queries)), strict=True
        )
        traffic = {id: dict(zip(*rows.to_pydict().values(), strict=True)) for id, rows in weighed}
        days = choose_days(receipts, settings.series.days, traffic)

        last_month = days[-1].day[:7] if days else ""
        ranked = batches_of([day for day in days if day.is_in_window], files, last_month)
        # An article that joins the list must be read from every staged day. So unless the list is
        # the lexicon, it leaves out the running month, and changes only once a month.
        settled = [batch for batch in ranked if batch.days[0] < last_month]
        if manifest.of_kind("1grams") and len(settled) >= MIN_SETTLED_MONTHS:
            ranked = settled
        size = max(TITLES_PER_BATCH, 2 * settings.lexicon.size)
        queries = [Query("derive/batch_titles", served=b.served, size=size) for b in ranked]
        articles = Articles.of(
            derived, manifest, language, derived.queries("Counting views", queries)
        )

        listed = (term.senses for terms in inputs.vocabularies.values() for term in terms)
        knows_senses = "page" in articles.tables or any(listed)
        needed = (MEASURES[name].signals or () for name in settings.score.measures or MEASURES)
        is_wanted = any("sense_series" in signals for signals in needed)
        return cls(days, files, articles, language, knows_senses, knows_senses and is_wanted)

    @cached_property
    def timeline(self) -> Timeline:
        return timeline_of(self.days)

    def why_absent(self) -> str | None:
        if not self.days:
            return "no page views are loaded"
        return super().why_absent() and f"fewer than {MIN_POINTS} days in the window are usable"

    def lacks(self) -> dict[str, str | None]:
        unknown = "no page dump is loaded, and no vocabulary lists senses"
        no_senses = self.why_absent() or (None if self.knows_senses else unknown)
        return super().lacks() | {"sense_series": no_senses}

    def commonest(self, derived: Derived, size: int) -> list[Term]:
        """Of articles that are one word, the more viewed."""
        terms: dict[str, Term] = {}
        for article in self.articles.most_viewed(2 * size):
            if len(terms) < size and (word := self.language.word_of(article)):
                terms.setdefault(word, Term(word, article, word))
        return list(terms.values())

    def reference(self, derived: Derived, commonest: Counts) -> Counts:
        articles = self.articles.most_viewed(REFERENCE_ARTICLES)
        return Counts(articles, self._extract(derived, articles).counts(derived, articles))

    def count(
        self, derived: Derived, groups: Sequence[list[Term]], beside: list[str]
    ) -> list[Counts]:
        """One pass over the staged views serves all the groups, and a build's reference too."""
        wanted = self.articles.most_viewed(REFERENCE_ARTICLES) if derived.is_kept else []
        named = []
        for terms in groups:
            known = wiki.titles_of(self.articles.titles, (term.word for term in terms))
            titles = [wiki.title_for(term, known, self.language) for term in terms]
            articles, file, senses = self.articles.reached_from(derived, titles), None, []
            if self.finds_senses and not self.why_absent():
                file = self.articles.senses(derived, titles, [term.senses for term in terms])
                senses = read_table(file)["article"].to_pylist()
            named.append(([term.word for term in terms], titles, articles, known, file, senses))
            wanted += articles + senses
        extracts, found = self._extract(derived, wanted), []
        for words, titles, articles, known, file, senses in named:
            rows = extracts.counts(derived, articles)
            facts = derived.get(_view_facts, words, titles, articles, known, rows) / _FACTS
            candidates = (file, extracts.counts(derived, senses)) if file else None
            found.append(Counts(words, rows, [facts], candidates=candidates))
        return found

    def _extract(self, derived: Derived, articles: list[str]) -> Extracts:
        by_year = len(articles) <= FEW_ARTICLES and not derived.is_kept
        batches = batches_of(
            self.days, self.files, self.days[-1].day[:7] if self.days else "", by_year
        )
        return extract(derived, batches, self.articles.spellings(self.language.wiki), articles)

    def titles(
        self, terms: Sequence[Term], places: Mapping[str, int], held: Counts
    ) -> dict[Term, str]:
        chosen = (t for t in terms if self.days and (t.title or not wiki.is_plain(t)))
        doubtful = {*chosen, *(term for term in terms if term.word not in places)}
        known, found = wiki.titles_of(self.articles.titles, (t.word for t in doubtful)), {}
        for term in doubtful:
            if term.word not in places:
                found[term] = wiki.title_for(term, known, self.language)
            elif title := wiki.chosen_title(term, known, self.language):
                stored = (
                    held.facts[name][places[term.word]].as_py() for name in ("title", "article")
                )
                if {title, wiki.article_of(title, known.get(term.word, ()))}.isdisjoint(stored):
                    found[term] = title
        return found

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        shown = ("day", "source", "reason", "is_in_window", "has_mobile", "other_sources")
        rows = [
            {name: getattr(day, name) for name in shown}
            | {
                "hours": day.hours if day.views else 0,
                "is_usable": day.reason is None,
                "total_views": day.views or None,
                "regime": day.regime if day.is_used else None,
                "position": position,
            }
            for position, day in enumerate(self.days, 1)
        ]
        return {"days": rows}

    @classmethod
    def coverage(cls, manifest: Manifest) -> Iterator[Coverage]:
        """Each kind of dump's days, out of those between its first and its last."""
        if not (hours := manifest.view_hours()):
            yield Coverage(cls.name, 0)
        for kind, days in sorted(hours.items()):
            first, last = min(days), max(days)
            spanned = (date.fromisoformat(last) - date.fromisoformat(first)).days + 1
            short = sum(len(seen) < 24 for seen in days.values())
            detail = f"{counted(short, 'day')} with hours missing" if short else None
            yield Coverage(kind, len(days), spanned, first, last, detail, bool(short))
        for table, receipt in manifest.wiki_tables().items():
            yield Coverage(table, 1, 1, last=receipt.facts["dumped"], detail=receipt.dumps[0].name)


@step("Describing terms")
def _view_facts(
    work: Work,
    words: list[str],
    titles: list[str],
    articles: list[str],
    known: wiki.Titles,
    rows: Rows,
) -> None:
    terms = list(zip(words, articles, rows.has.tolist(), strict=True))
    others = [wiki.other_titles(article, known.get(word, ())) for word, article, _ in terms]
    reasons = [
        None if is_seen else f'"{word}" has no article: {article} has no page views'
        for word, article, is_seen in terms
    ]
    facts = {
        "title": strings(titles),
        "article": strings(articles),
        "other_titles": pa.array(others, pa.list_(pa.string())),
        "has_views": rows.has,
        "views_reason": strings(reasons),
    }
    pq.write_table(pa.table(facts), work.out / _FACTS)
