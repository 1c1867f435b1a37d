"""What users call: on the bundled sample, and on the real counts if they are here."""

import csv
import json
import statistics
import sys
import time
from datetime import date

import duckdb
import numpy as np

from tests import dumps
from tests.benchmarks.harness import WORDTIDE, Result, Timing, timed
from tests.benchmarks.scale import slowest_steps
from tests.shared import DATA
from wordtide.warehouse.sql import INTERNAL

LOOKUPS = 300
PAIRS = 100_000


def run(scratch, seed, scale):
    random = np.random.default_rng(seed)
    timed(WORDTIDE, "ingest", "--warehouse", scratch / "warm")
    timed(WORDTIDE, "score", "--warehouse", scratch / "warm")
    inputs = {"sample": []} | ({"real": [DATA / "dumps"]} if DATA.is_dir() else {})
    for name, paths in inputs.items():
        root = scratch / name
        for result in (
            *building(root, paths),
            *lookups(root, random),
            *commands(root, random, scale),
        ):
            result.work = f"{result.work} ({name})"
            yield result
    cold = {"NUMBA_CACHE_DIR": scratch / "cache"}
    timed(WORDTIDE, "ingest", "--warehouse", scratch / "cold", env=cold)
    timing = timed(WORDTIDE, "score", "--warehouse", scratch / "cold", env=cold)
    yield Result("`score`, empty compile cache (sample)", timing)


def wordtide(root, *arguments):
    return timed(WORDTIDE, *arguments, "--warehouse", root)


def building(root, paths):
    ingested, scored = wordtide(root, "ingest", *paths), wordtide(root, "score")
    yield Result("`ingest`", ingested)
    yield Result("`score`", scored, note=slowest_steps(root, 12))
    full = ingested.seconds + scored.seconds

    def again(work, paths, most):
        seconds = wordtide(root, "ingest", *paths).seconds + wordtide(root, "score").seconds
        must = 1 / most if paths else None
        return Result(work, Timing(seconds), "the full build", Timing(full), must)

    yield again("`ingest score`, nothing new", paths, 0.05)
    if paths:
        query = "from word_days join words using (word) where day = '2024-01-31'"
        seen = json.loads(wordtide(root, "sql", query, "--format", "json").stdout)
        with (DATA / "article_groups.csv").open(encoding="utf-8") as file:
            views = {row["article"]: 9000 for row in csv.DictReader(file)}
        views |= {row["title"]: 24 + row["views"] for row in seen}
        day = dumps.write_day(root / "tomorrow", date(2024, 2, 1), views)
        yield again("`ingest score`, one new day", [*paths, day], 0.5)


def words_of(root):
    with duckdb.connect(root / "wordtide.duckdb", read_only=True) as connection:
        return [word for (word,) in connection.sql("select word from words order by 1").fetchall()]


def lookups(root, random):
    drawn = random.choice(words_of(root), (LOOKUPS, 2))
    queries = {
        "key": f"select match_count from {INTERNAL}.terms where word = '{{}}'",
        "`pair(a, b)`": "select * from pair('{}', '{}')",
        "`related(w)`": "select * from related('{}')",
    }
    seconds = {name: [] for name in queries}
    with duckdb.connect(root / "wordtide.duckdb", read_only=True) as connection:
        for name, query in queries.items():
            for words in drawn:
                start = time.perf_counter()
                assert connection.execute(query.format(*words)).fetchall()
                seconds[name].append(time.perf_counter() - start)
    key, *macros = (Timing(statistics.median(each)) for each in seconds.values())
    for name, timing in zip(list(queries)[1:], macros, strict=True):
        yield Result(f"{name} on an open connection", timing, "primary key", key, 1 / 50)

    code = (
        "import duckdb, sys; print(duckdb.connect(sys.argv[1], read_only=True)"
        ".execute(\"select neighbour from related('gold')\").fetchall())"
    )
    ours, theirs = [], []
    for _ in range(15):
        ours.append(wordtide(root, "related", "gold"))
        theirs.append(timed(sys.executable, "-c", code, root / "wordtide.duckdb"))
    assert all(
        f"'{line.split()[1]}'" in theirs[0].stdout for line in ours[0].stdout.splitlines()[2:]
    )
    ours, theirs = (Timing(statistics.median(t.seconds for t in each)) for each in (ours, theirs))
    yield Result("`wordtide related`", ours, "a Python one-liner", theirs, 1 / 2)


def commands(root, random, scale):
    words = words_of(root)

    def written(name, rows):
        (root / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
        return root / name

    def pairs(count):
        return written(f"{count}.csv", [("word1", "word2"), *random.choice(words, (count, 2))])

    def terms(count):
        return written(f"{count}.txt", [["word"], *random.choice(words, (count, 1))])

    rated = [(*pair, random.random()) for pair in random.choice(words, (3000, 2))]
    ratings = written("ratings.csv", [("word1", "word2", "rating"), *rated])
    series = written("series.csv", [(year, random.random()) for year in range(1900, 2000)])
    many = int(PAIRS * scale)
    calls = {
        "`sql`": ["sql", "select * from related('gold')"],
        "`pair`": ["pair", "gold", "silver"],
        "`pair`, outside the lexicon": ["pair", "gold mine", "xslt"],
        "`pairs`, 400": ["pairs", pairs(400), "--format", "csv"],
        f"`pairs`, {many:,}": ["pairs", pairs(many), "--format", "csv"],
        "`match`, 20 by 30": ["match", terms(20), terms(30)],
        "`match`, 2,000 by 5,000": ["match", terms(2000), terms(5000), "--format", "csv"],
        "`evaluate`, 3,000 pairs": ["evaluate", ratings],
        "`evaluate --sweep`": ["evaluate", ratings, "--sweep"],
        "`pair --years`": ["pair", "gold", "silver", "--years", "1850-1950"],
        "`related --years`": ["related", "gold", "--years", "1850-1950"],
        "`drift`": ["drift", "gold", "1850-1925", "1926-2000"],
        "`related --series`": ["related", "--series", series],
        "`report`": ["report", root / "report.html"],
    }
    for work, arguments in calls.items():
        yield Result(work, wordtide(root, *arguments))
