"""The query that answers for pairs. The macro `pair` and the commands both fill it in."""

from collections.abc import Iterable, Mapping

from wordtide.measures import BIGRAM_MEASURES, COMPOSED_NOTE, MEASURES
from wordtide.scoring.formulas import Formula, Scoring
from wordtide.scoring.partners import NO_PERIODS, Totals
from wordtide.scoring.sources import Shards
from wordtide.text import Sql, literal, quoted
from wordtide.warehouse import sql

# Each signal's distance, as queries/pair_facts names it.
_DISTANCES = {
    "book_series": "book_series_distance",
    "view_series": "view_series_distance",
    "books": "books_vector_distance",
    "context": "context_vector_distance",
    "views": "views_vector_distance",
    "sense_series": "closest.distance",
}
_NO_DISTANCES = dict.fromkeys(_DISTANCES, Sql("null::double")) | {
    "sense_series": Sql("null::struct(distance double, a bigint, b bigint)")
}
_OTHER_ARTICLE = "its capitals name an article outside the lexicon; `wordtide pair` scores that"


def pair_query(
    relations: Mapping[str, Sql],
    distances: Mapping[str, Sql],
    scoring: Scoring,
    counted: Iterable[str],
    totals: Totals,
    bigrams: Shards,
    percentile: Sql,
) -> Sql:
    """`relations` fill in queries/pair_facts. `counted` names the bigram measures to give."""
    lacks_periods = bigrams.names and totals.all_matches and not totals.periods
    notes = {
        "composed_note": COMPOSED_NOTE,
        "no_periods": NO_PERIODS if lacks_periods else None,
        "other_article": _OTHER_ARTICLE,
    }
    facts = sql.nested("queries/pair_facts", **{**notes, **relations, **_NO_DISTANCES, **distances})
    scores = [
        f"{_score(scoring.formulas.get(measure, []))} as {measure}"
        for measure in MEASURES
        if measure not in BIGRAM_MEASURES
    ]
    unbuilt = set(BIGRAM_MEASURES).difference(counted)
    return sql.nested(
        "queries/pair_answers",
        facts=totals.scored(facts),
        scores=Sql(", ".join(scores)),
        measures=Sql(", ".join(f"null::double as {m}" if m in unbuilt else m for m in MEASURES)),
        of_default_measure=percentile,
        lacks_bigram_shards=len(bigrams.names) < bigrams.expected,
    )


def _score(formulas: list[Formula]) -> str:
    """`Scoring.scores`, for one measure. Planning dwarfs running, so each operator is spared."""
    if not formulas:
        return "null::double"
    first = formulas[0]
    if first.offset == 0 and list(first.weights.values()) == [1] and first.high == 1:
        return f"-{sql.INTERNAL}.clip({_DISTANCES[next(iter(first.weights))]}, -1e0, 1e0)"
    sums = [
        " - ".join(
            [literal(f.offset), *(f"{literal(w)} * {_DISTANCES[s]}" for s, w in f.weights.items())]
        )
        for f in formulas
    ]
    # A distance is never negative, and passes its bound only by rounding.
    return f"{'abs' if first.low == 0 else 'coalesce'}({', '.join(sums)})"


def percentile_sql(score: str, random_scores: Iterable[float]) -> Sql:
    # As one string, a list costs the binder nothing.
    return Sql(
        f"{sql.INTERNAL}.percentile_of({score}, {quoted(str(list(random_scores)))}::float[])"
    )
