"""Working out everything that a build holds. What an earlier run derived is reused."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from wordtide.inputs.vocabulary import Term
from wordtide.scoring import score_tables, source_tables
from wordtide.scoring.all_pairs import pair_strips, refuse_oversized
from wordtide.scoring.cohort import joined_rows
from wordtide.scoring.definitions import definition_files, definition_values
from wordtide.scoring.lexicon import TOP, merged_terms
from wordtide.scoring.percentiles import random_scores
from wordtide.scoring.profiling import choose_basis, choose_lexicon, profile_lexicon
from wordtide.scoring.ranking import rank_neighbours
from wordtide.scoring.recipe import Recipe
from wordtide.scoring.source_tables import as_parts
from wordtide.scoring.sources import books_of, views_of
from wordtide.scoring.traffic import traffic_of
from wordtide.settings import Settings
from wordtide.terms.words import Language
from wordtide.warehouse.database import Part
from wordtide.warehouse.derived import Derived
from wordtide.warehouse.manifest import Manifest


@dataclass(frozen=True)
class Contents:
    recipe: Recipe
    tables: dict[str, list[Part]]  # by file in sql/tables
    definitions: tuple[list[str], list[str]]  # views and macros: before the tables, and after
    values: dict[str, object]  # what fills those in
    impossible: dict[str, str]  # measure -> why the data do not allow it


def derive_contents(
    derived: Derived,
    manifest: Manifest,
    settings: Settings,
    language: Language,
    vocabularies: Mapping[str, list[Term]],
    name: str,
) -> Contents:
    books = books_of(manifest, settings, language)
    views = views_of(manifest, settings, language.wiki, partial(traffic_of, derived, language.wiki))
    named, k = merged_terms(vocabularies, language), settings.lexicon.neighbours
    members = {name: sorted({term.word for term in terms}) for name, terms in vocabularies.items()}

    def check_room(measures: int) -> None:
        sizes = {name: len(words) for name, words in members.items()}
        refuse_oversized(sizes, measures, derived.scratch)

    basis, measures, impossible = choose_basis(derived, books, views, settings, named, check_room)
    lexicon = choose_lexicon(derived, basis, settings.lexicon.size, named)
    if top := lexicon[0].words[: settings.lexicon.all_pairs]:
        members[TOP] = sorted(top)
        check_room(len(measures))
    recipe, most_viewed = profile_lexicon(derived, basis, lexicon, measures, settings)

    strips = _all_pairs(derived, recipe, members)
    ranked = rank_neighbours(derived, recipe, [f for files in strips.values() for f in files], k)
    random = random_scores(derived, recipe, most_viewed)
    described = source_tables.source_rows(manifest, books, views) | {
        "measures": source_tables.measure_rows(recipe, impossible, random, k),
        "build": [source_tables.build_row(name, recipe, manifest, settings)],
    }
    tables = {
        **{table: as_parts(rows) for table, rows in described.items()},
        "vocabularies": score_tables.vocabulary_parts(members),
        **score_tables.cohort_parts(recipe),
        "neighbour_rows": score_tables.neighbour_parts(ranked),
        "pair_rows": score_tables.pair_parts(recipe, strips),
    }
    values = definition_values(recipe, random, [m for m in measures if m in ranked], k)
    return Contents(recipe, tables, definition_files(basis.metric), values, impossible)


def _all_pairs(
    derived: Derived, recipe: Recipe, members: Mapping[str, list[str]]
) -> dict[str, list[Path]]:
    """Each vocabulary's strips.

    One of only the commonest words ignores the other cohort, so a new term leaves it as it is.
    """
    places = {word: place for place, word in enumerate(recipe.words)}
    strips = {}
    for name, words in members.items():
        ids = np.array([places[word] for word in words], int)
        cohorts_used = 1 if (ids < len(recipe.cohorts[0].words)).all() else 2
        rows = joined_rows(*(cohort.rows for cohort in recipe.cohorts[:cohorts_used]))
        strips[name] = pair_strips(derived, rows, recipe.scoring, ids, words)
    return strips
