"""Reading one page view dump of any format. `scanner` has the grammars."""

import calendar
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

import numpy as np

from wordtide.errors import DamagedDump
from wordtide.sources.lines import MAX_SAMPLES, LineCounts
from wordtide.sources.pageviews import scanner
from wordtide.sources.pageviews.dump import ViewDump
from wordtide.sources.pageviews.scanner import ALL_HOURS, FileShape, Records, Tally, Words
from wordtide.sources.pageviews.titles import capitals
from wordtide.sources.simd import Bytes, count_lines
from wordtide.sources.streams import PADDING, padded_blocks
from wordtide.terms.wikis import codes_of

# English Wikipedia has 1e10 views a month. The limit keeps every sum within 64 bits.
MAX_FILE_VIEWS = 10**15
# Earlier pageview_complete rows may be converted from ez files: escaped, and without mobile views.
FIRST_NATIVE_DAY = date(2016, 1, 1)

# A daily file does not mark the hours that it lacks. On a day this busy, an empty hour is one.
MIN_BUSY_VIEWS = 10_000
# A file made from daily totals has them all under one hour or a few.
MIN_LISTED_HOURS = 6

# Records stay in the processor's cache until they are added up.
_BLOCK_BYTES = 1 << 20
_BATCH_RECORDS = 1 << 13
_BATCH_WORDS = 1 << 16
_MISSING_HEADER = re.compile(rb"# In this file data are missing for (hour|day)\(s\)(.*)")
# What follows the wiki's name in its project codes: the desktop site, then the mobile ones.
_CODE_ENDINGS = {
    scanner.HOURLY: ("", ".m", ".zero"),
    scanner.EZ: (".z", ".m", ".zero"),
    scanner.COMPLETE: (".wikipedia",),
}
_ESCAPED = ("pagecounts-raw", "pagecounts-all-sites", "pagecounts-ez")  # titles as in a URL
_GRAMMARS = {"pagecounts-ez": scanner.EZ, "pageview_complete": scanner.COMPLETE}


@dataclass
class DayCoverage:
    """What some dumps hold of one UTC day."""

    hours: list[int]
    desktop: int
    mobile: int
    has_mobile: bool  # whether mobile views are counted; if not, `mobile` is unknown

    def add(self, hours: list[int], desktop: int, mobile: int, has_mobile: bool) -> None:
        self.hours = sorted(self.hours + hours)
        self.desktop += desktop
        self.mobile += mobile
        self.has_mobile &= has_mobile


class ViewReader:
    """One pass over a dump. `lines` and `coverage` are complete once `records` is spent."""

    def __init__(self, dump: ViewDump, wiki: str) -> None:
        self._dump = dump
        grammar = _GRAMMARS.get(dump.source, scanner.HOURLY)
        first_day, is_monthly = dump.day, dump.period == "month"
        named = calendar.monthrange(first_day.year, first_day.month)[1] if is_monthly else 1
        is_escaped = dump.source in _ESCAPED or (
            grammar == scanner.COMPLETE and first_day < FIRST_NATIVE_DAY
        )
        # An ez file starts an hour early, so it reaches into the day before its first.
        early = int(grammar == scanner.EZ)
        self.days = [first_day + timedelta(day) for day in range(-early, named)]
        self.lines = LineCounts()
        self._shape = FileShape(grammar, is_monthly, named, 2 * len(self.days), is_escaped, True)
        self._codes, self._capitals = _code_table(wiki, grammar), capitals(wiki)
        sizes = (4, 2 * len(self.days), named, named, 2)
        self._tally = Tally(*(np.zeros(size, np.int64) for size in sizes))

    def records(self) -> Iterator[Records]:
        """The wiki's lines in batches, each valid until the next. Raises DamagedDump."""
        room = self._shape.width + scanner.RECORD_ROOM
        out = Records(np.empty(_BATCH_WORDS + room, np.int64), np.empty(_BATCH_RECORDS, np.uint32))
        for number, text in enumerate(padded_blocks(self._dump.path, _BLOCK_BYTES)):
            # Wikimedia has served files that were cut before they were packed.
            if text[-PADDING - 1] != ord("\n"):
                raise DamagedDump("it is cut short: its last line has no end")
            self.lines.lines += count_lines(text, len(text) - PADDING)
            has_bom = number == 0 and text[: len(BOM_UTF8)].tobytes() == BOM_UTF8
            yield from self._scan(text[len(BOM_UTF8) :] if has_bom else text, out)
            self.lines.check(finished=False)
            if sum(self._tally.views.tolist()) > MAX_FILE_VIEWS:
                raise DamagedDump(f"its views add up to over {MAX_FILE_VIEWS:,}")
        self.lines.check()

    def coverage(self) -> dict[date, DayCoverage]:
        """The days of which the dump holds at least an hour."""
        views = self._tally.views.reshape(-1, 2).tolist()
        return {
            day: DayCoverage(hours, desktop, mobile, self._counts_mobile(day, mobile))
            for day, hours, (desktop, mobile) in zip(self.days, self._hours(), views, strict=True)
            if hours
        }

    def _scan(self, text: Bytes, out: Records) -> Iterator[Records]:
        at, lines, out_bytes = 0, self.lines, out.words.view(np.uint8)
        while at < len(text) - PADDING:
            wants_sample = len(lines.samples) < MAX_SAMPLES
            at, count, shown = scanner.scan(
                text, at, self._shape, self._codes, self._capitals, self._tally, wants_sample, out,
                out_bytes,
            )  # fmt: skip
            if shown >= 0:
                line = text[shown:at].tobytes()
                if self._shape.grammar == scanner.EZ and line.startswith(b"#"):
                    self._read_comment(line)
                else:
                    lines.sample(line)
            if count:
                yield Records(out.words, out.starts[:count])
        lines.kept, lines.filtered, lines.rejected, _ = self._tally.lines.tolist()

    def _read_comment(self, line: bytes) -> None:
        """Note the hours or days that an ez header lists as missing."""
        found, shape = _MISSING_HEADER.match(line), self._shape
        if not found or (found[1] == b"day") != shape.is_monthly:
            return
        self._shape = shape._replace(checks_totals=False)  # they are extrapolated
        for number in map(int, re.findall(rb"\b\d\d?\b", found[2])):
            if shape.is_monthly and 1 <= number <= shape.days:
                self._tally.missing[number - 1] = ALL_HOURS
            elif not shape.is_monthly and number < 24:
                self._tally.missing[0] |= 1 << number

    def _hours(self) -> list[list[int]]:
        """The hours held of each of `days`."""
        hours: list[list[int]] = [[] for _ in self.days]
        # An empty file is an outage, and its hours must not join a day as hours without views.
        # The days of pageview_complete are shown, as missing.
        if not self.lines.lines and self._shape.grammar != scanner.COMPLETE:
            return hours
        if self._shape.grammar == scanner.HOURLY:
            return [[self._dump.start.hour]]
        if self._shape.grammar == scanner.COMPLETE and not self._shape.is_monthly:
            seen = [hour for hour in range(24) if self._tally.letters[1] >> hour & 1]
            if len(seen) >= MIN_LISTED_HOURS and self._tally.views.sum() >= MIN_BUSY_VIEWS:
                return [seen]
        first = 23 if self._shape.grammar == scanner.EZ else 0
        for named, missing in enumerate(self._tally.missing.tolist()):
            for letter in range(24):
                if not missing >> letter & 1:
                    day, hour = divmod(first + 24 * named + letter, 24)
                    hours[day].append(hour)
        return hours

    def _counts_mobile(self, day: date, mobile_views: int) -> bool:
        if self._dump.source == "pageview_complete":
            return day >= FIRST_NATIVE_DAY or mobile_views > 0
        # Later ez files have mobile lines, as has an all-sites file outside its folder.
        is_always = self._dump.source in ("pageviews", "pagecounts-all-sites")
        return is_always or bool(self._tally.lines[scanner.KEPT_MOBILE])


@cache
def _code_table(wiki: str, grammar: int) -> Words:
    """For each code: its length, then a mask and the wanted value for each eight bytes."""
    codes = [f"{code}{ending} " for ending in _CODE_ENDINGS[grammar] for code in codes_of(wiki)]
    size = -(-max(map(len, codes)) // 8) * 8
    table = np.empty((len(codes), 1 + size // 4), np.int64)
    for row, code in zip(table, codes, strict=True):
        row[0] = len(code)
        row[1::2] = np.frombuffer((b"\xff" * len(code)).ljust(size, b"\0"), np.int64)
        row[2::2] = np.frombuffer(code.encode().ljust(size, b"\0"), np.int64)
    return table
