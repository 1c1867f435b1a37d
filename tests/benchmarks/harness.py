"""Timing a whole process, and the row that a benchmark reports."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.shared import PYTHONPATH

WORDTIDE = str(Path(sys.executable).with_name("wordtide"))
CORES = os.cpu_count()
# A child's peak memory starts at its parent's, so the parent is this small process.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as cost:
    print(time.perf_counter() - start, usage.ru_maxrss, file=cost)
sys.exit(status != 0)
"""


@dataclass
class Timing:
    seconds: float
    peak_mb: float | None = None
    stdout: str = ""


@dataclass
class Result:
    work: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    must: float | None = None  # the least ratio of the peer's time to ours
    note: str = ""


def timed(*command, env=None):
    """Wall time and peak resident memory of a command. `env` adds variables; None unsets one."""
    merged = {**os.environ, "PYTHONPATH": PYTHONPATH, **(env or {})}
    merged = {name: str(value) for name, value in merged.items() if value is not None}
    with tempfile.NamedTemporaryFile("w+") as cost, tempfile.TemporaryFile("w+") as out:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, cost.name, *map(str, command)]
        done = subprocess.run(launch, stdout=out, stderr=subprocess.PIPE, env=merged, text=True)
        assert done.returncode == 0, f"{command} failed:\n{done.stderr}"
        seconds, peak = map(float, cost.read().split())
        out.seek(0)
        return Timing(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, out.read())


def timed_call(function, *arguments, env=None):
    """`timed` for a module-level function, in a new process. The arguments arrive as strings."""
    module, name = function.__module__, function.__name__
    code = f"import sys; from {module} import {name}; {name}(*sys.argv[1:])"
    return timed(sys.executable, "-c", code, *arguments, env=env)
