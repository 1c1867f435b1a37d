"""A list of terms: given outright, as a file, or as the name of a vocabulary."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wordtide.build.lexicon import TOP, read_named, typed_term, vocabulary_files
from wordtide.errors import WordtideError, did_you_mean
from wordtide.inputs.layout import Layout
from wordtide.inputs.tables import Table
from wordtide.inputs.vocabulary import read_list
from wordtide.queries.published import Published
from wordtide.terms.term import Term
from wordtide.text import shown


@dataclass(frozen=True)
class ListFile:
    """A file or a vocabulary's name, with what the user says of it."""

    name: str | Path
    layout: Layout = Layout()
    is_other: bool = False  # a command's second file, whose options start with --other-


TermList = str | Path | Sequence[str] | ListFile
# A term for each row, even an empty one, and the table if they come from a file.
ListRows = tuple[list[Term], Table | None]


def laid_out(given: TermList, layout: Layout | None, is_other: bool = False) -> TermList:
    if isinstance(given, str | Path):
        return ListFile(given, layout or Layout(), is_other)
    return given


def terms_of(build: Published, given: TermList) -> list[Term]:
    """In order. A word may come twice, as its spellings can name different articles."""
    return [term for term in rows_of(build, given)[0] if term.word]


def rows_of(build: Published, given: TermList) -> ListRows:
    given = ListFile(given) if isinstance(given, str | Path) else given
    found = _read(build, given) if isinstance(given, ListFile) else (_typed(build, given), None)
    if not any(term.word for term in found[0]):
        raise WordtideError("The list has no terms.")
    return found


def _typed(build: Published, terms: Sequence[str]) -> list[Term]:
    return [typed_term(typed, build.language) for typed in terms]


def _read(build: Published, given: ListFile) -> ListRows:
    name = str(given.name)
    is_file = name == "-" or (os.access(name, os.F_OK) and not Path(name).is_dir())
    files = {} if is_file else vocabulary_files(build.warehouse.vocabularies)
    if name in files and given.layout == Layout():
        return read_named(name, files[name], build.language, build.warehouse.settings)
    if is_file or name in files:
        try:
            return read_list(files.get(name, Path(name)), build.language, given.layout)
        except WordtideError as error:
            prefix = " --other-" if given.is_other else " --"
            raise type(error)(str(error).replace(" --", prefix)) from None
    if words := build.vocabulary(name):
        return _typed(build, words), None
    near = did_you_mean(name[:100], [*files, TOP])
    raise WordtideError(f"There is no file or vocabulary {shown(name)}.{near}")
