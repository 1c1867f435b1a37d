"""Committing what a task has staged, unless that would cost data, and noting how it went."""

from shlex import quote

from wordtide.ingest.replacing import line_counts, replacements
from wordtide.ingest.task import Outcome
from wordtide.sources.dump import Dump, Job
from wordtide.sources.pageviews.staged_days import lacks_wiki
from wordtide.sources.report import IngestReport
from wordtide.warehouse.manifest import Manifest


def accept(
    job: Job, outcome: Outcome, lost: dict[str, str], manifest: Manifest, report: IngestReport
) -> list[Dump]:
    """Returns the dumps to plan again: those of a day that was held back by another."""
    earlier, receipt = manifest.receipts.get(job.dumps[0].receipt_id), outcome.receipt
    keeps_earlier = lost or outcome.spoils(earlier)
    if receipt and not keeps_earlier:
        report.staged += [dump.name for dump in receipt.dumps]
        report.rejected_lines += sum(dump.rejected for dump in receipt.dumps)
        if lacks_wiki(receipt):
            report.without_wiki += len(receipt.dumps)
        report.skipped += outcome.skipped
        for old, new in replacements(job, earlier, receipt):
            report.notes.append(f"Replaced {old.name} by {new.path}: {line_counts(old, new)}.")
        if job.extends:
            receipt.dumps = sorted(job.extends.dumps + receipt.dumps, key=lambda dump: dump.key)
        manifest.commit(receipt, outcome.draft)
    for dump in job.dumps:
        if dump.key in lost:
            report.failures[dump.name] = (
                f"would lose much of what is staged ({lost[dump.key]}), so the staged copy stays. "
                f"Remove the file, or run: wordtide ingest --accept-loss {quote(str(dump.path))}"
            )
    for key, damage in outcome.damaged.items():
        known = manifest.damaged.get(key)
        manifest.remember_damage(key, damage)
        if known and known.stamp.checksum == damage.stamp.checksum:
            report.known_damage[damage.name] = damage.cause
        else:
            report.failures[damage.name] = (
                f"is damaged, so nothing of it is staged: {damage.cause}. "
                "Fetch it again if you can; later runs go on without it."
            )
    left_out = outcome.damaged.keys() | lost.keys()
    return [dump for dump in job.dumps if dump.key not in left_out] if keeps_earlier else []
