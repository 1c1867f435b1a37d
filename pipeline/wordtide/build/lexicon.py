"""The lexicon's terms: the commonest words, then those that only the vocabularies name."""

from collections.abc import Mapping
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term, read_vocabulary
from wordtide.sources.mediawiki.titles import is_plain
from wordtide.sources.source import Inputs, Source
from wordtide.terms.words import Language
from wordtide.text import is_text
from wordtide.warehouse.derived import Derived

TOP = "top"
_SUFFIXES = (".txt", ".csv", ".tsv")


def typed_term(typed: str, language: Language) -> Term:
    return Term(language.word_of(typed), None, typed)


def vocabulary_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~$")):
            if path.stem == TOP or path.stem in files:
                raise WordtideError(f"{path}: the name {path.stem} is taken. Rename the file.")
            if not is_text(path.stem):
                raise WordtideError(f"{path}: its name is not UTF-8 text. Rename the file.")
            files[path.stem] = path
    return files


def read_vocabularies(folder: Path, language: Language) -> dict[str, list[Term]]:
    files = vocabulary_files(folder)
    return {name: read_vocabulary(path, language) for name, path in files.items()}


def merged_terms(vocabularies: Mapping[str, list[Term]], language: Language) -> dict[str, Term]:
    """One entry per word, with the senses of all its mentions."""
    merged: dict[str, Term] = {}
    first_seen: dict[str, str] = {}
    for name, terms in vocabularies.items():
        for term in terms:
            earlier = merged.setdefault(term.word, term)
            first_seen.setdefault(term.word, name)
            if earlier is term:
                continue
            one, other = (t.title or language.title_of(t.typed) for t in (earlier, term))
            # A ligature or a curly apostrophe is no choice of an article, as capitals are.
            if one != other and (earlier.title or term.title or one.lower() == other.lower()):
                raise WordtideError(
                    f'"{term.word}" has two titles: {one} in vocabulary '
                    f"{first_seen[term.word]} and {other} in vocabulary {name}. "
                    "Spell it one way, or give the same title after a tab on both lines."
                )
            typed = max(earlier.typed, term.typed, key=lambda text: "_" in text)
            senses = tuple(dict.fromkeys(earlier.senses + term.senses))
            merged[term.word] = Term(term.word, earlier.title or term.title, typed, senses)
    return merged


def choose_lexicon(
    derived: Derived, sources: Mapping[str, Source], inputs: Inputs
) -> list[list[Term]]:
    """The commonest words, with any titles and senses that vocabularies give them; and the rest."""
    named = merged_terms(inputs.vocabularies, inputs.language)
    offers = (
        source.commonest(derived, inputs.settings.lexicon.size) for source in sources.values()
    )
    commonest: list[Term] = next(filter(None, offers), [])

    def adjusted(term: Term) -> Term:
        if (user := named.get(term.word)) is None:
            return term
        # A term typed in lower case says nothing of its capitals, so a known title stands.
        title = user.title or (term.title if is_plain(user) else None)
        return Term(term.word, title, user.typed.replace("_", " "), user.senses)

    others = [named[word] for word in sorted(named.keys() - {term.word for term in commonest})]
    return [list(map(adjusted, commonest)), *filter(None, [others])]
