"""The scanner against its plain twin, compiled with bounds checks."""

import io
import os
import runpy
import time
from collections import Counter
from random import Random

import numba
import numpy as np
import pytest

from tests.mediawiki.dumps import mutated, random_dump
from tests.naive import mediawiki as naive
from wordtide.errors import DamagedDump
from wordtide.sources import simd
from wordtide.sources.lines import LineCounts
from wordtide.sources.mediawiki import reading, scanner

CHANGES = {
    "valid": lambda random, data: data,
    "mutated": mutated,
    "cut": lambda random, data: data[: random.randrange(len(data))],
}


@pytest.fixture(scope="module", autouse=True)
def checked_scanner():
    """A fresh copy, because a cached kernel ignores a request for bounds checks."""
    with pytest.MonkeyPatch.context() as patch:
        for decorator in ("kernel", "inlined"):
            patch.setattr(simd, decorator, numba.njit(boundscheck=True))
        scan_rows = runpy.run_path(scanner.__file__)["scan_rows"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanner, "scan_rows", scan_rows)
        patch.setattr(reading, "BATCH_ROWS", 5)
        yield


def reused_blocks(data, size):
    stream = io.BytesIO(data)
    while lines := stream.readlines(size):
        block = np.frombuffer(b"".join(lines), np.uint8).copy()
        yield block
        block[:] = 0


def check(seed, change):
    """Compare the two readers on one input, and say how it went."""
    random = Random(seed)
    table, data = random_dump(random)
    data = CHANGES[change](random, data)
    pages = sorted(random.sample(range(13), random.randint(0, 13)))
    pages = np.array(pages, np.int64) if table == "pagelinks" else None
    counts = LineCounts()
    blocks = reused_blocks(data, random.choice([1, 200, 1 << 20]))
    try:
        batches = list(reading.TableReader(table, counts, pages).read(blocks))
    except DamagedDump:
        with pytest.raises(naive.Damaged):
            naive.read_table(data, table, pages)
        return "damaged"
    assert all(batch.schema == reading.SCHEMAS[table] for batch in batches)
    rows = [tuple(row.values()) for batch in batches for row in batch.to_pylist()]
    assert (rows, counts.filtered, counts.rejected) == naive.read_table(data, table, pages), seed
    assert counts.kept == len(rows) == counts.lines - counts.filtered - counts.rejected
    return "read"


def test_bounds_are_checked():
    block = np.frombuffer(b"(1,'Plane');", np.uint8)
    roles = np.array([scanner.ID, scanner.TITLE])
    rows, too_short = np.empty((1, 7), np.int64), np.empty(2, np.uint8)
    fields = scanner.new_fields()
    with pytest.raises(IndexError):
        scanner.scan_rows(block, 0, roles, fields, roles, False, rows, too_short, too_short)


def test_valid_dumps_are_read_as_the_twin_reads_them():
    assert {check(seed, "valid") for seed in range(500)} == {"read"}


@pytest.mark.parametrize("change", ["mutated", "cut"])
def test_broken_dumps_are_read_or_refused_as_the_twin_does(change):
    outcomes = Counter(check(seed, change) for seed in range(1500))
    assert min(outcomes["read"], outcomes["damaged"]) > 50


@pytest.mark.long
def test_fuzzing_finds_no_disagreement():
    seed, deadline = 10_000, time.monotonic() + float(os.environ.get("FUZZ_SECONDS", 20))
    while time.monotonic() < deadline:
        seed += 1
        check(seed, ["valid", "cut", "mutated", "mutated"][seed % 4])
    print(f"{seed - 10_000:,} inputs")
