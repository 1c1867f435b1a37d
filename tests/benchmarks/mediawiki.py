"""`wordtide ingest` of generated page and pagelinks dumps, beside inflating them alone."""

import io
import shutil
from pathlib import Path

from tests.benchmarks.harness import Result, timed_call
from tests.benchmarks.ngrams import WRITE_BYTECODE, inflate, ingest
from wordtide.warehouse.manifest import Manifest

# The rows that make a little over 4 GB of text.
ROWS = {"page": 36_000_000, "pagelinks": 205_000_000}
SMALL_SHARE = 0.02
COLUMNS = {
    "page": "page_id page_namespace page_title page_is_redirect page_is_new page_random "
    "page_touched page_links_updated page_latest page_len page_content_model page_lang",
    "pagelinks": "pl_from pl_from_namespace pl_target_id",
}
# Statements of about 1 MB, as in real dumps.
STATEMENT_ROWS = {"page": 9_000, "pagelinks": 50_000}
LINKS_PER_PAGE = 25
# One page in this many is a disambiguation page, whose links are wanted.
SOURCE_STEP = 150
SYLLABLES = ["an", "Ber", "ci", "é", "_", "ton", "\\'s", "ma", "lo", "_(film)", "ri", "K"]


def run(scratch, seed, scale):
    list(ingest_wiki(scratch / "warm-up", seed, 0, WRITE_BYTECODE))
    for share in (SMALL_SHARE, 1):
        yield from ingest_wiki(scratch / "wiki", seed, share * scale)


def ingest_wiki(folder, seed, scale, env=None):
    """One command for each table, page first, since it says which links are wanted."""
    for table, most in ROWS.items():
        statements = max(1, round(most * scale / STATEMENT_ROWS[table]))
        rows, dumps = statements * STATEMENT_ROWS[table], folder / table
        size, wanted = map(int, timed_call(write_dump, dumps, table, rows, seed).stdout.split())
        inflating, ours = timed_call(inflate, dumps), ingest(dumps, folder / "warehouse", env)
        (staged,) = Manifest(folder / "warehouse" / "staged").wiki_tables()[table].dumps
        assert (staged.kept, staged.filtered, staged.rejected) == (wanted, rows - wanted, 0)
        note = (
            f"one core, {size / ours.seconds / 1e6:,.0f} MB/s; inflating alone "
            f"{inflating.seconds:.2f} s, so {inflating.seconds / ours.seconds:.2f} of its speed"
        )
        work = f"Ingest {table}.sql, {rows:,} rows, {size / 1e9:.2f} GB unpacked"
        yield Result(work, ours, note=note)
    shutil.rmtree(folder)


def write_dump(folder, table, rows, seed):
    """Print the unpacked size, and the number of rows that ingest must keep."""
    import numpy as np
    from isal import igzip

    random, step, wanted = np.random.default_rng(int(seed)), STATEMENT_ROWS[table], 0
    columns = "".join(f"  `{column}` blob,\n" for column in COLUMNS[table].split())
    Path(folder).mkdir(parents=True)
    with igzip.open(Path(folder, f"enwiki-20240301-{table}.sql.gz"), "wb") as out:
        size = out.write(f"CREATE TABLE `{table}` (\n{columns});\n".encode())
        for first in range(0, int(rows), step):
            ids = np.arange(first, first + step)
            values, kept = (page_rows if table == "page" else link_rows)(random, ids)
            text = io.BytesIO()
            values.write_csv(text, include_header=False, line_terminator="),(", quote_style="never")
            size += out.write(
                b"INSERT INTO `%b` VALUES (%b;\n" % (table.encode(), text.getvalue()[:-2])
            )
            wanted += kept.sum()
    print(size, wanted)


def page_rows(random, ids):
    import polars as pl

    def numbers(low, high):
        return pl.Series(random.integers(low, high, len(ids)))

    is_source = ids % SOURCE_STEP == 0
    namespaces = random.choice([0, 1, 2, 3, 14], len(ids), p=[0.3, 0.2, 0.1, 0.3, 0.1]) * ~is_source
    syllables = [pl.Series(SYLLABLES).gather(numbers(0, len(SYLLABLES))) for _ in range(8)]
    suffix = pl.Series(["", "_(disambiguation)"]).gather(is_source.astype(int))
    touched = pl.format("'2024{}'", pl.lit(numbers(10**9, 2 * 10**9)))
    fields = [
        *map(pl.Series, (ids, namespaces)),
        pl.format("'{}'", pl.concat_str(map(pl.lit, [*syllables, suffix]))),
        pl.Series(random.integers(2, size=len(ids)) * ~is_source),
        numbers(0, 2),
        pl.Series(random.random(len(ids)).round(12)),
        *(touched, touched, numbers(1, 10**9), numbers(1, 50_000)),
        *map(pl.lit, ("'wikitext'", "NULL")),
    ]
    return pl.select(**dict(zip(COLUMNS["page"].split(), fields, strict=True))), namespaces == 0


def link_rows(random, ids):
    import polars as pl

    pages, targets = ids // LINKS_PER_PAGE, random.integers(10**8, size=len(ids))
    return pl.DataFrame([pages, 0 * pages, targets], orient="col"), pages % SOURCE_STEP == 0
