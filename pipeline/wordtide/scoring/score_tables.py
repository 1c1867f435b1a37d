"""The parts of the tables that hold counts, vectors and scores."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from wordtide.scoring.bigrams import bigram_relation
from wordtide.scoring.columns import strings
from wordtide.scoring.recipe import Recipe
from wordtide.scoring.series import DailySeries, YearlySeries
from wordtide.scoring.term_tables import term_rows
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.database import Part

COHORTS = ("commonest", "others")


def cohort_parts(recipe: Recipe) -> dict[str, list[Part]]:
    tables: dict[str, list[Part]] = {}
    for name, cohort in zip(COHORTS, recipe.cohorts, strict=False):
        books, views, label = cohort.books, cohort.views, {"cohort": name}
        yearly = (books.facts, YearlySeries(books.rows["book_counts"], recipe.basis.books.axis))
        daily = (views.facts, DailySeries(views.rows["view_counts"], recipe.basis.views))
        parts = {
            "book_terms": Part(partial(term_rows, *yearly, books.rows), label, is_wide=True),
            "view_terms": Part(partial(term_rows, *daily, views.rows), label, is_wide=True),
            "bigram_rows": Part(bigram_relation(books.bigrams), label),
            "cooccurrences": Part(sql.parquet([books.cooccurrences]), label),
        }
        for table, part in parts.items():
            tables.setdefault(table, []).append(part)
    return tables


def neighbour_parts(ranked: Mapping[str, Path]) -> list[Part]:
    return [Part(sql.parquet([file]), {"measure": name}) for name, file in ranked.items()]


def vocabulary_parts(vocabularies: Mapping[str, list[str]]) -> list[Part]:
    return [
        Part(partial(pa.table, {"word": strings(words)}), {"vocabulary": name})
        for name, words in vocabularies.items()
    ]


def pair_parts(recipe: Recipe, strips: Mapping[str, Sequence[Path]]) -> list[Part]:
    """The strips hold the measures that come from vectors. Those from bigrams are joined here."""
    counted = recipe.bigram_measures
    columns = ", ".join(["word_a", "word_b", *recipe.measures])
    sides = [cohort.books for cohort in recipe.cohorts]
    facts, cooccurrences = [s.facts for s in sides], [s.cooccurrences for s in sides]
    parts = []
    for name, files in strips.items():
        if not files:
            continue
        pairs = sql.parquet(files)
        if counted:
            pairs = recipe.totals.scored_pairs(pairs, *map(sql.parquet, (facts, cooccurrences)))
        rows = Sql(f"(select {columns} from {pairs})")
        parts.append(Part(rows, {"vocabulary": name}))
    return parts
