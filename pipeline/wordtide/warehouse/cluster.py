"""Opening workers: threads here, or a Dask cluster that shares the warehouse's file system."""

from collections.abc import Iterator
from contextlib import contextmanager

from wordtide.system.workers import Workers
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.resources import thread_workers


@contextmanager
def open_workers(warehouse: Warehouse, scheduler: str | None = None) -> Iterator[Workers]:
    threads = thread_workers(warehouse)
    if scheduler:
        from wordtide.warehouse.dask_workers import dask_workers

        with dask_workers(warehouse, scheduler, threads.task_memory) as workers:
            yield workers
        return
    try:
        yield threads
    finally:
        threads.executor.shutdown(cancel_futures=True)
