"""Keeping a database that a client wrote to. Root can, although the file is read-only."""

import fcntl
import shutil
from pathlib import Path

from wordtide.system.atomic import unique_name
from wordtide.system.progress import Progress
from wordtide.warehouse.folder import DATABASE, Warehouse
from wordtide.warehouse.stamps import is_intact


def is_open_for_writing(database: Path) -> bool:
    """DuckDB holds a lock on the file for as long as it may write."""
    try:
        with database.open("rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except (BlockingIOError, PermissionError):
        return True
    return False


def rescue_if_changed(warehouse: Warehouse, database: Path, progress: Progress) -> None:
    """Call this before a database is removed. It may be a copy, where the link should be."""
    if database.is_symlink() or not database.exists():
        return
    log = Path(f"{database}.wal")
    builds = [*warehouse.builds.glob("*")] if database == warehouse.database else [database.parent]
    if not log.exists() and any(is_intact(b, DATABASE, False, at=database) for b in builds):
        return
    warehouse.rescued.mkdir(exist_ok=True)
    target = warehouse.rescued / f"wordtide-{unique_name()[:8]}.duckdb"
    if log.exists():
        shutil.move(log, f"{target}.wal")
    shutil.move(database, target)
    progress.say(
        f"{database} was changed after it was published, so it is kept as {target}. "
        "Take out any tables of your own, then delete it."
    )
