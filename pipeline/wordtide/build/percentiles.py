"""How random pairs score under each measure, from which percentiles are read."""

import numpy as np
import pyarrow as pa

from wordtide.embedded import EmbeddedTerms
from wordtide.kernels.formulas import Scoring
from wordtide.measures import MEASURES
from wordtide.model import Model
from wordtide.signals.comparing import dense_scores
from wordtide.sources.catalogue import signals_of
from wordtide.text import Sql, quoted
from wordtide.warehouse.arrays import Array, Rows
from wordtide.warehouse.columns import strings
from wordtide.warehouse.derived import Derived, Work, step, value_in
from wordtide.warehouse.sql import Query

# Their pairs stand for all pairs. 500,000 pairs resolve a percentile to 0.01.
RANDOM_WORDS = 1000
PERCENTS = np.round(
    np.concatenate(
        [np.arange(0, 99, 0.5), np.arange(99, 99.85, 0.1), np.arange(99.9, 99.995, 0.01)]
    ),
    2,
)
_LABEL = "Scoring random pairs"


def random_scores(
    derived: Derived, model: Model, commonest: EmbeddedTerms, measures: list[str]
) -> dict[str, list[float]]:
    """Each measure's scores at PERCENTS: among one source's reference terms, or the commonest."""
    calls, found = {}, dict[str, list[float]]()
    for name in (name for name in measures if name in model.scoring.formulas):
        scoring = model.scoring.only([name])
        sources = {s.source for s in signals_of(MEASURES[name]) if s.name in scoring.metrics}
        among = model.reference_vectors if len(sources) == 1 else commonest.vectors
        calls[name] = ({signal: among[signal] for signal in scoring.metrics}, scoring)
    for folder in derived.map(_vector_pairs, list(calls.values())):
        found |= value_in(folder)
    if counted := [name for name in measures if name in model.counted]:
        books = commonest.counts[model.books.name]
        words = [books.words[at] for at in _sample(np.arange(len(books.words)))]
        query = model.periods.scored(
            None, books, model.books.cooccurrences(books, words, model.periods)
        )
        found |= value_in(derived.get(_bigram_pairs, words, query, counted))
    return found


def percentile_values(scores: list[float]) -> dict[str, object]:
    """For macros/percentile_of. As one string, a list costs the binder nothing."""
    return {
        "percents": str(PERCENTS.tolist()),
        "random_scores": Sql(f"{quoted(str(scores))}::float[]"),
    }


def _sample(ids: Array) -> Array:
    return np.sort(np.random.default_rng(0).permutation(ids)[:RANDOM_WORDS])


def _quantiles(scores: Array) -> list[float]:
    scores = np.sort(scores[~np.isnan(scores)].astype(np.float32))
    return scores[(PERCENTS / 100 * len(scores)).astype(int)].tolist() if len(scores) else []


@step(_LABEL)
def _vector_pairs(work: Work, rows: dict[str, Rows], scoring: Scoring) -> dict[str, list[float]]:
    ((measure, formulas),) = scoring.formulas.items()
    has = np.any([np.all([rows[s].has for s in f.weights], axis=0) for f in formulas], axis=0)
    ids = _sample(np.flatnonzero(has))
    scores = dense_scores(rows, scoring, ids, ids)[measure]
    return {measure: _quantiles(scores[np.triu_indices(len(ids), 1)])}


@step(_LABEL)
def _bigram_pairs(
    work: Work, words: list[str], query: Query, measures: list[str]
) -> dict[str, list[float]]:
    pairs = pa.table(
        list(map(strings(words).take, np.triu_indices(len(words), 1))), ["word_a", "word_b"]
    )
    with work.run(Query(query.name, **query.values | {"pairs": pairs})) as rows:
        scores = rows.select(*measures).to_arrow_table()
    return {measure: _quantiles(scores[measure].drop_null().to_numpy()) for measure in measures}
