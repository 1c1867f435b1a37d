"""The record of the last run that wrote to the warehouse."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from wordtide.errors import describe
from wordtide.system.atomic import read_note, write_json
from wordtide.system.progress import Progress
from wordtide.warehouse.folder import Warehouse

_FILE = "last_run.json"
MAX_FAILURES = 100


def utc_now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class Run:
    command: str
    started: str = field(default_factory=utc_now)
    host: str = field(default_factory=platform.node)
    pid: int = field(default_factory=os.getpid)
    finished: str | None = None
    seconds: float | None = None
    steps: dict[str, float] = field(default_factory=dict)  # seconds by step
    published: str | None = None  # the build's name
    failures: list[str] = field(default_factory=list)  # of single files; the run went on
    error: str | None = None  # what ended it early

    @property
    def outcome(self) -> str:
        if not self.finished:
            return "running" if self._may_be_alive() else "interrupted"
        return "failed" if self.error else "partial" if self.failures else "ok"

    def _may_be_alive(self) -> bool:
        # Trying the lock would tell for sure, but could turn away a run that starts just then.
        import psutil

        if self.host != platform.node():
            return True
        try:
            process = psutil.Process(self.pid)
            # A younger process has merely inherited the number. `started` is in whole seconds.
            is_same = process.create_time() < datetime.fromisoformat(self.started).timestamp() + 2
            return is_same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


@contextmanager
def recorded(warehouse: Warehouse, command: str, progress: Progress) -> Iterator[Run]:
    """Hold the lock for a command, and leave a record of how it went."""
    with warehouse.lock():
        run, start = Run(command), time.perf_counter()
        write_json(warehouse.root / _FILE, asdict(run))
        try:
            yield run
        except BaseException as error:
            run.error = " ".join(describe(error).split())
            raise
        finally:
            run.finished, run.seconds = utc_now(), round(time.perf_counter() - start, 3)
            run.steps = progress.seconds
            warehouse.empty_scratch()  # which makes room for the record, if the disk is full
            with suppress(OSError):
                record = asdict(run) | {"failures": run.failures[:MAX_FAILURES]}
                write_json(warehouse.root / _FILE, record)


def last_run(warehouse: Warehouse) -> Run | None:
    try:
        return Run(**read_note(warehouse.root / _FILE, None))
    except TypeError:
        return None
