"""Compiling numba kernels, and keeping the machine code for the next run.

numba watches only a kernel's own file, though it compiles in whatever that file imports. So each
module's kernels are kept in a folder that is named for all the source that they can draw on.
"""

import hashlib
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba import config

from wordtide.system.version import PACKAGE, version_of

_CHOOSING_FOLDER = threading.RLock()


def compiled(*signature: Any, **options: Any) -> Callable[[Any], Any]:
    """`njit` for a kernel that Python calls. With nowhere to keep it, each run compiles it."""

    def decorate(function: Any) -> Any:
        with _CHOOSING_FOLDER:
            folder, usual = _folder(Path(function.__code__.co_filename).resolve()), config.CACHE_DIR
            config.CACHE_DIR = str(folder)  # numba reads it as it decorates
            try:
                return numba.njit(*signature, nogil=True, cache=bool(folder), **options)(function)
            finally:
                config.CACHE_DIR = usual

    return decorate


@cache
def _folder(module: Path) -> Path | None:
    name = f"{module.stem}-{hashlib.sha256(os.fsencode(module)).hexdigest()[:12]}"
    version = version_of(module)[:12]
    for home in _homes():
        with suppress(OSError):
            (folder := home / f"{name}-{version}").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            for stale in set(home.glob(f"{name}-*")) - {folder}:
                shutil.rmtree(stale, ignore_errors=True)
            return folder
    return None


def _homes() -> Iterator[Path]:
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR)
    yield PACKAGE / "__pycache__" / "kernels"
    with suppress(RuntimeError):  # a container's user may have no home
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "wordtide")
    with suppress(OSError):
        own = Path(tempfile.gettempdir(), f"wordtide-kernels-{os.getuid()}")
        own.mkdir(mode=0o700, exist_ok=True)
        # What is kept there gets run, so nobody else may have put it there.
        if own.lstat().st_uid == os.getuid() and not own.lstat().st_mode & 0o022:
            yield own
