"""One ingest task, as it runs on a worker."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from wordtide.errors import DamagedDump, WordtideError
from wordtide.sources.dump import Job, Staged
from wordtide.system.atomic import unique_name
from wordtide.system.version import reader_version
from wordtide.warehouse.manifest import Damage, Receipt, StagedDump
from wordtide.warehouse.stamps import Stamp

# A task reserves no more than its input could fill. Where that is too little, it sorts in runs.
MIN_MEMORY = 80 << 20
MEMORY_PER_BYTE = 100


@dataclass
class Outcome:
    draft: Path
    skipped: Counter[str]
    receipt: Receipt | None = None  # with this job's dumps alone; None if none was sound
    damaged: dict[str, Damage] = field(default_factory=dict)  # by dump key

    def spoils(self, earlier: Receipt | None) -> bool:
        """A damaged replacement must not cost the sound data that it was to replace."""
        return bool(earlier and any(dump.key in self.damaged for dump in earlier.dumps))


def run_job(job: Job, drafts: Path, memory: int) -> Outcome:
    # Stamped before it is read, so that a file which is still growing counts as changed later.
    stamps = [Stamp.of(dump.path) for dump in job.dumps]
    memory = min(memory, MIN_MEMORY + MEMORY_PER_BYTE * sum(stamp.size for stamp in stamps))
    first, draft = job.dumps[0], drafts / f"{unique_name()}.parquet"
    try:
        staged = first.stage(job, draft, memory)
    except DamagedDump as error:
        staged = Staged(damaged={first.name: str(error)})

    outcome, records = Outcome(draft, staged.skipped), []
    for dump, stamp in zip(job.dumps, stamps, strict=True):
        if (cause := staged.damaged.get(dump.name)) is not None:
            outcome.damaged[dump.key] = Damage(dump.name, stamp, cause, reader_version())
        elif counts := staged.lines.get(dump.name):
            if counts.lines != counts.kept + counts.filtered + counts.rejected:
                raise WordtideError(f"Its {counts.lines:,} lines do not add up; report this.")
            records.append(StagedDump(dump.name, dump.key, str(dump.path), stamp, **vars(counts)))
    if records:
        days = {str(day): asdict(seen) for day, seen in sorted(staged.days.items())}
        outcome.receipt = Receipt(
            first.receipt_id, first.kind, job.facts, records, Stamp.of(draft), days
        )
    return outcome
