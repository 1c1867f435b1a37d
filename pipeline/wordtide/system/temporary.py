"""Files that must not outlive their use, even if a signal ends the process without unwinding."""

import fcntl
import os
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_PREFIX = "wordtide-query-"
# A folder is made a moment before it is locked.
_ABANDONED_SECONDS = 60
_in_use: set[Path] = set()


def remove_with(owner: object, path: Path) -> Callable[[], object]:
    """`path` goes when `owner` does, when the result is called, or at `remove_all`."""
    _in_use.add(path)
    return weakref.finalize(owner, _remove, path)


def remove_all() -> None:
    for path in list(_in_use):
        _remove(path)


class TemporaryFolder:
    """Outside the warehouse, which a question only reads."""

    def __init__(self) -> None:
        import tempfile

        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self.remove = remove_with(self, self.path)
        held = os.open(self.path, os.O_RDONLY)
        weakref.finalize(self, os.close, held)
        with suppress(OSError):
            fcntl.flock(held, fcntl.LOCK_EX)
        for other in self.path.parent.glob(f"{_PREFIX}*"):
            _remove_if_abandoned(other)


def _remove_if_abandoned(folder: Path) -> None:
    """A process that is killed outright leaves its folder, but loses its lock on it."""
    with suppress(OSError):
        status = folder.lstat()
        if status.st_uid == os.getuid() and status.st_mtime < time.time() - _ABANDONED_SECONDS:
            held = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _remove(folder)
            finally:
                os.close(held)


def _remove(path: Path) -> None:
    import shutil

    for _ in range(5):  # tasks may still be writing there
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
    _in_use.discard(path)
