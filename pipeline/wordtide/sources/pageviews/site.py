"""Where Wikimedia publishes each page view file, and what its folders list."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path

from wordtide.sources.pageviews.dump import ViewDump
from wordtide.sources.pageviews.names import HourlyViews
from wordtide.sources.web.client import Client
from wordtide.sources.web.listing import Entry, parse_listing, parse_md5sums
from wordtide.sources.web.remote import Checksum, Remote, below

# Used where a listing gives no sizes.
TYPICAL_BYTES = {"month": 4 * 10**9, "day": 5 * 10**8, "hour": 7 * 10**7}


@dataclass(frozen=True)
class FileSet:
    """Files that each hold a day or a month."""

    pattern: str  # of the path, for strftime
    period: str
    is_ez: bool = False

    def path(self, day: date) -> Path:
        return Path(day.strftime(self.pattern))


COMPLETE_DAILY = FileSet("pageview_complete/%Y/%Y-%m/pageviews-%Y%m%d-user.bz2", "day")
COMPLETE_MONTHLY = FileSet("pageview_complete/monthly/%Y/%Y-%m/pageviews-%Y%m-user.bz2", "month")
EZ_DAILY = FileSet("pagecounts-ez/merged/%Y/%Y-%m/pagecounts-%Y-%m-%d.bz2", "day", True)
EZ_MONTHLY = FileSet("pagecounts-ez/merged/pagecounts-%Y-%m-views-ge-5.bz2", "month", True)
# The first wins a tie.
FILE_SETS = (COMPLETE_MONTHLY, COMPLETE_DAILY, EZ_MONTHLY, EZ_DAILY)


def hourly_folder(source: str, stamp: date) -> Path:
    return Path(source, f"{stamp:%Y}", f"{stamp:%Y-%m}")


def published_as(dump: ViewDump) -> Path:
    if dump.period == "hour":
        return hourly_folder(dump.source, dump.stamp) / f"{Path(dump.key).name}.gz"
    kind = (dump.period, dump.source == "pagecounts-ez")
    return next(files for files in FILE_SETS if (files.period, files.is_ez) == kind).path(dump.day)


class Site:
    """The server's folders, each read once."""

    def __init__(self, client: Client, base_url: str) -> None:
        self.client, self.base_url = client, base_url
        self.listing, self.checksums = cache(self._listing), cache(self._checksums)
        self.hours = cache(self._hours)

    def _listing(self, folder: Path) -> dict[str, Entry]:
        return self.client.read(below(self.base_url, f"{folder}/"), parse_listing) or {}

    def _checksums(self, folder: Path) -> dict[str, Checksum]:
        return self.client.read(below(self.base_url, folder / "md5sums.txt"), parse_md5sums) or {}

    def answers(self) -> bool:
        return self.client.read(below(self.base_url, ""), len) is not None

    def remote(self, path: Path) -> Remote:
        return Remote(below(self.base_url, path), path)

    def listed(self, path: Path, period: str) -> Remote | None:
        if (entry := self.listing(path.parent).get(path.name)) is None:
            return None
        rough_size = entry.rough_size or TYPICAL_BYTES[period]
        return replace(self.remote(path), size=entry.size, rough_size=rough_size, time=entry.time)

    def with_checksum(self, hour: Remote) -> Remote:
        return replace(hour, checksum=self.checksums(hour.path.parent).get(hour.path.name))

    def _hours(self, folder: Path) -> dict[date, list[tuple[HourlyViews, Remote]]]:
        """Hourly files by the day counted. Many are stamped at odd times, so none is guessed."""
        found = defaultdict(list)
        for name in self.listing(folder):
            is_packed = name.startswith("page") and name.endswith(".gz")
            remote = self.listed(folder / name, "hour") if is_packed else None
            if remote and isinstance(dump := remote.dump, HourlyViews):
                found[dump.day].append((dump, self.with_checksum(remote)))
        return found
