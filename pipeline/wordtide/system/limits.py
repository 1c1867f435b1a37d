"""How much memory the system allows this process."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# With `reserve_little`, the libraries and the smallest build map 1 GB.
MIN_ADDRESSES = 1_200_000_000
_M_ARENA_MAX = -8
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def available_memory() -> int:
    """The least of the machine's memory, its control groups' limits and those of `ulimit`."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(machine, *_group_limits(), address_limit() or machine)


def address_limit() -> int | None:
    """Unlike the other limits, this counts memory that is reserved and never used."""
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def reserve_little() -> None:
    """Under an `address_limit`, keep the libraries from reserving gigabytes. Call it first.

    Arrow's own allocator reserves 1 GB, malloc 64 MB for each thread, and BLAS 32 MB for each core.
    """
    if limit := address_limit():
        import ctypes

        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        for variable in ("OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
            os.environ.setdefault(variable, str(threads_within(limit)))
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads_within(addresses: int) -> int:
    return max(1, min(cores(), addresses // MIN_ADDRESSES))


def _group_limits() -> Iterator[int]:
    """A systemd unit's group lies below the root, and any group above it may set the limit."""
    lines = []
    with suppress(OSError):
        lines = _OWN_GROUPS.read_text().splitlines()
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if not controllers:
            root, names = _GROUPS, ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):  # version 1
            root, names = _GROUPS / "memory", ["memory.limit_in_bytes"]
        else:
            continue
        own = Path(path.lstrip("/"))
        for file in (root / group / name for group in (own, *own.parents) for name in names):
            with suppress(OSError, ValueError):  # "max" is no limit
                yield int(file.read_text())
