"""What a warehouse holds, what is published, and how the last run went. Takes no lock."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from wordtide.build.inputs import key_of_inputs, read_inputs
from wordtide.errors import WordtideError
from wordtide.sources.catalogue import SOURCES
from wordtide.text import counted
from wordtide.warehouse import builds
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.runs import last_run


class Fact(NamedTuple):
    kind: str  # source, damaged, build, published, measures, run, failure or step
    name: str
    state: str | None = None
    loaded: int | None = None
    expected: int | None = None
    first: str | None = None
    last: str | None = None
    seconds: float | None = None
    detail: str | None = None


def status(warehouse: Warehouse) -> list[Fact]:
    warehouse.must_exist()
    manifest = Manifest.load(warehouse)
    return [*_sources(manifest), *_damage(manifest), *_build(warehouse, manifest), *_run(warehouse)]


def problems(facts: list[Fact], max_age: int) -> list[str]:
    """What a monitor should report. `max_age` is in days, for the last run and the newest views."""
    found = []
    is_running = any(fact.state == "running" for fact in facts)
    for fact in facts:
        match fact.kind, fact.state:
            case "build", "stale" if is_running:
                pass
            case "build", "stale" | "missing" | "damaged" | "rolled back":
                found.append(f"The build is {fact.state}: {fact.detail}")
            case "build", _ if fact.detail:
                found.append(f"The build is {fact.detail}")
            case "damaged", "staged":
                found.append(str(fact.detail))
            case "run", "partial" | "failed" | "interrupted":
                found.append(f"The last {fact.name} ended as {fact.state}")
            case "run", _ if fact.first and _age(fact.first) > max_age:
                found.append(f"The last run began {counted(_age(fact.first), 'day')} ago")
            case "published", _ if fact.name == "days" and fact.last and _age(fact.last) > max_age:
                found.append(f"The newest page views are {counted(_age(fact.last), 'day')} old")
    return found


def _age(time: str) -> int:
    return (datetime.now(UTC).date() - date.fromisoformat(time[:10])).days


def _sources(manifest: Manifest) -> Iterator[Fact]:
    for source in SOURCES.values():
        for name, loaded, expected, first, last, detail, has_gaps in source.coverage(manifest):
            is_partial = has_gaps or loaded < (expected or 0)
            state = "missing" if not loaded else "partial" if is_partial else "complete"
            detail = "the bundled sample" if manifest.is_sample else detail
            yield Fact("source", name, state, loaded, expected, first, last, detail=detail)


def _damage(manifest: Manifest) -> Iterator[Fact]:
    for _, damage in sorted(manifest.damaged.items()):
        yield Fact("damaged", damage.name, "dump", detail=damage.cause)
    for unit in manifest.units.values():
        if not manifest.is_whole(unit):
            detail = f"{manifest.parquet(unit)} is damaged or gone"
            yield Fact("damaged", unit.dumps[0].name, "staged", detail=detail)
    for receipt in manifest.unreadable:
        yield Fact("damaged", receipt.parent.name, "staged", detail=f"{receipt} is damaged")


def _build(warehouse: Warehouse, manifest: Manifest) -> Iterator[Fact]:
    build = builds.last_published(warehouse)
    if not build:
        yield Fact("build", "none", "missing", detail="run `wordtide score`")
        return
    state, detail = _freshness(warehouse, manifest, build)
    record = builds.record_of(build)
    dates = record.get("dates", {})
    if dates.get("is_sample"):
        detail = "; ".join(filter(None, ("from the bundled sample", detail)))
    yield Fact("build", build.name, state, last=dates.get("built_at"), detail=detail)
    if years := dates.get("year_count"):
        first, last = str(dates["first_year"]), str(dates["last_year"])
        yield Fact("published", "years", loaded=years, first=first, last=last)
    if days := dates.get("day_count"):
        first, last = dates["first_day"], dates["last_day"]
        unusable = dates["unusable_days"] and f"{dates['unusable_days']:,} unusable"
        age = None if dates["is_sample"] else f"the newest is {counted(_age(last), 'day')} old"
        detail = "; ".join(filter(None, (unusable, age))) or None
        yield Fact(
            "published", "days", None, days, _age(first) - _age(last) + 1, first, last, None, detail
        )
    if measures := record.get("measures"):
        yield Fact("measures", "built", loaded=len(measures), detail=" ".join(measures))


def _freshness(warehouse: Warehouse, manifest: Manifest, build: Path) -> tuple[str, str | None]:
    if not builds.is_whole(build, saves_times=False):
        return "damaged", "`wordtide score` replaces it"
    try:
        key = key_of_inputs(read_inputs(warehouse, manifest))
    except WordtideError as error:
        return "stale", " ".join(str(error).split())
    if key == builds.record_of(build)["key"]:
        return "current", None
    if key == builds.held_key(warehouse, build):
        return "rolled back", "holds until the inputs change"
    return "stale", "the inputs have changed; run `wordtide score`"


def _run(warehouse: Warehouse) -> Iterator[Fact]:
    if run := last_run(warehouse):
        detail = run.error or (run.published and f"published {run.published}")
        times = (run.started, run.finished, run.seconds)
        yield Fact("run", run.command, run.outcome, None, None, *times, detail)
        yield from (Fact("failure", run.command, detail=failure) for failure in run.failures)
        yield from (Fact("step", name, seconds=seconds) for name, seconds in run.steps.items())
