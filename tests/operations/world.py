"""A small warehouse's dumps, running its stages in this process, and comparing the results."""

import gzip
import shutil
from datetime import datetime, timedelta

import duckdb
import pyarrow.parquet as pq

from tests.dumps import DAYS, YEARS, wobbling, write_day, write_months, write_ngrams, write_totals
from wordtide.build.stage import score
from wordtide.build.status import status
from wordtide.ingest.forget import forget
from wordtide.ingest.stage import ingest
from wordtide.system.progress import Progress
from wordtide.warehouse.builds import roll_back
from wordtide.warehouse.cluster import open_workers
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest

TOPICS = [["gold", "silver", "iron"], ["cat", "dog", "horse"], ["rain", "snow", "wind"]]
RARE = ["lynx", "sleet", "tin"]  # in the dumps, but not among the commonest words
TITLES = [[word.title() for word in words] for words in (*TOPICS, RARE)]
SETTINGS = "[lexicon]\nsize = 9\nneighbours = 3\n"
MONTH = "pageviews-202101-user.bz2"


def write_unigrams(folder, seed=0):
    counts = wobbling(TOPICS, YEARS, seed, level=5000) | wobbling([RARE], YEARS, seed, level=50)
    return write_ngrams(folder, counts)


def write_bigrams(folder, shard=0, seed=0):
    pairs = [[f"{a} {b}" for a in words for b in (*words, *RARE) if a != b] for words in TOPICS]
    counts = wobbling(pairs[shard::2], YEARS, seed, level=1)
    return write_ngrams(folder, counts, n=2, shard=shard, shards=2)


def write_month(folder, seed=0):
    return write_months(folder, wobbling(TITLES, DAYS[:31], seed))[0]


def write_new_day(folder, number=0, seed=0):
    """The `number`th day after the month."""
    views = wobbling(TITLES, [0], seed + number)
    return write_day(folder, DAYS[31 + number], {title: by[0] for title, by in views.items()})


def write_hour(folder, stamp, views=10):
    """An hourly file stamped `stamp`, such as "2012-10-29 01:00", which ends the hour counted."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"pagecounts-{datetime.fromisoformat(str(stamp)):%Y%m%d-%H%M%S}.gz"
    path.write_bytes(gzip.compress(f"en Cat 1 0\nen Gold {views} 0\n".encode(), mtime=0))
    return path


def write_hours(folder, day, hours=range(24)):
    start = datetime.fromisoformat(day)
    return [write_hour(folder, start + timedelta(hours=hour + 1)) for hour in hours]


def write_world(root):
    dumps = root / "dumps"
    write_unigrams(dumps), write_bigrams(dumps), write_totals(dumps), write_month(dumps)
    (root / "settings.toml").write_text(SETTINGS)
    return root


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    return path


def run_ingest(root, *paths, **options):
    warehouse = Warehouse(root)
    with open_workers(warehouse) as workers:
        return ingest(warehouse, paths, workers, Progress(), **options)


def run_score(root, **options):
    warehouse = Warehouse(root)
    with open_workers(warehouse) as workers:
        return score(warehouse, workers, Progress(), **options)


def rebuild(root):
    assert not run_ingest(root).failures
    return run_score(root)


def run_forget(root, *targets, **options):
    forget(Warehouse(root), list(map(str, targets)), Progress(), **options)


def run_rollback(root):
    return roll_back(Warehouse(root), Progress())


def manifest_of(root):
    return Manifest.load(Warehouse(root))


def staged_names(root):
    return sorted(
        dump.name for receipt in manifest_of(root).receipts.values() for dump in receipt.dumps
    )


def staged_file(root, kind):
    manifest = manifest_of(root)
    return manifest.parquet(manifest.of_kind(kind)[0])


def staged_rows(root):
    manifest = manifest_of(root)
    return {
        id: (receipt.days, pq.ParquetFile(manifest.parquet(receipt)).read().to_pylist())
        for id, receipt in manifest.receipts.items()
    }


def facts(root, kind):
    return {fact.name: fact for fact in status(Warehouse(root)) if fact.kind == kind}


def published(root):
    return (root / "wordtide.duckdb").resolve().parent


def query(root, text):
    with duckdb.connect((root / "wordtide.duckdb").resolve(), read_only=True) as connection:
        return connection.sql(text).fetchall()


def tables(root):
    """Every table's rows and every definition, less the build's own name and time."""
    with duckdb.connect((root / "wordtide.duckdb").resolve(), read_only=True) as connection:
        listed = connection.sql("select schema_name, table_name from duckdb_tables()")
        queries = {name: f'from "{schema}".{name}' for schema, name in listed.fetchall()} | {
            "build": "select * exclude (id, built_at) from build",
            "views": "select sql from duckdb_views() where not internal",
            "macros": "select macro_definition from duckdb_functions() where not internal",
        }
        return {n: connection.sql(f"{q} order by all").fetchall() for n, q in queries.items()}


def clean_tables(root):
    """The tables of a new warehouse that is given the same dumps, vocabularies and settings."""
    fresh = root.with_name(f"{root.name}-clean")
    shutil.rmtree(fresh, ignore_errors=True)
    shutil.copytree(root / "vocabularies", fresh / "vocabularies")
    shutil.copy(root / "settings.toml", fresh)
    run_ingest(fresh, root / "dumps")
    run_score(fresh)
    return tables(fresh)
