import bz2
import shutil

import pytest

from tests.dumps import DAYS, write_day
from tests.operations import world
from tests.operations.world import MONTH, run_forget, run_ingest, staged_names
from wordtide.errors import UsageError, WordtideError

SHARD = "20200217/eng/1-00000-of-00001.gz"
HOURS = {"pagecounts-20121029-230000.gz", "pagecounts-20121030-000000.gz"}
NEXT_DAY = "pagecounts-20121030-010000.gz"
DAILY = "pageviews-20210105-user.bz2"
DAMAGED = "pageviews-20210201-user.bz2"


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    root = tmp_path_factory.mktemp("staged")
    dumps = root / "dumps"
    world.write_unigrams(dumps), world.write_month(dumps), write_day(dumps, DAYS[4], {"Gold": 50})
    world.write_hours(dumps, "2012-10-29", [22, 23, 24])
    world.cut_short(world.write_new_day(dumps))
    run_ingest(root)
    return root


@pytest.fixture
def root(staged, tmp_path):
    return shutil.copytree(staged, tmp_path / "warehouse")


@pytest.fixture
def removed(staged, root):
    return lambda: set(staged_names(staged)) - set(staged_names(root))


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (SHARD, {SHARD}),
        ("1-00000-of-00001.gz", {SHARD}),
        (f"/deleted/long/ago/{SHARD}", {SHARD}),
        (MONTH.removesuffix(".bz2"), {MONTH}),
        ("2012-10-29", HOURS),
        ("pagecounts-20121030-010000.gz", {NEXT_DAY}),
        ("2012-10-30", {NEXT_DAY}),
        ("2021-01-05", {DAILY}),
    ],
)
def test_a_name_path_or_day_removes_just_its_own_data(root, removed, target, expected):
    run_forget(root, target)
    assert removed() == expected
    assert len(list((root / "staged").rglob("*.parquet"))) == 4
    assert len([path for path in (root / "dumps").rglob("*") if path.is_file()]) == 7


def test_the_path_that_a_dump_was_read_from_names_it_without_a_corpus(tmp_path):
    shard = world.write_unigrams(tmp_path)
    shard = shard.rename(tmp_path / shard.name)
    (root := tmp_path / "warehouse").mkdir()
    (root / "settings.toml").write_text('[sources]\ncorpus = "eng"')
    assert run_ingest(root, shard).staged == [SHARD]
    run_forget(root, shard)
    assert staged_names(root) == []


@pytest.mark.parametrize(
    ("target", "error", "message"),
    [
        ("pageviews-202102-user.bz2", WordtideError, "No staged dump matches"),
        ("pageviews", WordtideError, "No staged dump matches"),
        (SHARD.replace("eng", "fre"), WordtideError, "No staged dump matches"),
        ("2021-01-06", WordtideError, f"only as part of {MONTH}"),
        ("2012-10-28", WordtideError, "No file of 2012-10-28"),
        ("2012-29-10", UsageError, "not a date"),
        ("", UsageError, "names no dump"),
        ("*", UsageError, "names no dump"),
        ("/*", UsageError, "names no dump"),
        ("dumps", UsageError, "is a folder"),
    ],
)
def test_one_doubtful_target_stops_them_all(root, removed, monkeypatch, target, error, message):
    monkeypatch.chdir(root)
    with pytest.raises(error, match=message):
        run_forget(root, DAILY, target, is_confirmed=True)
    assert not removed()


def test_a_pattern_lists_its_matches_and_needs_confirming(root, removed, capsys):
    with pytest.raises(WordtideError, match="add --yes"):
        run_forget(root, "pageviews-202101*")
    assert capsys.readouterr().err.count("Would forget") == 2
    run_forget(root, "pageviews-202101*", is_confirmed=True, is_dry_run=True)
    assert not removed()
    run_forget(root, "pageviews-202101*", is_confirmed=True)
    assert removed() == {MONTH, DAILY}


def test_an_hour_takes_its_day_only_if_that_is_confirmed_or_all_named(root, removed):
    with pytest.raises(WordtideError, match=r"more would go than pagecounts-2012.*add --yes"):
        run_forget(root, min(HOURS))
    assert not removed()
    confirmed = shutil.copytree(root, root.with_name("confirmed"))
    run_forget(confirmed, min(HOURS), is_confirmed=True)
    run_forget(root, *HOURS)
    assert removed() == HOURS and staged_names(confirmed) == staged_names(root)


def test_a_day_with_two_sources_needs_confirming(root):
    ez = root / "dumps" / "pagecounts-2012-10-29.bz2"
    ez.write_bytes(bz2.compress(b"en.z Gold 6 A1B2C3\n"))
    run_ingest(root, ez)
    before = set(staged_names(root))
    with pytest.raises(WordtideError, match="add --yes"):
        run_forget(root, "2012-10-29")
    run_forget(root, "2012-10-29", is_confirmed=True)
    assert before - set(staged_names(root)) == {*HOURS, ez.name}


def test_forgetting_a_damaged_dump_has_it_tried_again(root):
    assert not run_ingest(root).failures
    run_forget(root, DAMAGED)
    assert list(run_ingest(root).failures) == [DAMAGED]


def test_forget_says_when_the_next_ingest_would_undo_it(tmp_path, capsys):
    world.write_month(tmp_path / "dumps")
    run_ingest(tmp_path)
    run_forget(tmp_path, MONTH)
    assert "ingest will stage it again" in capsys.readouterr().err
    assert run_ingest(tmp_path).staged == [MONTH]
    assert not world.manifest_of(tmp_path).forgotten
