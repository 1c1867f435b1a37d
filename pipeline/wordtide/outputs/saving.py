"""Writing a file that the user has named: whole, or not at all."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordtide.errors import UsageError, WordtideError, is_disk_full
from wordtide.system.atomic import drafted, unique_name
from wordtide.warehouse.folder import Warehouse


def checked_target(
    path: Path, suffixes: Collection[str], warehouse: Warehouse | None = None
) -> Path:
    """Refuse a path that cannot be written, before any work is spent on its content."""
    target = path.expanduser().absolute()
    folder = target.resolve().parent
    if target.exists() and not target.is_file():
        raise UsageError(f"{path} is a folder or a device. Give a file's name.")
    if target.suffix.lower() not in suffixes:
        *others, last = suffixes
        raise UsageError(
            f"Cannot write {path}: its name must end in {', '.join(others)} or {last}."
        )
    if not folder.is_dir():
        raise WordtideError(f"Cannot write {path}: there is no folder {folder}.")
    if not os.access(folder, os.W_OK):
        raise WordtideError(f"Cannot write {path}: the folder {folder} is read-only.")
    if warehouse:
        kept = (warehouse.staged, warehouse.sample, warehouse.derived, warehouse.builds)
        for own in (*kept, warehouse.scratch, warehouse.vocabularies):
            if folder.is_relative_to(own.resolve()):
                raise UsageError(f"The warehouse keeps its own files in {own}. Write elsewhere.")
    return target


@contextmanager
def saving(target: Path) -> Iterator[Path]:
    """`drafted`, with messages that name the user's file and not the draft."""
    target, name = target.resolve(), f"wordtide-{unique_name()}"
    try:
        with drafted(target, name) as draft:
            yield draft
    except Exception as error:
        if is_disk_full(error):
            raise WordtideError(f"The disk is full, so {target} was not written.") from None
        if isinstance(error, OSError) and name in str(error.filename):
            raise WordtideError(f"Cannot write {target}: {error.strerror}.") from None
        raise
