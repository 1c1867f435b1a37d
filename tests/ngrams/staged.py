"""Staging a shard and reading it back in the plain twin's form."""

import io
import zipfile
from collections import Counter
from itertools import pairwise

import pyarrow.parquet as pq

from tests.naive.ngrams import Shard
from wordtide.sources.dump import Job
from wordtide.sources.ngrams.names import NgramShard

MEMORY = 128 << 20


def zipped(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shard.csv", text)
    return packed.getvalue()


def shard_of(folder, content, release=2020, n=1, suffix=""):
    path = folder / f"shard{suffix}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return NgramShard(path, path.name, release, "eng", n, "0", None)


def stage_shard(dump, target, memory):
    return dump.stage(Job([dump], {}), target, memory).lines[dump.name]


def staged(dump, folder, memory=MEMORY):
    counts = stage_shard(dump, folder / "staged.parquet", memory)
    assert counts.lines == counts.kept + counts.filtered + counts.rejected
    matches = Counter()
    for row in pq.read_table(folder / "staged.parquet").to_pylist():
        *words, years, match_counts = row.values()
        assert years and all(earlier < later for earlier, later in pairwise(years))
        for year, match_count in zip(years, match_counts, strict=True):
            matches[*words, year] += match_count
    return Shard(matches, counts.kept, counts.filtered, counts.rejected)
