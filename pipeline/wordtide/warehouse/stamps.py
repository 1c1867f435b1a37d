"""Telling whether a file, or a whole folder, is still as it was written."""

import json
from dataclasses import dataclass
from pathlib import Path

from isal import isal_zlib

from wordtide.system.atomic import read_note, write_text

SEAL = ".stamps.json"


@dataclass
class Stamp:
    """Enough to tell whether a file has changed, without reading it unless its time has."""

    size: int
    modified_ns: int
    checksum: str

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        crc = 0
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                crc = isal_zlib.crc32(chunk, crc)
        return cls(status.st_size, status.st_mtime_ns, f"{status.st_size:x}-{crc:08x}")

    @classmethod
    def unread(cls, path: Path) -> "Stamp":
        """Its size and time, without a checksum."""
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, "")

    def matches(self, path: Path) -> bool:
        """Whether `path` has this content. A copy's new time is taken over, to be saved later."""
        try:
            status = path.stat()
            if status.st_size != self.size:
                return False
            if status.st_mtime_ns != self.modified_ns and Stamp.of(path).checksum != self.checksum:
                return False
        except FileNotFoundError:
            return False
        self.modified_ns = status.st_mtime_ns
        return True


def seal(draft: Path) -> None:
    """Stamp every file of a finished folder. Those of sealed folders in it are not read again."""
    known = {
        inner.parent / name: stamp
        for inner in draft.rglob(SEAL)
        for name, stamp in (_stamps(inner.parent) or {}).items()
    }
    stamps = {
        path.relative_to(draft).as_posix(): known.get(path) or Stamp.of(path)
        for path in draft.rglob("*")
        if path.name != SEAL and path.is_file()
    }
    (draft / SEAL).write_text(json.dumps(stamps, default=vars))


def is_intact(
    folder: Path, only: str | None = None, saves_times: bool = True, at: Path | None = None
) -> bool:
    """Whether a folder's files, or `only` one of them or its copy `at`, are as they were sealed.

    Saving a copy's new times spares the next run from reading it. That needs the writers' lock.
    """
    stamps = _stamps(folder)
    if stamps is None:
        return False
    times = [stamp.modified_ns for stamp in stamps.values()]
    names = [only] if only else stamps
    if not all(name in stamps and stamps[name].matches(at or folder / name) for name in names):
        return False
    if saves_times and times != [stamp.modified_ns for stamp in stamps.values()]:
        write_text(folder / SEAL, json.dumps(stamps, default=vars))
    return True


def _stamps(folder: Path) -> dict[str, Stamp] | None:
    try:
        return {name: Stamp(**stamp) for name, stamp in read_note(folder / SEAL, None).items()}
    except (TypeError, AttributeError):
        return None
