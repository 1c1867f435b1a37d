"""Which of a word's titles a term means. Who and WHO are one word, and two articles."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordtide.terms.term import Term
from wordtide.terms.words import Language
from wordtide.warehouse.columns import strings


class Title(NamedTuple):
    title: str
    article: str  # where it redirects to, or itself
    is_page: bool  # in the wiki's page dump
    views: int  # of the article, if that is among the most viewed


Titles = Mapping[str, Sequence[Title]]


def titles_of(file: Path | None, words: Iterable[str]) -> Titles:
    """The known titles of these words, most viewed first, from derive/known_titles."""
    found: dict[str, list[Title]] = defaultdict(list)
    if file and (wanted := sorted(set(words))):
        column = strings(wanted)
        with pq.ParquetFile(file) as known:
            for group in range(known.num_row_groups):
                span = known.metadata.row_group(group).column(0).statistics
                if not span.has_min_max or any(span.min <= word <= span.max for word in wanted):
                    rows = known.read_row_group(group)
                    rows = rows.filter(pc.is_in(rows["word"], column))
                    for word, *title in zip(*rows.to_pydict().values(), strict=True):
                        found[word].append(Title(*title))
    return found


def chosen_title(term: Term, known: Titles, language: Language) -> str | None:
    """The title that the user gave, or typed as the wiki has it. None if the term chooses none.

    A term in lower case chooses none, and nor do capitals that no article has.
    """
    if term.title or is_plain(term):
        return term.title
    return typed_title(language.title_of(term.typed), known.get(term.word, ()))


def typed_title(typed: str, titles: Sequence[Title]) -> str | None:
    """The page of that title, or else the most viewed with those capitals, however it is set."""
    if any(each.title == typed and each.is_page for each in titles):
        return typed
    return next((each.title for each in titles if _capitals(each.title) == _capitals(typed)), None)


def _capitals(title: str) -> list[bool]:
    return [letter.isupper() for letter in unicodedata.normalize("NFKC", title) if letter.isalpha()]


def title_for(term: Term, known: Titles, language: Language) -> str:
    """The chosen title, or else the word's own page, or else its most viewed spelling."""
    if chosen := chosen_title(term, known, language):
        return chosen
    own, titles = language.title_of(term.word), known.get(term.word, ())
    if any(each.title == own and each.is_page for each in titles):
        return own
    return titles[0].title if titles else language.title_of(term.typed)


def is_plain(term: Term) -> bool:
    return term.typed == term.typed.lower()


def article_of(title: str, titles: Iterable[Title]) -> str:
    return next((each.article for each in titles if each.title == title), title)


def other_titles(article: str, titles: Sequence[Title]) -> list[str]:
    """Those of a word's titles that, when typed, lead elsewhere than to this article."""
    reached = {t.title: article_of(typed_title(t.title, titles) or "", titles) for t in titles}
    return [title for title, found in reached.items() if found != article]
