"""The formats that ingest knows. Outside code adds one by appending its recogniser."""

from collections.abc import Callable
from pathlib import Path

from wordtide.settings import Sources
from wordtide.sources.dump import Dump
from wordtide.sources.mediawiki.names import wiki_table
from wordtide.sources.ngrams.names import ngram_dump
from wordtide.sources.pageviews.names import view_dump

# Each says what a file is, from its published name and the folders above it, or gives None.
FORMATS: list[Callable[[Path, Sources], Dump | None]] = [view_dump, ngram_dump, wiki_table]


def recognise(path: Path, sources: Sources = Sources()) -> Dump | None:
    """The dump at `path`, or None for a file that wordtide does not use."""
    try:
        return next(filter(None, (recogniser(path, sources) for recogniser in FORMATS)), None)
    except ValueError:  # digits that are no date
        return None
