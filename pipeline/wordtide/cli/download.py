"""`wordtide download`: fetching dumps and ratings."""

from collections.abc import Callable
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from typing import Annotated, Any

import typer

from wordtide.cli.options import DEFAULT_WAREHOUSE, Format, FormatOption, WarehouseOption
from wordtide.cli.output import print_rows
from wordtide.errors import UsageError
from wordtide.system.progress import Progress
from wordtide.terms.corpora import CORPORA
from wordtide.warehouse.folder import Warehouse

download = typer.Typer(
    name="download",
    no_args_is_help=True,
    rich_markup_mode=None,
    help="""Fetch dumps and ratings into the warehouse. The size is shown first.

    \b
    Example:
      wordtide download ngrams --dry-run
    """,
)

DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="List the files and their size; fetch none.")
]
DiscardOption = Annotated[
    bool | None,
    typer.Option(
        "--discard/--keep", help="Stage each file, then delete it. Default: download.discard."
    ),
]
ContactOption = Annotated[
    str | None,
    typer.Option(help="Your e-mail or web address, for Wikimedia. Default: download.contact."),
]


@download.command()
def ngrams(
    release: Annotated[
        str | None, typer.Option(help="2009, 2012 or 2020. Default: the warehouse's, or 2020.")
    ] = None,
    corpus: Annotated[
        str | None, typer.Option(help="Such as ger. Default: the warehouse's, or its language's.")
    ] = None,
    n: Annotated[
        list[int] | None,
        typer.Option("--n", min=1, max=2, help="1 for words (the default), 2 for pairs; or both."),
    ] = None,
    shard: Annotated[
        list[str] | None,
        typer.Option(help="Only this shard: a number, or in 2012 a prefix. May be repeated."),
    ] = None,
    dry_run: DryRunOption = False,
    discard: DiscardOption = None,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Fetch a Google Books Ngram corpus and its yearly totals.

    \b
    Example:
      wordtide download ngrams --corpus eng --n 1 --n 2 --discard
    """
    from wordtide.sources.ngrams.download import Corpus, plan_ngrams

    folder = Warehouse(warehouse)
    chosen = Corpus(
        folder.settings.download.ngrams_url,
        _source(folder, "release", release) or 2020,
        _source(folder, "corpus", corpus) or _corpus_of(folder.settings.sources.language),
    )
    plan = partial(plan_ngrams, corpus=chosen, lengths=n or [1], shards=shard or [])
    _fetch(folder, plan, None, dry_run, discard, format)


@download.command()
def views(
    first: Annotated[datetime, typer.Option("--from", formats=["%Y-%m-%d"], help="First day.")],
    last: Annotated[
        datetime | None,
        typer.Option("--to", formats=["%Y-%m-%d"], help="Last day. Default: yesterday."),
    ] = None,
    contact: ContactOption = None,
    dry_run: DryRunOption = False,
    discard: DiscardOption = None,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Fetch Wikipedia page views, from the cheapest source for each period.

    \b
    Example:
      wordtide download views --from 2023-01-01 --to 2023-12-31 --discard
    """
    from wordtide.ingest.download import utc_today
    from wordtide.sources.pageviews.download import DAY, plan_views

    folder, today = Warehouse(warehouse), utc_today()
    days = first.date(), last.date() if last else today - DAY
    if days[0] > days[1]:
        raise UsageError(f"--from {days[0]} is after the last day, {days[1]}.")
    url = folder.settings.download.views_url
    plan = partial(plan_views, base_url=url, first=days[0], last=days[1], today=today)
    _fetch(folder, plan, _contact(folder, contact), dry_run, discard, format)


@download.command()
def wiki(
    senses: Annotated[
        bool, typer.Option("--senses", help="Also page_props, linktarget and pagelinks.")
    ] = False,
    day: Annotated[
        datetime | None,
        typer.Option(
            "--date",
            formats=["%Y-%m-%d", "%Y%m%d"],
            help="The run of this day. Default: the latest that has the files.",
        ),
    ] = None,
    contact: ContactOption = None,
    dry_run: DryRunOption = False,
    discard: DiscardOption = None,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Fetch the wiki's latest page and redirect tables, so that terms follow redirects.

    \b
    Example:
      wordtide download wiki --senses --contact you@example.org
    """
    from wordtide.sources.mediawiki.download import plan_wiki

    folder = Warehouse(warehouse)
    url = folder.settings.download.wiki_url
    plan = partial(plan_wiki, base_url=url, with_senses=senses, day=day and day.date())
    _fetch(folder, plan, _contact(folder, contact), dry_run, discard, format)


@download.command()
def ratings(
    dry_run: DryRunOption = False,
    format: FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Fetch the MTurk-287 and Miller-Charles 30 ratings into the warehouse's ratings folder.

    \b
    Example:
      wordtide download ratings && wordtide evaluate warehouse/ratings/*.txt
    """
    from wordtide.sources.web.ratings import plan_ratings

    folder = Warehouse(warehouse)
    plan = plan_ratings(folder.settings.download.ratings_url)
    _fetch(folder, lambda client, held: plan, None, dry_run, False, format)


def _as_setting(key: str, text: str | None) -> Any:
    """An option's value, held to the rules of the setting that it stands for."""
    from wordtide.settings import KEYS, checked

    try:
        return text and checked(text, KEYS[key])
    except ValueError as expected:
        raise UsageError(f"--{key.split('.')[1]} must be {expected}, not {text}.") from None


def _source(folder: Warehouse, key: str, option: str | None) -> Any:
    """The release or corpus: from the option, the settings or what is staged."""
    from wordtide.warehouse.manifest import Manifest

    given, chosen = _as_setting(f"sources.{key}", option), getattr(folder.settings.sources, key)
    if given and chosen and given != chosen:
        raise UsageError(f"--{key} is {given}, but settings.toml chooses {chosen}. Change one.")
    return given or chosen or Manifest(folder.staged).fact(key)


def _corpus_of(language: str | None) -> str:
    for corpus, code in CORPORA.items():
        if code == language or language in (None, "simple"):
            return corpus
    raise UsageError(f"Google has no corpus in the language {language}. Choose one with --corpus.")


def _contact(folder: Warehouse, option: str | None) -> str:
    from wordtide.ingest.download import wikimedia_contact

    return wikimedia_contact(folder, _as_setting("download.contact", option))


def _fetch(
    folder: Warehouse,
    make_plan: Callable[..., Any],
    contact: str | None,
    dry_run: bool,
    discard: bool | None,
    format: Format,
) -> None:
    """`make_plan` takes a client, and what the warehouse has as `held`."""
    from wordtide.ingest.download import Downloader
    from wordtide.ingest.holdings import holdings_of
    from wordtide.sources.web.client import Client
    from wordtide.warehouse.cluster import open_workers

    progress = Progress()
    discard = folder.settings.download.discard if discard is None else discard
    with nullcontext() if dry_run else folder.lock(), Client(contact) as client:
        held = holdings_of(folder)
        with progress.step("Asking the server"):
            plan = make_plan(client, held=held)
        job = Downloader(folder, plan, held, discard, progress)
        if dry_run:
            rows = ((str(r.path), r.likely_size, r.staged_size, r.url) for r in job.missing)
            print_rows(["file", "bytes", "staged_bytes", "url"], rows, format)
            return
        with open_workers(folder) as workers:
            failures = job.run(client, workers)
    raise typer.Exit(1 if failures else 0)
