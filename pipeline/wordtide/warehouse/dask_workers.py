"""Workers on a Dask cluster that shares the warehouse's file system."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordtide.errors import WordtideError
from wordtide.system.version import code_version
from wordtide.system.workers import Workers
from wordtide.warehouse.arrays import share_through
from wordtide.warehouse.folder import Warehouse

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS: float = 10
WORKER_SECONDS: float = 60
WATCH_SECONDS = 1


@contextmanager
def dask_workers(warehouse: Warehouse, scheduler: str, task_memory: int) -> Iterator[Workers]:
    with _connect(scheduler) as client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise WordtideError(f"{scheduler} has no workers. Start `dask worker`.") from None
        _check_workers(client.run(_survey, warehouse.root, on_error="return"), warehouse)
        count = sum(client.nthreads().values())
        share = partial(share_through, warehouse.scratch)
        try:
            with closing(_Watched(client)) as executor:
                yield Workers(executor, count, task_memory, share)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise WordtideError(
                f"The Dask scheduler at {scheduler} has gone, or has lost all its workers.\n"
                "Check its log and run again; finished work is kept."
            ) from None


def _connect(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise WordtideError(
            '--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"'
        ) from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise WordtideError(f"No Dask scheduler answers at {scheduler}: {error}") from None


def _survey(root: Path) -> tuple[str, bool]:
    return code_version(), os.access(root, os.W_OK)


def _check_workers(surveys: Mapping[str, object], warehouse: Warehouse) -> None:
    """Derived files are keyed by this process's code, so other code must not make them."""
    code, is_writable = _survey(warehouse.root)
    for worker, found in surveys.items():
        if not isinstance(found, tuple | list) or found[0] != code:
            raise WordtideError(
                f"The Dask worker {worker} does not run this wordtide. "
                "Install the same release everywhere, and restart the workers."
            )
        if is_writable and not found[1]:
            raise WordtideError(
                f"The Dask worker {worker} cannot write to {warehouse.root}. "
                "Mount the warehouse at the same path on every machine."
            )


class _Watched(Executor):
    """Dask's executor, but its tasks fail with CancelledError once the cluster is gone.

    Dask never settles a task that ends or is submitted just as its scheduler dies, or that has no
    worker left, and a run that waited for ever would keep the lock from every later one.
    """

    def __init__(self, client: "Client") -> None:
        self._executor = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._lock = threading.Lock()
        self._ended = threading.Event()
        threading.Thread(target=self._watch, args=(client,), daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        with self._lock:
            if self._ended.is_set():
                raise CancelledError
            self._pending.add(future)
        self._executor.submit(fn, *args, **kwargs).add_done_callback(partial(self._settle, future))
        return future

    def close(self) -> None:
        with self._lock:
            self._ended.set()
        for future in list(self._pending):
            self._settle(future, None)

    def _watch(self, client: "Client") -> None:
        try:
            while not self._ended.wait(WATCH_SECONDS):
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except Exception:  # its type depends on how far the client has got with closing
            self.close()

    def _settle(self, future: Future[Any], task: Future[Any] | None) -> None:
        with self._lock:
            if future not in self._pending:
                return
            self._pending.remove(future)
        if not future.set_running_or_notify_cancel():
            return
        if task is None or task.cancelled():
            future.set_exception(CancelledError())
        elif error := task.exception():
            future.set_exception(error)
        else:
            future.set_result(task.result())
