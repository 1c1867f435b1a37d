"""Each term's neighbours under each measure, and the scores that its heat map needs.

All pairs of 2,000 terms would take tens of megabytes. The page holds only the pairs among a term
and its nearest.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordtide.kernels.selection import best_columns
from wordtide.measures import MEASURES
from wordtide.outputs.report.packing import Record, packed
from wordtide.outputs.report.terms import Terms
from wordtide.queries.published import Published
from wordtide.sources.catalogue import signals_of
from wordtide.text import Sql, literal
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array

NEIGHBOURS = 10
LEXICON_NEIGHBOURS = 8
SIGNIFICANT_DIGITS = 3


def scores_of(build: Published, terms: Terms) -> Record:
    """The measures, the names that their lexicon neighbours point to, and the opening term."""
    names, in_lexicon = _lexicon_neighbours(build, len(terms.rows))
    stems = np.unique([row["stem"] for row in terms.rows], return_inverse=True)[1]
    is_inflection = stems[:, None] == stems
    measures, opening = [], terms.opening
    for measure, scores in _matrices(build, terms):
        ranked = np.where(is_inflection, np.nan, scores)
        if MEASURES[measure].zero_is_unseen:
            ranked[ranked == 0] = np.nan  # never side by side, so no neighbour
        ties = _side_by_side(build, len(scores)) if MEASURES[measure].is_by_period else None
        nearest = best_columns(ranked, ties, NEIGHBOURS)
        if opening is None and measure == build.about["default_measure"]:
            opening = _best_company(scores, nearest)
        pairs = pairs_among(nearest)
        measures.append(
            {
                "name": measure,
                "description": MEASURES[measure].description,
                "reasons": _reason_columns(measure),
                "nearest": packed(nearest, "int16"),
                "pair_steps": packed(np.diff(pairs, prepend=0), "int32"),
                "scores": packed(_rounded(scores.ravel()[pairs]), "float32"),
                "in_lexicon": in_lexicon.get(measure),
            }
        )
    sizes = {"neighbours": NEIGHBOURS, "lexicon_neighbours": LEXICON_NEIGHBOURS}
    return {"measures": measures, "lexicon_names": names, "opening": opening or 0, **sizes}


def pairs_among(nearest: Array) -> Array:
    """Every two members of a term's group, in order, as earlier place * terms + later place."""
    groups = np.sort(np.column_stack([np.arange(len(nearest)), nearest]), axis=1)
    earlier, later = (groups[:, side] for side in np.triu_indices(groups.shape[1], 1))
    is_needed = np.zeros(len(nearest) ** 2, bool)
    is_needed[(earlier * len(nearest) + later)[earlier >= 0]] = True
    return np.flatnonzero(is_needed)


def _reason_columns(measure: str) -> list[str]:
    """The columns of report/terms that can say why a term has no score."""
    reasons = dict.fromkeys(signal.reason for signal in signals_of(MEASURES[measure]))
    return list(reasons) or ["bigrams_reason"]


def _rounded(scores: Array) -> Array:
    """To the digits that the page shows, so that they deflate well."""
    sizes = np.abs(np.where(np.isnan(scores) | (scores == 0), 1, scores), dtype=np.float64)
    scale = 10 ** (SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(sizes)))
    return np.round(scores * scale) / scale


def _best_company(scores: Array, nearest: Array) -> int:
    """The term with the closest neighbours: a better first sight than the commonest, "the"."""
    found = np.take_along_axis(scores, nearest, axis=1)
    return int(np.where(nearest >= 0, found, 0).sum(axis=1).argmax())


def _square(pairs: pa.Table, column: str, size: int, blank: float) -> Array:
    values, a, b = (pairs[name].to_numpy() for name in (column, "place_a", "place_b"))
    square = np.full((size, size), blank, values.dtype)
    square[a, b] = square[b, a] = values
    return square


def _read(build: Published, pairs: str, scores: str) -> pa.Table:
    query = sql.filled("report/pairs", pairs=Sql(pairs), scores=Sql(scores))
    return build.connection.sql(query).to_arrow_table()


def _matrices(build: Published, terms: Terms) -> Iterator[tuple[str, Array]]:
    if build.built:
        stored = f"(from {sql.INTERNAL}.pair_rows where vocabulary = {literal(terms.vocabulary)})"
        pairs = _read(build, stored, ", ".join(f"{m}::float as {m}" for m in build.built))
        yield from ((m, _square(pairs, m, len(terms.rows), np.nan)) for m in build.built)


def _side_by_side(build: Published, size: int) -> Array:
    return _square(
        _read(build, f"{sql.INTERNAL}.cooccurrences", "match_count"), "match_count", size, 0
    )


def _lexicon_neighbours(build: Published, size: int) -> tuple[list[str], dict[str, Record]]:
    query = sql.filled("report/lexicon_neighbours", k=LEXICON_NEIGHBOURS)
    found = build.connection.sql(query).to_arrow_table()
    names, by_measure = pc.unique(found["neighbour"]).sort(), {}
    for measure in pc.unique(found["measure"]).to_pylist():
        rows = found.filter(pc.equal(found["measure"], measure))
        nearest = np.full((size, LEXICON_NEIGHBOURS), -1)
        cells = rows["place"].to_numpy(), rows["plain_rank"].to_numpy() - 1
        nearest[cells] = pc.index_in(rows["neighbour"], names).to_numpy()
        by_measure[measure] = packed(nearest, "int32")
    return names.to_pylist(), by_measure
