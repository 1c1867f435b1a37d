"""Builds: which one is published, publishing by swapping a link, and going back."""

from pathlib import Path
from typing import Any

from wordtide.errors import WordtideError
from wordtide.system.atomic import move_into_place, read_note, unique_name, write_json
from wordtide.system.progress import Progress
from wordtide.warehouse.folder import DATABASE, Warehouse
from wordtide.warehouse.rescue import rescue_if_changed
from wordtide.warehouse.stamps import is_intact, seal

RECORD = "build.json"
_CURRENT = "current.json"
_HELD = "held.json"


def current_build(warehouse: Warehouse) -> Path | None:
    """The published build's folder, if it has a database."""
    build = last_published(warehouse)
    return build if build and (build / DATABASE).exists() else None


def last_published(warehouse: Warehouse) -> Path | None:
    """The published build's folder, whatever has become of it."""
    if warehouse.database.is_symlink():
        return warehouse.builds / warehouse.database.readlink().parent.name
    # A copy of the warehouse may have dropped the link, or turned it into a file.
    name = read_note(warehouse.builds / _CURRENT, None)
    return warehouse.builds / name if name else None


def is_whole(build: Path, saves_times: bool = True) -> bool:
    """Whether a build has been neither damaged nor written to."""
    return is_intact(build, saves_times=saves_times)


def record_of(build: Path | None) -> dict[str, Any]:
    """What `score` noted of a build. Empty if there is none, or it cannot be read."""
    return read_note(build / RECORD, {}) if build else {}


def publish(warehouse: Warehouse, draft: Path, record: dict[str, Any], progress: Progress) -> None:
    previous = last_published(warehouse)
    if previous and not is_whole(previous):  # so keep the one that can still be gone back to
        name = record_of(previous).get("previous")
    else:
        name = previous and previous.name
    write_json(draft / RECORD, {**record, "previous": name})
    seal(draft)
    move_into_place(draft, warehouse.builds / draft.name)
    point_at(warehouse, draft.name, progress)


def point_at(warehouse: Warehouse, name: str, progress: Progress) -> None:
    database = warehouse.builds / name / DATABASE
    database.chmod(database.stat().st_mode & ~0o222)
    # Each build's file has its own path: DuckDB keeps serving an open path's old content.
    link = warehouse.scratch / unique_name()
    link.symlink_to(Path(warehouse.builds.name, name, DATABASE))
    # The note comes first, so that a full disk fails a run before it has published, not after.
    write_json(warehouse.builds / _CURRENT, name)
    rescue_if_changed(warehouse, warehouse.database, progress)
    move_into_place(link, warehouse.database)


def mend_link(warehouse: Warehouse, build: Path, progress: Progress) -> None:
    """After a copy that did not keep links or modes, or a crash between the note and the link."""
    is_noted = read_note(warehouse.builds / _CURRENT, None) == build.name
    is_writable = (build / DATABASE).stat().st_mode & 0o222
    if is_writable or not (is_noted and warehouse.database.is_symlink()):
        point_at(warehouse, build.name, progress)


def _kept_builds(warehouse: Warehouse) -> list[Path]:
    current = last_published(warehouse)
    names = (current and current.name, record_of(current).get("previous"))
    return [warehouse.builds / name for name in names if name]


def stale_builds(warehouse: Warehouse) -> list[Path]:
    """All but the published build and the one before it. Open connections outlive their file."""
    kept = _kept_builds(warehouse)
    return [path for path in warehouse.builds.glob("*") if path.is_dir() and path not in kept]


def staged_in_use(warehouse: Warehouse) -> set[str]:
    """The versions of staged files that the kept builds read for words outside their lexicon."""
    return {
        receipt for kept in _kept_builds(warehouse) for receipt in record_of(kept).get("staged", ())
    }


def held_key(warehouse: Warehouse, build: Path) -> str | None:
    """The inputs of the build that was rolled back to `build`. They are not to be published."""
    return read_note(warehouse.builds / _HELD, {}).get(build.name)


def way_to_rebuild(warehouse: Warehouse, build: Path) -> str:
    """The command that replaces this build, even if a rollback holds it."""
    return "`wordtide score --clean`" if held_key(warehouse, build) else "`wordtide score`"


def roll_back(warehouse: Warehouse, progress: Progress) -> str:
    """Publish the previous build again. Returns its name."""
    warehouse.must_exist()
    with warehouse.lock():
        record = record_of(last_published(warehouse))
        name = record.get("previous")
        if not name or not (warehouse.builds / name).exists():
            raise WordtideError("There is no earlier build to go back to; only one is kept.")
        if not is_whole(warehouse.builds / name):
            raise WordtideError(
                f"The earlier build, {name}, is damaged, so the published one stays. "
                "Undo the change and run `wordtide score`."
            )
        write_json(warehouse.builds / _HELD, {name: record["key"]})
        point_at(warehouse, name, progress)
        return name
