"""Derived files: each is the output of one step, keyed by its arguments, its SQL and the code.

A step is a module-level function `step(work, *arguments)` that fills `work.out`. It sees nothing
but its arguments, so its folder can be reused whenever they recur. That alone makes a rebuild
cost what changed, and lets an interrupted one resume.
"""

import dataclasses
import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wordtide.system.atomic import move_into_place, unique_name
from wordtide.system.progress import Progress
from wordtide.system.version import code_version
from wordtide.system.workers import Workers
from wordtide.text import Sql
from wordtide.warehouse import sql
from wordtide.warehouse.folder import staged_path
from wordtide.warehouse.stamps import is_intact, seal

Step = Callable[..., None]
AnyStep = TypeVar("AnyStep", bound=Step)
_STEPS: dict[Step, tuple[str, tuple[str, ...]]] = {}


def step(label: str, *sql_files: str) -> Callable[[AnyStep], AnyStep]:
    """Declare a step: what to call it in the log, and the SQL files that it runs."""

    def declare(function: AnyStep) -> AnyStep:
        _STEPS[function] = (label, sql_files)
        return function

    return declare


@dataclass(frozen=True)
class Work:
    """Where a step writes, and what it may use."""

    out: Path
    scratch: Path
    warehouse: Path
    memory: int
    threads: int

    def connect(self, **relations: object) -> sql.Connection:
        """DuckDB, with these Arrow tables under their names."""
        connection = sql.connect(self.memory, self.threads, self.scratch / unique_name())
        for name, relation in relations.items():
            connection.register(name, relation)
        return connection

    def staged(self, files: Iterable[str | Path]) -> Sql:
        """Files named below the warehouse, or derived ones."""
        return sql.parquet(staged_path(self.warehouse, file) for file in files)


def key_of(*values: object) -> str:
    """A digest that does not change when the warehouse moves."""
    text = json.dumps([code_version(), values], default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def method_key() -> str:
    """Changes with the code and the SQL by which a term is scored."""
    return key_of([sql.source(name) for name in (*sql.names("derive"), *sql.names("queries"))])


def _plain(value: object) -> object:
    match value:
        case Path():  # of a derived folder, or one below it: the names hold the keys
            return value.parts[-2:] if "-" not in value.name else value.name
        case np.ndarray():
            return hashlib.sha256(np.ascontiguousarray(value).tobytes()).hexdigest()
        case Workers():
            return None
        case _ if hasattr(value, "identity"):
            return value.identity()
        case _ if dataclasses.is_dataclass(value):
            return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return str(value)


@dataclass
class Derived:
    root: Path
    scratch: Path
    warehouse: Path
    workers: Workers
    memory: int  # for a step that runs in this process
    threads: int
    progress: Progress
    used: set[Path] = dataclasses.field(default_factory=set)
    _intact: set[Path] = dataclasses.field(default_factory=set)

    def get(self, step: Step, *arguments: object, group: str = "", seconds: float = 0) -> Path:
        """The step's folder, made here and now unless it exists. `seconds` estimates the cost."""
        target = self._target(step, arguments, group)
        if not self._is_made(target):
            with self.progress.step(_STEPS[step][0], estimate=seconds):
                _make(step, arguments, self._work(target, self.memory, self.threads))
            return_memory()
        return target

    def map(
        self,
        step: Step,
        calls: Sequence[tuple[Any, ...]],
        groups: Sequence[str] | None = None,
        seconds: float = 0,
    ) -> list[Path]:
        """`get` for many calls, as tasks on the workers."""
        groups = groups or [""] * len(calls)
        targets = [self._target(step, *pair) for pair in zip(calls, groups, strict=True)]
        wanted = {t: call for t, call in zip(targets, calls, strict=True) if not self._is_made(t)}
        if not wanted:
            return targets
        threads = self.threads if len(wanted) == 1 else 1
        label, estimate = _STEPS[step][0], seconds * len(wanted) / len(calls)
        with self.progress.step(label, len(wanted), estimate) as advance, one_blas_thread():
            tasks = [
                self.workers.executor.submit(
                    _make, step, call, self._work(target, self.workers.task_memory, threads)
                )
                for target, call in wanted.items()
            ]
            try:
                for task in as_completed(tasks):
                    task.result()
                    advance(1)
            finally:
                for task in tasks:
                    task.cancel()
        return_memory()
        return targets

    def groups(self) -> dict[str, list[Path]]:
        """The existing folders that were made under each group."""
        found: dict[str, list[Path]] = {}
        for folder in filter(self._is_made, sorted(self.root.glob("*-*-*"))):
            found.setdefault(folder.name.split("-")[1], []).append(folder)
        return found

    def _is_made(self, target: Path) -> bool:
        """A damaged folder is thrown away, to be made again."""
        if target not in self._intact and target.exists():
            if is_intact(target):
                self._intact.add(target)
            else:
                self.progress.say(f"{target} is damaged, so it is made again.")
                discard(target, self.scratch)
        return target in self._intact

    def _target(self, step: Step, arguments: tuple[Any, ...], group: str) -> Path:
        key = key_of(step.__module__, [sql.source(name) for name in _STEPS[step][1]], arguments)
        target = self.root / "-".join(filter(None, (step.__name__.strip("_"), group, key)))
        self.used.add(target)
        return target

    def _work(self, target: Path, memory: int, threads: int) -> Work:
        return Work(target, self.scratch, self.warehouse, memory, threads)


def _make(step: Step, arguments: tuple[Any, ...], work: Work) -> None:
    draft, scratch = (work.scratch / unique_name() for _ in range(2))
    draft.mkdir()
    scratch.mkdir()
    step(dataclasses.replace(work, out=draft, scratch=scratch), *arguments)
    shutil.rmtree(scratch, ignore_errors=True)
    seal(draft)
    try:
        move_into_place(draft, work.out)
    except OSError:
        if not work.out.exists():  # on a cluster, the same task may have finished elsewhere
            raise


def return_memory() -> None:
    """Arrow and malloc keep what a step has freed, out of reach of the next step's libraries."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def discard(folder: Path, scratch: Path) -> None:
    """Remove a folder so that a crash cannot leave half of it under its name."""
    doomed = folder.rename(scratch / unique_name())
    shutil.rmtree(doomed, ignore_errors=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """While tasks fill the cores, BLAS must not start threads of its own."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield
