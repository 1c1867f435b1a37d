"""The commonest words, and the yearly counts of any terms."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordtide.scoring.columns import add_counts, strings
from wordtide.scoring.folding import folded_tokens
from wordtide.scoring.sources import Books, Files
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array, Mask, Rows, chunks
from wordtide.warehouse.derived import Derived, Work, step

BATCH_ROWS = 4096


def commonest_words(derived: Derived, books: Books, size: int) -> list[str]:
    first, last = books.axis.window
    years = books.axis.used_years.tolist() or list(range(first, max(first, last) + 1))
    shards = derived.map(_shard_words, [(file, years) for file in books.unigrams.parquets])
    folder = derived.get(_commonest, shards, books.unigrams.folded, size)
    return json.loads((folder / "words.json").read_bytes())


@step("Counting words", "derive/shard_words")
def _shard_words(work: Work, file: str | Path, years: list[int]) -> None:
    counted = np.isin(np.arange(years[0], years[-1] + 1), years).astype(int)
    query = sql.filled(
        "derive/shard_words",
        unigrams=work.staged([file]),
        first_year=years[0],
        counted=str(counted.tolist()),
    )
    with work.connect() as connection:
        sql.copy_to(connection, query, work.out / "words.parquet")


@step("Ranking words", "derive/commonest_words")
def _commonest(work: Work, shards: list[Path], folded: list[Path], size: int) -> None:
    shard_words = sql.parquet(shard / "words.parquet" for shard in shards)
    values = {"shard_words": shard_words, "folded": folded_tokens(folded), "size": size}
    with work.connect() as connection:
        rows = connection.sql(sql.filled("derive/commonest_words", **values)).fetchall()
    (work.out / "words.json").write_text(json.dumps([word for (word,) in rows]))


def yearly_counts(derived: Derived, books: Books, tokens: list[str]) -> Rows:
    """Matches in each year that has a total, for each term that the books have seen.

    A token is a lexicon word, or a 1-gram with underscores, which stands in for its spaced form
    when that is no 2-gram.
    """
    bigrams = books.bigrams.parquets if any(" " in t or "_" in t for t in tokens) else []
    arguments = (books.unigrams.parquets, bigrams, books.axis.years, tokens)
    return Rows((derived.get(_yearly_counts, *arguments),))


@step("Building yearly series", "derive/unigram_years", "derive/bigram_years")
def _yearly_counts(
    work: Work, unigrams: Files, bigrams: Files, years: list[int], tokens: list[str]
) -> None:
    def add(name: str, terms: dict[int, str], counts: Array, is_seen: Mask, **staged: str) -> None:
        table = pa.table({"position": list(terms), "token": strings(list(terms.values()))})
        with work.connect(terms=table) as connection:
            for batch in connection.sql(sql.filled(name, **staged)).to_arrow_reader(BATCH_ROWS):
                add_counts(counts, batch, np.array(years, int))
                is_seen[batch[0].to_numpy()] = True

    def runs() -> Iterator[tuple[Mask, Array]]:
        for run in chunks(len(tokens), len(years), work.memory // 32):
            wanted = dict(enumerate(tokens[at] for at in run))
            counts, is_seen = np.zeros((len(run), len(years)), np.int64), np.zeros(len(run), bool)
            spaced = {at: token.replace("_", " ") for at, token in wanted.items()}
            two_words = {at: token for at, token in spaced.items() if token.count(" ") == 1}
            if two_words and bigrams:
                add("derive/bigram_years", two_words, counts, is_seen, bigrams=work.staged(bigrams))
            single = {at: t for at, t in wanted.items() if " " not in t and not is_seen[at]}
            if single and unigrams:
                add("derive/unigram_years", single, counts, is_seen, unigrams=work.staged(unigrams))
            yield is_seen, counts if is_seen.all() else counts[is_seen]

    Rows.write(work.out, runs())
