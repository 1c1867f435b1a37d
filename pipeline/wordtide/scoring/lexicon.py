"""The lexicon's terms: the commonest words, then those that only the vocabularies name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term, read_vocabulary
from wordtide.scoring.articles import Articles
from wordtide.scoring.titles import Title, is_plain, title_for, titles_of
from wordtide.terms.words import Language
from wordtide.text import is_text

TOP = "top"
_SUFFIXES = (".txt", ".csv", ".tsv")


@dataclass(frozen=True)
class Terms:
    words: list[str]
    tokens: list[str]  # as `yearly_counts` looks them up
    titles: list[str]
    senses: list[list[str]]  # those that the user listed
    known: list[list[Title]]  # every title that each word has

    @classmethod
    def of(cls, terms: Iterable[Term], articles: Articles, language: Language) -> "Terms":
        terms = list(terms)
        known = titles_of(articles.titles, (term.word for term in terms))
        return cls(
            [term.word for term in terms],
            [term.word.replace(" ", "_") if "_" in term.typed else term.word for term in terms],
            [title_for(term, known, language) for term in terms],
            [list(term.senses) for term in terms],
            [list(known.get(term.word, ())) for term in terms],
        )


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


def article_terms(articles: Iterable[str], size: int, language: Language) -> list[Term]:
    """Articles as terms. Of titles that are one word, the first is kept."""
    terms: dict[str, Term] = {}
    for article in articles:
        if len(terms) < size and (word := language.word_of(article)):
            terms.setdefault(word, Term(word, article, word))
    return list(terms.values())


def split_lexicon(
    commonest: list[Term], named: Mapping[str, Term]
) -> tuple[list[Term], list[Term]]:
    """The commonest words, with any titles and senses that vocabularies give them, and the rest."""

    def adjusted(term: Term) -> Term:
        if (user := named.get(term.word)) is None:
            return term
        # A term typed in lower case says nothing of its capitals, so a known title stands.
        title = user.title or (term.title if is_plain(user) else None)
        return Term(term.word, title, user.typed.replace("_", " "), user.senses)

    others = named.keys() - {term.word for term in commonest}
    return list(map(adjusted, commonest)), [named[word] for word in sorted(others)]
