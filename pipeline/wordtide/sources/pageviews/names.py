"""Page view dumps by their published names."""

import re
from datetime import datetime
from pathlib import Path

from wordtide.settings import Sources
from wordtide.sources.dump import Job, Staged, unpacked_name
from wordtide.sources.pageviews.dump import ViewDump
from wordtide.sources.pageviews.staged_days import plan_day
from wordtide.sources.report import IngestReport
from wordtide.warehouse.manifest import Manifest

_HOURLY = re.compile(r"(pagecounts|pageviews)-(\d{8})-(\d{6})")
_PERIODS = {
    "pagecounts-ez": re.compile(r"pagecounts-(\d{4})-(\d\d)-(?:(\d\d)|views-ge-5)"),
    "pageview_complete": re.compile(r"pageviews-(\d{4})(\d\d)(\d\d)?-user"),
}


class PeriodViews(ViewDump):
    """A day or a month."""

    def stage(self, job: Job, draft: Path, memory: int) -> Staged:
        from wordtide.sources.pageviews.staging import stage_period

        return stage_period(self, draft, job.facts["wiki"], memory)


class HourlyViews(ViewDump):
    """The hours of a day are staged as one file."""

    @staticmethod
    def place_of(name: str) -> object:
        """Files with different names may count the same hour."""
        return (dump := view_dump(Path(name))) and dump.start

    def plan(self, job: Job, manifest: Manifest, report: IngestReport) -> Job | None:
        receipt = manifest.receipts.get(self.receipt_id)
        job.dumps.sort(key=lambda dump: dump.order)
        if receipt is None or receipt.facts["wiki"] != job.facts["wiki"]:
            return job
        held = [dump for record in receipt.dumps if (dump := view_dump(Path(record.path)))]
        return plan_day(job, receipt, held, manifest, report)

    def stage(self, job: Job, draft: Path, memory: int) -> Staged:
        from wordtide.sources.pageviews.staging import stage_day

        staged = stage_day(job.dumps, job.inputs.get("earlier"), draft, job.facts["wiki"], memory)
        if job.extends and staged.lines:
            staged.days[self.day].add(**job.extends.days[str(self.day)])
        return staged


def view_dump(path: Path, sources: Sources | None = None) -> ViewDump | None:
    name = unpacked_name(path.name)
    if found := _HOURLY.fullmatch(name):
        stamp = datetime.fromisoformat(f"{found[2]}T{found[3]}")
        if found[1] == "pageviews":
            return HourlyViews(path, path.name, "pageviews", "hour", stamp)
        if (source := "pagecounts-all-sites") in path.absolute().parts:  # it has raw's file names
            return HourlyViews(path, f"{source}/{path.name}", source, "hour", stamp)
        return HourlyViews(path, path.name, "pagecounts-raw", "hour", stamp)
    for source, pattern in _PERIODS.items():
        if found := pattern.fullmatch(name):
            stamp = datetime(int(found[1]), int(found[2]), int(found[3] or 1))
            return PeriodViews(path, path.name, source, "day" if found[3] else "month", stamp)
    return None
