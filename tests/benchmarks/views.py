"""`wordtide ingest` on page view dumps, against polars and DuckDB making the same daily counts."""

import bz2
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from tests.benchmarks.harness import CORES, WORDTIDE, Result, timed, timed_call

HOURLY_BYTES = 4.2e9
BZIP2_BYTES = 1.05e9
SMALL_FILES = 2400
SMALL_FILE_BYTES = 30_000
HOURLY_CODES = ["en", "en.m", "en.zero"]
COLUMNS = {
    "hourly": ["code", "title", "views", "size"],
    "daily": ["code", "title", "page", "access", "views", "hours"],
}


def run(scratch, seed, scale):
    # Every contender keeps its bytecode, as in a usual install, and has run once before.
    env = {"PYTHONDONTWRITEBYTECODE": None, "PYTHONPYCACHEPREFIX": scratch / "bytecode"}

    def compare(work, kind, files, file_bytes, must, least=0):
        made = timed_call(generate, scratch / "dumps", seed, kind, files, file_bytes, env=env)
        assert scale < 1 or int(made.stdout) >= least, f"{work}: only {made.stdout} bytes"
        return list(_compare(work, scratch, int(made.stdout), must, env))

    compare("warm-up", "pagecounts", 1, SMALL_FILE_BYTES, must=1)
    for kind in ("pagecounts", "pageviews"):
        yield from compare(f"hourly {kind}, 2 days", kind, 48, scale * HOURLY_BYTES / 48, 2, 4e9)
    yield from compare("bzip2 views, 4 days", "complete", 4, scale * BZIP2_BYTES / 4, 3, 1e9)
    files = 24 * max(2, round(scale * SMALL_FILES / 24))
    yield from compare(f"{files:,} small hourly files", "pagecounts", files, SMALL_FILE_BYTES, None)


def generate(folder, seed, kind, files, file_bytes):
    """Print the number of unpacked bytes written."""
    from tests.benchmarks.view_dumps import write_complete_days, write_hours

    if kind == "complete":
        print(write_complete_days(Path(folder), int(seed), int(files), float(file_bytes)))
    else:
        print(write_hours(Path(folder), int(seed), kind, int(files), float(file_bytes)))


def _compare(work, scratch, size, must, env):
    dumps, outputs = scratch / "dumps", scratch / "outputs"
    ours = timed(WORDTIDE, "ingest", dumps, "--warehouse", outputs / "ours", env=env)
    peers = {}
    for name, peer in (("polars", with_polars), ("DuckDB", with_duckdb)):
        (outputs / name).mkdir()
        peers[name] = timed_call(peer, dumps, outputs / name, env=env)
        timed_call(assert_same_counts, outputs / "ours/staged/views", outputs / name, env=env)
    best, other = sorted(peers, key=lambda name: peers[name].seconds)
    note = f"{size / 1e9:.2f} GB unpacked; {other}: {peers[other].seconds:.1f} s"
    yield Result(f"Ingest, {work}", ours, best, peers[best], must, note)
    if must:
        limit = timed_call(inflate, dumps, env=env)
        yield Result(f"Ingest, {work}", ours, "inflating alone", limit)
    shutil.rmtree(dumps)
    shutil.rmtree(outputs)


def assert_same_counts(ours, theirs):
    import duckdb

    digest = """
        select day, count(*), sum(desktop), sum(mobile), sum(hash(title, desktop, mobile))
        from (
            select day, title, sum(desktop)::bigint as desktop, sum(mobile)::bigint as mobile
            from ({}) group by all
        )
        group by day order by day
    """
    staged = """
        select title, unnest(days) as day, unnest(desktop) as desktop, unnest(mobile) as mobile
        from read_parquet($1)
    """
    found = duckdb.execute(digest.format(staged), [f"{ours}/**/*.parquet"]).fetchall()
    wanted = duckdb.execute(digest.format("from read_parquet($1)"), [f"{theirs}/*"]).fetchall()
    assert found and found == wanted, (found, wanted)


def inflate(dumps):
    from wordtide.sources.streams import blocks

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda path: sum(map(len, blocks(path, 1 << 20))), Path(dumps).iterdir()))


def _each_day(dumps, stage):
    """Call `stage(day, kind, files)`. Python's bz2 unpacks for the peer, a file on each core."""

    def day_of(path):
        if path.suffix == ".bz2":
            return datetime.strptime(path.name, "pageviews-%Y%m%d-user.bz2").date()
        return (datetime.strptime(path.stem[-15:], "%Y%m%d-%H%M%S") - timedelta(hours=1)).date()

    def unpack_and_stage(path):
        text = Path(dumps).with_name(path.stem)
        with bz2.open(path) as packed, text.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, 1 << 22)
        stage(day_of(path), "daily", [str(text)])
        text.unlink()

    paths = sorted(Path(dumps).iterdir())
    if paths[0].suffix == ".bz2":
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(unpack_and_stage, paths))
    else:
        for day, files in groupby(paths, day_of):
            stage(day, "hourly", list(map(str, files)))


def with_polars(dumps, folder):
    """Sums first, so that only distinct titles are cleaned. It is spared sorting its output."""
    from urllib.parse import unquote_to_bytes

    import polars as pl

    title, views = pl.col("title"), pl.col("views")

    def decode(text):
        try:
            return unquote_to_bytes(text).decode()
        except UnicodeDecodeError:
            return None

    def decoded(sums):
        """polars cannot undo percent escapes, so Python sees the titles that have more than %20."""
        sums = sums.with_columns(title.str.replace_all("%20", "_", literal=True))
        is_escaped = title.str.contains("%", literal=True)
        escaped = sums.filter(is_escaped).with_columns(title.map_elements(decode, pl.String))
        escaped = escaped.filter(~title.str.contains(r"[\x00-\x1f]"))
        return pl.concat([sums.filter(~is_escaped), escaped])

    def stage(day, kind, files):
        schema = {name: pl.Int64 if name == "views" else pl.String for name in COLUMNS[kind]}
        rows = pl.scan_csv(files, separator=" ", has_header=False, quote_char=None, schema=schema)
        rows = rows.filter(
            pl.col("code").is_in(HOURLY_CODES if kind == "hourly" else ["en.wikipedia"])
        )
        is_desktop = pl.col("code") == "en" if kind == "hourly" else pl.col("access") == "desktop"
        rows = rows.select(title, desktop=views * is_desktop, mobile=views * ~is_desktop)
        sums = rows.group_by(title).sum().collect(engine="streaming")
        sums = decoded(sums) if "pagecounts" in Path(files[0]).name else sums
        sums = sums.lazy().filter(title != "-", title.str.len_bytes() <= 255)
        sums = sums.with_columns(title.str.head(1).str.to_uppercase() + title.str.slice(1))
        sums.group_by(title).sum().with_columns(day=day).sink_parquet(f"{folder}/{day}.parquet")

    _each_day(dumps, stage)


def with_duckdb(dumps, folder):
    """The same plan as polars has."""
    import duckdb

    def stage(day, kind, files):
        columns = {name: "bigint" if name == "views" else "varchar" for name in COLUMNS[kind]}
        codes = HOURLY_CODES if kind == "hourly" else ["en.wikipedia"]
        is_desktop = "code = 'en'" if kind == "hourly" else "access = 'desktop'"
        is_escaped = "pagecounts" in Path(files[0]).name
        title = "replace(try(url_decode(title)), ' ', '_')" if is_escaped else "title"
        query = rf"""
            with sums as (
                select
                    title,
                    sum(if({is_desktop}, views, 0)) as desktop,
                    sum(if({is_desktop}, 0, views)) as mobile
                from read_csv(
                    {files}, delim = ' ', header = false, quote = '', escape = '',
                    auto_detect = false, columns = {columns}
                )
                where code in {tuple(codes)}
                group by title
            ),
            decoded as (select {title} as text, desktop, mobile from sums)
            select
                upper(text[1]) || text[2:] as title,
                sum(desktop)::bigint as desktop,
                sum(mobile)::bigint as mobile,
                date '{day}' as day
            from decoded
            where text != '-' and strlen(text) <= 255 and not regexp_matches(text, '[\x00-\x1f]')
            group by all
        """
        with database.cursor() as cursor:
            cursor.execute(f"copy ({query}) to '{folder}/{day}.parquet'")

    with duckdb.connect(config={"preserve_insertion_order": False}) as database:
        _each_day(dumps, stage)
