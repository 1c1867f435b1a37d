"""After each fault the published build is whole, and the next run gives the clean result."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count

import pytest

from tests.operations import world
from tests.operations.processes import finish, polling, signal_at, start, wordtide
from tests.operations.world import (
    MONTH,
    cut_short,
    facts,
    flip_a_byte,
    published,
    rebuild,
    run_score,
    staged_file,
    tables,
)
from tests.shared import ROOT
from wordtide.errors import WordtideError
from wordtide.warehouse.builds import is_whole


@pytest.fixture
def due(built, original, grown):
    """A warehouse with a new day waiting, which a reader polls throughout the test."""
    world.write_new_day(built / "dumps")
    with polling(built, original, grown):
        yield built


def test_a_run_killed_while_staging_deriving_and_publishing_is_resumed(due, grown_tables):
    before = published(due)
    for moment in ((1, "receipt.json"), (5, "derived"), (1, "wordtide.duckdb")):
        result = wordtide(due, "nightly", before=signal_at(signal.SIGKILL, *moment))
        assert result.returncode == -signal.SIGKILL
        assert published(due) == before
    assert facts(due, "run")["nightly"].state == "interrupted"
    rebuild(due)
    assert tables(due) == grown_tables
    assert len([path for path in (due / "builds").iterdir() if path.is_dir()]) == 2


@pytest.mark.long
def test_a_run_can_be_killed_at_each_of_its_renames(original, grown, grown_tables, tmp_path):
    for number in count(1):
        root = shutil.copytree(original, tmp_path / str(number), symlinks=True)
        world.write_new_day(root / "dumps")
        with polling(root, original, grown):
            result = wordtide(root, "nightly", before=signal_at(signal.SIGKILL, number))
            assert is_whole(published(root)), number
            rebuild(root)
        assert tables(root) == grown_tables, number
        shutil.rmtree(root)
        if result.returncode != -signal.SIGKILL:
            break
    assert (result.returncode, number > 20) == (0, True)


def files_in(folder):
    return {(below, name) for below, _, names in os.walk(folder) for name in names}


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_runs_killed_at_random_moments_end_with_the_clean_result(built, original, tmp_path, seed):
    rng, dumps = random.Random(seed), built / "dumps"
    world.write_unigrams(dumps, seed=1), world.write_bigrams(dumps, 1), world.write_month(dumps, 1)
    for day in range(20, 32):
        world.write_hours(dumps, f"2020-12-{day}")
    expected, kills = world.clean_tables(built), 0
    with polling(built, original, tmp_path / "warehouse-clean"):
        for command, folder in (("ingest", "staged"), ("score", "derived")):
            for attempt in count():
                process = start(built, command)
                before = files_in(built / folder)
                # Counted from its first write, so that the moment falls in the work, not the start.
                while process.poll() is None and files_in(built / folder) <= before:
                    time.sleep(0.02)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(rng.uniform(0, 0.1 * attempt))
                process.kill()
                if (code := finish(process).returncode) == 0:
                    break
                assert code == -signal.SIGKILL
                assert is_whole(published(built))
                kills += 1
    assert kills > 2
    assert tables(built) == expected


def test_ctrl_c_says_that_work_is_kept_and_it_is(due, grown_tables):
    before = set(due.glob("derived/*"))
    result = wordtide(due, "nightly", before=signal_at(signal.SIGINT, 4, "derived"))
    assert result.returncode == 130
    assert "run the command again" in result.stderr
    made = {path: path.stat().st_ino for path in set(due.glob("derived/*")) - before}
    rebuild(due)
    assert made
    assert made == {path: path.stat().st_ino for path in made}
    assert tables(due) == grown_tables


def test_a_file_that_cannot_grow_fails_the_run_with_advice(due, grown_tables):
    for size in (800, 200_000):  # too small for a staged file; for the database
        limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
        result = wordtide(
            due, "nightly", before=limit, wrapper=["env", "PYTHONDONTWRITEBYTECODE=1"]
        )
        assert result.returncode == 1
        assert "Free some space and run again" in result.stderr
        assert not world.manifest_of(due).damaged
    rebuild(due)
    assert tables(due) == grown_tables


@pytest.mark.long
def test_a_disk_that_fills_at_any_stage_costs_nothing(original, grown, tmp_path):
    private = ["unshare", "--user", "--map-root-user", "--mount"]
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run([*private, *mount]).returncode:
        pytest.skip("a small file system cannot be mounted here")
    scenario = [sys.executable, "-m", "tests.operations.full_disk", original, grown, tmp_path]
    assert subprocess.run([*private, *scenario], cwd=ROOT).returncode == 0


def test_an_unreadable_dump_is_named_and_not_taken_for_damaged(due, unprivileged, grown_tables):
    day = world.write_new_day(due / "dumps")
    day.chmod(0)
    result = wordtide(due, "nightly", wrapper=unprivileged)
    assert result.returncode == 1
    assert f"{day} cannot be read (Permission denied). Fix that" in result.stderr
    day.chmod(0o644)
    rebuild(due)
    assert tables(due) == grown_tables


def test_an_unreadable_staged_file_is_named(built, unprivileged):
    (file := staged_file(built, "totals")).chmod(0)
    (built / "vocabularies" / "mine.txt").write_text("tin")
    result = wordtide(built, "score", wrapper=unprivileged)
    assert result.returncode == 1
    assert file.name in result.stderr
    assert "Permission denied" in result.stderr


@pytest.mark.parametrize("damage", [cut_short, flip_a_byte, os.unlink])
def test_a_damaged_staged_file_stops_score_until_its_dump_is_read_again(built, damage):
    before = world.staged_rows(built)
    damage(staged_file(built, "views"))
    with pytest.raises(WordtideError, match=f"`wordtide forget {MONTH}`"):
        run_score(built)
    assert facts(built, "damaged")[MONTH].state == "staged"
    assert rebuild(built) is None
    assert world.staged_rows(built) == before


def test_a_damaged_staged_file_without_its_dump_can_be_forgotten(built, original):
    cut_short(staged_file(built, "views"))
    (built / "dumps" / MONTH).unlink()
    with polling(built, original):
        result = wordtide(built, "nightly")
    assert result.returncode == 1
    assert f"`wordtide forget {MONTH}`" in result.stderr
    assert wordtide(built, "forget", MONTH).returncode == 0
    assert rebuild(built)
    assert world.query(built, "from days") == []


def test_a_clean_run_finds_damage_that_left_no_trace(built):
    file = staged_file(built, "1grams")
    modified = file.stat().st_mtime_ns
    os.utime(flip_a_byte(file), ns=(modified, modified))
    with pytest.raises(WordtideError, match="damaged or gone"):
        run_score(built, is_clean=True)
    assert len(world.run_ingest(built).staged) == 1


def test_a_damaged_receipt_stops_score_until_its_dump_is_read_again(built):
    cut_short(staged_file(built, "views").with_name("receipt.json"))
    with pytest.raises(WordtideError, match=r"receipt\.json is damaged"):
        run_score(built)
    assert len(facts(built, "damaged")) == 1
    assert rebuild(built) is None


def test_damaged_derived_files_are_made_again(due, grown_tables, capsys):
    rng = random.Random(0)
    for folder in sorted(due.glob("derived/*")):
        files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
        file = rng.choice([path for path in files if path.stat().st_size])
        rng.choice([cut_short, flip_a_byte, os.unlink])(file)
    rebuild(due)
    assert "is damaged, so it is made again" in capsys.readouterr().err
    assert tables(due) == grown_tables


@pytest.mark.parametrize("pattern", ["wordtide.duckdb", "build.json", "arrays/refined-*/*/*.bin"])
def test_a_damaged_build_is_replaced_though_nothing_else_changed(built, original_tables, pattern):
    damaged = published(built)
    flip_a_byte(min(damaged.glob(pattern)))
    assert facts(built, "build")[damaged.name].state == "damaged"
    assert rebuild(built)
    assert not damaged.exists()
    assert tables(built) == original_tables
