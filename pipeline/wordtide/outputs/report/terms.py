"""Choosing the terms that the page explores."""

from dataclasses import dataclass

import pyarrow as pa

from wordtide.build.definitions import listed, reason_columns
from wordtide.errors import UsageError, WordtideError, did_you_mean
from wordtide.outputs.report import DEFAULT_TERMS
from wordtide.outputs.report.packing import Record
from wordtide.queries.published import Published
from wordtide.sources.catalogue import SOURCES, all_signals
from wordtide.warehouse import sql


@dataclass(frozen=True)
class Choice:
    vocabulary: str | None = None
    word: str | None = None  # the term that the page opens on
    max_terms: int = DEFAULT_TERMS


@dataclass(frozen=True)
class Terms:
    vocabulary: str
    size: int  # of the whole vocabulary
    rows: list[Record]  # those that the page holds, in word order
    opening: int | None

    @property
    def words(self) -> list[str]:
        return [row["word"] for row in self.rows]

    @property
    def note(self) -> str | None:
        if len(self.rows) == self.size:
            return None
        return (
            f"The vocabulary {self.vocabulary} has {self.size:,} terms. The page holds the "
            f"commonest {len(self.rows):,} and leaves out the rest; --max-terms changes that."
        )


def choose_terms(build: Published, choice: Choice) -> Terms | None:
    """None if the build has no vocabulary. SQL then finds the terms in report_terms."""
    if (name := _vocabulary(build, choice)) is None:
        return None
    reasons = listed(["bigrams_reason", *reason_columns(all_signals().values(), SOURCES)])
    rows = build.records(sql.filled("report/terms", vocabulary=name, reasons=reasons))
    opening = None if choice.word is None else build.language.word_of(choice.word)
    if opening is not None and all(row["word"] != opening for row in rows):
        raise WordtideError(
            f'"{opening}" is not in the vocabulary {name}.\n'
            f"Choose another --word, or list it in a file in {build.warehouse.vocabularies}, "
            "score again and give that file's name as --vocabulary."
        )
    kept = sorted(rows, key=lambda row: row["word"] != opening)[: choice.max_terms]
    kept.sort(key=lambda row: row["word"])
    words = [row["word"] for row in kept]
    places = pa.array(range(len(words)), pa.int32())
    build.connection.register("report_terms", pa.table({"word": words, "place": places}))
    return Terms(name, len(rows), kept, None if opening is None else words.index(opening))


def _vocabulary(build: Published, choice: Choice) -> str | None:
    found = build.answer("select distinct vocabulary from vocabularies order by all")
    names = [name for (name,) in found.rows]
    if choice.vocabulary is not None and choice.vocabulary not in names:
        raise UsageError(
            f"This build has no vocabulary {choice.vocabulary}."
            f"{did_you_mean(choice.vocabulary, names)}\n"
            f"A new file in {build.warehouse.vocabularies} needs `wordtide score` first."
        )
    if choice.word is not None and not names:
        raise UsageError("--word needs a vocabulary, and this build has none.")
    return choice.vocabulary or ("top" if "top" in names else next(iter(names), None))
