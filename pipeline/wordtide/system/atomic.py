"""The one place that syncs and renames, so that a crash leaves nothing half written."""

import json
import os
from pathlib import Path
from typing import Any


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


def write_text(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    try:
        draft.write_text(text, encoding="utf-8")
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, default=str))


def read_json(path: Path, default: Any) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default
