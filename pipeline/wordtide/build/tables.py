"""Writing a build's database: its tables, then the views and macros, then the checks."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordtide.build import definitions
from wordtide.build.facts import facts_of
from wordtide.build.neighbours import is_searched
from wordtide.build.publishing import FILES
from wordtide.embedded import EmbeddedTerms
from wordtide.kernels.metrics import z_scores
from wordtide.measures import MEASURES
from wordtide.model import Model
from wordtide.sample import SAMPLE_NOTE
from wordtide.settings import scoring_settings
from wordtide.signals.senses import SenseRows
from wordtide.sources.catalogue import why_impossible
from wordtide.sources.source import Inputs
from wordtide.system.version import __version__
from wordtide.terms.folding import folding_values
from wordtide.timeline import Timeline
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array, Rows, chunks
from wordtide.warehouse.columns import lists, strings
from wordtide.warehouse.database import Draft
from wordtide.warehouse.derived import Derived
from wordtide.warehouse.folder import DATABASE, FORMAT_VERSION

# A list column of one batch stays small beside the least memory that may be set.
BATCH_CELLS = 1 << 20
Columns = dict[str, pa.Array]


@dataclass(frozen=True)
class Scores:
    model: Model
    terms: EmbeddedTerms
    vocabularies: dict[str, list[str]]
    strips: dict[str, list[Path]]  # by vocabulary
    neighbours: dict[str, Path]  # by measure
    random: dict[str, list[float]]  # by measure


def write_database(
    derived: Derived, folder: Path, inputs: Inputs, scores: Scores
) -> dict[str, Any]:
    """Returns what `status` and later builds need to know without opening the database."""
    model, k = scores.model, inputs.settings.lexicon.neighbours
    stored = [name for name in model.measures if name in scores.neighbours]
    values = definitions.database_values(model, scores.random, stored, k)
    values |= folding_values(inputs.language) | definitions.check_values()
    folder.mkdir()
    with derived.work.connect() as connection:
        draft = Draft(connection, folder / DATABASE, definitions.column_comments())
        with derived.progress.step("Writing the database"):
            draft.define(sql.names("tables"), definitions.table_values(scores.terms))
            _insert_terms(draft, model, scores.terms)
            draft.use_narrow_rows()
            _insert_scores(draft, scores)
            for table, rows in _descriptions(folder.name, inputs, scores).items():
                draft.insert(table, rows and pa.Table.from_pylist(rows))
            files = [
                *sql.names("views"),
                definitions.distance_file(model.metric),
                *sql.names("macros"),
            ]
            draft.define(files, values)
        with derived.progress.step("Checking"):
            draft.check(values)
        connection.sql(sql.filled("queries/built_files")).write_parquet(str(folder / FILES))
        (dates,) = connection.sql(sql.filled("queries/build_dates")).to_arrow_table().to_pylist()
    return {"dates": dates, "measures": model.measures}


def _insert_terms(draft: Draft, model: Model, terms: EmbeddedTerms) -> None:
    facts = facts_of(model, terms, np.arange(len(terms.words)))

    def term_rows(ids: Array) -> Columns:
        columns = {name: facts[name].take(ids).combine_chunks() for name in facts.column_names}
        return columns | {name: _vectors(rows, ids) for name, rows in terms.vectors.items()}

    width = max((rows.width for rows in terms.vectors.values()), default=1)
    draft.insert("terms", _batches(term_rows, chunks(len(facts), width, BATCH_CELLS)))
    order = pc.sort_indices(facts["word"]).to_numpy()  # so that a look-up reads one row group
    for name, counts in terms.counts.items():
        rows, timeline, seen = counts.rows, model.timelines[name], order[counts.rows.has[order]]
        runs = (seen[run] for run in chunks(len(seen), rows.width, BATCH_CELLS))
        series = partial(_series, facts["word"], rows, timeline)
        draft.insert("series", _batches(series, runs), source=name)


def _batches(columns_of: Callable[[Array], Columns], runs: Iterator[Array]) -> pa.RecordBatchReader:
    first = next(batches := map(pa.record_batch, map(columns_of, runs)))
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))


def _vectors(rows: Rows, ids: Array) -> pa.Array:
    if not isinstance(rows, SenseRows):
        return lists(*rows.found(ids))
    starts = rows.starts[ids[0] : ids[-1] + 2] if len(ids) else rows.starts[:1]
    senses = lists(*rows.series.found(np.arange(starts[0], starts[-1])))
    return pa.ListArray.from_arrays((starts - starts[0]).astype(np.int32), senses)


def _series(words: pa.ChunkedArray, rows: Rows, timeline: Timeline, ids: Array) -> Columns:
    is_seen, counts = rows.found(ids)
    varies, rates = timeline.varying(counts)
    places = pa.array(np.cumsum(varies) - 1, mask=~varies)
    means, deviations = (pa.array(each).take(places) for each in z_scores(rates)[1:])
    return {
        "word": words.take(ids).combine_chunks(),
        "counts": lists(is_seen, counts.astype(np.int64, copy=False)),
        "levels": lists(is_seen, timeline.levels(counts)),
        "mean": means,
        "deviation": deviations,
    }


def _insert_scores(draft: Draft, scores: Scores) -> None:
    """The strips hold the measures that come from vectors. Those from 2-grams are joined here."""
    model, books = scores.model, scores.terms.counts[scores.model.books.name]
    draft.insert("bigram_rows", books.bigrams)
    draft.insert("cooccurrences", books.cooccurrences)
    for measure, file in scores.neighbours.items():
        draft.insert("neighbour_rows", file, measure=measure)
    for name, files in scores.strips.items():
        draft.insert(
            "vocabularies", pa.table({"word": strings(scores.vocabularies[name])}), vocabulary=name
        )
        pairs = model.periods.scored(files, books) if files and model.counted else files
        draft.insert("pair_rows", pairs, ["word_a", "word_b", *model.measures], vocabulary=name)


def _descriptions(name: str, inputs: Inputs, scores: Scores) -> dict[str, list[dict[str, Any]]]:
    """The small tables."""
    manifest, model, k = inputs.manifest, scores.model, inputs.settings.lexicon.neighbours
    tables = {table: rows for s in model.sources.values() for table, rows in s.tables().items()}
    tally = ("name", "lines", "kept", "filtered", "rejected")
    tables["files"] = [
        {column: getattr(dump, column) for column in tally}
        | {"rejected_samples": dump.samples, "kind": receipt.kind, "staged_as": receipt.id}
        for _, receipt in sorted(manifest.receipts.items())
        for dump in receipt.dumps
    ]
    tables["measures"] = [
        {
            "measure": measure.name,
            "description": measure.description,
            "is_built": (is_built := measure.name in model.measures),
            "reason": None
            if is_built
            else why_impossible(measure, model.sources) or "it is not in score.measures",
            "stored_neighbours": k if is_built and is_searched(model, measure.name) else 0,
            "random_scores": scores.random.get(measure.name),
        }
        for measure in MEASURES.values()
    ]
    years, days = (
        model.books.timeline.points,
        [d["day"] for d in tables["days"] if d["total_views"]],
    )
    build = {
        "id": name,
        "built_at": datetime.now(UTC).replace(tzinfo=None, microsecond=0),
        "version": __version__,
        "format_version": FORMAT_VERSION,
        "is_sample": manifest.is_sample,
        "note": SAMPLE_NOTE if manifest.is_sample else None,
        **{key: manifest.fact(key) for key in ("corpus", "release")},
        "wiki": manifest.wiki,
        "language": model.language,
        "first_year": min(years, default=None),
        "last_year": max(years, default=None),
        "first_day": min(days, default=None),
        "last_day": max(days, default=None),
        "is_desktop_only": not any(day["has_mobile"] for day in tables["days"]) if days else None,
        "default_measure": model.default_measure,
        "settings": json.dumps(scoring_settings(inputs.settings), default=str),
    }
    return tables | {"build": [build]}
