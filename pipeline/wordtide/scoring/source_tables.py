"""The small tables that describe a build: its files, days, years, shards and measures."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from wordtide import __version__, sample
from wordtide.measures import DESCRIPTIONS
from wordtide.scoring.neighbours import is_searched
from wordtide.scoring.recipe import Recipe
from wordtide.scoring.sources import Books, Views
from wordtide.settings import Settings, scoring_settings
from wordtide.warehouse.arrays import Array
from wordtide.warehouse.database import Part
from wordtide.warehouse.folder import FORMAT_VERSION
from wordtide.warehouse.manifest import Manifest

Row = dict[str, Any]


def as_parts(rows: list[Row]) -> list[Part]:
    return [Part(lambda: pa.Table.from_pylist(rows))] if rows else []


def source_rows(manifest: Manifest, books: Books, views: Views) -> dict[str, list[Row]]:
    axis = books.axis
    years = zip(axis.years, axis.totals, axis.used.tolist(), strict=True)
    return {
        "files": _files(manifest),
        "days": _days(views),
        "years": [
            {"year": year, "total_matches": total, "is_in_window": is_used, "position": position}
            for position, (year, total, is_used) in enumerate(years, 1)
        ],
        "shards": [
            {"n": s.n, "loaded": len(s.names), "expected": s.expected, "names": s.names}
            for s in (books.unigrams, books.bigrams)
            if s.names
        ],
    }


def _files(manifest: Manifest) -> list[Row]:
    return [
        {
            "name": dump.name,
            "lines": dump.lines,
            "kept": dump.kept,
            "filtered": dump.filtered,
            "rejected": dump.rejected,
            "rejected_samples": dump.samples,
            "kind": unit.kind,
            "staged_as": unit.id,
        }
        for _, unit in sorted(manifest.units.items())
        for dump in unit.dumps
    ]


def _days(views: Views) -> list[Row]:
    return [
        {
            "day": day.day,
            "source": day.source,
            "hours": day.hours if day.views else 0,
            "is_usable": day.reason is None,
            "reason": day.reason,
            "is_in_window": day.is_in_window,
            "has_mobile": day.has_mobile,
            "total_views": day.views or None,
            "other_sources": day.other_sources,
            "regime": day.regime if day.is_used else None,
            "position": position,
        }
        for position, day in enumerate(views.days, 1)
    ]


def measure_rows(
    recipe: Recipe, impossible: Mapping[str, str], random_scores: Mapping[str, Array], k: int
) -> list[Row]:
    return [
        {
            "measure": measure,
            "description": description,
            "is_built": (is_built := measure in recipe.measures),
            "reason": None if is_built else impossible.get(measure, "it is not in score.measures"),
            "stored_neighbours": k if is_built and is_searched(measure, recipe.basis.metric) else 0,
            "random_scores": random_scores[measure].tolist() if is_built else None,
        }
        for measure, description in DESCRIPTIONS.items()
    ]


def build_row(name: str, recipe: Recipe, manifest: Manifest, settings: Settings) -> Row:
    years, views = recipe.basis.books.axis.years, recipe.basis.views
    days = [day.day for day in views.days if day.views]
    return {
        "id": name,
        "built_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "version": __version__,
        "format_version": FORMAT_VERSION,
        "is_sample": manifest.is_sample,
        "note": sample.DESCRIPTION if manifest.is_sample else None,
        **{key: manifest.fact(key) for key in ("corpus", "release")},
        "wiki": manifest.wiki,
        "language": recipe.basis.books.language,
        "first_year": min(years, default=None),
        "last_year": max(years, default=None),
        "first_day": min(days, default=None),
        "last_day": max(days, default=None),
        "is_desktop_only": not any(day.has_mobile for day in views.days) if days else None,
        "default_measure": recipe.default_measure,
        "settings": json.dumps(scoring_settings(settings), default=str),
    }
