"""Derived files: each is the output of one step, keyed by its arguments, its SQL and its code.

A step is a module-level function `step(work, *arguments)` that fills `work.out`, or returns a small
value. It sees nothing but its arguments, so its folder can be reused whenever they recur. That
alone makes a rebuild cost what changed, and lets an interrupted one resume.

A relative path among the arguments is a staged file, whose name changes with its content.
"""

import dataclasses
import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pyarrow as pa
from threadpoolctl import ThreadpoolController

from wordtide.system.atomic import move_into_place, unique_name
from wordtide.system.progress import Progress
from wordtide.system.version import refuse_changed_code, version_behind
from wordtide.system.workers import Workers
from wordtide.warehouse import sql
from wordtide.warehouse.folder import Warehouse, staged_path
from wordtide.warehouse.resources import threads_for, working_memory
from wordtide.warehouse.sql import Query
from wordtide.warehouse.stamps import is_intact, seal

Step = Callable[..., object]
AnyStep = TypeVar("AnyStep", bound=Step)
_VALUE = "value.json"
_ROWS = "rows.parquet"


class Naming(NamedTuple):
    label: str  # in the log
    folder: str
    sql_files: tuple[str, ...] = ()


_NAMINGS: dict[Step, Naming] = {}


def step(label: str, *sql_files: str) -> Callable[[AnyStep], AnyStep]:
    """Declare a step: what to call it in the log, and the SQL files that it chooses itself."""

    def declare(function: AnyStep) -> AnyStep:
        _NAMINGS[function] = Naming(label, function.__name__.strip("_"), sql_files)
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

    def connect(self) -> sql.Connection:
        return sql.connect(self.memory, self.threads, self.scratch / unique_name())

    def locate(self, file: Path) -> Path:
        return staged_path(self.warehouse, file)

    @contextmanager
    def run(self, query: Query) -> Iterator[sql.Relation]:
        with self.connect() as connection:
            yield connection.sql(query.text(connection, self.locate))

    def save(self, query: Query, name: str = _ROWS) -> None:
        with self.run(query) as rows:
            rows.write_parquet(str(self.out / name), compression="lz4")


def key_of(*values: object) -> str:
    """A digest of values and of the code behind them. It stays when the warehouse moves."""
    return hashlib.sha256(json.dumps(values, default=_plain).encode()).hexdigest()[:20]


def _plain(value: Any) -> object:
    match value:
        case Path() if value.is_absolute():
            return value.parts[-2:]  # a derived folder, or one just below: its name is its key
        case np.ndarray():
            return hashlib.sha256(np.ascontiguousarray(value).tobytes()).hexdigest()
        case pa.Table():
            return [hashlib.sha256(batch.serialize()).hexdigest() for batch in value.to_batches()]
        case Workers():
            return None
        case partial():
            return value.func, value.args, value.keywords
        case _ if callable(value):
            held = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
            return value.__qualname__, version_behind(value), held
        case _ if hasattr(value, "identity"):
            return value.identity()
        case _ if dataclasses.is_dataclass(value):
            return type(value), [getattr(value, field.name) for field in dataclasses.fields(value)]
    return str(value)


def value_in(folder: Path) -> Any:
    """What the step returned."""
    return json.loads((folder / _VALUE).read_bytes())


@dataclass
class Derived:
    root: Path
    work: Work  # for a step that runs in this process
    workers: Workers
    progress: Progress
    is_kept: bool  # for later runs, and not just for one question
    used: set[Path] = dataclasses.field(default_factory=set)
    _intact: set[Path] = dataclasses.field(default_factory=set)

    @classmethod
    def of(
        cls, warehouse: Warehouse, workers: Workers, progress: Progress, folder: Path | None = None
    ) -> Self:
        """The warehouse's own derived files, or temporary ones in `folder`."""
        root, scratch = folder or warehouse.derived, folder or warehouse.scratch
        resources = working_memory(warehouse), threads_for(warehouse)
        work = Work(root, scratch, warehouse.root, *resources)
        return cls(root, work, workers, progress, is_kept=folder is None)

    def get(
        self, step: Step, *arguments: object, naming: Naming | None = None, seconds: float = 0
    ) -> Path:
        """The step's folder, made here and now unless it exists. `seconds` estimates the cost."""
        naming = naming or _NAMINGS[step]
        target = self._target(step, arguments, naming)
        if not self._is_made(target):
            with self.progress.step(naming.label, estimate=seconds):
                _make(step, arguments, dataclasses.replace(self.work, out=target), self.is_kept)
            _return_memory()
        return target

    def map(
        self,
        step: Step,
        calls: Sequence[tuple[Any, ...]],
        naming: Naming | None = None,
        seconds: float = 0,
    ) -> list[Path]:
        """`get` for many calls, as tasks on the workers."""
        naming = naming or _NAMINGS[step]
        targets = [self._target(step, call, naming) for call in calls]
        wanted = {t: call for t, call in zip(targets, calls, strict=True) if not self._is_made(t)}
        if not wanted:
            return targets
        threads = self.work.threads if len(wanted) == 1 else 1
        work = dataclasses.replace(self.work, memory=self.workers.task_memory, threads=threads)
        tasks = (
            (step, call, dataclasses.replace(work, out=target), self.is_kept)
            for target, call in wanted.items()
        )
        estimate = seconds * len(wanted) / len(calls)
        with self.progress.step(naming.label, len(wanted), estimate) as advance, one_blas_thread():
            for _ in self.workers.completed(_make, tasks):
                advance(1)
        _return_memory()
        return targets

    def query(self, label: str, query: Query) -> Path:
        """The query's rows, as a Parquet file."""
        return self.get(Work.save, query, naming=Naming(label, Path(query.name).name)) / _ROWS

    def queries(self, label: str, queries: Sequence[Query]) -> list[Path]:
        """`query` for many of one file, as tasks on the workers."""
        naming = Naming(label, Path(queries[0].name).name if queries else "")
        return [folder / _ROWS for folder in self.map(Work.save, [(q,) for q in queries], naming)]

    def made_by(self, step: Step) -> list[Path]:
        """The step's folders that exist, whatever its arguments were."""
        return list(filter(self._is_made, sorted(self.root.glob(f"{_NAMINGS[step].folder}-*"))))

    def drop(self, folders: list[Path]) -> None:
        """Remove folders that another has replaced."""
        for folder in folders:
            discard(folder, self.work.scratch)
        self.used.difference_update(folders)
        self._intact.difference_update(folders)

    def _is_made(self, target: Path) -> bool:
        """A damaged folder is thrown away, to be made again."""
        if target not in self._intact and target.exists():
            if not self.is_kept or is_intact(target):
                self._intact.add(target)
            else:
                self.progress.say(f"{target} is damaged, so it is made again.")
                discard(target, self.work.scratch)
        return target in self._intact

    def _target(self, step: Step, arguments: tuple[Any, ...], naming: Naming) -> Path:
        key = key_of(step, [Query(name) for name in naming.sql_files], arguments)
        self.used.add(target := self.root / f"{naming.folder}-{key}")
        return target


def _make(step: Step, arguments: tuple[Any, ...], work: Work, is_kept: bool) -> None:
    draft, scratch = (work.scratch / unique_name() for _ in range(2))
    draft.mkdir()
    scratch.mkdir()
    value = step(dataclasses.replace(work, out=draft, scratch=scratch), *arguments)
    if value is not None:
        (draft / _VALUE).write_text(json.dumps(value))
    shutil.rmtree(scratch, ignore_errors=True)
    if not is_kept:
        draft.rename(work.out)
        return
    refuse_changed_code()
    seal(draft)
    try:
        move_into_place(draft, work.out)
    except OSError:
        if not work.out.exists():  # on a cluster, the same task may have finished elsewhere
            raise


def _return_memory() -> None:
    """Arrow and malloc keep what a step has freed, out of reach of the next step's libraries."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def discard(folder: Path, scratch: Path) -> None:
    """Remove a folder so that a crash cannot leave half of it under its name."""
    doomed = folder.rename(scratch / unique_name())
    shutil.rmtree(doomed, ignore_errors=True)


_thread_pools = cache(ThreadpoolController)  # finding them takes longer than a small step


def one_blas_thread() -> Any:
    """While tasks fill the cores, BLAS must not start threads of its own."""
    return _thread_pools().limit(limits=1, user_api="blas")
