"""Each word's neighbours in rank order, with and without its inflections, as Parquet files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordtide.build.neighbours import Search, search_neighbours
from wordtide.embedded import EmbeddedTerms
from wordtide.kernels.formulas import Scoring
from wordtide.measures import MEASURES
from wordtide.model import Model
from wordtide.signals.comparing import paired_scores, ranges
from wordtide.sources.catalogue import is_by_sense
from wordtide.text import Sql
from wordtide.warehouse.arrays import Array, Rows
from wordtide.warehouse.columns import strings
from wordtide.warehouse.derived import Derived, Work, step
from wordtide.warehouse.sql import Query

_RANKED = "ranked.parquet"
_SQL = "derive/ranked_neighbours"
_LABEL = "Ranking neighbours"


def rank_neighbours(
    derived: Derived,
    model: Model,
    lexicon: list[EmbeddedTerms],
    strips: Mapping[str, list[Path]],
    k: int,
) -> dict[str, Path]:
    """A file for each measure that has stored neighbours. `strips` hold the vocabularies' pairs."""
    terms = sum(lexicon[1:], lexicon[0])
    words, named = strings(terms.words), terms.stems
    places = np.argsort(pc.sort_indices(words).to_numpy()).astype(np.int32)  # in the alphabet
    table = pa.table({"word": words, "place": places, "stem": named.dictionary_encode().indices})

    calls = {}
    for measure, found in search_neighbours(derived, model, lexicon, named.to_pylist(), k).items():
        scoring = model.scoring.only([measure])
        calls[measure] = (table, found, {s: terms.vectors[s] for s in scoring.metrics}, scoring, k)
    folders = dict(zip(calls, derived.map(_from_searches, list(calls.values())), strict=True))

    candidates, books = {}, terms.counts[model.books.name]
    given = {"lexicon": table, "terms": books.fact_files, "k": k}
    if model.counted:
        values = {"cooccurrences": books.cooccurrences, **model.periods.scoring_values()}
        columns = Sql(", ".join(f"{name}::float as {name}" for name in model.counted))
        partners = derived.query(
            _LABEL, Query("derive/scored_partners", scores=columns, **given, **values)
        )
    for name in model.counted:
        choice = {"measure": Sql(name), "is_padded": MEASURES[name].is_by_period}
        candidates[name] = Query("derive/partners", partners=partners, **given, **choice)
    # Where the whole lexicon cannot be searched, the neighbours come from the vocabularies.
    pairs = [file for files in strips.values() for file in files]
    for name in model.scoring.formulas:
        if pairs and name not in folders and not is_by_sense(MEASURES[name]):
            choice = {"measure": Sql(name), "pairs": pairs}
            candidates[name] = Query("derive/vocabulary_partners", lexicon=table, **choice)
    ranked = derived.map(_ranked, [(table, query, k) for query in candidates.values()])
    folders |= zip(candidates, ranked, strict=True)
    return {measure: folder / _RANKED for measure, folder in folders.items()}


@step(_LABEL, _SQL)
def _ranked(work: Work, lexicon: pa.Table, candidates: Query | pa.Table, k: int) -> None:
    alphabet = lexicon.sort_by("place")["word"].combine_chunks()
    types = {"rank": pa.int32(), "plain_rank": pa.int32(), "score": pa.float32()}
    schema = pa.schema({"word": pa.string(), "neighbour": pa.string(), **types})
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with (
        work.run(Query(_SQL, candidates=candidates, k=k)) as rows,
        pq.ParquetWriter(work.out / _RANKED, schema, **options) as writer,
    ):
        for batch in rows.to_arrow_reader(1 << 17):
            names = [alphabet.take(batch[f"{side}_place"]) for side in ("word", "neighbour")]
            writer.write_batch(pa.record_batch(names + [batch[name] for name in types], schema))


@step(_LABEL, _SQL)
def _from_searches(
    work: Work,
    lexicon: pa.Table,
    searches: list[Search],
    rows: dict[str, Rows],
    scoring: Scoring,
    k: int,
) -> None:
    """The searches leave out the words with a word's own stem, so those are scored here."""
    words, neighbours = _pairs_with_one_stem(lexicon["stem"].to_numpy())
    (scores,) = paired_scores(rows, scoring, words, neighbours).values()
    words, neighbours, scores = (each[~np.isnan(scores)] for each in (words, neighbours, scores))
    found, inflections = [(words, neighbours, scores), (neighbours, words, scores)], 2 * len(scores)
    found += [each for search in searches for each in search.found()]
    words, neighbours, scores = map(np.concatenate, zip(*found, strict=True))
    places = lexicon["place"].to_numpy()
    candidates = {
        "word_place": places[words],
        "neighbour_place": places[neighbours],
        "score": scores,
        "tie_count": np.zeros(len(words), np.int8),
        "is_inflection": np.arange(len(words)) < inflections,
    }
    _ranked(work, lexicon, pa.table(candidates), k)


def _pairs_with_one_stem(stems: Array) -> tuple[Array, Array]:
    order = np.argsort(stems, kind="stable")
    later = np.searchsorted(stems[order], stems[order], "right") - np.arange(len(order)) - 1
    firsts = np.repeat(np.arange(len(order)), later)
    return order[firsts], order[firsts + 1 + ranges(later)]
