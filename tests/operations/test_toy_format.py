from datetime import date

import pytest

from tests.operations.toy_format import toy_dump
from tests.operations.world import run_forget, run_ingest, staged_names, staged_rows
from wordtide.sources.formats import FORMATS

NAME = "toy-2020.csv"


def write(root, words, count=7):
    (root / "dumps").mkdir(exist_ok=True)
    (root / "dumps" / NAME).write_text("".join(f"{word},2020-03-01,{count}\n" for word in words))


def rows_of(root):
    return [tuple(row.values()) for row in staged_rows(root)[f"toy/{NAME}"][1]]


@pytest.fixture
def root(tmp_path):
    FORMATS.append(toy_dump)
    write(tmp_path, ["gold", "tin"])
    assert run_ingest(tmp_path).staged == [NAME]
    yield tmp_path
    FORMATS.remove(toy_dump)


def test_a_format_from_outside_is_staged_once_and_can_be_forgotten(root):
    assert rows_of(root) == [("gold", date(2020, 3, 1), 7), ("tin", date(2020, 3, 1), 7)]
    again = run_ingest(root)
    assert (again.staged, again.unchanged) == ([], 1)
    run_forget(root, NAME)
    assert staged_names(root) == []


def test_a_correction_replaces_it(root):
    write(root, ["gold", "tin"], 80)
    assert run_ingest(root).notes[0].startswith(f"Replaced {NAME}")
    assert [count for *_, count in rows_of(root)] == [80, 80]


@pytest.mark.parametrize(
    ("words", "count", "cause"),
    [
        (["gold"], 7, "1 line in place of 2"),
        (["cat", "dog"], 7, "lacks 2 of the 2 staged rows"),
        (["gold", "tin"], "many", "is damaged"),
    ],
)
def test_a_worse_file_leaves_what_is_staged(root, words, count, cause):
    before = rows_of(root)
    write(root, words, count)
    assert cause in run_ingest(root).failures[NAME]
    assert rows_of(root) == before
