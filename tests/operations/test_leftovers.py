"""No question, signal or full disk leaves files behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time

import pytest

from tests.operations import world
from tests.operations.processes import finish, start, wordtide
from tests.operations.world import MONTH, rebuild
from tests.shared import ROOT
from wordtide import Wordtide

_KILL_AT_REMOVAL = """
import itertools, os, sys
calls = itertools.count(1)
def hook(event, arguments):
    is_removal = event in ("os.remove", "shutil.rmtree") and "/views/" in str(arguments[0])
    if is_removal and next(calls) == {}:
        os.kill(os.getpid(), 9)
sys.addaudithook(hook)
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def test_each_call_removes_its_own_files(original, temporary):
    tide = Wordtide(original)
    tide.pair("tin", "lynx"), tide.related("sleet", days="2021-01-01..2021-01-30")
    assert list(temporary.iterdir()) == []


def test_close_removes_the_files_of_a_call_that_failed(original, temporary):
    with Wordtide(original) as tide, pytest.raises(Exception, match="golld") as failure:
        tide.related("golld")
    assert failure.traceback and list(temporary.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_in_a_question_leaves_nothing(original, temporary, number):
    before = f"""
import os, sys
sys.addaudithook(lambda event, _: event == "os.rename" and os.kill(os.getpid(), {int(number)}))
"""
    assert wordtide(original, "pair", "tin", "gold", before=before).returncode == 128 + number
    assert list(temporary.iterdir()) == []


def test_a_signal_in_a_query_that_spills_leaves_nothing(original, temporary):
    query = "set memory_limit = '60MB'; set threads = 1; "
    query += "select row_number() over (order by hash(range)) r from range(1e9::int) qualify r = 0"
    process = start(original, "sql", query)
    while process.poll() is None and not list(temporary.glob("*/*")):
        time.sleep(0.02)
    process.terminate()
    assert finish(process).returncode == 143
    assert list(temporary.iterdir()) == []


def test_the_files_of_a_killed_question_go_with_a_later_one(original, temporary):
    code = "from wordtide.system.temporary import TemporaryFolder; f = TemporaryFolder(); "
    code += "print(f.path, flush=True); input()"
    command, pipes = [sys.executable, "-c", code], dict.fromkeys(("stdin", "stdout"), -1)
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as other:
        os.utime(other.stdout.readline().strip(), (1, 1))
        Wordtide(original).pair("tin", "gold")
        assert len(list(temporary.iterdir())) == 1
        other.kill()
    Wordtide(original).pair("tin", "gold")
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("moment", [1, 2])
def test_a_killed_forget_is_finished_by_the_next_run(built, moment):
    (built / "dumps" / MONTH).unlink()
    result = wordtide(built, "forget", MONTH, before=_KILL_AT_REMOVAL.format(moment))
    assert result.returncode == -signal.SIGKILL
    rebuild(built)
    assert list(built.glob("staged/views/*/*")) == [] == world.query(built, "from days")


def test_forget_makes_room_where_nothing_can_be_written(built):
    (built / "dumps" / MONTH).unlink()
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    result = wordtide(
        built, "forget", MONTH, before=full, wrapper=["env", "PYTHONDONTWRITEBYTECODE=1"]
    )
    assert result.returncode == 0, result.stderr
    assert list(built.glob("staged/views/**/*.parquet")) == []
    rebuild(built)
    assert list(built.glob("staged/views/*/*")) == [] == world.query(built, "from days")
