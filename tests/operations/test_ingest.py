import gzip
import os
import shutil
import subprocess
import sys

import pytest

from tests.dumps import write_ngrams, write_totals
from tests.operations import world
from tests.operations.world import (
    MONTH,
    cut_short,
    manifest_of,
    run_ingest,
    staged_names,
    staged_rows,
    write_hour,
    write_hours,
)
from wordtide.errors import WordtideError
from wordtide.ingest import stage as ingest
from wordtide.ingest.search import NOT_A_DUMP
from wordtide.sources.pageviews.staged_days import DOUBLED_HOUR

SHARD = "20200217/eng/1-00000-of-00001.gz"
DAY = "2012-10-29"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "warehouse"


@pytest.fixture
def dumps(root):
    return root / "dumps"


def coverage(root, day=DAY):
    """A staged day's hours and views. An hour has 11 views unless the test says otherwise."""
    found = manifest_of(root).receipts[f"views/pagecounts-raw/{day}"].days[day]
    return len(found["hours"]), found["desktop"]


def afresh(root):
    run_ingest(root.with_name("fresh"), root / "dumps")
    return staged_rows(root.with_name("fresh"))


def test_an_unchanged_dump_is_not_staged_again_even_if_touched_or_moved(root, dumps, tmp_path):
    shard = world.write_unigrams(dumps)
    assert run_ingest(root).staged == [SHARD]
    os.utime(shard, (1, 1))
    touched = run_ingest(root)
    moved = run_ingest(root, dumps.rename(tmp_path / "elsewhere"))
    assert [(r.staged, r.unchanged) for r in (touched, moved)] == [([], 1), ([], 1)]


def test_deleting_a_dump_keeps_its_staged_data(root, dumps):
    shard = world.write_unigrams(dumps)
    run_ingest(root)
    before = staged_rows(root)
    shard.unlink()
    run_ingest(root)
    assert before
    assert staged_rows(root) == before


def test_a_replaced_dump_replaces_its_rows(root, dumps):
    write_ngrams(dumps, {"gold": {1900: 1}, "tin": {1900: 5}})
    run_ingest(root)
    write_ngrams(dumps, {"gold": {1900: 2}, "zinc": {1900: 5}})
    assert run_ingest(root).staged == [SHARD]
    assert staged_rows(root) == afresh(root)
    assert len(list((root / "staged").rglob("*.parquet"))) == 1


def test_a_dump_and_its_unpacked_copy_count_once(root, dumps):
    shard = world.write_unigrams(dumps)
    shard.with_suffix("").write_bytes(gzip.decompress(shard.read_bytes()))
    assert run_ingest(root).skipped == {"another copy of a dump": 1}
    assert staged_names(root) == [SHARD]


def test_a_damaged_dump_fails_one_run_and_is_remembered_until_it_changes(root, dumps):
    cut_short(world.write_unigrams(dumps))
    world.write_month(dumps)
    first = run_ingest(root)
    assert (first.staged, list(first.failures)) == ([MONTH], [SHARD])
    second = run_ingest(root)
    assert (second.failures, list(second.known_damage)) == ({}, [SHARD])
    assert staged_names(root) == [MONTH]
    world.write_unigrams(dumps)
    assert run_ingest(root).staged == [SHARD]
    assert not manifest_of(root).damaged


def test_a_damaged_replacement_costs_nothing_and_is_forgiven_when_undone(root, dumps):
    shard = world.write_unigrams(dumps)
    run_ingest(root)
    before = staged_rows(root)
    cut_short(shard)
    assert list(run_ingest(root).failures) == [SHARD]
    assert staged_rows(root) == before
    world.write_unigrams(dumps)
    assert run_ingest(root).unchanged == 1
    assert not manifest_of(root).damaged


def test_a_task_that_breaks_holds_back_no_other_and_is_tried_again(root, dumps, monkeypatch):
    def run_job(job, *arguments, real=ingest.run_job):
        if job.dumps[0].kind == "1grams":
            raise MemoryError
        return real(job, *arguments)

    world.write_unigrams(dumps), write_totals(dumps)
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "run_job", run_job)
        report = run_ingest(root)
    assert report.staged == ["20200217/eng/totalcounts-1"]
    assert "no more memory" in report.failures[SHARD]
    assert run_ingest(root).staged == [SHARD]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("20200217/fre/1-00000-of-00001.gz", "holds one corpus and release"),
        ("googlebooks-eng-all-1gram-20120701-g.gz", "holds one corpus and release"),
        ("20200217/eng/1-00000-of-00024.gz", "would overlap"),
    ],
)
def test_ngrams_that_would_count_twice_are_refused(root, dumps, name, cause):
    shard = world.write_unigrams(dumps)
    run_ingest(root)
    (dumps / name).parent.mkdir(exist_ok=True)
    shutil.copy(shard, dumps / name)
    assert cause in run_ingest(root).failures[name]
    assert staged_names(root) == [SHARD]


def test_of_two_corpora_given_at_once_only_the_chosen_one_is_staged(root, dumps):
    shard = world.write_unigrams(dumps)
    shutil.copytree(shard.parent, shard.parent.with_name("fre"))
    assert len(run_ingest(root).failures) == 2
    assert staged_names(root) == []
    (root / "settings.toml").write_text('[sources]\ncorpus = "eng"')
    assert not run_ingest(root).failures
    assert staged_names(root) == [SHARD]


def test_another_wiki_cannot_be_chosen_once_one_is_staged(root, dumps):
    world.write_month(dumps)
    run_ingest(root)
    (root / "settings.toml").write_text('[sources]\nwiki = "de"')
    with pytest.raises(WordtideError, match="holds wiki en, but de is chosen"):
        run_ingest(root)


@pytest.mark.parametrize("order", [(0, 1), (1, 0), None], ids=["best first", "last", "together"])
def test_of_two_files_for_an_hour_the_punctual_one_counts(root, dumps, order):
    rivals = [(f"{DAY} 01:00:00", 10), (f"{DAY} 01:00:07", 500)]
    for which in order or (0, 1):
        write_hour(dumps, *rivals[which])
        if order:
            run_ingest(root)
    assert run_ingest(root).skipped == {DOUBLED_HOUR: 1}
    assert coverage(root) == (1, 11)
    assert staged_rows(root) == afresh(root)


def test_the_second_file_for_an_hour_stands_in_for_a_damaged_first(root, dumps):
    cut_short(write_hour(dumps, f"{DAY} 01:00:00"))
    write_hour(dumps, f"{DAY} 01:00:07", 500)
    assert len(run_ingest(root).failures) == 1
    assert not run_ingest(root).failures
    assert coverage(root) == (1, 501)


def test_the_25_files_of_2008_12_31_make_24_hours(root, dumps):
    write_hours(dumps, "2008-12-31")
    write_hour(dumps, "2008-12-31 23:59:59")  # the leap second doubled the last hour
    report = run_ingest(root)
    assert (len(report.staged), report.skipped) == (24, {DOUBLED_HOUR: 1})
    assert coverage(root, "2008-12-31") == (24, 24 * 11)
    assert not run_ingest(root).staged


def test_hours_join_their_day_after_the_earlier_files_are_deleted(root, dumps):
    early = write_hours(dumps, DAY, range(10))
    run_ingest(root)
    for path in early:
        path.unlink()
    write_hours(dumps, DAY, range(10, 24))
    assert len(run_ingest(root).staged) == 14
    write_hours(dumps, DAY, range(10))
    assert run_ingest(root).unchanged == 24
    assert coverage(root) == (24, 24 * 11)
    assert staged_rows(root) == afresh(root)


def test_a_replaced_hour_restages_its_day_even_if_given_alone(root, dumps):
    write_hours(dumps, DAY, range(3))
    run_ingest(root)
    assert len(run_ingest(root, write_hour(dumps, f"{DAY} 02:00", 100)).staged) == 3
    assert coverage(root) == (3, 11 + 101 + 11)


def test_a_replaced_hour_is_refused_if_its_day_would_lose_others(root, dumps):
    first, *_ = write_hours(dumps, DAY, range(3))
    run_ingest(root)
    first.unlink()
    changed = write_hour(dumps, f"{DAY} 02:00", 100)
    assert f"`wordtide forget {DAY}`" in run_ingest(root).failures[changed.name]
    assert coverage(root) == (3, 33)
    world.run_forget(root, DAY)
    assert not run_ingest(root).failures
    assert coverage(root) == (2, 112)


def test_a_damaged_replacement_of_an_hour_holds_back_no_new_hour(root, dumps):
    first, _ = write_hours(dumps, DAY, range(2))
    run_ingest(root)
    cut_short(first)
    write_hours(dumps, DAY, [2])
    assert list(run_ingest(root).failures) == [first.name]
    assert coverage(root) == (3, 33)


def test_files_that_are_not_used_are_skipped_with_a_count(root, dumps):
    world.write_month(dumps)
    for name in ("md5sums.txt", "pageviews-20210101-spider.bz2", "dewiki-20240101-page.sql.gz"):
        (dumps / name).write_text("x")
    (dumps / "loop").symlink_to(dumps)
    (dumps / "unmounted").symlink_to(root / "absent")
    report = run_ingest(root)
    assert (report.staged, report.failures) == ([MONTH], {})
    assert report.skipped[NOT_A_DUMP] == 2
    assert report.skipped["a link that leads nowhere"] == 1
    assert report.skipped.total() == 4


@pytest.fixture
def small_sample(tmp_path, monkeypatch):
    """It has a real dump's name, as the bundled one does."""
    monkeypatch.setattr("wordtide.ingest.stage.SAMPLE_DIR", tmp_path / "sample")
    world.write_unigrams(tmp_path / "sample"), write_totals(tmp_path / "sample")


def test_the_sample_drops_out_for_good_at_the_first_real_dump(root, dumps, small_sample, capsys):
    world.rebuild(root)
    assert capsys.readouterr().err.count("bundled sample") == 2
    assert world.query(root, "select is_sample, (from files select count(*)) from build") == [
        (1, 2)
    ]
    assert world.facts(root, "source")["1grams"].detail == "the bundled sample"
    month = world.write_month(dumps)
    world.rebuild(root)
    assert world.query(root, "select is_sample, name from build, files") == [(False, MONTH)]
    month.unlink()
    world.run_forget(root, MONTH)
    run_ingest(root)
    assert staged_names(root) == []
    assert "bundled sample" not in capsys.readouterr().err


def test_the_sample_does_not_stand_in_for_a_damaged_dump(root, dumps, small_sample):
    damaged = cut_short(world.write_month(dumps))
    run_ingest(root)
    damaged.unlink()
    run_ingest(root)
    assert staged_names(root) == []


@pytest.mark.parametrize(("name", "message"), [("", "No dumps in"), ("typo", "no file or folder")])
def test_the_sample_does_not_stand_in_for_a_wrong_path(root, tmp_path, name, message):
    with pytest.raises(WordtideError, match=message):
        run_ingest(root, tmp_path / name)
    assert staged_names(root) == []


def test_the_sample_does_not_stand_in_for_misnamed_dumps(root, dumps, small_sample):
    dumps.mkdir(parents=True), (dumps / ".gitkeep").touch()
    assert run_ingest(root).staged
    world.write_month(dumps).rename(dumps / "january.bz2")
    with pytest.raises(WordtideError, match=r"No dumps in .* not named like a dump"):
        run_ingest(root)


def test_an_ingest_with_nothing_new_loads_no_reader(built):
    code = "import sys; from wordtide.cli.app import app\n"
    code += (
        "app(['ingest', '--warehouse', sys.argv[1]], standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, built], capture_output=True, text=True)
    assert "Staged 0 dumps; 4 unchanged." in done.stderr
    assert {"numba", "pyarrow", "duckdb"}.isdisjoint(done.stdout.split())
