"""A hash table that adds up views by title within a memory budget."""

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.pageviews.scanner import RECORD_ROOM, Records, Words
from wordtide.sources.pageviews.sorting import copy_record, sort_records, title_words
from wordtide.sources.simd import WIDTH, inlined, kernel, prefetch, sort_key

# Slots (while they double) and sorting each need up to this much, never at the same time.
_BYTES_PER_TITLE = 40
_MAX_LOAD = 0.6
_FIRST_SLOTS = 1 << 12
# A slot is 32 bits of a title's hash, then its record's start plus one; 0 is an empty slot.
_START = (1 << 32) - 1
_MAX_BYTES = 1 << 34
# Records between asking for a cache line and using it.
_AHEAD = 16
_ODD = 0x2545F4914F6CDD1D


class TitleTotals:
    """Records of `width` counts, one for each title. The caller drains it when it `is_full`."""

    def __init__(self, width: int, memory: int) -> None:
        self._width, self._memory = width, min(memory, _MAX_BYTES)
        self._clear()

    def _clear(self) -> None:
        self._words = np.empty(0, np.int64)
        self._slots = np.zeros(_FIRST_SLOTS, np.int64)
        self._count = self._used = 0

    @property
    def is_full(self) -> bool:
        return 8 * self._used + _BYTES_PER_TITLE * self._count >= self._memory

    def add(self, records: Records) -> None:
        """Add a batch whose records lie in the order of their starts."""
        self._reserve(int(records.starts[-1]) + self._width + RECORD_ROOM + WIDTH // 8)
        while self._count + len(records.starts) > _MAX_LOAD * len(self._slots):
            slots = np.zeros(2 * len(self._slots), np.int64)
            _rehash(self._slots, slots)
            self._slots = slots
        hashes = np.empty(len(records.starts), np.int64)
        added, self._used = _add(records, self._width, hashes, self._slots, self._words, self._used)
        self._count += added

    def drain(self) -> Records:
        """All records in the order of their titles. The table is empty afterwards."""
        words, count = self._words, self._count
        self._clear()
        return sort_records(words, count, self._width)

    def _reserve(self, words: int) -> None:
        if self._used + words > len(self._words):
            # Pages cost nothing until they are written, so one allocation nearly always serves.
            larger = np.empty(max(self._used, self._memory // 8) + 2 * words, np.int64)
            larger[: self._used] = self._words[: self._used]
            self._words = larger


@inlined
def _home(slot: int, slots: Words) -> int:
    """The hash's top bits, so that a table is rehashed in one sweep, without its titles."""
    return ((slot >> 32) & _START) * len(slots) >> 32


@kernel
def _rehash(old: Words, slots: Words) -> None:
    for slot in old:
        if slot:
            at = _home(slot, slots)
            while slots[at]:
                at = (at + 1) & (len(slots) - 1)
            slots[at] = slot


@inlined
def _hash(words: Words, title: int) -> np.int64:
    size, mixed = title_words(words, title), np.int64(0)
    # Most titles fit four words; masking those past the end avoids a mispredicted branch.
    for word in range(4):
        mixed = np.int64(sort_key((mixed ^ words[title + word] & -(word < size)) * _ODD))
    for word in range(4, size):
        mixed = np.int64(sort_key((mixed ^ words[title + word]) * _ODD))
    return mixed * _ODD & ~_START


@inlined
def _is_same(words: Words, title: int, others: Words, other: int) -> bool:
    size, difference = title_words(words, title), 0
    for word in range(4):
        difference |= (words[title + word] ^ others[other + word]) & -(word < size)
    word = 4
    while word < size and not difference:
        difference = words[title + word] ^ others[other + word]
        word += 1
    return difference == 0


@kernel
def _add(
    records: Records, width: int, hashes: Words, slots: Words, words: Words, used: int
) -> tuple[int, int]:
    """Returns the number of new titles and of words in use."""
    source, starts = records
    added, wrap = 0, len(slots) - 1
    for row in range(len(starts)):
        hashes[row] = _hash(source, starts[row] + width)
    for row in range(len(starts)):
        if row + 2 * _AHEAD < len(starts):
            prefetch(slots, _home(hashes[row + 2 * _AHEAD], slots))
            likely = slots[_probe(slots, hashes[row + _AHEAD], _home(hashes[row + _AHEAD], slots))]
            prefetch(words, (likely & _START) - 1)
            prefetch(words, (likely & _START) + 4)
        start = np.int64(starts[row])
        at = _probe(slots, hashes[row], _home(hashes[row], slots))
        while slots[at]:
            known = (slots[at] & _START) - 1
            if _is_same(source, start + width, words, known + width):
                for cell in range(width):
                    words[known + cell] += source[start + cell]
                break
            at = _probe(slots, hashes[row], (at + 1) & wrap)
        else:
            slots[at] = hashes[row] | used + 1
            used = copy_record(source, start, width, words, used)
            added += 1
    return added, used


@inlined
def _probe(slots: NDArray[np.int64], wanted: int, at: int) -> int:
    """The first slot from `at` on that is empty or has this hash."""
    while slots[at] and slots[at] & ~_START != wanted:
        at = (at + 1) & (len(slots) - 1)
    return at
