"""Ranking terms by their scores with one term, for what the build has not stored."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordtide.build.lexicon import typed_term
from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError
from wordtide.measures import COMPOSED_NOTE, MEASURES
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Answer, Published
from wordtide.queries.scope import Scope
from wordtide.queries.scores import are_composed, grid, percentiles_of
from wordtide.queries.term_lists import TermList, terms_of
from wordtide.warehouse.arrays import Array


class Ranking(NamedTuple):
    """Every term that has a score with one, best first, in the stored neighbours' order."""

    scope: Scope
    measure: str
    words: pa.Array
    scores: Array
    note: str | None

    def answer(self, k: int) -> Answer:
        scores = pa.array(self.scores[:k])
        percentiles = percentiles_of(self.scope, [self.measure] * len(scores), scores)
        columns = (column.to_pylist() for column in (self.words[:k], scores, percentiles))
        rows = [(rank, *row) for rank, row in enumerate(zip(*columns, strict=True), 1)]
        return Answer(["rank", "neighbour", "score", "percentile"], rows, self.note)


def ranked(
    build: Published,
    word: str,
    measure: str,
    inflections: bool,
    one_per_stem: bool,
    among: TermList | None,
    era: Era,
) -> Ranking:
    if not (term := typed_term(word, build.language)).word:
        raise UsageError("The word is empty.")
    listed = [] if among is None else terms_of(build, among)
    scope = Scope(build, [term, *listed], era, measure)
    own, ids = scope.ids([term]), np.sort(scope.distinct_ids(listed))
    named = scope.terms.stems.dictionary_encode().indices
    left_out = scope.words if inflections else named
    ids = ids[pc.not_equal(left_out.take(ids), left_out[own[0]]).to_numpy(zero_copy_only=False)]
    if one_per_stem:  # the lexicon lists the commonest first
        ids = ids[np.unique(named.to_numpy()[ids], return_index=True)[1]]
    ((scores,), (ties,)) = grid(scope, measure, own, ids)
    has = ~np.isnan(scores)
    if MEASURES[measure].zero_is_unseen and not MEASURES[measure].is_by_period and not listed:
        has &= scores > 0
    if not has.any():
        _explain_if_unscored(scope, own, measure)
    order = np.flatnonzero(has)[best_first(scope, ids[has], scores[has], ties[has])]
    note = COMPOSED_NOTE if are_composed(scope, measure)[own].any() else scope.caution
    return Ranking(scope, measure, scope.words.take(ids[order]), scores[order], note)


def best_first(scope: Scope, ids: Array, scores: Array, ties: Array) -> Array:
    table = pa.table({"score": -scores, "tie": -ties, "word": scope.words.take(ids)})
    return pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()


def _explain_if_unscored(scope: Scope, own: Array, measure: str) -> None:
    """No rows are an answer only for a word that this measure, or one like it, can score."""
    word, alone = scope.terms.words[own[0]], Pairs(scope, own, own).scored().row(0, named=True)
    alike = (name for name, each in MEASURES.items() if each.signals == MEASURES[measure].signals)
    if all(alone[name] is None for name in alike):
        near = "" if word in scope.places else did_you_spell(scope.build, word)
        reason = alone["reason"] or f"{word} has no score"
        raise WordtideError(f"No {measure} neighbours: {reason}.{near and chr(10) + near}")


def did_you_spell(build: Published, word: str) -> str:
    near = build.spellings(word)
    return f"Did you mean {', '.join(near)}?" if near else ""
