"""Giving the rows of two lists back whole, beside their matches."""

import polars as pl

from wordtide.queries.scope import Scope
from wordtide.queries.term_lists import ListRows
from wordtide.warehouse.arrays import Array


def with_users_columns(
    answer: pl.DataFrame, scope: Scope, terms: Array, matches: Array, own: ListRows, other: ListRows
) -> pl.DataFrame:
    """`terms` and `matches` are each row's places in the scope, or -1."""
    columns, others = _columns(own), _columns(other)
    if not (columns.width or others.width):
        return answer
    found = pl.DataFrame({"term": _meanings(scope, terms), "match": _meanings(scope, matches)})
    if columns.width:  # each of its rows comes back, be it a repeat or without a term
        rows = pl.DataFrame({"term": _meanings(scope, scope.ids(own[0]))}).with_row_index("row")
        found = rows.join(found.with_row_index(), "term", "left", maintain_order="left_right")
        answer = answer.select(pl.all().gather(found["index"])).with_columns(
            reason=pl.when(found["term"].is_null()).then(pl.lit("no term")).otherwise("reason"),
            list_score=pl.col("list_score").max(),
        )
        answer = _beside(answer, columns[found["row"]], "", "term_")
    if others.width:  # a term that it repeats is matched once, by its first row
        rows = pl.DataFrame({"match": _meanings(scope, scope.ids(other[0]))}).with_row_index("at")
        found = found.join(
            rows.unique("match", keep="first"), "match", "left", maintain_order="left"
        )
        answer = _beside(answer, others.select(pl.all().gather(found["at"])), "match_", "match_")
    return answer


def _columns(rows: ListRows) -> pl.DataFrame:
    """None for a plain list, whose terms the answer already has."""
    columns = dict(rows[1].whole({}).values()) if rows[1] else {}
    return pl.DataFrame(columns if len(columns) > 1 else {})


def _meanings(scope: Scope, ids: Array) -> pl.Series:
    """A word with its article, by which `Scope.distinct_ids` tells terms apart."""
    places = ids.clip(0)
    articles = pl.Series(scope.articles(places), dtype=pl.String).fill_null("")
    return (pl.Series(scope.words.take(places)) + "\t" + articles).set(pl.Series(ids < 0), None)


def _beside(answer: pl.DataFrame, columns: pl.DataFrame, prefix: str, again: str) -> pl.DataFrame:
    """The answer's own names stand, so a user's column that has one of them gets `again`."""
    for column in columns:
        name = prefix + column.name
        while name.lower() in map(str.lower, answer.columns):
            name = again + name
        answer = answer.with_columns(column.alias(name))
    return answer
