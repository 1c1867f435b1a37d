"""The subcommands of `wordtide`."""

import sys
import warnings
from typing import Annotated

import typer

from wordtide.cli import asking, building, download, evaluating, operating, sharing
from wordtide.system.version import __version__
from wordtide.text import printable

app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (
    building.ingest,
    building.score,
    operating.nightly,
    operating.status,
    operating.rollback,
    operating.forget,
    asking.related,
    asking.pair,
    asking.pairs,
    asking.match,
    asking.drift,
    evaluating.evaluate,
    sharing.report,
    sharing.export,
):
    app.command()(command)
# A query may begin with a comment, which looks like an option.
app.command(context_settings={"ignore_unknown_options": True})(asking.sql)
app.add_typer(download.download)


def _show_warning(message: Warning | str, *details: object, **more: object) -> None:
    print(printable(f"Note: {message}."), file=sys.stderr)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"wordtide {__version__}")
        raise typer.Exit


@app.callback()
def wordtide(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Word relatedness from Google Books Ngram and Wikipedia page view dumps.

    \b
    Example:
      wordtide ingest && wordtide score && wordtide related gold
    """
    warnings.showwarning = _show_warning
