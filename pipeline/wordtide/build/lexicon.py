"""The lexicon's terms: the commonest words, then those that only the vocabularies name."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.files import PACKED
from wordtide.inputs.layout import Layout
from wordtide.inputs.tables import Table
from wordtide.inputs.vocabulary import read_list
from wordtide.settings import LIST_OPTIONS, Settings
from wordtide.sources.mediawiki.titles import is_plain
from wordtide.sources.source import Inputs, Source
from wordtide.terms.term import Term
from wordtide.terms.words import Language, checked_term
from wordtide.text import is_text
from wordtide.warehouse.derived import Derived

TOP = "top"
# What editors, desktops and people leave beside their lists.
_STRAY = re.compile(
    r"(\.|~\$|#).*|.*(~|\.(bak|old|orig|tmp|swp|md|rst|ini|db))|(readme|licen[cs]e)", re.IGNORECASE
)
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv")


def typed_term(typed: str, language: Language) -> Term:
    return Term(language.word_of(checked_term(typed)), None, typed)


def vocabulary_files(folder: Path) -> dict[str, Path]:
    """By name. A text file stands for the workbook, or other file, that it was saved from."""
    paths = [p for p in sorted(folder.glob("*")) if not (p.is_dir() or _STRAY.fullmatch(p.name))]
    texts = [path for path in paths if path.suffix.lower() in _TEXT_SUFFIXES]
    files: dict[str, Path] = {}
    for path in dict.fromkeys(texts + paths):
        name = Path(path.stem).stem if path.suffix.lower() in PACKED else path.stem
        if files.get(name) in texts and path not in texts:
            continue
        if name == TOP or name in files:
            raise WordtideError(f"{path}: the name {name} is taken. Rename the file.")
        if not is_text(name):
            raise WordtideError(f"{path}: its name is not UTF-8 text. Rename the file.")
        files[name] = path
    return dict(sorted(files.items(), key=lambda item: item[1]))


def read_named(
    name: str, path: Path, language: Language, settings: Settings
) -> tuple[list[Term], Table]:
    """A vocabulary's options are in the settings, where every `score` finds them."""
    try:
        return read_list(path, language, dict(settings.vocabularies).get(name, Layout()))
    except WordtideError as error:
        if not (option := re.search(rf" --({'|'.join(LIST_OPTIONS)})", str(error))):
            raise
        where = f"under [vocabularies.{json.dumps(name, ensure_ascii=False)}] in settings.toml"
        example = f"{option[1]} = {LIST_OPTIONS[option[1]]}"
        raise WordtideError(f"{error}\nFor a vocabulary, put it {where}, as {example}.") from None


def read_vocabularies(
    folder: Path, language: Language, settings: Settings
) -> dict[str, list[Term]]:
    return {
        name: [term for term in read_named(name, path, language, settings)[0] if term.word]
        for name, path in vocabulary_files(folder).items()
    }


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
