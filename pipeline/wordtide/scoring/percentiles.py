"""How random pairs score under each measure, from which percentiles are read."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wordtide.measures import BIGRAM_MEASURES
from wordtide.scoring.columns import strings
from wordtide.scoring.formulas import Scoring
from wordtide.scoring.partners import SCORES_MACRO, SCORES_SQL, Totals
from wordtide.scoring.profiles import Signals, dense_scores
from wordtide.scoring.recipe import Recipe
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array, Rows
from wordtide.warehouse.derived import Derived, Work, step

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
    derived: Derived, recipe: Recipe, most_viewed: dict[str, Rows]
) -> dict[str, Array]:
    """Each measure's quantiles: among the commonest words, or for views alone the articles."""
    commonest, calls = recipe.cohorts[0], {}
    for measure in recipe.scoring.formulas:
        scoring = recipe.scoring.only([measure])
        if measure == "twsr_senses":  # its scale is that of two articles
            rows = {"sense_series": most_viewed["view_series"]}
        else:
            among = most_viewed if most_viewed.keys() >= set(scoring.signals) else commonest.rows
            rows = {signal: among[signal] for signal in scoring.signals}
        calls[measure] = (rows, scoring)
    folders = dict(zip(calls, derived.map(_vector_pairs, list(calls.values())), strict=True))
    if counted := recipe.bigram_measures:
        books = commonest.books
        arguments = (commonest.words, books.cooccurrences, books.facts, recipe.totals)
        folders |= dict.fromkeys(counted, derived.get(_bigram_pairs, *arguments))
    return {measure: np.load(folder / f"{measure}.npy") for measure, folder in folders.items()}


def random_sample(ids: Array) -> Array:
    return np.sort(np.random.default_rng(0).permutation(ids)[:RANDOM_WORDS])


def random_pairs(ids: Array) -> tuple[Array, Array]:
    """Every two of `random_sample`, once."""
    sample = random_sample(ids)
    firsts, seconds = np.triu_indices(len(sample), 1)
    return sample[firsts], sample[seconds]


def quantiles(scores: Array) -> Array:
    """The scores at PERCENTS. Empty if there are none."""
    scores = np.sort(scores[~np.isnan(scores)])
    return scores[(PERCENTS / 100 * len(scores)).astype(int)] if len(scores) else scores


def random_pair_quantiles(signals: Signals, scoring: Scoring, ids: Array) -> Array:
    """`quantiles` of the one measure in `scoring`, among pairs of a sample of `ids`."""
    sample = random_sample(ids)
    (scores,) = dense_scores(signals, scoring, sample, sample).values()
    return quantiles(scores[np.triu_indices(len(sample), 1)])


@step(_LABEL)
def _vector_pairs(work: Work, rows: dict[str, Rows], scoring: Scoring) -> None:
    ((measure, formulas),) = scoring.formulas.items()
    has = np.any([np.all([rows[s].has for s in f.weights], axis=0) for f in formulas], axis=0)
    if "sense_series" in rows:
        one_each = [(np.ones(len(has), bool), np.ones((len(has), 1), np.int64))]
        rows = rows | {"sense_counts": Rows.write(work.scratch / "counts", one_each)}
    np.save(work.out / f"{measure}.npy", random_pair_quantiles(rows, scoring, np.flatnonzero(has)))


@step(_LABEL, *SCORES_SQL)
def _bigram_pairs(
    work: Work, words: list[str], cooccurrences: Path, facts: Path, totals: Totals
) -> None:
    column, (firsts, seconds) = strings(words), random_pairs(np.arange(len(words)))
    pairs = pa.table({"word_a": column.take(firsts), "word_b": column.take(seconds)})
    scored = totals.scored_pairs(Sql("pairs"), sql.parquet([facts]), sql.parquet([cooccurrences]))
    with work.connect(pairs=pairs) as connection:
        sql.define(connection, SCORES_MACRO)
        scores = connection.sql(f"from {scored}").select(*BIGRAM_MEASURES).to_arrow_table()
    for measure in BIGRAM_MEASURES:
        found = quantiles(scores[measure].drop_null().to_numpy().astype(np.float32))
        np.save(work.out / f"{measure}.npy", found)
