"""Staged page views as days: adding hours to one, finding one, and noticing a wrong wiki."""

from wordtide.errors import WordtideError
from wordtide.sources.dump import Job
from wordtide.sources.pageviews.dump import ViewDump
from wordtide.sources.report import IngestReport
from wordtide.system.progress import Progress
from wordtide.text import counted
from wordtide.warehouse.manifest import Manifest, Receipt

DOUBLED_HOUR = "a second file for the same hour"


def plan_day(
    job: Job, receipt: Receipt, held: list[ViewDump], manifest: Manifest, report: IngestReport
) -> Job | None:
    """New hours join the staged day. A changed hour means reading the whole day again."""
    offered, stamps = job.dumps, {record.key: record.stamp for record in receipt.dumps}
    by_hour = {dump.start: dump for dump in held}
    new = [dump for dump in offered if dump.start not in by_hour]
    changed = [d for d in offered if d.key in stamps and not stamps[d.key].matches(d.path)]
    rivals = [d for d in offered if d.start in by_hour and d.key not in stamps]
    is_whole = manifest.is_whole(receipt)
    if changed or not is_whole or any(d.order < by_hour[d.start].order for d in rivals):
        absent = [dump for dump in held if dump.key not in {d.key for d in offered}]
        gone = [dump.name for dump in absent if not stamps[dump.key].matches(dump.path)]
        if not gone:
            return Job(sorted(offered + absent, key=lambda dump: dump.order), job.facts)
        for dump in changed if is_whole else offered:
            report.failures[dump.name] = (
                f"means staging all of {dump.day} again, but {gone[0]} is gone. Bring back the "
                f"day's other files, or run `wordtide forget {dump.day}` to start the day afresh."
            )
    if rivals:
        report.skipped[DOUBLED_HOUR] += len(rivals)
    report.unchanged += len(offered) - len(new) - len(changed) - len(rivals)
    if new and is_whole:
        return Job(new, receipt.facts, {"earlier": manifest.parquet(receipt)}, extends=receipt)
    return None


def receipts_of_day(day: str, manifest: Manifest, progress: Progress) -> list[Receipt]:
    """The day's own files. A monthly file holds other days too, so only its name removes it."""
    views = manifest.of_kind("views")
    receipts = [receipt for receipt in views if _day_of(receipt) == day]
    months = [u.dumps[0].name for u in views if u.facts.get("is_monthly") and day in u.days]
    if not receipts:
        raise WordtideError(
            f"{day} is staged only as part of {months[0]}. Name that file to forget all of it."
            if months
            else f"No file of {day} is staged, so nothing is removed. See `wordtide status`."
        )
    for name in months:
        progress.say(f"{name} also holds {day}, and stays.")
    return receipts


def _day_of(receipt: Receipt) -> str | None:
    # A pagecounts-ez day also holds one hour of the day before.
    if receipt.facts.get("is_monthly"):
        return None
    return max(receipt.days, key=lambda day: len(receipt.days[day]["hours"]), default=None)


def lacks_wiki(receipt: Receipt) -> bool:
    return receipt.kind == "views" and not receipt.has_data


def why_wrong_wiki(manifest: Manifest, wiki: str) -> str | None:
    """A small wiki may have no view in an hour, but then other dumps have some."""
    dumps = [dump for receipt in manifest.views_of(wiki) for dump in receipt.dumps]
    if any(dump.kept for dump in dumps) or not any(dump.filtered for dump in dumps):
        return None
    return (
        f"has no line in {counted(len(dumps), 'dump')} of page views. Under [sources] in "
        "settings.toml, set wiki to the code in its address, such as en for en.wikipedia.org."
    )
