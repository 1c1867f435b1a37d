"""Which article a title means, which articles are the most viewed, and a term's senses."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.scoring.columns import numbered, strings
from wordtide.scoring.folding import FOLDING_MACRO, folding_values
from wordtide.scoring.sources import Batch, Views
from wordtide.terms.wikis import NOT_AN_ARTICLE, SCRIPT, main_pages, upper_cased
from wordtide.terms.words import Language
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.derived import Derived, Work, step
from wordtide.warehouse.folder import staged_path

# Ranking every title of every day each night would cost as much as the first build. So each batch
# of days names its most viewed titles once, and an article's rank comes from those lists.
TITLES_PER_BATCH = 500_000
MIN_SETTLED_MONTHS = 6
MAX_CANDIDATE_SENSES = 12
_COLUMNS = {
    "page": {"page_id": "bigint", "title": "varchar", "is_redirect": "boolean"},
    "redirect": {"page_id": "bigint", "target": "varchar"},
    "pagelinks": {"page_id": "bigint", "target": "varchar", "target_id": "bigint"},
    "linktarget": {"target_id": "bigint", "title": "varchar"},
}


@dataclass(frozen=True)
class Articles:
    redirects: Path | None
    popular: Path
    titles: Path | None  # of derive/known_titles

    @property
    def redirect_relation(self) -> Sql:
        return redirect_relation(self.redirects)

    def most_viewed(self, count: int) -> list[str]:
        batches = pq.ParquetFile(self.popular).iter_batches(max(count, 1), columns=["article"])
        return next((batch[0].to_pylist() for batch in batches), [])[:count]


def redirect_relation(file: Path | None) -> Sql:
    return sql.parquet([file]) if file else sql.no_rows(title="varchar", article="varchar")


def served_views(work: Work, batch: Batch) -> Sql:
    """The staged rows of a batch, each file cut to the days that it serves."""
    alike: dict[tuple[bool, tuple[str, ...]], list[str]] = {}
    for file, days in batch.days_by_file.items():
        cut = tuple(days) if file in batch.partly_used else ()
        alike.setdefault((file in batch.upper_cased, cut), []).append(file)
    parts = [
        sql.nested(
            "derive/served_views",
            staged=work.staged(files),
            days=list(map(date.fromisoformat, days)),
            serves_all=not days,
            is_format_1=is_upper_cased,
        )
        for (is_upper_cased, days), files in alike.items()
    ]
    return Sql(f"({' union all '.join(parts)})")


def upper_cased_letters(wiki: str) -> pa.Table:
    """The relation `letters`, by which titles are found in the files of format 1."""
    letters = upper_cased(wiki)
    return pa.table({"letter": strings([*letters]), "upper_case": strings([*letters.values()])})


def articles_of(
    derived: Derived, views: Views, language: Language, lexicon_size: int, is_lexicon: bool
) -> Articles:
    """`is_lexicon` says that the most viewed articles are the commonest words."""
    redirects = None
    if {"page", "redirect"} <= views.wiki.keys():
        tables = {name: views.wiki[name] for name in ("page", "redirect")}
        redirects = derived.get(_redirects, tables) / "redirects.parquet"
    size = max(TITLES_PER_BATCH, 2 * lexicon_size)
    ranked = views.batches(in_window_only=True)
    # An article that joins the list must be read from every staged day. So where the list need not
    # be exact, it leaves out the running month, and changes only once a month.
    settled = [batch for batch in ranked if batch.days[0][:7] < views.days[-1].day[:7]]
    if not is_lexicon and len(settled) >= MIN_SETTLED_MONTHS:
        ranked = settled
    batches = derived.map(_batch_titles, [(batch, size) for batch in ranked])
    pages = {name: file for name, file in views.wiki.items() if name == "page"}
    popular = derived.get(_popular, batches, redirects, pages, language.wiki) / "popular.parquet"
    titles = derived.get(_known_titles, popular, redirects, pages, language) / "titles.parquet"
    return Articles(redirects, popular, titles)


def _wiki_tables(work: Work, files: dict[str, str]) -> dict[str, Sql]:
    return {
        name: work.staged([files[name]]) if name in files else sql.no_rows(**columns)
        for name, columns in _COLUMNS.items()
    }


@step("Following redirects", "derive/redirects")
def _redirects(work: Work, wiki: dict[str, str]) -> None:
    with work.connect() as connection:
        query = sql.filled("derive/redirects", **_wiki_tables(work, wiki))
        sql.copy_to(connection, query, work.out / "redirects.parquet")


@step("Counting views", "derive/batch_titles", "derive/served_views")
def _batch_titles(work: Work, batch: Batch, size: int) -> None:
    with work.connect() as connection:
        query = sql.filled("derive/batch_titles", served=served_views(work, batch), size=size)
        sql.copy_to(connection, query, work.out / "titles.parquet")


@step("Ranking articles", "derive/popular_articles")
def _popular(
    work: Work, batches: list[Path], redirects: Path | None, pages: dict[str, str], wiki: str
) -> None:
    titles = sql.parquet(batch / "titles.parquet" for batch in batches)
    none = sql.no_rows(title="varchar", is_upper_cased="boolean", views="bigint")
    query = sql.filled(
        "derive/popular_articles",
        batch_titles=titles if batches else none,
        redirects=redirect_relation(redirects),
        main_pages=main_pages(wiki),
        script=SCRIPT,
        not_an_article=NOT_AN_ARTICLE,
        **_wiki_tables(work, pages),
    )
    with work.connect(letters=upper_cased_letters(wiki)) as connection:
        sql.copy_to(connection, query, work.out / "popular.parquet")


@step("Listing titles", "derive/known_titles", FOLDING_MACRO)
def _known_titles(
    work: Work, popular: Path, redirects: Path | None, pages: dict[str, str], language: Language
) -> None:
    relations = {"popular": sql.parquet([popular]), "redirects": redirect_relation(redirects)}
    query = sql.filled("derive/known_titles", **relations, **_wiki_tables(work, pages))
    with work.connect() as connection:
        sql.define(connection, FOLDING_MACRO, **folding_values(language))
        sql.copy_to(connection, query, work.out / "titles.parquet")


def follow_redirects(derived: Derived, articles: Articles, titles: list[str]) -> list[str]:
    if not articles.redirects or not titles:
        return titles
    folder = derived.get(_term_articles, articles.redirects, titles)
    return json.loads((folder / "articles.json").read_bytes())


@step("Following redirects", "derive/term_articles")
def _term_articles(work: Work, redirects: Path, titles: list[str]) -> None:
    with work.connect(titles=numbered("title", titles)) as connection:
        query = sql.filled("derive/term_articles", redirects=redirect_relation(redirects))
        rows = connection.sql(query).fetchall()
    (work.out / "articles.json").write_text(json.dumps([article for (article,) in rows]))


def candidate_senses(
    derived: Derived, views: Views, articles: Articles, titles: list[str], listed: list[list[str]]
) -> list[list[str]]:
    """For each title, the articles that it may mean. `listed` holds those the user named."""
    folder = derived.get(_senses, views.wiki, articles, titles, listed)
    return json.loads((folder / "senses.json").read_bytes())


@step("Finding senses", "derive/senses")
def _senses(
    work: Work, wiki: dict[str, str], articles: Articles, titles: list[str], listed: list[list[str]]
) -> None:
    pages = pa.array([], pa.int64())
    if "page" in wiki:
        from wordtide.sources.mediawiki.staging import disambiguation_pages

        paths = {name: staged_path(work.warehouse, file) for name, file in wiki.items()}
        pages = pa.array(disambiguation_pages(paths["page"], paths.get("page_props")))
    positions = pa.array([at for at, named in enumerate(listed) for _ in named], pa.int32())
    named = strings([title for named in listed for title in named])
    query = sql.filled(
        "derive/senses",
        redirects=articles.redirect_relation,
        popular=sql.parquet([articles.popular]),
        most=MAX_CANDIDATE_SENSES,
        **_wiki_tables(work, wiki),
    )
    with work.connect(
        terms=numbered("title", titles),
        listed=pa.table({"position": positions, "title": named}),
        disambiguations=pa.table({"page_id": pages}),
    ) as connection:
        senses: list[list[str]] = [[] for _ in titles]
        for position, article in connection.sql(query).fetchall():
            senses[position].append(article)
    (work.out / "senses.json").write_text(json.dumps(senses))
