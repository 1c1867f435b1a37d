"""Commands for looking after a warehouse."""

from typing import Annotated

import typer

from wordtide.cli import options
from wordtide.cli.options import DEFAULT_WAREHOUSE, Format, WarehouseOption
from wordtide.cli.output import print_rows
from wordtide.errors import WordtideError
from wordtide.system.progress import Progress
from wordtide.text import counted
from wordtide.warehouse.builds import roll_back
from wordtide.warehouse.folder import Warehouse

# A day's file is sometimes a week late.
MAX_AGE = 8


def nightly(
    scheduler: options.SchedulerOption = None, warehouse: WarehouseOption = DEFAULT_WAREHOUSE
) -> None:
    """Download new days if that is set up, then ingest, score, check, publish and prune.

    A file that fails does not hold back the others, but makes the exit status 1.

    \b
    Example:
      wordtide nightly --warehouse /srv/wordtide
    """
    from wordtide.build.nightly import nightly

    if failures := nightly(Warehouse(warehouse), Progress(), scheduler).failures:
        raise WordtideError(f"Finished, but with {counted(len(failures), 'failure')}: see above.")


def status(
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Exit with 1 after a failed run, or if the build is stale or old."
        ),
    ] = False,
    max_age: Annotated[
        int | None,
        typer.Option(
            metavar="DAYS",
            min=0,
            help=f"--check, allowing the last run and newest views this age. Default: {MAX_AGE}.",
        ),
    ] = None,
    format: options.FormatOption = Format.table,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Show coverage by source, damaged files, the published build and the last run.

    \b
    Example:
      wordtide status --format json
      wordtide status --check --max-age 3
    """
    from wordtide.build.status import StatusRow, problems, status

    rows = status(Warehouse(warehouse))
    print_rows(StatusRow._fields, rows, format)
    found = problems(rows, MAX_AGE if max_age is None else max_age)
    if found and (check or max_age is not None):
        raise WordtideError("\n".join(f"{problem}." for problem in found))


def rollback(warehouse: WarehouseOption = DEFAULT_WAREHOUSE) -> None:
    """Publish the previous build again. It stays until the inputs change.

    \b
    Example:
      wordtide rollback
    """
    progress = Progress()
    name = roll_back(Warehouse(warehouse), progress)
    progress.say(f"Published {name} again. It stays until the inputs change.")


def forget(
    targets: Annotated[
        list[str], typer.Argument(help="Dump names, paths, days (2012-10-29) or quoted patterns.")
    ],
    yes: Annotated[
        bool, typer.Option("--yes", help="Confirm a pattern, or that more may go than is named.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be removed, and stop.")
    ] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Remove dumps' staged data for good. An hour takes its whole day, so it needs --yes.

    \b
    Example:
      wordtide forget pageviews-202101-user.bz2 2012-10-29
      wordtide forget 'pageviews-2021*' --yes
    """
    from wordtide.ingest.forget import forget

    forget(Warehouse(warehouse), targets, Progress(), yes, dry_run)
