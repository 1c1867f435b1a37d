"""Each word's neighbours in rank order, with and without its inflections, as Parquet files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordtide.scoring.columns import strings
from wordtide.scoring.formulas import Scoring
from wordtide.scoring.neighbours import Search, search_neighbours
from wordtide.scoring.partners import SCORES_MACRO, SCORES_SQL, Totals
from wordtide.scoring.profiles import paired_distances, ranges
from wordtide.scoring.recipe import Recipe
from wordtide.terms.stems import stems
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array, Rows
from wordtide.warehouse.derived import Derived, Work, step

RANKED = "ranked.parquet"
_LEXICON = "lexicon.parquet"
_RANKING_SQL = "derive/ranked_neighbours"
_LABEL = "Ranking neighbours"


def rank_neighbours(
    derived: Derived, recipe: Recipe, strips: Sequence[Path], k: int
) -> dict[str, Path]:
    """A file for each measure that has stored neighbours. `strips` hold the vocabularies' pairs."""
    words, language, rows = recipe.words, recipe.basis.books.language, recipe.rows
    lexicon = derived.get(_lexicon, words, language) / _LEXICON
    searches = search_neighbours(derived, recipe.cohorts, stems(words, language), recipe.scoring, k)

    calls = {}
    for measure, found in searches.items():
        scoring = recipe.scoring.only([measure])
        calls[measure] = (lexicon, found, {s: rows[s] for s in scoring.signals}, scoring, k)
    folders = dict(zip(calls, derived.map(_from_searches, list(calls.values())), strict=True))

    if counted := recipe.bigram_measures:
        sides = [cohort.books for cohort in recipe.cohorts]
        facts, cooccurrences = [s.facts for s in sides], [s.cooccurrences for s in sides]
        partners = derived.get(_scored_partners, lexicon, facts, cooccurrences, recipe.totals)
        ranked = derived.map(_from_bigrams, [(lexicon, facts, partners, m, k) for m in counted])
        folders |= zip(counted, ranked, strict=True)

    # Time warping is too slow for the whole lexicon, so its neighbours come from the vocabularies.
    warped = [m for m in recipe.measures if m not in folders and m != "twsr_senses" and strips]
    ranked = derived.map(_from_vocabularies, [(lexicon, strips, measure, k) for measure in warped])
    folders |= zip(warped, ranked, strict=True)
    return {measure: folder / RANKED for measure, folder in folders.items()}


@step(_LABEL)
def _lexicon(work: Work, words: list[str], language: str) -> None:
    """In lexicon order: each word, its place in the alphabet, and a number for its stem."""
    column = strings(words)
    places = np.argsort(pc.sort_indices(column).to_numpy()).astype(np.int32)
    families = strings(stems(words, language)).dictionary_encode().indices
    table = pa.table({"word": column, "place": places, "family": families})
    pq.write_table(table, work.out / _LEXICON)


def _read(lexicon: Path) -> pa.Table:
    return pq.ParquetFile(lexicon).read()


def _write_ranked(work: Work, lexicon: pa.Table, candidates: Sql, k: int, **tables: object) -> None:
    alphabet = lexicon.sort_by("place")["word"].combine_chunks()
    types = {"rank": pa.int32(), "plain_rank": pa.int32(), "score": pa.float32()}
    schema = pa.schema({"word": pa.string(), "neighbour": pa.string(), **types})
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with (
        work.connect(lexicon=lexicon, **tables) as connection,
        pq.ParquetWriter(work.out / RANKED, schema, **options) as writer,
    ):
        query = sql.filled(_RANKING_SQL, candidates=candidates, k=k)
        for batch in connection.sql(query).to_arrow_reader(1 << 17):
            names = [alphabet.take(batch[f"{side}_place"]) for side in ("word", "neighbour")]
            writer.write_batch(pa.record_batch(names + [batch[name] for name in types], schema))


@step(_LABEL, _RANKING_SQL)
def _from_searches(
    work: Work, file: Path, searches: list[Search], rows: dict[str, Rows], scoring: Scoring, k: int
) -> None:
    """The searches leave out a word's own inflections, so those are scored here."""
    lexicon = _read(file)
    words, neighbours = _inflection_pairs(lexicon["family"].to_numpy())
    (scores,) = scoring.scores(paired_distances(rows, scoring, words, neighbours)).values()
    has = ~np.isnan(scores)
    words, neighbours, scores = words[has], neighbours[has], scores[has]
    found = [(words, neighbours, scores), (neighbours, words, scores)]
    inflections = 2 * len(scores)
    for search in searches:
        found += search.found()
    words, neighbours, scores = map(np.concatenate, zip(*found, strict=True))
    places = lexicon["place"].to_numpy()
    candidates = {
        "word_place": places[words],
        "neighbour_place": places[neighbours],
        "score": scores,
        "tie_count": np.zeros(len(words), np.int8),
        "is_inflection": np.arange(len(words)) < inflections,
    }
    _write_ranked(work, lexicon, Sql("found"), k, found=pa.table(candidates))


def _inflection_pairs(families: Array) -> tuple[Array, Array]:
    """Every two words with the same stem, once."""
    order = np.argsort(families, kind="stable")
    later = np.searchsorted(families[order], families[order], "right") - np.arange(len(order)) - 1
    firsts = np.repeat(np.arange(len(order)), later)
    return order[firsts], order[firsts + 1 + ranges(later)]


@step(_LABEL, "derive/scored_partners", *SCORES_SQL)
def _scored_partners(
    work: Work, lexicon: Path, facts: list[Path], cooccurrences: list[Path], totals: Totals
) -> None:
    query = sql.filled(
        "derive/scored_partners",
        cooccurrences=sql.parquet(cooccurrences),
        book_terms=sql.parquet(facts),
        scored=totals.scored(Sql("counted")),
    )
    with work.connect(lexicon=_read(lexicon)) as connection:
        sql.define(connection, SCORES_MACRO)
        sql.copy_to(connection, query, work.out / "partners.parquet")


@step(_LABEL, _RANKING_SQL, "derive/partners")
def _from_bigrams(
    work: Work, lexicon: Path, facts: list[Path], partners: Path, measure: str, k: int
) -> None:
    candidates = sql.nested(
        "derive/partners",
        partners=sql.parquet([partners / "partners.parquet"]),
        book_terms=sql.parquet(facts),
        measure=Sql(measure),
        is_padded=measure == "cooccurrence",
        k=k,
    )
    _write_ranked(work, _read(lexicon), candidates, k)


@step(_LABEL, _RANKING_SQL, "derive/vocabulary_partners")
def _from_vocabularies(work: Work, lexicon: Path, strips: list[Path], measure: str, k: int) -> None:
    values = {"pairs": sql.parquet(strips), "measure": Sql(measure)}
    _write_ranked(work, _read(lexicon), sql.nested("derive/vocabulary_partners", **values), k)
