"""Directory listings and checksum lists. Their text is the server's, so only plain names pass."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from wordtide.sources.web.client import TryAgain
from wordtide.sources.web.remote import Checksum

# A link to a file or folder in the same folder, and the text up to the next link or line.
_LINK = re.compile(r'href="(?:\./)?(\w[\w.-]{0,200}/?)"[^<>]*>[^<]*</a>([^<\n]*)', re.ASCII | re.I)
# nginx ends the line with a time and the bytes. Older index pages say "size 77M".
_EXACT_SIZE = re.compile(r"\d\d:\d\d\s+(\d{1,15})\s*$", re.ASCII)
_ROUGH_SIZE = re.compile(r"\s(\d{1,6}(?:\.\d+)?)([KMG])\s*$", re.ASCII)
_MD5_LINE = re.compile(r"^([0-9a-f]{32}) [ *](?:\./)?(\S+)", re.MULTILINE)
_DATED_NAME = re.compile(r"page(counts|views)-\d|\d{8}/")


@dataclass(frozen=True)
class Entry:
    size: int | None = None
    rough_size: int | None = None
    time: datetime | None = None


def parse_listing(page: str) -> dict[str, Entry]:
    """Entries by name. A folder's name ends in a slash."""
    entries = {name: _entry(rest) for name, rest in _LINK.findall(page)}
    # Taken for an empty folder, an error page would pass for days that were never published.
    if "Index of" not in page and not any(map(_DATED_NAME.match, entries)):
        raise TryAgain("the server sent a page that is no directory listing")
    return entries


def _entry(text: str) -> Entry:
    if exact := _EXACT_SIZE.search(text):
        return Entry(size=int(exact[1]), time=_time(text))
    if rough := _ROUGH_SIZE.search(text):
        size = int(float(rough[1]) * 1024 ** ("KMG".index(rough[2]) + 1))
        return Entry(rough_size=size, time=_time(text))
    return Entry(time=_time(text))


def _time(text: str) -> datetime | None:
    """nginx writes 01-Mar-2025 06:12, and Apache 2025-03-01 06:12."""
    for layout in ("%d-%b-%Y %H:%M", "%Y-%m-%d %H:%M"):
        with suppress(ValueError):
            return datetime.strptime(" ".join(text.split()[:2]), layout).replace(tzinfo=UTC)
    return None


def parse_md5sums(text: str) -> dict[str, Checksum]:
    if text.lstrip().startswith("<"):
        raise TryAgain("the server sent a web page in place of the checksums")
    return {name: Checksum("md5", digest) for digest, name in _MD5_LINE.findall(text)}
