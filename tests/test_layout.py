"""The package's shape: what may import what, and what redoes a build."""

import ast
import graphlib
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from tests.shared import ROOT
from wordtide.system.version import PACKAGE

# Each imports only from those after it. docs/architecture.md lists them in this order.
LAYERS = [
    "cli",
    "api",
    "outputs",
    "evaluation",
    "queries",
    "build",
    "ingest",
    "model",
    "embedded",
    "sources",
    "signals",
    "timeline",
    "warehouse",
    "settings",
    "measures",
    "kernels",
    "inputs",
    "era",
    "terms",
    "sample",
    "system",
    "text",
    "errors",
]
TREES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_bytes()
    )
    for file in PACKAGE.rglob("*.py")
}


def imported_by(tree):
    """Wherever it stands: in a function, or only for type checks."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wordtide"):
            module = node.module.removeprefix("wordtide").lstrip(".") or "__init__"
            yield from (
                f"{module}.{a.name}" if f"{module}.{a.name}" in TREES else module
                for a in node.names
            )


def test_imports_run_one_way():
    imports = {name: set(imported_by(tree)) for name, tree in TREES.items()}
    graphlib.TopologicalSorter(imports).prepare()
    for name, others in imports.items():
        for other in others if name != "__init__" else ():
            assert LAYERS.index(name.split(".")[0]) <= LAYERS.index(other.split(".")[0]), (
                name,
                other,
            )


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_pipeline_py_beside_a_notebook_does_no_harm(tmp_path):
    (tmp_path / "pipeline.py").write_text("raise SystemExit('not ours')")
    subprocess.run(
        [sys.executable, "-c", "from wordtide import Wordtide"], cwd=tmp_path, check=True
    )
    assert [path.name for path in PACKAGE.parent.iterdir() if any(path.rglob("*.py"))] == [
        "wordtide"
    ]


KEYS = """
from wordtide.build.storage import method_key
from wordtide.build.stage import score
from wordtide.signals.context import _context_fit
from wordtide.sources.pageviews.batches import _extract
from wordtide.warehouse.derived import key_of
print(key_of(score), method_key(), key_of(_context_fit), key_of(_extract))
"""


@pytest.mark.parametrize(
    ("file", "changed"),
    [
        ("outputs/figures.py", []),
        ("warehouse/dask_workers.py", []),
        ("inputs/vocabulary.py", ["build"]),
        ("build/tables.py", ["build"]),
        ("kernels/context.py", ["build", "method", "context"]),
        ("sources/pageviews/batches.py", ["build", "method", "views"]),
    ],
)
def test_a_change_of_code_redoes_only_what_runs_it(tmp_path, file, changed):
    def keys():
        found = subprocess.check_output([sys.executable, "-B", "-c", KEYS], cwd=tmp_path).split()
        return dict(zip(["build", "method", "context", "views"], found, strict=True))

    package = shutil.copytree(
        PACKAGE, tmp_path / "wordtide", ignore=shutil.ignore_patterns("__py*", "data")
    )
    shutil.copytree(ROOT / "sql", package / "sql")
    before = keys()
    (package / file).write_text((package / file).read_text() + "\nCHANGED = True\n")
    assert [name for name, key in keys().items() if key != before[name]] == changed


def test_outside_code_is_keyed_with_its_values_and_the_modules_beside_it(tmp_path):
    def keys():
        code = "import own; print(*map(own.key_of, own.FORMULAS))"
        return subprocess.check_output([sys.executable, "-Bc", code], cwd=tmp_path).split()

    (tmp_path / "helper.py").write_text("POWER = 1")
    (tmp_path / "own.py").write_text(
        "from functools import partial\n"
        "from wordtide.warehouse.derived import key_of\n"
        "def scaled(factor): return lambda x: factor * x\n"
        "FORMULAS = [scaled(1), scaled(2), partial(scaled, 1), partial(scaled, 2)]\n"
    )
    before = keys()
    assert keys() == before
    (tmp_path / "helper.py").write_text("POWER = 2")
    assert len({*before, *keys()}) == 8
