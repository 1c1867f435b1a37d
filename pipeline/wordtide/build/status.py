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


class StatusRow(NamedTuple):
    kind: str  # source, damaged, build, published, measures, run, failure or step
    name: str
    state: str | None = None
    loaded: int | None = None
    expected: int | None = None
    first: str | None = None
    last: str | None = None
    seconds: float | None = None
    detail: str | None = None


def status(warehouse: Warehouse) -> list[StatusRow]:
    warehouse.must_exist()
    manifest = Manifest.load(warehouse)
    return [*_sources(manifest), *_damage(manifest), *_build(warehouse, manifest), *_run(warehouse)]


def problems(rows: list[StatusRow], max_age: int) -> list[str]:
    """What a monitor should report. `max_age` is in days, for the last run and the newest views."""
    found = []
    is_running = any(row.state == "running" for row in rows)
    for row in rows:
        match row.kind, row.state:
            case "build", "stale" if is_running:
                pass
            case "build", "stale" | "missing" | "damaged" | "rolled back":
                found.append(f"The build is {row.state}: {row.detail}")
            case "build", _ if row.detail:
                found.append(f"The build is {row.detail}")
            case "damaged", "staged":
                found.append(str(row.detail))
            case "run", "partial" | "failed" | "interrupted":
                found.append(f"The last {row.name} ended as {row.state}")
            case "run", _ if row.first and _age(row.first) > max_age:
                found.append(f"The last run began {counted(_age(row.first), 'day')} ago")
            case "published", _ if row.name == "days" and row.last and _age(row.last) > max_age:
                found.append(f"The newest page views are {counted(_age(row.last), 'day')} old")
    return found


def _age(time: str) -> int:
    return (datetime.now(UTC).date() - date.fromisoformat(time[:10])).days


def _sources(manifest: Manifest) -> Iterator[StatusRow]:
    for source in SOURCES.values():
        for name, loaded, expected, first, last, detail, has_gaps in source.coverage(manifest):
            is_partial = has_gaps or loaded < (expected or 0)
            state = "missing" if not loaded else "partial" if is_partial else "complete"
            detail = "the bundled sample" if manifest.is_sample else detail
            yield StatusRow("source", name, state, loaded, expected, first, last, detail=detail)


def _damage(manifest: Manifest) -> Iterator[StatusRow]:
    for _, damage in sorted(manifest.damaged.items()):
        yield StatusRow("damaged", damage.name, "dump", detail=damage.cause)
    for receipt in manifest.receipts.values():
        if not manifest.is_whole(receipt):
            detail = f"{manifest.parquet(receipt)} is damaged or gone"
            yield StatusRow("damaged", receipt.dumps[0].name, "staged", detail=detail)
    for path in manifest.unreadable:
        yield StatusRow("damaged", path.parent.name, "staged", detail=f"{path} is damaged")


def _build(warehouse: Warehouse, manifest: Manifest) -> Iterator[StatusRow]:
    build = builds.last_published(warehouse)
    if not build:
        yield StatusRow("build", "none", "missing", detail="run `wordtide score`")
        return
    state, detail = _freshness(warehouse, manifest, build)
    record = builds.record_of(build)
    dates = record.get("dates", {})
    if dates.get("is_sample"):
        detail = "; ".join(filter(None, ("from the bundled sample", detail)))
    yield StatusRow("build", build.name, state, last=dates.get("built_at"), detail=detail)
    if years := dates.get("year_count"):
        first, last = str(dates["first_year"]), str(dates["last_year"])
        yield StatusRow("published", "years", loaded=years, first=first, last=last)
    if days := dates.get("day_count"):
        first, last = dates["first_day"], dates["last_day"]
        unusable = dates["unusable_days"] and f"{dates['unusable_days']:,} unusable"
        age = None if dates["is_sample"] else f"the newest is {counted(_age(last), 'day')} old"
        detail = "; ".join(filter(None, (unusable, age))) or None
        yield StatusRow(
            "published", "days", None, days, _age(first) - _age(last) + 1, first, last, None, detail
        )
    if measures := record.get("measures"):
        yield StatusRow("measures", "built", loaded=len(measures), detail=" ".join(measures))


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


def _run(warehouse: Warehouse) -> Iterator[StatusRow]:
    if run := last_run(warehouse):
        detail = run.error or (run.published and f"published {run.published}")
        times = (run.started, run.finished, run.seconds)
        yield StatusRow("run", run.command, run.outcome, None, None, *times, detail)
        yield from (StatusRow("failure", run.command, detail=failure) for failure in run.failures)
        yield from (StatusRow("step", name, seconds=seconds) for name, seconds in run.steps.items())
