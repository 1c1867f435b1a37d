"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import wait
from contextlib import ExitStack

import pytest

from tests.operations import world
from tests.operations.processes import finish, start
from tests.shared import PYTHONPATH, ROOT
from wordtide.errors import WordtideError
from wordtide.warehouse import cluster, dask_workers
from wordtide.warehouse.folder import Warehouse

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# The worker dies with a task's work done and its output not yet in place.
DOOMED = """
import os, signal, sys
def hook(event, arguments):
    if event == {event!r} and {path!r} in str(arguments[{at}]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
"""
DEATHS = {
    "ingest": DOOMED.format(event="open", path=".drafts", at=0),
    "score": DOOMED.format(event="os.rename", path="/derived/", at=1),
}


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.file = folder, folder / "scheduler.json"

    def spawn(self, module, *arguments, before=""):
        code = f"{before}\nfrom distributed.cli.{module} import main; main()"
        command = [sys.executable, "-c", code, *LOOPBACK, "--scheduler-file", self.file, *arguments]
        process = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"PYTHONPATH": PYTHONPATH})
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def start(self, *befores):
        """Starts a scheduler, and a worker after each piece of code. Returns the workers."""
        self.scheduler = self.spawn("dask_scheduler", "--port", "0")
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        workers = [self.spawn("dask_worker", *options, before=before) for before in befores]
        with distributed.Client(scheduler_file=str(self.file), timeout=120) as client:
            client.wait_for_workers(len(workers), timeout=120)
        self.address = json.loads(self.file.read_text())["address"]
        return workers


@pytest.fixture
def dask(tmp_path):
    with Cluster(tmp_path) as running:
        yield running


@pytest.mark.parametrize("stage", ["score", pytest.param("ingest", marks=pytest.mark.long)])
def test_losing_a_worker_mid_run_changes_no_table(dask, tmp_path, original_tables, stage):
    root = world.write_world(tmp_path / "warehouse")
    doomed, survivor = dask.start(DEATHS[stage], "")
    result = finish(start(root, "nightly", "--scheduler", dask.address))
    assert result.returncode == 0, result.stderr
    assert (doomed.poll(), survivor.poll()) == (-signal.SIGKILL, None)
    assert world.tables(root) == original_tables
    assert world.rebuild(root) is None


@pytest.mark.long
def test_losing_the_scheduler_ends_the_run_with_advice(dask, tmp_path, original_tables):
    root = world.write_world(tmp_path / "warehouse")
    dask.start("")
    run = start(root, "nightly", "--scheduler", dask.address)
    while run.poll() is None and not any(root.glob("derived/*")):
        time.sleep(0.02)
    dask.scheduler.kill()
    dask.callback(run.kill)
    _, errors = run.communicate(timeout=120)  # Dask may log a traceback of its own first
    assert run.returncode == 1
    assert f"Error: The Dask scheduler at {dask.address} has gone" in errors
    world.rebuild(root)
    assert world.tables(root) == original_tables


@pytest.mark.long
@pytest.mark.parametrize(
    ("before", "message"),
    [
        ("import wordtide.warehouse.dask_workers as d; d.code_version = str", "does not run this"),
        ("import os; os.access = lambda *_, **__: False", "cannot write to"),
    ],
)
def test_a_worker_with_other_code_or_without_the_warehouse_is_refused(
    dask, tmp_path, before, message
):
    dask.start(before)
    with (
        pytest.raises(WordtideError, match=message),
        cluster.open_workers(Warehouse(tmp_path), dask.address),
    ):
        pass


@pytest.mark.long
@pytest.mark.parametrize("victim", ["scheduler", "worker"])
def test_a_task_for_a_dead_cluster_fails_instead_of_hanging(dask, tmp_path, monkeypatch, victim):
    (worker,) = dask.start("")
    with (
        pytest.raises(WordtideError, match="has gone, or has lost all its workers"),
        cluster.open_workers(Warehouse(tmp_path), dask.address) as workers,
    ):
        assert isinstance(workers.executor.submit(int, "x").exception(60), ValueError)
        monkeypatch.setattr(dask_workers, "WORKER_SECONDS", 1)
        (worker if victim == "worker" else dask.scheduler).kill()
        time.sleep(0.5)  # so that the client is trying to reconnect
        task = workers.executor.submit(abs, -1)
        if wait([task], timeout=60).done:
            task.result()
        pytest.fail("the task was never settled")


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(dask_workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with (
            pytest.raises(WordtideError, match=f"No Dask scheduler answers at {address}"),
            cluster.open_workers(Warehouse(tmp_path), address),
        ):
            pass
