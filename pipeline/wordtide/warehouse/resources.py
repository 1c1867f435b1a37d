"""How much memory, and how many threads, a run may use on this machine."""

from concurrent.futures import ThreadPoolExecutor

from wordtide.errors import WordtideError
from wordtide.settings import MIN_MEMORY
from wordtide.system.limits import MIN_ADDRESSES, address_limit, available_memory, cores
from wordtide.system.workers import Workers
from wordtide.text import size_text
from wordtide.warehouse.folder import Warehouse

DEFAULT_MEMORY_SHARE = 0.25
MIN_TASK_MEMORY = 1 << 27


def memory_budget(warehouse: Warehouse) -> int:
    """Bytes that a run may use on this machine."""
    if (limit := address_limit()) and limit < MIN_ADDRESSES:
        raise WordtideError(
            f"ulimit allows {size_text(limit)} of memory; this needs {size_text(MIN_ADDRESSES)}."
        )
    available = available_memory()
    usual = max(MIN_MEMORY, int(available * DEFAULT_MEMORY_SHARE))
    return min(warehouse.settings.resources.memory or usual, available)


def working_memory(warehouse: Warehouse) -> int:
    """Bytes for the tasks, or for DuckDB. The coordinator and the libraries need the other half."""
    return memory_budget(warehouse) // 2


def threads_for(warehouse: Warehouse) -> int:
    """As many as are asked for, if the memory allows."""
    wanted = warehouse.settings.resources.workers or cores()
    return max(1, min(wanted, working_memory(warehouse) // MIN_TASK_MEMORY))


def thread_workers(warehouse: Warehouse) -> Workers:
    """Threads that share the working memory. None starts before it has a task."""
    count = threads_for(warehouse)
    return Workers(ThreadPoolExecutor(count), count, working_memory(warehouse) // count)
