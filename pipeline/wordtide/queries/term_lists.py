"""A list of terms: given outright, as a file, or as the name of a vocabulary."""

from collections.abc import Sequence
from pathlib import Path

from wordtide.build.lexicon import TOP, typed_term, vocabulary_files
from wordtide.errors import WordtideError, did_you_mean
from wordtide.inputs.vocabulary import Term, read_vocabulary
from wordtide.queries.published import Published

TermList = str | Path | Sequence[str]


def terms_of(build: Published, given: TermList) -> list[Term]:
    """In order. A word may come twice, as its spellings can name different articles."""
    found = _read(build, given) if isinstance(given, str | Path) else _typed(build, given)
    if not (terms := [term for term in found if term.word]):
        raise WordtideError("The list has no terms.")
    return terms


def _typed(build: Published, terms: Sequence[str]) -> list[Term]:
    return [typed_term(typed, build.language) for typed in terms]


def _read(build: Published, given: str | Path) -> list[Term]:
    if (path := Path(given)).exists() and not path.is_dir():
        return read_vocabulary(path, build.language)
    files = vocabulary_files(build.warehouse.vocabularies)
    if str(given) in files:
        return read_vocabulary(files[str(given)], build.language)
    if words := build.vocabulary(str(given)):
        return _typed(build, words)
    near = did_you_mean(str(given), [*files, TOP])
    raise WordtideError(f"There is no file or vocabulary {given}.{near}")
