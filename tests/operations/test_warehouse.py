"""Rollback, locks, readers, the format version, and moving and copying."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest

from tests.operations import world
from tests.operations.processes import wordtide
from tests.operations.world import (
    facts,
    published,
    query,
    rebuild,
    run_ingest,
    run_rollback,
    run_score,
    tables,
)
from wordtide import Wordtide
from wordtide.errors import WordtideError
from wordtide.warehouse.folder import FORMAT_VERSION, Warehouse
from wordtide.warehouse.stamps import Stamp


def kept_builds(root):
    return {path for path in (root / "builds").iterdir() if path.is_dir()}


def test_a_rollback_holds_until_the_inputs_change(twice_built, original_tables):
    withdrawn = published(twice_built)
    assert wordtide(twice_built, "rollback").returncode == 0
    earlier = published(twice_built)
    assert rebuild(twice_built) is None
    assert tables(twice_built) == original_tables
    assert facts(twice_built, "build")[earlier.name].state == "rolled back"
    with pytest.raises(WordtideError, match="no earlier build"):
        run_rollback(twice_built)

    day = world.write_new_day(twice_built / "dumps", 1)
    rebuild(twice_built)
    assert query(twice_built, "select count(*) from days") == [(33,)]
    assert kept_builds(twice_built) == {earlier, published(twice_built)}
    assert not withdrawn.exists()

    day.unlink()  # the withdrawn build's inputs are no longer held against it
    world.run_forget(twice_built, day)
    assert rebuild(twice_built)
    assert earlier not in kept_builds(twice_built)


def test_a_rollback_leaves_a_damaged_build_but_never_returns_to_one(twice_built, original_tables):
    newer = published(twice_built)
    (earlier,) = kept_builds(twice_built) - {newer}
    world.flip_a_byte(earlier / "wordtide.duckdb")
    with pytest.raises(WordtideError, match="is damaged"):
        run_rollback(twice_built)
    assert published(twice_built) == newer
    world.flip_a_byte(earlier / "wordtide.duckdb")
    (newer / "wordtide.duckdb").unlink()
    run_rollback(twice_built)
    assert tables(twice_built) == original_tables


def test_leftovers_are_pruned_even_if_nothing_has_changed(built):
    before = set(built.rglob("*"))
    for leftover in ("builds/crashed", "derived/unused-0", "scratch/draft"):
        (built / leftover).mkdir(parents=True)
    assert rebuild(built) is None
    assert set(built.rglob("*")) == before


@pytest.mark.parametrize("command", ["nightly", "ingest", "score", "rollback", "forget 2021-02-01"])
def test_a_second_writer_is_turned_away_and_disturbs_nothing(twice_built, command):
    with Warehouse(twice_built).lock():
        (twice_built / "scratch" / "draft").touch()
        before = set(twice_built.rglob("*"))
        result = wordtide(twice_built, *command.split())
        assert set(twice_built.rglob("*")) == before
    assert result.returncode == 1
    assert "Another wordtide run is already writing" in result.stderr


def test_a_reader_keeps_its_build_after_it_is_replaced_and_pruned(twice_built):
    (earlier,) = kept_builds(twice_built) - {published(twice_built)}
    with duckdb.connect(earlier / "wordtide.duckdb", read_only=True) as reader:
        (twice_built / "vocabularies" / "mine.txt").write_text("gold\ncat")
        rebuild(twice_built)
        assert not earlier.exists()
        assert reader.sql("select count(*), count(z) from word_days").fetchall() == [(279, 279)]


def test_a_replaced_dump_stays_readable_while_a_kept_build_uses_it(built):
    def rare_word():
        with Wordtide(built) as tide:
            return tide.series("tin", by="day")["word"].unique().to_list()

    replaced = world.staged_file(built, "views")
    world.write_month(built / "dumps", seed=1)
    run_ingest(built)
    assert rare_word() == ["tin"]
    run_score(built)
    assert list(replaced.parent.glob("*.parquet")) == [world.staged_file(built, "views")]
    run_rollback(built)
    assert rare_word() == ["tin"]
    (built / "vocabularies" / "mine.txt").write_text("gold\ncat")
    run_score(built)
    (built / "vocabularies" / "mine.txt").unlink()
    run_score(built)
    assert set(replaced.parent.iterdir()) == {
        world.staged_file(built, "views"),
        replaced.with_name("receipt.json"),
    }


def test_a_client_that_opened_the_database_for_writing_blocks_nothing(built, grown_tables):
    (built / "wordtide.duckdb").chmod(0o644)
    code = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = [sys.executable, "-c", code, built / "wordtide.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        world.write_new_day(built / "dumps")
        rebuild(built)
        client.communicate(b"\n")
    assert client.returncode == 0
    assert tables(built) == grown_tables


def test_a_newer_format_is_refused_and_left_untouched(built):
    assert query(built, "select format_version from build") == [(FORMAT_VERSION,)]
    (built / "format.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    before = {path: path.stat().st_mtime_ns for path in built.rglob("*")}
    for command in (run_ingest, run_score, lambda root: facts(root, "run")):
        with pytest.raises(WordtideError, match=r"from a newer wordtide.*Upgrade"):
            command(built)
    assert {path: path.stat().st_mtime_ns for path in built.rglob("*")} == before


@pytest.mark.parametrize("name", ["scratch", "derived", "builds", "sample"])
def test_a_folder_that_is_no_warehouse_keeps_its_own_files(tmp_path, name):
    (tmp_path / name / "thesis").mkdir(parents=True)
    with pytest.raises(WordtideError, match="is not a warehouse"):
        run_ingest(tmp_path)
    assert set(tmp_path.rglob("*")) == {tmp_path / name, tmp_path / name / "thesis"}


def test_a_mistyped_warehouse_is_not_created(tmp_path):
    root = tmp_path / "typo"
    for command in (
        lambda: run_rollback(root),
        lambda: world.run_forget(root, "2021-01-01"),
        lambda: facts(root, "run"),
    ):
        with pytest.raises(WordtideError, match="no warehouse in"):
            command()
    assert not root.exists()


def without_links(source, target):
    def links(folder, names):
        return ["wordtide.duckdb"] if folder == str(source) else []

    shutil.copytree(source, target, ignore=links, copy_function=shutil.copyfile)


COPIES = {
    "mv": shutil.move,
    "cp -a": lambda source, target: shutil.copytree(source, target, symlinks=True),
    "cp -rL": lambda source, target: shutil.copytree(source, target, copy_function=shutil.copyfile),
    "rsync -r": without_links,
}


@pytest.mark.parametrize("how", COPIES)
def test_a_moved_or_copied_warehouse_needs_no_rebuild(twice_built, tmp_path, monkeypatch, how):
    name, target = published(twice_built).name, tmp_path / "Ann's [new] a=b ü"
    COPIES[how](twice_built, target)
    shutil.rmtree(twice_built, ignore_errors=True)
    assert not run_ingest(target).staged
    assert run_score(target) is None
    assert published(target) == target / "builds" / name
    with monkeypatch.context() as patch:
        patch.delattr(Stamp, "of")  # the copy's new times were saved, so nothing is read twice
        assert rebuild(target) is None
    run_rollback(target)
    assert query(target, "select count(*) from days") == [(31,)]


def test_a_copy_goes_on_from_its_derived_files(built, tmp_path, grown_tables):
    target = tmp_path / "Ann's [new] a=b ü"
    COPIES["cp -rL"](built, target)
    shutil.rmtree(built)
    fit = next(target.glob("derived/refined-*"))
    before = fit.stat().st_ino
    world.write_new_day(target / "dumps")
    rebuild(target)
    assert fit.stat().st_ino == before
    assert tables(target) == grown_tables


def test_a_backup_of_the_staged_data_and_settings_is_enough(original, original_tables, tmp_path):
    shutil.copytree(original / "staged", tmp_path / "staged", copy_function=shutil.copyfile)
    shutil.copy(original / "settings.toml", tmp_path)
    rebuild(tmp_path)
    assert tables(tmp_path) == original_tables
