"""The real command in a process of its own, and a reader that polls while it runs."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import duckdb

from tests.shared import ROOT

MAIN = "from wordtide.cli.main import main; main()"
_SIGNAL_AT = """
import itertools, os, sys
calls = itertools.count(1)
def hook(event, arguments):
    if event == "os.rename" and {path!r} in str(arguments[1]) and next(calls) == {count}:
        os.kill(os.getpid(), {number})
sys.addaudithook(hook)
"""
_SUMMARY = """
select (select count(*) from word_days), (select count(*) from neighbours), max(relatedness)
from pair('gold', 'silver')
"""


def signal_at(number, count, path=""):
    """Code for `before`: a signal just ahead of the `count`th rename to a name that has `path`."""
    return _SIGNAL_AT.format(number=int(number), count=count, path=path)


def start(root, *arguments, before="", wrapper=()):
    command = [*wrapper, sys.executable, "-c", f"{before}\n{MAIN}", *arguments]
    return subprocess.Popen(
        [*command, "--warehouse", str(root)],
        cwd=ROOT,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    try:
        out, errors = process.communicate(timeout=600)
    finally:
        process.kill()
    assert "Traceback" not in errors, errors
    return subprocess.CompletedProcess(process.args, process.returncode, out, errors)


def wordtide(root, *arguments, **options):
    return finish(start(root, *arguments, **options))


def summary(root):
    """What a stock client sees through the link."""
    with duckdb.connect(root / "wordtide.duckdb", read_only=True) as reader:
        return reader.execute(_SUMMARY).fetchone()


@contextmanager
def polling(root, *may_see):
    """Fails unless every read of `root` gives the answer of one of the warehouses `may_see`."""
    allowed, seen, stop = set(map(summary, may_see)), [], threading.Event()

    def poll():
        while True:
            try:
                seen.append(summary(root))
            except Exception as error:
                seen.append(repr(error))
            if stop.wait(0.3):
                return

    thread = threading.Thread(target=poll)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert {*seen, summary(root)} <= allowed
