"""What staging a dump again would lose. The staged copy may be the only one."""

import os
from pathlib import Path

from wordtide.ingest.task import Outcome
from wordtide.sources.dump import Dump, Job
from wordtide.text import Sql, counted, identifier
from wordtide.warehouse.manifest import Manifest, Receipt, StagedDump
from wordtide.warehouse.stamps import Stamp

# The share of a dump's lines or entries (a word's year, a title's day) that may go unasked.
# A correction changes only a few.
USUAL_LOSS = 0.1
# Taking out robots, as Wikimedia's revisions do, also drops every title that only they asked for.
REVISION_LOSS = 0.4
ANY_LOSS = 1.0
# Whatever its size, a file may not lack more of the staged words or titles, or of one day's.
_MOST_OTHER_KEYS = 0.5


def replacements(
    job: Job, earlier: Receipt | None, receipt: Receipt
) -> list[tuple[StagedDump, StagedDump]]:
    """Each staged dump that another file would take the place of, with that file."""
    if not earlier:
        return []
    place_of = job.dumps[0].place_of
    held = {place_of(dump.name): dump for dump in earlier.dumps}
    pairs = ((held.get(place_of(dump.name)), dump) for dump in receipt.dumps)
    return [(old, new) for old, new in pairs if old and old.checksum != new.checksum]


def line_counts(old: StagedDump, new: StagedDump) -> str:
    counts = f"{counted(new.lines, 'line')} in place of {old.lines:,}"
    is_plain = (old.kept, new.kept) == (old.lines, new.lines)
    return counts if is_plain else f"{counts}, {new.kept:,} kept in place of {old.kept:,}"


def losses(
    job: Job, outcome: Outcome, manifest: Manifest, allowed: float, memory: int
) -> dict[str, str]:
    """By key, the job's dumps that would lose over `allowed` of what is staged, and what."""
    earlier, receipt = manifest.receipts.get(job.dumps[0].receipt_id), outcome.receipt
    if not receipt or job.extends or outcome.spoils(earlier):
        return {}
    pairs = replacements(job, earlier, receipt)
    if allowed >= ANY_LOSS or (earlier and not pairs):
        return {}
    shrunk = [(old, new) for old, new in pairs if new.kept < (1 - allowed) * old.kept]
    if shrunk:
        return {new.key: line_counts(old, new) for old, new in shrunk}
    lost = _lost_days(earlier, receipt) if earlier else None
    if not lost and (file := _sound_file(manifest, receipt.id)):
        lost = _lost_rows(file, outcome.draft, job.dumps[0], allowed, memory)
    if not lost:
        return {}
    counts = {new.key: f"{line_counts(old, new)}, and {lost}" for old, new in pairs}
    return counts or {dump.key: lost for dump in receipt.dumps}


def _sound_file(manifest: Manifest, receipt_id: str) -> Path | None:
    """A staged file may have outlived its receipt."""
    if receipt := manifest.receipts.get(receipt_id):
        return manifest.parquet(receipt) if manifest.is_whole(receipt) else None
    files = (manifest.root / receipt_id).glob("*.parquet")
    sound = [file for file in files if Stamp.of(file).checksum == file.stem]
    return max(sound, key=os.path.getmtime, default=None)


def _lost_days(earlier: Receipt, receipt: Receipt) -> str | None:
    now = receipt.hours_with_views()
    days = [day for day, hours in earlier.hours_with_views().items() if hours - now.get(day, set())]
    return f"less of {counted(len(days), 'day')}, from {min(days)}" if days else None


def _lost_rows(file: Path, draft: Path, dump: Dump, allowed: float, memory: int) -> str | None:
    import pyarrow.parquet as pq

    from wordtide.warehouse import sql

    def size(of: pq.FileMetaData) -> int:
        groups = map(of.row_group, range(of.num_row_groups))
        return sum(group.column(of.num_columns - 1).num_values for group in groups)

    old, new = map(pq.read_metadata, (file, draft))
    if size(new) < (1 - allowed) * size(old):
        return f"{size(new):,} entries in place of {size(old):,}"
    keys = old.schema.names[: dump.key_columns]
    key = Sql(", ".join(f"lower({identifier(column)}::varchar)" for column in keys))
    files = {"earlier": sql.parquet([file]), "draft": sql.parquet([draft])}
    with sql.connect(memory, 1, draft.with_suffix(".spill")) as connection:
        query = sql.filled("queries/lost_keys", key=key, **files)
        ((gone,),) = connection.sql(query).fetchall()
        if gone > _MOST_OTHER_KEYS * old.num_rows:
            return f"lacks {gone:,} of the {counted(old.num_rows, 'staged row')}"
        query = sql.filled("queries/thinned_days", most=_MOST_OTHER_KEYS, **files)
        thinned = connection.sql(query).limit(1).fetchall() if dump.kind == "views" else []
    return "{1:,} titles in place of {2:,} on {0}".format(*thinned[0]) if thinned else None
