"""Page view dumps to title-sorted Parquet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from wordtide.errors import DamagedDump
from wordtide.sources.lines import LineCounts
from wordtide.sources.names import HourlyViews, PeriodViews
from wordtide.sources.pageviews.parquet import group_size, read_day, write_views
from wordtide.sources.pageviews.reading import DayCoverage, ViewReader
from wordtide.sources.pageviews.runs import SortedTotals


@dataclass
class ViewsSummary:
    lines: dict[str, LineCounts] = field(default_factory=dict)  # of each sound dump that was read
    damaged: dict[str, str] = field(default_factory=dict)  # name -> cause
    days: dict[date, DayCoverage] = field(default_factory=dict)


def stage_period(dump: PeriodViews, target: Path, wiki: str, memory: int) -> ViewsSummary:
    """Stage a daily or monthly dump. Raises DamagedDump before anything is written."""
    reader = ViewReader(dump, wiki)
    width = 2 * len(reader.days)
    with SortedTotals(width, memory, target) as totals:
        for records in reader.records():
            totals.add(records)
        write_views(target, totals.in_order(group_size(width)), reader.days)
    return ViewsSummary({dump.name: reader.lines}, {}, reader.coverage())


def stage_day(
    dumps: Sequence[HourlyViews], earlier: Path | None, target: Path, wiki: str, memory: int
) -> ViewsSummary:
    """Stage hours of one day, added to its `earlier` staged file. The summary covers only these.

    The first sound dump of each hour is used. If none is sound, nothing is written.
    """
    day = dumps[0].hour.date()
    damaged: dict[str, str] = {}
    while sound := [dump for dump in dumps if dump.name not in damaged]:
        with SortedTotals(2, memory, target) as totals:
            summary, is_spoilt = _add_hours(sound, wiki, totals)
            damaged |= summary.damaged
            if summary.lines and not is_spoilt:
                others = [read_day(earlier)] if earlier else []
                write_views(target, totals.in_order(group_size(2), others), [day])
                return ViewsSummary(summary.lines, damaged, summary.days)
    return ViewsSummary(damaged=damaged)


def _add_hours(
    dumps: Sequence[HourlyViews], wiki: str, totals: SortedTotals
) -> tuple[ViewsSummary, bool]:
    """Also returns whether a damaged dump got into `totals`, so that the day must be read again.

    Damage is rare and may show only at a file's end. Starting over then costs less than keeping
    every hour apart until it has proved sound.
    """
    day, whole = dumps[0].hour.date(), DayCoverage([], 0, 0, True)
    summary, is_spoilt = ViewsSummary(days={day: whole}), False
    for dump in dumps:
        if dump.hour.hour in whole.hours:
            continue
        reader = ViewReader(dump, wiki)
        try:
            for records in reader.records():
                if not is_spoilt:
                    totals.add(records)
        except DamagedDump as damage:
            summary.damaged[dump.name] = str(damage)
            is_spoilt |= reader.lines.kept > 0
            continue
        summary.lines[dump.name] = reader.lines
        if hour := reader.coverage().get(day):
            whole.hours = sorted(whole.hours + hour.hours)
            whole.desktop += hour.desktop
            whole.mobile += hour.mobile
            whole.has_mobile &= hour.has_mobile
    return summary, is_spoilt
