"""The published file gives the same answers in the oldest DuckDB that we promise."""

import json
import os
import subprocess
import sys

import pytest
from pytest import approx

from tests import dumps, world
from tests.dumps import YEARS, build

QUERIES = [
    "from pair('gold', 'navy')",
    "select p.* from (from words order by word limit 20) a, words b, pair(a.word, b.word) p",
    "select word, r.* from words, related(word, 3, 'twsr') r",
    "from cooccurrence('lift', 'elevator', 1900, 2000, 5)",
    "from pair_history('gold', 'navy', 45, 7)",
    "select percentile('twsr', 5)",
    *(f"from {name}" for name in ("words", "word_years", "bigrams", "neighbours", "pair_scores")),
    "select word, day::varchar, views, z from word_days",
]
CLIENT = """
import duckdb, json, sys
connection = duckdb.connect(sys.argv[1], read_only=True)
connection.execute("set enable_progress_bar = false")
answers = [connection.sql(f"from ({query}) order by all").fetchall() for query in sys.argv[2:]]
print(json.dumps([duckdb.__version__, answers]))
"""


@pytest.fixture(scope="module")
def old_duckdb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duckdb")
    command = [sys.executable, "-m", "pip", "install", "-q", "--target", folder, "duckdb==1.4.*"]
    subprocess.run(command, check=True)
    return folder


def answers(root, **variables):
    command = [sys.executable, "-c", CLIENT, root / "wordtide.duckdb", *QUERIES]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.long
@pytest.mark.parametrize("twsr", ["", "p = 50", 'metric = "spearman"', 'metric = "dtw"\nband = 3'])
def test_duckdb_1_4_agrees(old_duckdb, tmp_path, twsr):
    senses = {"mine": ["tool\tGold\tNavy\tRain", "army"]}
    settings = f"{world.SETTINGS}[twsr]\n{twsr}"
    dumps.write_totals(
        world.write_dumps(tmp_path / "dumps"), dict.fromkeys([*YEARS[:9], *YEARS[12:]], 10**6)
    )
    build(tmp_path, settings=settings, vocabularies=senses).close()
    version, old = answers(tmp_path, PYTHONPATH=str(old_duckdb))
    assert version.startswith("1.4.")
    for query, found, expected in zip(QUERIES, old, answers(tmp_path)[1], strict=True):
        assert found and len(found) == len(expected), query
        for row, other in zip(found, expected, strict=True):
            assert row == [approx(v, abs=1e-5) if isinstance(v, float) else v for v in other], query


def test_stored_definitions_use_nothing_that_some_duckdb_lacks(db):
    """DuckDB 2 stores if() as a function that 1.4 does not have, and warns of arrow lambdas."""
    query = """select macro_definition from duckdb_functions() where not internal
        union all select sql from duckdb_views() where not internal"""
    stored = " ".join(text for (text,) in db.execute(query).fetchall())
    assert (
        "lambda" in stored and '"if"(' not in stored and " if(" not in stored and "->" not in stored
    )
