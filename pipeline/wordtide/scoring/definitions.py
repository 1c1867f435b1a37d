"""The views and macros of a build, and the values that fill them in."""

import math
from collections.abc import Iterable, Mapping

from wordtide.kernels.metrics import Metric, bound
from wordtide.scoring.folding import folding_values
from wordtide.scoring.formulas import EMBEDDINGS
from wordtide.scoring.pair_query import pair_query, percentile_sql
from wordtide.scoring.percentiles import PERCENTS
from wordtide.scoring.recipe import Recipe
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array

# z-scores differ by at most a few hundred, so up to this power their differences fit a double.
MAX_PLAIN_POWER = 20
# These read tables or use the distance, so they come last, in this order.
_LATE_MACROS = [
    f"macros/{name}"
    for name in ("closest_senses", "percentile", "pair", "related", "cooccurrence", "pair_history")
]


def definition_files(metric: Metric) -> tuple[list[str], list[str]]:
    """Those to run before the tables are loaded, and those to run after."""
    early = [name for name in sql.names("macros") if name not in _LATE_MACROS]
    return early, [*sql.names("views"), f"distances/{_distance_file(metric)}", *_LATE_MACROS]


def _distance_file(metric: Metric) -> str:
    if metric.power is None:
        return "cosine" if metric.is_cosine else "dtw"
    return "minkowski" if metric.power <= MAX_PLAIN_POWER else "minkowski_scaled"


def definition_values(
    recipe: Recipe, random_scores: Mapping[str, Array], stored: Iterable[str], k: int
) -> dict[str, object]:
    """`stored` names the measures that have neighbours in the database."""
    metric, axis, stored = recipe.basis.metric, recipe.basis.books.axis, list(stored)
    used = axis.used_years.tolist()
    return {
        **folding_values(recipe.basis.language),
        "k": k,
        "default_measure": recipe.default_measure,
        "stored": stored,
        "listed": ", ".join(stored) or "none",
        "percents": str(PERCENTS.tolist()),
        "answers": _answers(recipe, random_scores),
        "years": Sql(f"'{axis.years}'::integer[]"),
        "first_year": min(used, default=1),
        "last_year": max(used, default=0),
        "window_years": len(used),
        "period": recipe.basis.periods.period,
        "p": metric.power,
        "band": metric.band,
        # The bound is 2 * n ^ this.
        "bound_power": math.log2(bound(metric, 2) / 2),
        "is_ranked": metric.name == "spearman",
        "is_centred": metric.name != "cosine",
        "is_unit": metric.is_cosine,
    }


def _answers(recipe: Recipe, random_scores: Mapping[str, Array]) -> Sql:
    relations = {
        name: Sql(f"{sql.INTERNAL}.{name}")
        for name in ("book_terms", "view_terms", "cooccurrences")
    }
    for side in "ab":
        held = f"views_{side}.title, views_{side}.other_titles"
        relations[f"is_article_{side}"] = Sql(
            f"pairs.word_{side} = views_{side}.word "
            f"and not {sql.INTERNAL}.names_other_article(pairs.typed_{side}, {held})"
        )
    default = recipe.default_measure
    return pair_query(
        {"pairs": Sql("asked"), **relations},
        {signal: _stored_distance(signal) for signal in recipe.basis.signals},
        recipe.scoring,
        recipe.measures,
        recipe.totals,
        recipe.basis.books.bigrams,
        percentile_sql(
            default, random_scores[default].tolist() if default in random_scores else []
        ),
    )


def _stored_distance(signal: str) -> Sql:
    side = "books" if signal in ("book_series", "books", "context") else "views"
    vectors = f"{side}_a.{signal}, {side}_b.{signal}"
    if signal in EMBEDDINGS:
        return Sql(f"-list_dot_product({vectors})::double")
    macro = "closest_senses" if signal == "sense_series" else "distance"
    return Sql(f"{sql.INTERNAL}.{macro}({vectors})")
