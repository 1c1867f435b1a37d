"""Commands that write to the warehouse."""

from pathlib import Path
from typing import Annotated

import typer

from wordtide.cli.options import DEFAULT_WAREHOUSE, SchedulerOption, WarehouseOption
from wordtide.errors import UsageError, did_you_mean
from wordtide.system.progress import Progress
from wordtide.terms.corpora import CORPORA, corpus_named
from wordtide.warehouse.folder import Warehouse


def ingest(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders. Default: the warehouse's dumps folder."),
    ] = None,
    corpus: Annotated[
        str | None, typer.Option(help="The corpus of 2020 Ngram files, if no folder names it.")
    ] = None,
    accept_loss: Annotated[
        bool,
        typer.Option(
            "--accept-loss", help="Replace a staged dump even by one that holds much less."
        ),
    ] = False,
    scheduler: SchedulerOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Convert new and changed dumps to staged Parquet.

    \b
    Example:
      wordtide ingest ~/dumps/20200217/eng ~/dumps/pageview_complete
    """
    from wordtide.ingest import stage
    from wordtide.ingest.replacing import ANY_LOSS, USUAL_LOSS
    from wordtide.warehouse.cluster import open_workers
    from wordtide.warehouse.runs import recorded

    if corpus and not corpus_named(corpus):
        raise UsageError(f"There is no corpus {corpus}.{did_you_mean(corpus, CORPORA)}")
    paths = [path.expanduser() for path in paths or []]
    loss = ANY_LOSS if accept_loss else USUAL_LOSS
    folder, progress = Warehouse(warehouse), Progress()
    with recorded(folder, "ingest", progress) as run, open_workers(folder, scheduler) as workers:
        report = stage.ingest(folder, paths, workers, progress, corpus_named(corpus), loss)
        run.failures = report.failure_messages
    raise typer.Exit(1 if report.failures else 0)


def score(
    clean: Annotated[
        bool, typer.Option("--clean", help="Derive everything afresh from the staged data.")
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Publish even if staged data have gone missing.")
    ] = False,
    scheduler: SchedulerOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Build the series and scores, check them, and publish the database.

    \b
    Example:
      wordtide score
    """
    from wordtide.build import stage
    from wordtide.warehouse.cluster import open_workers
    from wordtide.warehouse.runs import recorded

    folder, progress = Warehouse(warehouse), Progress()
    with recorded(folder, "score", progress) as run, open_workers(folder, scheduler) as workers:
        run.published = stage.score(folder, workers, progress, clean, accept_loss)
