"""The one place that syncs and renames, so that a crash leaves nothing half written."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordtide.system.temporary import remove_with


def unique_name() -> str:
    return os.urandom(8).hex()


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(draft: Path, target: Path) -> None:
    """Rename a finished file, folder or link. Its content reaches the disk before its name does."""
    if not draft.is_symlink():
        for path in (*draft.rglob("*"), draft):
            sync(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(target)
    sync(target.parent)


@contextmanager
def drafted(target: Path, name: str | None = None) -> Iterator[Path]:
    """A path at which to write a file or folder. It becomes `target` only if the block ends well.

    The usual name lets the next run overwrite what a killed one left. Without the writers' lock,
    give a unique `name`.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{name or target.name}.draft")
    remove = remove_with(drafted, draft)
    try:
        yield draft
        move_into_place(draft, target)
    finally:
        remove()


def write_text(target: Path, text: str) -> None:
    with drafted(target) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, default=str))


def read_json(path: Path, default: Any) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default


def read_note(path: Path, default: Any) -> Any:
    """As `read_json`, for a file that can be done without if it is damaged."""
    try:
        return read_json(path, default)
    except (ValueError, NotADirectoryError):
        return default
