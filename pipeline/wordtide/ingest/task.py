"""One ingest task, as it runs on a worker. Readers are imported only when their format is met."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, cast

from wordtide.errors import DamagedDump, WordtideError
from wordtide.ingest.plan import Job
from wordtide.sources.lines import LineCounts
from wordtide.sources.names import HourlyViews, NgramShard, NgramTotals, PeriodViews, WikiTable
from wordtide.system.atomic import unique_name
from wordtide.system.version import reader_version
from wordtide.warehouse.manifest import Damage, StagedDump, Unit
from wordtide.warehouse.stamps import Stamp

if TYPE_CHECKING:
    from wordtide.sources.pageviews.staging import ViewsSummary

# A task reserves no more than its input could fill. Where that is too little, it sorts in runs.
MIN_MEMORY = 80 << 20
MEMORY_PER_BYTE = 100


@dataclass
class Outcome:
    draft: Path
    unit: Unit | None = None  # of this job's dumps alone; None if none was sound
    damaged: dict[str, Damage] = field(default_factory=dict)  # by dump key


def run_job(job: Job, drafts: Path, memory: int) -> Outcome:
    # Stamped before it is read, so that a file which is still growing counts as changed later.
    stamps = {dump.name: Stamp.of(dump.path) for dump in job.dumps}
    memory = min(memory, MIN_MEMORY + MEMORY_PER_BYTE * sum(s.size for s in stamps.values()))
    outcome = Outcome(drafts / f"{unique_name()}.parquet")
    lines: dict[str, LineCounts] = {}
    causes: dict[str, str] = {}
    days = {}
    try:
        if job.kind == "views":
            summary = _stage_views(job, outcome.draft, memory)
            lines, causes = summary.lines, summary.damaged
            days = {str(day): asdict(coverage) for day, coverage in sorted(summary.days.items())}
        else:
            lines[job.dumps[0].name] = _stage_file(job, outcome.draft, memory)
    except DamagedDump as error:
        causes[job.dumps[0].name] = str(error)

    records = []
    for dump in job.dumps:
        stamp = stamps[dump.name]
        if dump.name in causes:
            outcome.damaged[dump.key] = Damage(
                dump.name, stamp, causes[dump.name], reader_version()
            )
        elif (counts := lines.get(dump.name)) is not None:
            tally = (counts.kept, counts.filtered, counts.rejected, counts.samples, counts.lines)
            if counts.lines != counts.kept + counts.filtered + counts.rejected:
                raise WordtideError(f"Its {counts.lines:,} lines do not add up; report this.")
            records.append(StagedDump(dump.name, dump.key, str(dump.path), stamp, *tally))
    if records:
        outcome.unit = Unit(
            job.unit_id, job.kind, job.facts, records, Stamp.of(outcome.draft), days
        )
    return outcome


def _stage_views(job: Job, draft: Path, memory: int) -> "ViewsSummary":
    from wordtide.sources.pageviews.staging import stage_day, stage_period

    if isinstance(job.dumps[0], PeriodViews):
        return stage_period(job.dumps[0], draft, job.facts["wiki"], memory)
    hours = cast(list[HourlyViews], job.dumps)
    return stage_day(hours, job.inputs.get("earlier"), draft, job.facts["wiki"], memory)


def _stage_file(job: Job, draft: Path, memory: int) -> LineCounts:
    match dump := job.dumps[0]:
        case NgramShard():
            from wordtide.sources.ngrams.staging import stage_shard

            return stage_shard(dump, draft, memory)
        case NgramTotals():
            from wordtide.sources.ngrams.staging import stage_totals

            return stage_totals(dump, draft)
        case WikiTable():
            from wordtide.sources.mediawiki.staging import disambiguation_pages, stage_table

            pages = None
            if dump.table == "pagelinks":
                pages = disambiguation_pages(job.inputs["page"], job.inputs.get("page_props"))
            return stage_table(dump, draft, memory, pages)
    raise TypeError(dump)
