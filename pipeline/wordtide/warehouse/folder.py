"""The warehouse folder: where things are, its format version, and the writers' lock."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wordtide.errors import WordtideError, despite_full_disk
from wordtide.system.atomic import read_json, write_json

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from wordtide.settings import Settings

# Raise this, with a migration, whenever staged files, receipts or builds change shape.
FORMAT_VERSION = 2
DATABASE = "wordtide.duckdb"
# Beside the staged files, which may have a disk of their own.
DRAFTS = ".drafts"
# The suffix of a staged file that only a kept build still uses.
REPLACED = ".replaced"
DEFAULT_WAREHOUSE = Path("warehouse")
WAREHOUSE_VARIABLE = "WORDTIDE_WAREHOUSE"


def staged_path(root: Path, file: str | Path) -> Path:
    """Where the staged file is that a build knows by this name."""
    path, replaced = root / file, (root / file).with_suffix(REPLACED)
    return replaced if not path.exists() and replaced.exists() else path


class Warehouse:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).expanduser().absolute()
        self.dumps = self.root / "dumps"
        self.vocabularies = self.root / "vocabularies"
        self.staged = self.root / "staged"
        self.sample = self.root / "sample"  # the bundled sample's staged files, kept apart
        self.derived = self.root / "derived"
        self.builds = self.root / "builds"
        self.scratch = self.root / "scratch"  # emptied whenever the lock is taken or let go
        self.rescued = self.root / "rescued"  # databases that a client wrote to
        self.database = self.root / DATABASE
        self._format = self.root / "format.json"
        self._version = self._checked_format()

    def _checked_format(self) -> int:
        if self.root.is_file():
            raise WordtideError(f"{self.root} is a file. Give the warehouse's folder.")
        try:
            version = int(read_json(self._format, {"format_version": 0})["format_version"])
        except (ValueError, KeyError, TypeError):
            raise WordtideError(f"{self._format} is damaged. Restore it from a backup.") from None
        if version > FORMAT_VERSION:
            raise WordtideError(
                f"{self.root} has format version {version}, from a newer wordtide; this one reads "
                f"up to {FORMAT_VERSION}. Upgrade wordtide."
            )
        return version

    @cached_property
    def settings(self) -> "Settings":
        from wordtide.settings import read_settings

        return read_settings(self.root / "settings.toml")

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        # The operating system lets go of this lock when the process ends, however it ends.
        return FileLock(self.root / ".lock", timeout=0)

    @contextmanager
    def lock(self, only_removes: bool = False) -> Iterator[None]:
        """Hold the warehouse for writing. Readers never take it. It may be nested."""
        if self._lock.is_locked:
            yield
            return
        self._refuse_foreign_folder()
        if not only_removes:
            self.refuse_odd_path()
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except TimeoutError:
            raise WordtideError(
                f"Another wordtide run is already writing to {self.root}. Try again when it ends."
            ) from None
        try:
            self.empty_scratch()
            with despite_full_disk() if only_removes else nullcontext():
                # Earlier formats are read as they are, but their releases cannot read this one.
                if self._version < FORMAT_VERSION:
                    write_json(self._format, {"format_version": FORMAT_VERSION})
                    self._version = FORMAT_VERSION
                for folder in (self.scratch, self.dumps, self.vocabularies):
                    folder.mkdir(exist_ok=True)
            yield
        finally:
            self.empty_scratch()
            self._lock.release()

    def empty_scratch(self) -> None:
        import shutil

        for folder in (self.scratch, self.staged / DRAFTS, self.sample / DRAFTS):
            shutil.rmtree(folder, ignore_errors=True)

    def must_exist(self) -> None:
        """For commands that would otherwise take a mistyped path for a new warehouse."""
        if not (self._format.exists() or self.staged.exists()):
            raise WordtideError(
                f"There is no warehouse in {self.root}. "
                "Give its folder with --warehouse, or start one with `wordtide ingest`."
            )

    def refuse_odd_path(self) -> None:
        for path in (self.root, self.root.resolve()):
            if found := re.search(r"[?\\\ud800-\udfff]", str(path)):
                what = f"a {found[0]}" if found[0].isascii() else "bytes that are not UTF-8"
                raise WordtideError(f"DuckDB cannot work below {path}, which has {what}. Move it.")

    def _refuse_foreign_folder(self) -> None:
        """Runs delete from these folders, so they must be wordtide's own."""
        for folder in (self.scratch, self.derived, self.builds, self.sample):
            if folder.is_dir() and any(folder.iterdir()) and not self._format.exists():
                raise WordtideError(
                    f"{self.root} has no {self._format.name}, so it is not a warehouse, and a run "
                    f"would empty its folder {folder.name}. Choose another folder."
                )
