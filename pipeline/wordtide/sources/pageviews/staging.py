"""Page view dumps to title-sorted Parquet."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from wordtide.errors import DamagedDump
from wordtide.sources.dump import Staged
from wordtide.sources.pageviews.dump import ViewDump
from wordtide.sources.pageviews.parquet import group_size, read_day, write_views
from wordtide.sources.pageviews.reading import DayCoverage, ViewReader
from wordtide.sources.pageviews.runs import SortedTotals
from wordtide.sources.pageviews.staged_days import DOUBLED_HOUR


def stage_period(dump: ViewDump, target: Path, wiki: str, memory: int) -> Staged:
    """Stage a daily or monthly dump. Raises DamagedDump before anything is written."""
    reader = ViewReader(dump, wiki)
    width = 2 * len(reader.days)
    with closing(SortedTotals(width, memory, target)) as totals:
        for records in reader.records():
            totals.add(records)
        write_views(target, totals.in_order(group_size(width)), reader.days)
    return Staged({dump.name: reader.lines}, {}, reader.coverage())


def stage_day(
    dumps: Sequence[ViewDump], earlier: Path | None, target: Path, wiki: str, memory: int
) -> Staged:
    """Stage hours of one day, added to its `earlier` staged file. The summary covers only these.

    The first sound dump of each hour is used. If none is sound, nothing is written.
    """
    day = dumps[0].day
    damaged: dict[str, str] = {}
    while sound := [dump for dump in dumps if dump.name not in damaged]:
        with closing(SortedTotals(2, memory, target)) as totals:
            summary, is_spoilt = _add_hours(sound, wiki, totals)
            damaged |= summary.damaged
            if summary.lines and not is_spoilt:
                others = [read_day(earlier)] if earlier else []
                write_views(target, totals.in_order(group_size(2), others), [day])
                return replace(summary, damaged=damaged)
    return Staged(damaged=damaged)


def _add_hours(dumps: Sequence[ViewDump], wiki: str, totals: SortedTotals) -> tuple[Staged, bool]:
    """Also returns whether a damaged dump got into `totals`, so that the day must be read again.

    Damage is rare and may show only at a file's end. Starting over then costs less than keeping
    every hour apart until it has proved sound.
    """
    day, whole = dumps[0].day, DayCoverage([], 0, 0, True)
    summary, is_spoilt = Staged(days={day: whole}), False
    for dump in dumps:
        if dump.start.hour in whole.hours:
            summary.skipped[DOUBLED_HOUR] += 1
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
            whole.add(**vars(hour))
    return summary, is_spoilt
