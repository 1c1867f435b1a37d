"""Running where people deploy it: odd paths and locales, limits, and installs of every kind."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.dumps import YEARS, wobbling
from tests.operations import world
from tests.operations.processes import MAIN, wordtide
from tests.shared import ROOT
from wordtide import Wordtide
from wordtide.errors import UsageError, WordtideError, explain
from wordtide.system import limits
from wordtide.system.version import PACKAGE
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.resources import memory_budget

GB = 1 << 30
KERNEL = """
from wordtide.system.compiling import compiled
from wordtide.middle import ANSWER

@compiled()
def answer():
    return ANSWER
"""
ASK = "from wordtide.kernel import answer; print(answer(), len(answer.stats.cache_hits))"


@pytest.fixture
def install(tmp_path):
    """A package with one kernel, whose answer comes from two imports away."""
    package = tmp_path / "site" / "wordtide"
    shutil.copytree(PACKAGE / "system", package / "system", ignore=shutil.ignore_patterns("__py*"))
    shutil.copy(PACKAGE / "errors.py", package)
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(KERNEL)
    (package / "middle.py").write_text("from wordtide.far import ANSWER")
    (package / "far.py").write_text("ANSWER = 1")
    return package


def ask(package, wrapper=(), **variables):
    """The kernel's answer, and whether it came from the cache."""
    env = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1", **variables}
    command = [*wrapper, sys.executable, "-c", ASK]
    return subprocess.check_output(command, cwd=package.parent, env=env, text=True).split()


def test_a_kernel_is_compiled_again_when_anything_that_it_imports_changes(install):
    assert [ask(install), ask(install)] == [["1", "0"], ["1", "1"]]
    (install / "far.py").write_text("ANSWER = 2")
    assert ask(install) == ["2", "0"]
    assert len(list(install.glob("__pycache__/kernels/*"))) == 1


def test_a_read_only_install_without_a_home_keeps_kernels_only_where_that_is_safe(
    install, tmp_path, unprivileged
):
    install.chmod(0o555)
    places = {"HOME": str(install), "TMPDIR": str(tmp_path)}
    assert [ask(install, unprivileged, **places) for _ in range(2)] == [["1", "0"], ["1", "1"]]
    next(tmp_path.glob("wordtide-kernels-*")).chmod(0o777)
    assert ask(install, unprivileged, **places) == ["1", "0"]
    install.chmod(0o755)


@pytest.mark.long
def test_the_whole_job_runs_from_a_read_only_install(tmp_path, unprivileged):
    (site := tmp_path / "site").mkdir()
    shutil.copytree(PACKAGE, site / "wordtide", ignore=shutil.ignore_patterns("__py*"))
    shutil.copytree(ROOT / "sql", site / "wordtide" / "sql")
    root = world.write_world(tmp_path / "warehouse")
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(site), "TMPDIR": str(tmp_path)}
    main = [*unprivileged, sys.executable, "-c", MAIN]
    for arguments in (["nightly"], ["pair", "tin", "gold"]):
        subprocess.run([*main, *arguments, "--warehouse", root], cwd=site, env=env, check=True)
    assert not list(site.rglob("__pycache__"))
    subprocess.run(["chmod", "-R", "u+w", site], check=True)


@pytest.mark.long
def test_the_lowest_versions_that_are_admitted_work(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    needed = [*project["dependencies"], *extras["plot"], *extras["cluster"]]
    pins = [requirement.replace(">=", "==") for requirement in needed]
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / "bin" / "python"
    install = [python, "-m", "pip", "install", "--quiet", *pins, "--editable", f"{ROOT}[test]"]
    subprocess.run(install, check=True)
    tests = [python, "-m", "pytest", "-q", "-n", "2", "--dist", "loadgroup"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    subprocess.run(tests, cwd=ROOT, env=env, check=True)


@pytest.mark.parametrize("name", ["what?", "back\\slash", "caf\udce9"])
def test_a_path_that_duckdb_cannot_use_is_refused_before_any_work(tmp_path, name):
    with pytest.raises(WordtideError, match="DuckDB cannot work below"):
        world.run_ingest(tmp_path / name / "warehouse")
    assert list(tmp_path.iterdir()) == []


def test_a_warehouse_that_was_moved_to_such_a_path_says_so(built, tmp_path):
    with pytest.raises(WordtideError, match="DuckDB cannot work below"):
        Wordtide(built.rename(tmp_path / "back\\slash"))


def limited(size):
    return ["bash", "-c", f'ulimit -v {size // 1024}; exec "$@"', "-"]


def test_a_small_warehouse_is_built_and_asked_within_2_gb_of_addresses(tmp_path):
    root = world.write_world(tmp_path)
    for arguments in (["nightly"], ["pair", "tin", "gold"]):
        result = wordtide(root, *arguments, wrapper=limited(2_000_000 * 1024))
        assert result.returncode == 0, result.stderr
    result = wordtide(root, "score", "--clean", wrapper=limited(GB))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "ulimit" in result.stderr


@pytest.mark.parametrize(
    ("own", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/system.slice/wordtide.service", "system.slice/wordtide.service/memory.max"),
        ("0::/system.slice/wordtide.service", "system.slice/memory.high"),
        ("5:cpu:/\n4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
    ],
)
def test_memory_follows_the_control_groups_limit(tmp_path, monkeypatch, own, file):
    monkeypatch.setattr(limits, "_GROUPS", tmp_path)
    monkeypatch.setattr(limits, "_OWN_GROUPS", tmp_path / "own")
    (tmp_path / "own").write_text(own)
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(f"{3 * GB}\n")
    assert memory_budget(Warehouse(tmp_path)) == 3 * GB // 4
    (tmp_path / "settings.toml").write_text('[resources]\nmemory = "64GB"')
    assert memory_budget(Warehouse(tmp_path)) == 3 * GB


def test_memory_that_the_system_refuses_is_not_met_with_advice_to_ask_for_more():
    refused = "Out of Memory Error: Failed to allocate block of 2097152 bytes (bad allocation)"
    for error in (MemoryError(), RuntimeError(refused), RuntimeError("can't start new thread")):
        assert "lower memory" in explain(error)
    assert "Raise memory" in explain(RuntimeError("Out of Memory Error: could not allocate block"))


def test_output_in_latin_1_loses_no_letter(tmp_path):
    world.write_ngrams(tmp_path / "dumps", wobbling([["λόγος", "café", "мир"]], YEARS))
    world.write_totals(tmp_path / "dumps")
    world.rebuild(tmp_path)

    def printed(*arguments):
        main = [sys.executable, "-c", MAIN]
        env = os.environ | {"PYTHONIOENCODING": "latin-1", "WORDTIDE_WAREHOUSE": str(tmp_path)}
        return subprocess.check_output([*main, *arguments], cwd=ROOT, env=env)

    assert re.search(rb"caf\xe9 / \\u043c.*[_.=*#-]{60}", printed("pair", "café", "мир"), re.S)
    assert "λόγος" in printed("related", "мир", "--format", "csv").decode()
    (tmp_path / "pairs.csv").write_text("λόγος,мир\ncafé,мир")
    found = json.loads(printed("pairs", tmp_path / "pairs.csv", "--format", "json"))
    assert found[0]["word_a"] == "λόγος"


def test_a_term_that_is_not_utf_8_is_refused_in_one_line(original, tide):
    result = wordtide(original, "pair", "caf\udce9", "gold")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "not UTF-8" in result.stderr
    with pytest.raises(UsageError, match="not UTF-8"):
        tide.pair("caf\udce9", "gold")
