"""Sorting and merging records by title, in the order of their bytes."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.pageviews.scanner import RECORD_ROOM, Records, Words
from wordtide.sources.simd import (
    WIDTH,
    copy_vector,
    first,
    inlined,
    kernel,
    leading_zeros,
    outside,
    prefetch,
    sort_key,
)

Keys = NDArray[np.uint64]
Starts = NDArray[np.uint32]

MERGE_RECORDS = 1 << 11

_INSERTION_RECORDS = 24
_CACHED_RECORDS = 1 << 11
# At most 255 ranges wait for each byte of a title.
_MAX_PENDING = 256 * 256
_NO_RECORDS = Records(np.empty(0, np.int64), np.empty(0, np.uint32))


@inlined
def title_length(words: Words, title: int) -> int:
    length = 0
    while not ~outside(words, title + (length >> 3), 0, 0):
        length += WIDTH
    return length + first(~outside(words, title + (length >> 3), 0, 0))


@inlined
def title_words(words: Words, title: int) -> int:
    return (title_length(words, title) >> 3) + 1


@inlined
def copy_record(source: Words, start: int, width: int, target: Words, used: int) -> int:
    """Append a record, and up to WIDTH bytes of what follows it. Returns the words in use."""
    size = width + title_words(source, start + width)
    for word in range(0, size, WIDTH // 8):
        copy_vector(target, used + word, source, start + word)
    return used + size


def sort_records(words: Words, count: int, width: int) -> Records:
    """The first `count` records of `words`, which have distinct titles, in order."""
    starts, keys = np.empty(count, np.uint32), np.empty(count, np.uint64)
    pending, buckets = np.empty((_MAX_PENDING, 4), np.int64), np.empty(256, np.int64)
    _sort(words, width, starts, keys, np.empty_like(starts), np.empty_like(keys), pending, buckets)
    return Records(words, starts)


def merged(runs: Sequence[Iterator[Records]], width: int, size: int) -> Iterator[Records]:
    """Sorted runs as one, in packed batches of `size`. The views of a shared title are added."""
    halves = runs[: len(runs) // 2], runs[len(runs) // 2 :]
    sides = [
        merged(h, width, MERGE_RECORDS) if len(h) > 1 else next(iter(h), iter(())) for h in halves
    ]
    heads, rests = [_NO_RECORDS, _NO_RECORDS], np.zeros(2, np.int64)
    while True:
        words = np.empty(size * (width + RECORD_ROOM), np.int64)
        out, count, used = Records(words, np.empty(size, np.uint32)), 0, 0
        while count < size:
            for side in (0, 1):
                if rests[side] == len(heads[side].starts):
                    heads[side], rests[side] = next(sides[side], _NO_RECORDS), 0
            if heads[0] is heads[1] is _NO_RECORDS:
                break
            count, used = _merge(heads[0], heads[1], rests, width, out, count, used)
        if not count:
            return
        yield Records(words[: used + WIDTH // 8], out.starts[:count])


@inlined
def _compare(words: Words, title: int, others: Words, other: int) -> int:
    while words[title] == others[other]:
        if words[title] >> 56 == 0:
            return 0
        title, other = title + 1, other + 1
    return -1 if sort_key(words[title]) < sort_key(others[other]) else 1


@kernel
def _merge(
    left: Records, right: Records, rests: Words, width: int, out: Records, count: int, used: int
) -> tuple[int, int]:
    """Go on from `rests` until `out` is full or a side needs refilling. An empty side is spent."""
    i, j = rests[0], rests[1]
    lefts, rights = len(left.starts), len(right.starts)
    while count < len(out.starts) and (i < lefts or not lefts) and (j < rights or not rights):
        if lefts and rights:
            order = _compare(
                left.words, left.starts[i] + width, right.words, right.starts[j] + width
            )
        else:
            order = -1 if lefts else 1
        side, row = (left, i) if order <= 0 else (right, j)
        prefetch(side.words, side.starts[min(row + 16, len(side.starts) - 1)])
        out.starts[count] = start = used
        used = copy_record(side.words, np.int64(side.starts[row]), width, out.words, used)
        if order == 0:
            for cell in range(width):
                out.words[start + cell] += right.words[right.starts[j] + cell]
        i, j, count = i + (order <= 0), j + (order >= 0), count + 1
    rests[0], rests[1] = i, j
    return count, used


@kernel
def _sort(
    words: Words,
    width: int,
    starts: Starts,
    keys: Keys,
    spare_starts: Starts,
    spare_keys: Keys,
    pending: Words,
    buckets: Words,
) -> None:
    """A radix sort from the first byte on. `keys` holds the eight bytes of each title at hand."""
    start = 0
    for row in range(len(starts)):
        starts[row], keys[row] = start, sort_key(words[start + width])
        start += width + title_words(words, start + width)
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, len(starts), width, False
    waiting = int(len(starts) > 1)
    while waiting:
        waiting -= 1
        low, high = pending[waiting, 0], pending[waiting, 1]
        depth, is_cached = pending[waiting, 2], pending[waiting, 3]
        if not is_cached and high - low <= _CACHED_RECORDS:
            is_cached = 1
            for row in range(low, high):
                prefetch(words, starts[row] + depth + 1)
        if high - low <= _INSERTION_RECORDS:
            _insertion_sort(words, depth, starts[low:high], keys[low:high])
            continue
        depth, shift = _first_difference(words, depth, starts[low:high], keys[low:high])
        _distribute(starts[low:high], keys[low:high], shift, spare_starts, spare_keys, buckets)
        begin = low
        for end in buckets:
            if low + end - begin > 1:
                pending[waiting, 0], pending[waiting, 1] = begin, low + end
                pending[waiting, 2], pending[waiting, 3] = depth, is_cached
                waiting += 1
            begin = low + end


@inlined
def _first_difference(words: Words, depth: int, starts: Starts, keys: Keys) -> tuple[int, int]:
    """Load keys until they differ. Their word's place in a record, and the byte's in a key."""
    while True:
        difference = np.uint64(0)
        for row in range(len(keys)):
            difference |= keys[row] ^ keys[0]
        if difference:
            return depth, 56 - (leading_zeros(np.int64(difference)) & 56)
        depth += 1
        for row in range(len(keys)):
            keys[row] = sort_key(words[starts[row] + depth])


@inlined
def _distribute(
    starts: Starts, keys: Keys, shift: int, spare_starts: Starts, spare_keys: Keys, buckets: Words
) -> None:
    """Order by one byte of the keys, and leave the end of each bucket in `buckets`."""
    for byte in range(256):
        buckets[byte] = 0
    for row in range(len(keys)):
        spare_starts[row], spare_keys[row] = starts[row], keys[row]
        buckets[np.uint8(keys[row] >> np.uint64(shift))] += 1
    total = 0
    for byte in range(256):
        buckets[byte], total = total, total + buckets[byte]
    for row in range(len(keys)):
        bucket = np.uint8(spare_keys[row] >> np.uint64(shift))
        at = np.uint64(buckets[bucket])
        starts[at], keys[at] = spare_starts[row], spare_keys[row]
        buckets[bucket] += 1


@inlined
def _insertion_sort(words: Words, depth: int, starts: Starts, keys: Keys) -> None:
    for row in range(1, len(keys)):
        start, key, at = starts[row], keys[row], row
        while at and keys[at - 1] >= key:
            is_tied = keys[at - 1] == key
            if (
                is_tied
                and _compare(words, starts[at - 1] + depth + 1, words, start + depth + 1) < 0
            ):
                break
            starts[at], keys[at] = starts[at - 1], keys[at - 1]
            at -= 1
        starts[at], keys[at] = start, key
