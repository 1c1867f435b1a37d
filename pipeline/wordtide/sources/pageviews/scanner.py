"""The grammar of page view lines, as numba kernels over a padded block.

    hourly                en Foo 12 34567                      views, bytes
    ez daily              en.z Foo 3 C1P2                      total, views by hour
    ez monthly            en.z Foo 36 AB1C2,BE33,              total, each day's hours
    pageview_complete     en.wikipedia Foo 7 desktop 3 C1P2    page id, access, total, hours or days

A title may hold spaces, so fields are taken from the right.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.pageviews.titles import TITLE_ROOM, clean_title
from wordtide.sources.simd import (
    WIDTH,
    Bytes,
    bit_count,
    copy_vector,
    eight_bytes,
    find,
    first,
    inlined,
    kernel,
    leading_zeros,
    outside,
)
from wordtide.sources.streams import PADDING

Words = NDArray[np.int64]

HOURLY, EZ, COMPLETE = range(3)
KEPT, FILTERED, REJECTED, KEPT_MOBILE = range(4)
MAX_DIGITS = 12
ALL_HOURS = (1 << 24) - 1
# Words that one record may touch after its counts.
RECORD_ROOM = TITLE_ROOM // 8 + 1

_NEWLINE, _RETURN, _SPACE, _HASH, _STAR, _COMMA, _ZERO, _NINE, _UNKNOWN, _A = b"\n\r #*,09?A"
_NULL, _DESKTOP, _MOBILE, _WEB, _APP = (
    int.from_bytes(word, "little") for word in (b"null", b"desktop", b"mobile-", b"web", b"app")
)


class Records(NamedTuple):
    """Titles with their views. Record i begins at words[starts[i]].

    It holds a desktop and a mobile count for each day of the file, then its title, filled up with
    one to eight zero bytes. WIDTH bytes may be read from any word of a record.
    """

    words: Words
    starts: NDArray[np.uint32]


class FileShape(NamedTuple):
    """What the scanner must know of a file."""

    grammar: int
    is_monthly: bool
    days: int  # that the file's name spans
    width: int  # counts in a record
    is_escaped: bool
    checks_totals: bool


class Tally(NamedTuple):
    """What the scanner has met so far."""

    lines: Words  # by KEPT, FILTERED, REJECTED and KEPT_MOBILE
    views: Words  # the sum of all records' counts
    missing: Words  # a bit for each hour marked as missing, by day of the file
    marks: Words  # the same for the line at hand
    letters: Words  # pageview_complete's, as bits: of the line at hand, and of all kept lines


@kernel
def scan(
    text: Bytes,
    start: int,
    shape: FileShape,
    codes: Words,
    upper: NDArray[np.int32],
    tally: Tally,
    wants_sample: bool,
    out: Records,
    out_bytes: Bytes,
) -> tuple[int, int, int]:
    """Turn the wiki's lines, from `start` on, into records; `out_bytes` is a view of `out.words`.

    Stops when `out` is full, or after a line that the caller should see: an ez comment, or a
    rejected line if `wants_sample`. Returns where to go on, the number of records, and the start
    of that line or -1.
    """
    words, width = out.words, shape.width
    count = used = filtered = 0
    shown = -1
    while start < len(text) - PADDING and shown < 0:
        line, end = start, find(text, start, len(text), _NEWLINE)
        start = end + 1
        if end > line and text[end - 1] == _RETURN:
            end -= 1
        code = _code_at(text, line, codes)
        if code >= 0:
            title = line + codes[code, 0]
            mobile = int(3 * code >= len(codes))  # the first third are the desktop site's
            last, mobile = _fields(text, title, end, mobile, shape, tally, words, used)
            if last >= 0:
                at = 8 * (used + width)
                length = clean_title(text, title, last, shape.is_escaped, upper, out_bytes[at:])
                if length == 0:
                    filtered += 1
                    continue
                copy_vector(out_bytes, at + length, text, len(text) - PADDING)
                for cell in range(width):
                    tally.views[cell] += words[used + cell]
                tally.lines[KEPT_MOBILE] += mobile
                tally.letters[1] |= tally.letters[0]
                out.starts[count] = used
                count += 1
                used += width + length // 8 + 1
                if count == len(out.starts) or used + width + RECORD_ROOM > len(words):
                    break
                continue
        elif shape.grammar == EZ and text[line] == _HASH:
            filtered, shown = filtered + 1, line
            continue
        elif end > line and _can_end_line(text[end - 1], shape.grammar):
            start, skipped = _skip_other_wikis(text, start, codes)
            filtered += 1 + skipped
            continue
        tally.lines[REJECTED] += 1
        shown = line if wants_sample else -1
    tally.lines[KEPT] += count
    tally.lines[FILTERED] += filtered
    return start, count, shown


@inlined
def _can_end_line(byte: int, grammar: int) -> bool:
    """The one check on other wikis' lines. It tells a dump from some other text."""
    return _ZERO <= byte <= _NINE or (grammar == EZ and (byte in (_UNKNOWN, _COMMA)))


@inlined
def _skip_other_wikis(text: Bytes, start: int, codes: Words) -> tuple[int, int]:
    """Pass over lines that end in a digit and start neither as one of `codes` nor with #.

    Most lines are such, and they come in long runs. Returns the next line and the number passed.
    """
    one, low, high = codes[0, 2] & 0xFF, codes[0, 2] >> 8 & 0xFF, codes[-1, 2] >> 8 & 0xFF
    at, skipped = start - 1, -1  # the newline before `start` is counted too
    while at + 2 < len(text) - PADDING:
        ends = ~outside(text, at, _NEWLINE, _NEWLINE)
        is_ours = ~(outside(text, at + 1, one, one) | outside(text, at + 2, low, high))
        is_comment = ~outside(text, at + 1, _HASH, _HASH)
        if ends & (is_ours | is_comment | outside(text, at - 1, _ZERO, _NINE)):
            break
        if ends:
            start, skipped = at + WIDTH - leading_zeros(ends), skipped + bit_count(ends)
        at += WIDTH
    return start, max(skipped, 0)


@inlined
def _code_at(text: Bytes, line: int, codes: Words) -> int:
    """Which row of `codes` starts the line, or -1. A row is a length, then (mask, word) pairs."""
    title = eight_bytes(text, line)
    for code in range(len(codes)):
        if title & codes[code, 1] == codes[code, 2]:
            word = 1
            while 8 * word < codes[code, 0]:
                found = eight_bytes(text, line + 8 * word) & codes[code, 2 * word + 1]
                if found != codes[code, 2 * word + 2]:
                    break
                word += 1
            else:
                return code
    return -1


@inlined
def _fields(
    text: Bytes,
    title: int,
    end: int,
    mobile: int,
    shape: FileShape,
    tally: Tally,
    words: Words,
    at: int,
) -> tuple[int, int]:
    """Write a line's counts to words[at:]. Where its title ends (-1: malformed), and if mobile."""
    last_gap = _space_before(text, title, end)
    gap = _space_before(text, title, last_gap)
    total, after = _number_at(text, gap + 1)
    if gap < 0 or total < 0 or after != last_gap or last_gap + 1 == end:
        return -1, mobile
    if shape.grammar == HOURLY:
        words[at + mobile], words[at + 1 - mobile] = total, 0
        return (gap if _are_digits(text, last_gap + 1, end) else -1), mobile
    counts = words[at : at + shape.width]
    for cell in range(shape.width):
        counts[cell] = 0
    if shape.grammar == EZ:
        is_sound = _ez_counts(text, last_gap + 1, end, total, shape, tally, counts[mobile:])
    else:
        gap, mobile = _access(text, title, gap)
        views, tally.letters[0] = _complete_counts(text, last_gap + 1, end, shape, counts[mobile:])
        is_sound = views == total
    return (gap if is_sound else -1), mobile


@inlined
def _space_before(text: Bytes, title: int, end: int) -> int:
    """The last space in text[title:end], or -1."""
    while end > title:
        base = max(title, end - WIDTH)
        spaces = ~outside(text, base, _SPACE, _SPACE) << (WIDTH - (end - base))
        if spaces:
            return end - 1 - leading_zeros(spaces)
        end = base
    return -1


@inlined
def _are_digits(text: Bytes, start: int, end: int) -> bool:
    while not outside(text, start, _ZERO, _NINE):
        start += WIDTH
    return start + first(outside(text, start, _ZERO, _NINE)) == end


@inlined
def _number_at(text: Bytes, start: int) -> tuple[int, int]:
    """A number (-1 if there is none, or it is too long) and where it ends."""
    value, at = 0, start
    while _ZERO <= text[at] <= _NINE:
        value = 10 * value + text[at] - _ZERO
        at += 1
    return (value if 0 < at - start <= MAX_DIGITS else -1), at


@inlined
def _is_word(text: Bytes, start: int, length: int, word: int) -> bool:
    return eight_bytes(text, start) & ((1 << 8 * length) - 1) == word


@inlined
def _access(text: Bytes, title: int, end: int) -> tuple[int, int]:
    """Read the access method and page id that end at `end`. Returns as `_fields` does."""
    gap = _space_before(text, title, end)
    mobile = 0
    if end - gap == 11 and _is_word(text, gap + 1, 7, _MOBILE):
        mobile = int(_is_word(text, gap + 8, 3, _WEB) or _is_word(text, gap + 8, 3, _APP))
    if gap < 0 or not (mobile or (end - gap == 8 and _is_word(text, gap + 1, 7, _DESKTOP))):
        return -1, 0
    # Files written before November 2020 leave an unknown page id out.
    before = _space_before(text, title, gap)
    if 0 <= before < gap - 1:
        is_null = gap - before == 5 and _is_word(text, before + 1, 4, _NULL)
        if is_null or _are_digits(text, before + 1, gap):
            return before, mobile
    return gap, mobile


@inlined
def _complete_counts(
    text: Bytes, at: int, end: int, shape: FileShape, counts: Words
) -> tuple[int, int]:
    """The sum of the counts, or -1, and a bit for each letter: a month's day, or a day's hour."""
    total, seen, letters = 0, 0, shape.days if shape.is_monthly else 24
    while at < end:
        letter = text[at] - _A
        views, at = _number_at(text, at + 1)
        if not 0 <= letter < letters or views < 0:
            return -1, 0
        counts[2 * letter if shape.is_monthly else 0] += views
        total, seen = total + views, seen | 1 << int(np.int64(letter))
    return total, seen


@inlined
def _ez_counts(
    text: Bytes, at: int, end: int, total: int, shape: FileShape, tally: Tally, counts: Words
) -> bool:
    """Whether the field is sound. `counts` starts a day early, for the first day's hour A."""
    marks, is_marked = tally.marks, False
    for day in range(shape.days):
        marks[day] = 0
    while at < end:
        day = 0
        if shape.is_monthly:
            day, at = text[at] - _A, at + 1
            if not 0 <= day < shape.days:
                return False
        opened = at
        if shape.is_monthly and text[at] == _STAR and text[at + 1] == _UNKNOWN:
            marks[day], at = ALL_HOURS, at + 2
        else:
            while _A <= text[at] < _A + 24:
                hour = text[at] - _A
                if text[at + 1] == _UNKNOWN:
                    marks[day], at = marks[day] | 1 << hour, at + 2
                    continue
                views, at = _number_at(text, at + 1)
                if views < 0:
                    return False
                counts[2 * (day + (hour > 0))] += views
                total -= views
        if at == opened or not (at == end or (shape.is_monthly and text[at] == _COMMA)):
            return False
        is_marked |= marks[day] != 0
        at += 1
    if not is_marked:
        return total == 0 or not shape.checks_totals
    for day in range(shape.days):
        tally.missing[day] |= marks[day]
    return True  # the total is extrapolated
