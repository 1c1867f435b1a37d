import csv
import json
import resource

import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

from tests.sharing.fixtures import REJECTED, wordtide
from wordtide.errors import UsageError, WordtideError
from wordtide.outputs import export as stage
from wordtide.outputs.export import export
from wordtide.warehouse.sql import INTERNAL


def tables_of(build):
    query = "select table_schema = 'main', table_name from information_schema.tables"
    names = [name if is_main else f"internal.{name}" for is_main, name in build.answer(query).rows]
    assert {"word_days", "pair_scores", "files", "internal.terms"} < set(names)
    return names


def in_sql(name):
    return name.replace("internal.", f"{INTERNAL}.")


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_parquet_holds_every_table_exactly(build, tmp_path):
    (folder := tmp_path / "it's [a] folder=1").mkdir()
    for name in tables_of(build):
        export(build, name, folder / "out.parquet")
        found = pl.DataFrame(pq.ParquetFile(folder / "out.parquet").read())
        assert_frame_equal(
            found, build.connection.sql(f"from {in_sql(name)}").pl(), check_exact=True
        )
    assert [path.name for path in folder.iterdir()] == ["out.parquet"]


def test_csv_has_every_row_and_no_formula(build, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "BATCH_ROWS", 1000)
    for name in tables_of(build):
        export(build, name, tmp_path / "out.csv")
        rows = read_csv(tmp_path / "out.csv")
        assert len(rows) == build.row(f"select count(*) as rows from {in_sql(name)}")["rows"]
        for cell in {cell for row in rows for cell in row.values()}:
            assert not cell.startswith(("=", "@", "+"))
            assert not cell.startswith("-") or float(cell) <= 0


def test_csv_keeps_numbers_and_text(build, tmp_path):
    export(build, "word_years", tmp_path / "out.csv")
    found = {(r["word"], int(r["year"])): float(r["z"]) for r in read_csv(tmp_path / "out.csv")}
    marked = {"=cmd": "'=cmd", "@sum": "'@sum"}
    stored = build.answer("select word, year, z from word_years").rows
    assert found == {(marked.get(word, word), year): z for word, year, z in stored}
    assert {"'=cmd", "'", "<script>", 'a"b', "café"} < {word for word, _ in found}


def test_a_list_is_a_json_array_in_csv(build, tmp_path):
    export(build, "files", tmp_path / "out.csv")
    lists = [json.loads(row["rejected_samples"]) for row in read_csv(tmp_path / "out.csv")]
    assert any(REJECTED[0] in line for samples in lists for line in samples)


def test_an_empty_table_keeps_its_header(build, tmp_path):
    build.connection.execute(
        "attach ':memory:' as other; use other; create table t (a int, b date)"
    )
    export(build, "t", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "a,b\n"


@pytest.mark.parametrize(
    ("name", "file", "message"),
    [
        ("word_year", "out.csv", "Did you mean word_years"),
        ("words; drop table days", "out.csv", "There is no table"),
        ("words", "out.xlsx", r"must end in \.parquet or \.csv"),
        ("context", "out.csv", r"must end in \.vec, \.txt or \.bin"),
        ("words", "nowhere/out.csv", "there is no folder"),
        ("words", ".", "is a folder"),
        ("jaccard", "out.vec", "has no vector"),
        ("twsr_books", "out.vec", "rank by cosine"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(build, tmp_path, name, file, message):
    with pytest.raises(WordtideError, match=message):
        export(build, name, tmp_path / file)
    assert not list(tmp_path.iterdir())


def test_staged_data_cannot_be_overwritten(build, tmp_path):
    staged = next(build.warehouse.staged.rglob("*.parquet"))
    before = staged.read_bytes()
    (link := tmp_path / "link.parquet").symlink_to(staged)
    for path in (staged, link):
        with pytest.raises(UsageError, match="keeps its own files"):
            export(build, "words", path)
    assert staged.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "file"), [("word_years", "a.csv"), ("word_years", "a.parquet"), ("context", "a.vec")]
)
def test_a_full_disk_leaves_the_old_file(root, tmp_path, name, file):
    (tmp_path / file).write_text("old")
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, (2000, 2000))"
    run = wordtide("export", name, tmp_path / file, "--warehouse", root, before=limit)
    assert (run.returncode, run.stderr.startswith("Error: The disk is full")) == (1, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {file: "old"}


def test_an_interruption_leaves_no_draft(root, tmp_path):
    interrupt = "import signal, wordtide.outputs.frames as f\n"
    interrupt += "f.safe_for_spreadsheets = lambda frame: signal.raise_signal(signal.SIGINT)"
    run = wordtide("export", "words", tmp_path / "a.csv", "--warehouse", root, before=interrupt)
    assert run.returncode == 130
    assert not list(tmp_path.iterdir())
