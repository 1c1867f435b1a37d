"""Folding spellings into words, as `terms` does: in the macro, and in the staged Ngrams."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from wordtide.scoring.columns import strings
from wordtide.scoring.sources import FOLDED_ROWS, Books, Shards
from wordtide.terms.words import DOTLESS_I, DOTTED_I, FINAL_SIGMA, Language, fold, variants
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.derived import Derived, Work, step

FOLDING_MACRO = "macros/word_of"
_FOLDED_ROWS_SQL = {1: "derive/folded_unigrams", 2: "derive/folded_bigrams"}
_TOKENS = "tokens.parquet"


def folding_values(language: Language) -> dict[str, object]:
    """What fills in the macro."""
    return {
        "lower_i": "ı" if language.code in DOTLESS_I else "i",
        "dotted_i": DOTTED_I,
        "final_sigma": FINAL_SIGMA,
        "variants": "".join(variants()),
        "plain_forms": "".join(f"\x01{letter}{plain}" for letter, plain in variants().items()),
    }


def with_folded(derived: Derived, books: Books) -> Books:
    """Find the staged rows that folding changes. That needs no dump, whatever the rules become."""

    def completed(shards: Shards) -> Shards:
        folders = derived.map(_folded, [(file, shards.n) for file in shards.files])
        return replace(shards, folded=[f for f in folders if (f / FOLDED_ROWS).exists()])

    return replace(books, unigrams=completed(books.unigrams), bigrams=completed(books.bigrams))


def folded_tokens(folders: list[Path]) -> Sql:
    """A relation of the tokens that these folders hold the rows of."""
    return sql.parquet(f / _TOKENS for f in folders) if folders else sql.no_rows(token="varchar")


@step("Folding spellings", "derive/unfolded_tokens", *_FOLDED_ROWS_SQL.values())
def _folded(work: Work, file: str, n: int) -> None:
    staged, columns = work.staged([file]), Sql("[word]" if n == 1 else "[first_word, second_word]")
    # Every composed token that folding changes matches this, and only a few others do.
    unfolded = f"[{''.join(variants())}]|{DOTTED_I}|{FINAL_SIGMA}"
    query = sql.filled("derive/unfolded_tokens", staged=staged, tokens=columns, unfolded=unfolded)
    with work.connect() as connection:
        found = ((token, fold(token)) for (token,) in sorted(connection.sql(query).fetchall()))
        if changed := {token: word for token, word in found if word != token}:
            table = pa.table({"token": strings([*changed]), "word": strings([*changed.values()])})
            connection.register("folded", table)
            sql.copy_to(connection, "from folded", work.out / _TOKENS)
            rows = sql.filled(_FOLDED_ROWS_SQL[n], staged=staged)
            sql.copy_to(connection, rows, work.out / FOLDED_ROWS)
