"""Where a stage's tasks run."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """An executor, and what a stage must know to cut its work into tasks.

    Tasks are module-level functions with picklable arguments, and may run twice. A large array
    travels as `share(array)`, which the task opens with `np.asarray`: on threads that is the array
    itself, and on a cluster a memory map of a file that all workers see.
    """

    executor: Executor
    count: int
    task_memory: int = 1 << 29  # bytes that one task may use
    share: Callable[[NDArray[Any]], ArrayLike] = np.asarray

    def completed(
        self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[tuple[Any, ...], Result]]:
        """Yield (arguments, function(*arguments)) for each task, as they finish.

        Tasks are drawn only as workers fall free, so results do not pile up in memory, and a
        generator of tasks can make use of the results so far.
        """
        waiting = iter(tasks)
        running: dict[Future[Result], tuple[Any, ...]] = {}
        try:
            while True:
                for arguments in islice(waiting, self.count + 1 - len(running)):
                    running[self.executor.submit(function, *arguments)] = arguments
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            for future in running:
                future.cancel()
