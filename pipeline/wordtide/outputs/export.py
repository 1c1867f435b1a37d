"""A build's tables as Parquet or CSV, and its vectors in word2vec format."""

from pathlib import Path

from wordtide.errors import UsageError, did_you_mean
from wordtide.measures import MEASURES
from wordtide.outputs.saving import checked_target, saving
from wordtide.queries.published import Published
from wordtide.text import counted, identifier, quoted, size_text
from wordtide.warehouse.resources import threads_for, working_memory

TABLE_SUFFIXES = (".parquet", ".csv")
VECTOR_SUFFIXES = (".vec", ".txt", ".bin")
BATCH_ROWS = 1 << 17
# These hold thousands of numbers in a row.
WIDE_TABLES = ("internal.terms", "internal.series")
WIDE_BATCH_ROWS = 1 << 11


def export(build: Published, name: str, path: Path, all_terms: bool = False) -> list[str]:
    """Write a table, a view or a measure's vectors. Returns what to tell the user."""
    name, tables = name.lower(), _tables(build)
    if name not in tables and name not in MEASURES:
        known = [table for table in tables if not table.startswith("internal.")] + build.built
        raise UsageError(f"There is no table, view or measure {name}.{did_you_mean(name, known)}")
    if all_terms and name != "relatedness":
        raise UsageError("--all-terms goes with relatedness.")
    suffixes = TABLE_SUFFIXES if name in tables else VECTOR_SUFFIXES
    target = checked_target(path, suffixes, build.warehouse)
    suffix, notes = target.suffix.lower(), list[str]()
    with saving(target) as draft:
        if name in tables:
            _limit_resources(build)
            write = _write_csv if suffix == ".csv" else _write_parquet
            batch_rows = WIDE_BATCH_ROWS if name in WIDE_TABLES else BATCH_ROWS
            what = counted(write(build, tables[name], draft, batch_rows), "row")
        else:
            from wordtide.outputs.word2vec import Space

            space = Space.of(build, build.measure_named(name), all_terms)
            space.write(draft, is_binary=suffix == ".bin")
            what = f"{counted(len(space.ids), 'vector')} of {counted(space.width, 'dimension')}"
            notes = space.notes
    wrote = f"Wrote {what} to {path} ({size_text(target.stat().st_size)})."
    return [wrote, *notes, *filter(None, [build.about["note"]])]


def _tables(build: Published) -> dict[str, str]:
    """Each table's and view's name as it is typed, and as SQL."""
    found = build.answer(
        "select table_schema, table_name from information_schema.tables "
        "where table_catalog = current_database() order by all"
    )
    return {
        f"{'' if schema == 'main' else 'internal.'}{name}".lower(): (
            f"{identifier(schema)}.{identifier(name)}"
        )
        for schema, name in found.rows
    }


def _limit_resources(build: Published) -> None:
    memory, threads = working_memory(build.warehouse), threads_for(build.warehouse)
    build.connection.execute(f"set memory_limit = '{memory}B'; set threads = {threads}")


def _write_parquet(build: Published, table: str, draft: Path, batch_rows: int) -> int:
    options = f"format parquet, compression zstd, compression_level 1, row_group_size {batch_rows}"
    return build.answer(f"copy (from {table}) to {quoted(str(draft))} ({options})").rows[0][0]


def _write_csv(build: Published, table: str, draft: Path, batch_rows: int) -> int:
    """A list becomes a JSON array in one cell."""
    import polars as pl

    from wordtide.outputs.frames import safe_for_spreadsheets

    columns = build.answer(f"describe {table}").rows
    lists = [identifier(name) for name, kind, *_ in columns if kind.endswith("]")]
    as_json = ", ".join(f"to_json({name})::varchar as {name}" for name in lists)
    result = build.connection.sql(f"select * {as_json and f'replace ({as_json})'} from {table}")
    batches, count = result.to_arrow_reader(batch_rows), 0
    with draft.open("wb") as file:
        pl.DataFrame(batches.schema.empty_table()).write_csv(file)
        for batch in batches:
            safe_for_spreadsheets(pl.DataFrame(batch)).write_csv(file, include_header=False)
            count += batch.num_rows
    return count
