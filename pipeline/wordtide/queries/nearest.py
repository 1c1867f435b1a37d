"""Ranking terms by their scores with one term, for what the build has not stored."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError
from wordtide.measures import BIGRAM_MEASURES, COMPOSED_NOTE
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Answer, Published
from wordtide.queries.related import Candidates
from wordtide.queries.scope import Scope
from wordtide.queries.term_lists import terms_of
from wordtide.scoring.lexicon import typed_term
from wordtide.scoring.pair_query import percentile_sql
from wordtide.warehouse.arrays import Array


def nearest_terms(
    build: Published, word: str, k: int, measure: str, candidates: Candidates, era: Era
) -> Answer:
    scope, ids, scores = ranked(build, word, measure, candidates, era)
    found = pa.table(
        {
            "rank": np.arange(1, len(ids[:k]) + 1),
            "neighbour": scope.book_facts["word"].take(ids[:k]),
            "score": scores[:k],
        }
    )
    percentile = percentile_sql("score", scope.random_scores(measure))
    rows = build.answer(f"select *, {percentile} as percentile from {scope.table('found', found)}")
    is_composed = scope.composed(measure)[scope.ids([typed_term(word, build.language)])].any()
    return rows._replace(note=COMPOSED_NOTE if is_composed else scope.caution)


def ranked(
    build: Published, word: str, measure: str, candidates: Candidates, era: Era
) -> tuple[Scope, Array, Array]:
    """Every term that has a score with `word`, best first, in the stored neighbours' order."""
    term = typed_term(word, build.language)
    if not term.word:
        raise UsageError("The word is empty.")
    listed = [] if candidates.among is None else terms_of(build, candidates.among)
    scope = Scope(build, [term, *listed], era, measure)
    own = scope.ids([term])
    ids = scope.distinct_ids(listed) if listed else np.arange(scope.lexicon_size)
    stems = scope.book_facts["stem"]
    left_out = scope.book_facts["word"] if candidates.inflections else stems
    ids = ids[pc.not_equal(left_out.take(ids), left_out[own[0]]).to_numpy()]
    if candidates.one_per_stem:  # the lexicon lists the commonest first
        families = stems.take(ids := np.sort(ids)).combine_chunks().dictionary_encode().indices
        ids = ids[np.unique(families.to_numpy(), return_index=True)[1]]
    ((scores,), (ties,)) = scope.grid(measure, own, ids)
    has = ~np.isnan(scores)
    if measure in BIGRAM_MEASURES and measure not in ("cooccurrence", "pmi") and not listed:
        has &= scores > 0
    if not has.any():
        _explain_if_unscored(scope, own, measure)
    order = best_first(scope, ids[has], scores[has], ties[has])
    return scope, ids[has][order], scores[has][order]


def best_first(scope: Scope, ids: Array, scores: Array, ties: Array | None = None) -> Array:
    keys = {"score": -scores, "tie": -scores if ties is None else -ties}
    table = pa.table(keys | {"word": scope.book_facts["word"].take(ids)})
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()


def _explain_if_unscored(scope: Scope, own: Array, measure: str) -> None:
    """No rows are an answer only for a word that the measure can score."""
    word = scope.words[own[0]]
    alone = Pairs(scope, own, own).scored().row(0, named=True)
    if alone["jaccard" if measure == "pmi" and "jaccard" in scope.counted else measure] is None:
        is_unknown = word not in scope.build.workshop.places
        near = did_you_spell(scope.build, word) if is_unknown else ""
        reason = alone["reason"] or f"{word} has no score"
        raise WordtideError(f"No {measure} neighbours: {reason}.{near and chr(10) + near}")


def did_you_spell(build: Published, word: str) -> str:
    near = build.spellings(word)
    return f"Did you mean {', '.join(near)}?" if near else ""
