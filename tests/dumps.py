"""Tiny dumps in the real formats, and warehouses built from them."""

import bz2
import gzip
from collections import defaultdict
from datetime import date, timedelta

import duckdb
import numpy as np

from wordtide.build.stage import score
from wordtide.ingest.stage import ingest
from wordtide.system.progress import Progress
from wordtide.warehouse.cluster import open_workers
from wordtide.warehouse.folder import Warehouse

YEARS = range(1900, 2000)
DAYS = [date(2021, 1, 1) + timedelta(n) for n in range(90)]
TOTAL = 1_000_000


def _books_folder(folder):
    (books := folder / "20200217" / "eng").mkdir(parents=True, exist_ok=True)
    return books


def write_ngrams(folder, counts, n=1, shard=0, shards=1):
    """`counts` maps each n-gram to {year: matches}."""
    lines = [
        "\t".join([ngram, *(f"{year},{count},1" for year, count in sorted(years.items()) if count)])
        + "\n"
        for ngram, years in counts.items()
    ]
    path = _books_folder(folder) / f"{n}-{shard:05}-of-{shards:05}.gz"
    path.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    return path


def write_totals(folder, totals=None):
    totals = totals or dict.fromkeys(YEARS, TOTAL)
    path = _books_folder(folder) / "totalcounts-1"
    path.write_text(" \t" + "".join(f"{year},{total},1,1\t" for year, total in totals.items()))
    return path


def _letter(number):
    return chr(ord("A") + number)


def write_months(folder, views, wiki="en"):
    """Monthly pageview_complete files. `views` maps each title to {day: views}."""
    months = defaultdict(list)
    for title, days in sorted(views.items()):
        by_month = defaultdict(dict)
        for day, count in days.items():
            if count:
                by_month[f"{day:%Y%m}"][day.day] = count
        for month, counts in by_month.items():
            coded = "".join(f"{_letter(day - 1)}{count}" for day, count in sorted(counts.items()))
            line = f"{wiki}.wikipedia {title} 1 desktop {sum(counts.values())} {coded}\n"
            months[month].append(line)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"pageviews-{month}-user.bz2" for month in months]
    for path, lines in zip(paths, months.values(), strict=True):
        path.write_bytes(bz2.compress("".join(lines).encode()))
    return paths


def write_day(folder, day, views):
    """A daily pageview_complete file. `views` maps each title to its views, 24 or more."""
    lines = []
    for title, count in sorted(views.items()):
        hours = "".join(f"{_letter(hour)}{(count + hour) // 24}" for hour in range(24))
        lines.append(f"en.wikipedia {title} 1 desktop {count} {hours}\n")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"pageviews-{day:%Y%m%d}-user.bz2"
    path.write_bytes(bz2.compress("".join(lines).encode()))
    return path


def wobbling(topics, points, seed=0, level=500):
    """{word: {point: count}}. The words of a topic rise and fall together, and others do not."""
    random = np.random.default_rng(seed)
    counts = {}
    for words in topics:
        shared = random.normal(size=len(points))
        for word in words:
            logs = 0.4 * shared + 0.1 * random.normal(size=len(points)) + random.uniform(-1, 1)
            counts[word] = dict(
                zip(points, (level * np.exp(logs)).astype(int).tolist(), strict=True)
            )
    return counts


def build(root, *dumps, settings=None, vocabularies=None):
    """Ingest `dumps` (default: root/dumps) and score. Returns a connection to the result."""
    (root / "vocabularies").mkdir(parents=True, exist_ok=True)
    if settings is not None:
        (root / "settings.toml").write_text(settings)
    for name, terms in (vocabularies or {}).items():
        (root / "vocabularies" / f"{name}.txt").write_text("\n".join(terms) + "\n")
    warehouse, progress = Warehouse(root), Progress(is_quiet=True)
    with open_workers(warehouse) as workers:
        failures = ingest(warehouse, dumps, workers, progress).failures
        assert not failures, failures
        score(warehouse, workers, progress)
    return duckdb.connect(warehouse.database.resolve(), read_only=True)


def rows(connection, query, *parameters):
    result = connection.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
