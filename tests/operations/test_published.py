"""The published file: it holds only its tables, cannot be written to, and stands alone."""

import shutil
import subprocess
import sys

import duckdb
import pytest

from tests.dumps import DAYS, write_day
from tests.operations import world
from tests.operations.processes import wordtide
from tests.operations.world import published, rebuild

CREATE = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); "
CREATE += "c.execute('create table mine as select 7')"


def content(root):
    return (root / "wordtide.duckdb").read_bytes()


def test_a_deleted_vocabulary_leaves_no_byte(built):
    terms = [f"zq{letter}confidential" for letter in "abc"]
    (built / "vocabularies" / "mergerplans.txt").write_text("\n".join(["gold", *terms]))
    rebuild(built)
    assert b"mergerplans" in content(built) and b"confidential" in content(built)
    (built / "vocabularies" / "mergerplans.txt").unlink()
    rebuild(built)
    assert b"mergerplans" not in content(built) and b"confidential" not in content(built)


def test_a_forgotten_dump_leaves_no_byte(tmp_path):
    world.write_month(tmp_path / "dumps")
    day = write_day(tmp_path / "dumps", DAYS[31], {"Qzconfidential": 50, "Gold": 500})
    rebuild(tmp_path)
    traces = [b"zconfidential", day.name.encode()]
    assert all(trace in content(tmp_path) for trace in traces)
    day.unlink()
    world.run_forget(tmp_path, day.name)
    rebuild(tmp_path)
    assert not any(trace in content(tmp_path) for trace in traces)


def test_a_client_cannot_write_to_it(built, unprivileged):
    command = [*unprivileged, sys.executable, "-c", CREATE, built / "wordtide.duckdb"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "Permission denied" in result.stderr


def test_a_copy_that_lost_its_modes_is_made_read_only_again(built):
    (built / "wordtide.duckdb").chmod(0o644)
    assert rebuild(built) is None
    assert (built / "wordtide.duckdb").stat().st_mode & 0o777 == 0o444


@pytest.mark.parametrize("how", ["closed", "killed", "a file in place of the link"])
def test_a_table_that_was_written_all_the_same_is_never_deleted(built, capsys, how):
    database = built / "wordtide.duckdb"
    if how == "a file in place of the link":
        shutil.copyfile(database, built / "copy")
        (built / "copy").replace(database)
    database.chmod(0o644)
    ending = "; import os; os._exit(0)" if how == "killed" else ""
    subprocess.run([sys.executable, "-c", CREATE + ending, database], check=True)
    for day in range(2):
        world.write_new_day(built / "dumps", day)
        rebuild(built)
    (rescued,) = (built / "rescued").glob("*.duckdb")
    assert f"is kept as {rescued}" in capsys.readouterr().err
    with duckdb.connect(rescued, read_only=True) as connection:
        assert connection.sql("from mine").fetchall() == [(7,)]
    assert "mine" not in world.tables(built)


def test_a_build_that_is_open_for_writing_is_not_pruned_under_its_client(built):
    first = published(built)
    (first / "wordtide.duckdb").chmod(0o644)
    code = CREATE.replace("c.execute", "print(flush=True); input(); c.execute")
    command = [sys.executable, "-c", code, first / "wordtide.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        for day in range(2):
            world.write_new_day(built / "dumps", day)
            rebuild(built)
        client.communicate(b"\n")
    rebuild(built)
    assert not first.exists() and len(list((built / "rescued").iterdir())) == 1


def test_builds_that_nobody_wrote_to_are_not_rescued(twice_built, tmp_path):
    copy = shutil.copytree(twice_built, tmp_path / "copy", copy_function=shutil.copyfile)
    world.write_new_day(copy / "dumps", 1)
    rebuild(copy)
    assert not (copy / "rescued").exists()


@pytest.mark.parametrize("name", ["internal", "main", "wordtide", "it's my copy"])
def test_a_copy_answers_under_any_file_name(original, tmp_path, name):
    query = "select (from related('gold') select count(*)), relatedness from pair('gold', 'cat')"
    copy = shutil.copyfile(original / "wordtide.duckdb", tmp_path / f"{name}.duckdb")
    with duckdb.connect(copy, read_only=True) as connection:
        assert connection.sql(query).fetchall() == world.query(original, query)


def test_a_line_that_met_no_fate_fails_the_check(built):
    receipt = world.staged_file(built, "1grams").with_name("receipt.json")
    receipt.write_text(receipt.read_text().replace('"kept": 12', '"kept": 11'))
    result = wordtide(built, "score")
    assert result.returncode == 1 and "fails sql/checks/files.sql" in result.stderr
