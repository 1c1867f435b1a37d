"""Generated counts, written straight into a warehouse's staged files. Dumps would take hours."""

import itertools
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute

from tests import dumps
from tests.benchmarks.series import books_like, views_like
from wordtide.sources.ngrams import staging as ngrams
from wordtide.sources.pageviews import parquet as view_files
from wordtide.sources.parquet import list_of, parquet_writer, required
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest, Receipt, StagedDump, start_real_data
from wordtide.warehouse.stamps import Stamp

YEARS = np.arange(1800, 2020, dtype=np.int16)
TOTAL = 10**10
LAST_DAY = date(2024, 3, 31)
SHARD_ROWS = 2_500_000
BIGRAM_YEARS = 8
BOOKS = {"release": 2020, "corpus": "eng"}


def made_up_words(count):
    """In alphabetical order. They end in x, so that each has a stem of its own."""
    syllables = [a + b for a in "bcdfghklmnprstvz" for b in "aeiou"]
    return [
        "".join(s) + "x" for s in itertools.islice(itertools.product(syllables, repeat=3), count)
    ]


def stage(root, *numbers):
    """Words with yearly series and an article each, days of views, and distinct bigrams."""
    words, days, bigrams, seed = map(int, numbers)
    warehouse = Warehouse(root)
    start_real_data(warehouse)
    manifest, names = Manifest.load(warehouse), pa.array(made_up_words(words))
    totals = [{"year": YEARS, "match_count": np.full(len(YEARS), TOTAL)}]
    _commit(manifest, "totals", "totals", BOOKS, ngrams.TOTALS, totals)
    facts = {**BOOKS, "n": 1, "shard": "0", "shards": 1}
    _commit(manifest, "1grams", "0", facts, _schema(1), _unigrams(names, seed))
    shards = -(-bigrams // SHARD_ROWS)
    for shard in range(shards):
        facts = {**BOOKS, "n": 2, "shard": str(shard), "shards": shards}
        firsts = np.array_split(np.arange(words), shards)[shard]
        groups = _bigrams(names, firsts, bigrams // shards, np.random.default_rng([seed, shard]))
        _commit(manifest, "2grams", str(shard), facts, _schema(2), groups)
    _stage_views(manifest, names, days, seed)


def _schema(n):
    keys = dict.fromkeys(ngrams.KEYS[n], pa.string())
    return required(**keys, years=list_of(pa.int16()), match_counts=list_of(pa.int64()))


def _lists(rows):
    return pa.ListArray.from_arrays(np.arange(len(rows) + 1) * rows.shape[1], rows.ravel())


def _unigrams(names, seed):
    for start in range(0, len(names), 1200):
        group = names[start : start + 1200]
        counts = (
            np.ceil(books_like(len(group), [seed, start], len(YEARS)) * TOTAL).astype(np.int64) + 1
        )
        years = np.tile(YEARS, (len(group), 1))
        yield {"word": group, "years": _lists(years), "match_counts": _lists(counts)}


def _bigrams(names, firsts, count, random):
    """Some words have many more partners than others."""
    spread = random.permutation(len(names))
    drawn = random.permutation(firsts)[(len(firsts) * random.random(2 * count) ** 2).astype(int)]
    seconds = spread[(len(names) * random.random(2 * count) ** 2).astype(int)]
    keys = np.unique(drawn * len(names) + seconds)
    assert len(keys) >= count, "too few words for so many bigrams"
    keys = np.sort(random.permutation(keys)[:count])
    for group in np.array_split(keys, -(-count * BIGRAM_YEARS // ngrams.GROUP_SIZE)):
        shape = (len(group), BIGRAM_YEARS)
        years = 2020 - np.cumsum(random.integers(1, 25, shape), axis=1)[:, ::-1]
        counts = (
            np.ceil(random.pareto(1.2, (len(group), 1)) * random.random(shape)).astype(np.int64) + 1
        )
        yield {
            "first_word": names.take(group // len(names)),
            "second_word": names.take(group % len(names)),
            "years": _lists(years.astype(np.int16)),
            "match_counts": _lists(counts),
        }


def _stage_views(manifest, names, days, seed):
    views, titles = views_like(len(names), seed, days), pa.compute.utf8_capitalize(names)
    dates = [LAST_DAY - timedelta(days - 1 - n) for n in range(days)]
    for month, places in itertools.groupby(range(days), lambda n: f"{dates[n]:%Y%m}"):
        places = list(places)
        counts = views[:, places].astype(np.int64)
        numbers = np.array([dates[n] for n in places], "datetime64[D]")
        coverage = {
            str(day): {
                "hours": list(range(24)),
                "desktop": int(total),
                "mobile": 0,
                "has_mobile": True,
            }
            for day, total in zip(numbers, counts.sum(axis=0), strict=True)
        }
        size = view_files.group_size(len(places))
        groups = (
            {
                "title": titles[start : start + size],
                "days": _lists(np.tile(numbers, (len(rows := counts[start : start + size]), 1))),
                "desktop": _lists(rows),
                "mobile": _lists(np.zeros_like(rows)),
            }
            for start in range(0, len(names), size)
        )
        facts = {"source": "pageview_complete", "wiki": "en", "is_monthly": True}
        _commit(manifest, "views", month, facts, view_files.SCHEMA, groups, coverage)
    next_day = {
        title: 24 + int(count)
        for title, count in zip(titles.to_pylist(), views[:, -1], strict=True)
    }
    dumps.write_day(manifest.root.parent / "tomorrow", LAST_DAY + timedelta(1), next_day)


def _commit(manifest, kind, name, facts, schema, groups, days=None):
    draft, rows = Path(manifest.root, "draft.parquet"), 0
    keys = [field.name for field in schema if field.type == pa.string()]
    with parquet_writer(draft, schema, keys) as writer:
        for group in groups:
            writer.write_table(table := pa.table(group, schema))
            rows += len(table)
    stamp = Stamp.of(draft)
    dump = StagedDump(f"{kind}-{name}", f"{kind}-{name}", "generated", stamp, rows, 0, 0, [], rows)
    manifest.commit(Receipt(f"{kind}/{name}", kind, facts, [dump], stamp, days or {}), draft)
