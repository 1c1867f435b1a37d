"""Committing what a task has staged, unless that would cost data, and noting how it went."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from shlex import quote

from wordtide.ingest.plan import DOUBLED_HOUR, Job
from wordtide.ingest.replacing import line_counts, losses, replacements
from wordtide.ingest.task import Outcome
from wordtide.sources.names import Dump
from wordtide.warehouse.manifest import Manifest, Unit
from wordtide.warehouse.stamps import Stamp


@dataclass
class IngestReport:
    staged: list[str] = field(default_factory=list)
    rejected_lines: int = 0
    unchanged: int = 0
    without_wiki: int = 0  # page view dumps that hold no line of the chosen wiki
    is_wiki_unknown: bool = False  # and nor does any other
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)  # on replacements, and on files passed over
    known_damage: dict[str, str] = field(default_factory=dict)  # met by an earlier run
    failures: dict[str, str] = field(default_factory=dict)  # name -> cause

    @property
    def failure_messages(self) -> list[str]:
        return [f"{name} {cause}" for name, cause in sorted(self.failures.items())]


def losses_of(
    job: Job, outcome: Outcome, manifest: Manifest, allowed: float, memory: int
) -> dict[str, str]:
    earlier = manifest.units.get(job.unit_id)
    if not outcome.unit or "earlier" in job.inputs or _spoils(outcome, earlier):
        return {}
    if earlier:
        file = manifest.parquet(earlier) if manifest.is_whole(earlier) else None
    else:  # its receipt may be damaged
        files = (manifest.root / job.unit_id).glob("*.parquet")
        sound = [file for file in files if Stamp.of(file).checksum == file.stem]
        file = max(sound, key=os.path.getmtime, default=None)
    return losses(earlier, file, outcome.unit, outcome.draft, allowed, memory)


def _spoils(outcome: Outcome, earlier: Unit | None) -> bool:
    """A damaged replacement must not cost the sound data that it was to replace."""
    return bool(earlier and any(dump.key in outcome.damaged for dump in earlier.dumps))


def accept(
    job: Job, outcome: Outcome, lost: dict[str, str], manifest: Manifest, report: IngestReport
) -> list[Dump]:
    """Returns the dumps to plan again: those of a day that was held back by another."""
    earlier, unit = manifest.units.get(job.unit_id), outcome.unit
    keeps_earlier = lost or _spoils(outcome, earlier)
    if unit and not keeps_earlier:
        report.staged += [dump.name for dump in unit.dumps]
        report.rejected_lines += sum(dump.rejected for dump in unit.dumps)
        if unit.kind == "views" and not unit.has_data:
            report.without_wiki += len(unit.dumps)
        if doubled := len(job.dumps) - len(unit.dumps) - len(outcome.damaged):
            report.skipped[DOUBLED_HOUR] += doubled
        for old, new in replacements(earlier, unit):
            report.notes.append(f"Replaced {old.name} by {new.path}: {line_counts(old, new)}.")
        if earlier and "earlier" in job.inputs:
            unit = _joined(earlier, unit)
        manifest.commit(unit, outcome.draft)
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


def _joined(earlier: Unit, added: Unit) -> Unit:
    """The receipt of a day to which hours were added."""
    ((day, new),) = added.days.items()
    old = earlier.days[day]
    coverage = {
        "hours": sorted(old["hours"] + new["hours"]),
        "desktop": old["desktop"] + new["desktop"],
        "mobile": old["mobile"] + new["mobile"],
        "has_mobile": old["has_mobile"] and new["has_mobile"],
    }
    dumps = sorted(earlier.dumps + added.dumps, key=lambda dump: dump.key)
    return replace(added, dumps=dumps, days={day: coverage})
