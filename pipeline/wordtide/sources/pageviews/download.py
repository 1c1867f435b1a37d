"""Which page view files give a range of days for the fewest bytes."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from itertools import groupby

from wordtide.sources.pageviews.names import HourlyViews
from wordtide.sources.pageviews.revisions import LOOK_BACK, held_views
from wordtide.sources.pageviews.site import (
    EZ_DAILY,
    EZ_MONTHLY,
    FILE_SETS,
    FileSet,
    Site,
    hourly_folder,
    published_as,
)
from wordtide.sources.web.client import Client, DownloadError
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.remote import DownloadPlan, Remote

DAY = timedelta(days=1)
FIRST_DAY = date(2007, 12, 9)
# Until then every source holds the same counts, those of pagecounts-raw. Later ones differ in
# what they call a view, so pageview_complete and its own hourly files are used alone.
NEW_DEFINITION = date(2015, 5, 1)
FIRST_COMPACT_DAY = date(2011, 11, 1)
# A day's file follows its hourly files. Waiting for it halves the bytes and keeps to one source.
DAILY_FILE_DELAY = timedelta(days=7)


def plan_views(
    client: Client,
    base_url: str,
    first: date,
    last: date,
    held: Holdings,
    today: date,
    is_nightly: bool = False,
) -> DownloadPlan:
    """Files for the days from `first` to `last`, in order of time: those held, and those lacking.

    A monthly file is chosen when it is smaller than the daily files needed. A nightly run takes it
    only if every day of it is needed too, and asks only about the held files that are recent.
    """
    planner = _Planner(client, base_url, held, today, whole_months_only=is_nightly)
    days = _days(max(first, FIRST_DAY), min(last, today - DAY))
    absent = []
    for _, month in groupby(days, lambda day: day.replace(day=1)):
        absent += planner.cover([day for day in month if day not in held.days])
    planner.add_next_ez_days()
    had = held_views(planner.site, held, today - LOOK_BACK if is_nightly else first, last)
    # With a wrong address, every day would look as if it were yet to be published.
    if absent and not planner.chosen and not planner.site.answers():
        raise DownloadError(f"There are no page views at {base_url}. Check download.views_url.")
    notes = [f"Not published: {_spans(absent)}."] if absent else []
    if first < FIRST_DAY:
        notes.append(f"Page views begin on {FIRST_DAY}.")
    if last >= today:
        notes.append(f"Days from {today} on are not over yet, in UTC.")
    paths = {remote.path for remote in had}
    starts = {r: start for r, start in planner.chosen.items() if r.path not in paths} | had
    # One source's hours of a day stay together, to be staged as one.
    order = sorted(starts, key=lambda r: (starts[r].date(), r.path.parts[0], starts[r]))
    return DownloadPlan(order, notes)


class _Planner:
    def __init__(
        self, client: Client, base_url: str, held: Holdings, today: date, whole_months_only: bool
    ) -> None:
        self.site, self.held = Site(client, base_url), held
        self.today, self.whole_months_only = today, whole_months_only
        self.chosen: dict[Remote, datetime] = {}  # with the first time in it that is needed
        self.ez_days: set[date] = set()
        self.hours_on_disk: dict[date, list[HourlyViews]] = defaultdict(list)
        for key, dump in held.on_disk.items():
            if isinstance(dump, HourlyViews) and held.has_sound(key):
                self.hours_on_disk[dump.day].append(dump)

    def cover(self, days: list[date]) -> list[date]:
        """Choose files for some days of one month. Returns the days that no file has."""
        days = [day for day in days if not self._use_held(day)]
        while days and (offers := self._offers(days)):
            file_set, files = min(offers, key=lambda offer: _bytes_per_day(offer[1]))
            for day, remote in files.items():
                self._choose(file_set, day, remote)
            days = [day for day in days if day not in files]
        return [day for day in days if not self._use_hours(day)]

    def _use_held(self, day: date) -> bool:
        """Files that are here already cost nothing. They join the plan, to be staged if need be."""
        for file_set in FILE_SETS:
            if remote := self._held(file_set, day):
                self._choose(file_set, day, remote)
                return True
        dumps = self.hours_on_disk[day]
        if len({(dump.source, dump.start) for dump in dumps}) < 24:
            return False
        for dump in dumps:
            self.chosen[self.site.remote(published_as(dump))] = dump.start
        return True

    def _held(self, file_set: FileSet, day: date) -> Remote | None:
        remote = self.site.remote(file_set.path(day))
        # Had a staged file all of the day, that would not be wanted. An ez file never has.
        is_short = remote.key in self.held.staged and not file_set.is_ez
        return remote if self.held.has_sound(remote.key) and not is_short else None

    def _listed(self, file_set: FileSet, day: date) -> Remote | None:
        remote = self.site.listed(file_set.path(day), file_set.period)
        return remote if remote and self.held.lacks(remote.key) else None

    def _offers(self, days: list[date]) -> list[tuple[FileSet, dict[date, Remote]]]:
        is_whole_month = len(days) == days[-1].day and (days[-1] + DAY).day == 1
        offers = []
        for file_set in FILE_SETS if days[0] >= FIRST_COMPACT_DAY else ():
            if file_set.is_ez and days[0] >= NEW_DEFINITION:
                continue
            if file_set.period == "month" and self.whole_months_only and not is_whole_month:
                continue
            if files := {day: remote for day in days if (remote := self._listed(file_set, day))}:
                offers.append((file_set, files))
        return offers

    def _choose(self, file_set: FileSet, day: date, remote: Remote) -> None:
        self.chosen.setdefault(remote, datetime(day.year, day.month, day.day))
        if file_set == EZ_DAILY:
            self.ez_days.add(day)

    def add_next_ez_days(self) -> None:
        """An ez day ends at 23:00, so a day's last hour is in the next day's file.

        After a monthly file, that one hour is not worth a file of days that nobody asked for.
        """
        for day in sorted({day + DAY for day in self.ez_days} - self.ez_days):
            month = EZ_MONTHLY.path(day)
            if self._held(EZ_MONTHLY, day) or any(r.path == month for r in self.chosen):
                continue
            if remote := self._held(EZ_DAILY, day) or self._listed(EZ_DAILY, day):
                self._choose(EZ_DAILY, day, remote)

    def _use_hours(self, day: date) -> bool:
        if self.today - day <= DAILY_FILE_DELAY:
            return False
        source = "pageviews" if day >= NEW_DEFINITION else "pagecounts-raw"
        # Files are named for the end of their hour, so the last may be in next month's folder.
        folders = dict.fromkeys(hourly_folder(source, end) for end in (day, day + DAY))
        files = [file for folder in folders for file in self.site.hours(folder).get(day, [])]
        best: dict[datetime, Remote] = {}
        for dump, remote in sorted(files, key=lambda file: self._rank(file[0])):
            best.setdefault(dump.start, remote)
        self.chosen |= {remote: hour for hour, remote in best.items()}
        return bool(best)

    def _rank(self, dump: HourlyViews) -> tuple[object, ...]:
        """Two files for one hour are near copies, so one is enough."""
        return not self.held.has_sound(dump.key), dump.key in self.held.damaged, dump.order


def _bytes_per_day(files: dict[date, Remote]) -> float:
    return sum(remote.likely_size for remote in set(files.values())) / len(files)


def _days(first: date, last: date) -> list[date]:
    return [first + DAY * offset for offset in range((last - first).days + 1)]


def _spans(days: Iterable[date]) -> str:
    runs = groupby(enumerate(days), lambda pair: pair[1] - DAY * pair[0])
    spans = [[day for _, day in run] for _, run in runs]
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else f"{run[0]}" for run in spans)
