"""Which dumps need staging, and grouped into which units."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordtide.sources.names import (
    Dump,
    HourlyViews,
    NgramShard,
    NgramTotals,
    PeriodViews,
    WikiTable,
    recognise,
)
from wordtide.terms.wikis import capitals_of
from wordtide.warehouse.manifest import Manifest, StagedDump, Unit

DOUBLED_HOUR = "a second file for the same hour"


@dataclass
class Job:
    """What one task stages."""

    unit_id: str
    kind: str
    facts: dict[str, Any]
    dumps: list[Dump]
    # Staged files that the task reads: the day so far, or the tables that say which links matter.
    inputs: dict[str, Path] = field(default_factory=dict)


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    unchanged: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)


def plan_jobs(dumps: Iterable[Dump], manifest: Manifest, wiki: str) -> Plan:
    """No two of the dumps have the same key."""
    plan = Plan()
    days: dict[str, list[HourlyViews]] = defaultdict(list)
    for dump in dumps:
        if isinstance(dump, HourlyViews):
            days[f"views/{dump.source}/{dump.hour.date()}"].append(dump)
        else:
            _plan_file(plan, dump, manifest, wiki)
    for unit_id, hours in days.items():
        _plan_day(plan, Job(unit_id, "views", _view_facts(hours[0], wiki), []), hours, manifest)
    return plan


def _view_facts(dump: HourlyViews | PeriodViews, wiki: str) -> dict[str, Any]:
    return {"source": dump.source, "wiki": wiki, "capitals": capitals_of(wiki)}


def _is_staged(dump: Dump, record: StagedDump | None) -> bool:
    return record is not None and record.stamp.matches(dump.path)


def _plan_file(plan: Plan, dump: Dump, manifest: Manifest, wiki: str) -> None:
    kind, facts = _describe(dump, wiki)
    folder = f"views/{facts['source']}" if kind == "views" else kind
    job = Job(f"{folder}/{dump.key.replace('/', '-')}", kind, facts, [dump])
    if facts.get("table") == "pagelinks":
        if not manifest.wiki_table("page"):
            plan.skipped["pagelinks, which must wait for the wiki's page dump"] += 1
            return
        tables = {name: manifest.wiki_table(name) for name in ("page", "page_props")}
        job.inputs = {name: manifest.parquet(unit) for name, unit in tables.items() if unit}
        facts["cut_by"] = [unit.version for unit in tables.values() if unit]
    unit = manifest.units.get(job.unit_id)
    if (
        unit
        and _is_staged(dump, unit.dumps[0])
        and unit.facts.get("wiki") == facts.get("wiki")
        and unit.facts.get("capitals", "usual") == facts.get("capitals", "usual")
        and unit.facts.get("cut_by") == facts.get("cut_by")
        and manifest.is_whole(unit)
    ):
        plan.unchanged += 1
    else:
        plan.jobs.append(job)


def _describe(dump: Dump, wiki: str) -> tuple[str, dict[str, Any]]:
    match dump:
        case NgramShard():
            facts = {"n": dump.n, "shard": dump.shard, "shards": dump.shards}
            return f"{dump.n}grams", {"release": dump.release, "corpus": dump.corpus, **facts}
        case NgramTotals():
            return "totals", {"release": dump.release, "corpus": dump.corpus}
        case PeriodViews():
            return "views", _view_facts(dump, wiki) | {"is_monthly": dump.is_monthly}
        case WikiTable():
            return "wiki", {"wiki": wiki, "table": dump.table, "dumped": str(dump.dumped)}
    raise TypeError(dump)


def preference(dump: HourlyViews) -> tuple[float, str]:
    """Of two files for one hour, the one stamped nearer to the hour's end is used."""
    return abs((dump.stamp - dump.hour).total_seconds() - 3600), dump.key


def _plan_day(plan: Plan, job: Job, offered: list[HourlyViews], manifest: Manifest) -> None:
    """New hours join the staged day. A changed hour means reading the whole day again."""
    offered.sort(key=lambda dump: (dump.hour, preference(dump)))
    unit = manifest.units.get(job.unit_id)
    if unit is None or unit.facts["wiki"] != job.facts["wiki"]:
        job.dumps = list(offered)
        plan.jobs.append(job)
        return
    held = _held_hours(unit)
    records = {record.key: record for record in unit.dumps}
    by_hour = {dump.hour: dump for dump in held}
    new = [dump for dump in offered if dump.hour not in by_hour]
    changed = [d for d in offered if d.key in records and not _is_staged(d, records[d.key])]
    rivals = [d for d in offered if d.hour in by_hour and d.key not in records]
    is_better = any(preference(d) < preference(by_hour[d.hour]) for d in rivals)

    is_whole = manifest.is_whole(unit)
    if changed or is_better or not is_whole:
        absent = [dump for dump in held if dump.key not in {d.key for d in offered}]
        gone = [dump.name for dump in absent if not _is_staged(dump, records[dump.key])]
        if not gone:
            job.dumps = [*sorted(offered + absent, key=lambda d: (d.hour, preference(d)))]
            plan.jobs.append(job)
            return
        day = offered[0].hour.date()
        for dump in changed if is_whole else offered:
            plan.failures[dump.name] = (
                f"means staging all of {day} again, but {gone[0]} is gone. Bring back the day's "
                f"other files, or run `wordtide forget {day}` to start the day afresh."
            )
    if rivals:
        plan.skipped[DOUBLED_HOUR] += len(rivals)
    plan.unchanged += len(offered) - len(new) - len(changed) - len(rivals)
    if new and is_whole:
        job.dumps, job.inputs = list(new), {"earlier": manifest.parquet(unit)}
        job.facts = unit.facts
        plan.jobs.append(job)


def _held_hours(unit: Unit) -> list[HourlyViews]:
    dumps = (recognise(Path(record.path)) for record in unit.dumps)
    return [dump for dump in dumps if isinstance(dump, HourlyViews)]
