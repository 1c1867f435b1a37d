"""Opening workers: threads here, or a Dask cluster that shares the warehouse's file system."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from wordtide.system.workers import Workers
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.resources import threads_for, working_memory


@contextmanager
def open_workers(warehouse: Warehouse, scheduler: str | None = None) -> Iterator[Workers]:
    for_tasks = working_memory(warehouse)
    count = threads_for(warehouse)
    if scheduler:
        from wordtide.warehouse.dask_workers import dask_workers

        with dask_workers(warehouse, scheduler, for_tasks // count) as workers:
            yield workers
        return
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count, for_tasks // count)
    finally:
        executor.shutdown(cancel_futures=True)
