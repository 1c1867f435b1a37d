"""Which article a title means, which articles are the most viewed, and a term's senses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.terms.folding import folding_values
from wordtide.terms.wikis import NOT_AN_ARTICLE, SCRIPT, main_pages, upper_cased
from wordtide.terms.words import Language
from wordtide.warehouse import sql
from wordtide.warehouse.columns import numbered, read_table, strings
from wordtide.warehouse.derived import Derived, Work, step
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.sql import Query

MAX_CANDIDATE_SENSES = 12
_NOT_LOADED = {
    "page": sql.no_rows(page_id="bigint", title="varchar", is_redirect="boolean"),
    "pagelinks": sql.no_rows(page_id="bigint", target="varchar", target_id="bigint"),
    "linktarget": sql.no_rows(target_id="bigint", title="varchar"),
}
_NO_REDIRECTS = sql.no_rows(title="varchar", article="varchar")
_NO_TITLES = sql.no_rows(title="varchar", is_upper_cased="boolean", views="bigint")


@dataclass(frozen=True)
class Articles:
    tables: dict[str, Path]  # MediaWiki's, as staged
    redirects: Path | None
    popular: Path
    titles: Path | None  # of derive/known_titles

    @classmethod
    def of(
        cls, derived: Derived, manifest: Manifest, language: Language, viewed: list[Path]
    ) -> Self:
        """`viewed` hold the most viewed titles of each batch of days."""
        tables = {
            name: manifest.name_of(receipt) for name, receipt in manifest.wiki_tables().items()
        }
        page, redirects = tables.get("page", _NOT_LOADED["page"]), None
        if {"page", "redirect"} <= tables.keys():
            query = Query("derive/redirects", page=page, redirect=tables["redirect"])
            redirects = derived.query("Following redirects", query)
        known = {"page": page, "redirects": redirects or _NO_REDIRECTS}
        query = Query(
            "derive/popular_articles",
            batch_titles=viewed or _NO_TITLES,
            letters=_upper_cased_letters(language.wiki),
            main_pages=main_pages(language.wiki),
            script=SCRIPT,
            not_an_article=NOT_AN_ARTICLE,
            **known,
        )
        popular = derived.query("Ranking articles", query)
        query = Query("derive/known_titles", popular=popular, **known, **folding_values(language))
        return cls(tables, redirects, popular, derived.query("Listing titles", query))

    def spellings(self, wiki: str) -> dict[str, object]:
        """The relations by which the titles that count for an article are found."""
        return {"redirects": self.redirects or _NO_REDIRECTS, "letters": _upper_cased_letters(wiki)}

    def most_viewed(self, count: int) -> list[str]:
        batches = pq.ParquetFile(self.popular).iter_batches(max(count, 1), columns=["article"])
        return next((batch[0].to_pylist() for batch in batches), [])[:count]

    def reached_from(self, derived: Derived, titles: list[str]) -> list[str]:
        if not self.redirects or not titles:
            return titles
        given = {"titles": numbered("title", titles), "redirects": self.redirects}
        file = derived.query("Following redirects", Query("derive/term_articles", **given))
        return read_table(file)["article"].to_pylist()

    def senses(self, derived: Derived, titles: list[str], listed: list[tuple[str, ...]]) -> Path:
        """For each title, the articles that it may mean. `listed` holds those the user named."""
        positions = pa.array([at for at, named in enumerate(listed) for _ in named], pa.int32())
        named = strings([title for named in listed for title in named])
        marked = derived.get(_disambiguations, *map(self.tables.get, ("page", "page_props")))
        query = Query(
            "derive/senses",
            terms=numbered("title", titles),
            listed=pa.table({"position": positions, "title": named}),
            disambiguations=marked / "pages.parquet",
            redirects=self.redirects or _NO_REDIRECTS,
            popular=self.popular,
            most=MAX_CANDIDATE_SENSES,
            **(_NOT_LOADED | self.tables),
        )
        return derived.query("Finding senses", query)


def _upper_cased_letters(wiki: str) -> pa.Table:
    letters = upper_cased(wiki)
    return pa.table({"letter": strings([*letters]), "upper_case": strings([*letters.values()])})


@step("Finding senses")
def _disambiguations(work: Work, page: Path | None, props: Path | None) -> None:
    pages = pa.array([], pa.int64())
    if page:
        from wordtide.sources.mediawiki.staging import disambiguation_pages

        pages = pa.array(disambiguation_pages(work.locate(page), props and work.locate(props)))
    pq.write_table(pa.table({"page_id": pages}), work.out / "pages.parquet")
