"""Hourly files rolled up to days, through the ingest stage."""

import gzip
from datetime import date, datetime, timedelta

import pytest

from tests.ngrams.ingested import ingested, tallies
from tests.views.staged import staged_days, staged_views, write

DAY = date(2012, 10, 29)
GOLD = ("Gold", DAY, "desktop")


@pytest.fixture
def dumps(tmp_path):
    return tmp_path / "dumps"


@pytest.fixture
def run(tmp_path, dumps):
    return lambda settings="": ingested(tmp_path / "warehouse", dumps, settings=settings)


def write_hour(dumps, hour, lines, day=DAY, seconds=0):
    end = datetime(day.year, day.month, day.day) + timedelta(hours=hour + 1, seconds=seconds)
    return write(dumps, f"pagecounts-{end:%Y%m%d-%H%M%S}.gz", lines).path


def test_a_day_with_25_files_counts_each_hour_once(dumps, run):
    day = date(2008, 12, 31)
    for hour in range(24):
        write_hour(dumps, hour, ["en Gold 1 0"], day)
    write_hour(dumps, 23, ["en Gold 1000 0"], day, seconds=-1)
    report, manifest = run()
    assert staged_views(manifest) == {("Gold", day, "desktop"): 24}
    assert report.skipped == {"a second file for the same hour": 1}


def test_hours_may_arrive_after_the_earlier_ones_were_deleted(dumps, run):
    earlier = write_hour(dumps, 5, ["en Gold 1 0", "en Zinc 2 0"])
    run()
    earlier.unlink()
    write_hour(dumps, 2, ["en Argon 4 0", "en gold 10 0"])
    _, manifest = run()
    views = {title: count for (title, _, _), count in staged_views(manifest).items()}
    assert views == {"Argon": 4, "Gold": 11, "Zinc": 2}
    assert staged_days(manifest)[DAY]["hours"] == [2, 5]
    assert staged_days(manifest)[DAY]["desktop"] == 17


def test_hours_join_a_day_that_had_nothing_of_the_wiki(dumps, run):
    write_hour(dumps, 0, ["de Gold 1 0"])
    run()
    write_hour(dumps, 1, ["en Gold 2 0"])
    assert staged_views(run()[1]) == {GOLD: 2}


def test_an_empty_file_is_a_missing_hour_and_not_an_hour_without_views(dumps, run):
    write_hour(dumps, 0, ["en Gold 1 0"])
    write_hour(dumps, 1, [])
    write_hour(dumps, 2, ["de Gold 1 0"])
    report, manifest = run()
    assert not report.failures
    assert staged_days(manifest)[DAY]["hours"] == [0, 2]


def test_a_day_has_mobile_counts_only_if_every_hour_does(dumps, run):
    write_hour(dumps, 0, ["en Gold 1 0"])
    write_hour(dumps, 1, ["en Gold 1 0", "en.m Gold 1 0"])
    assert staged_days(run()[1])[DAY]["has_mobile"] is False


def test_concatenated_gzip_members_are_all_read(dumps, run):
    write_hour(dumps, 0, []).write_bytes(
        gzip.compress(b"en Gold 1 0\nen Go") + gzip.compress(b"ld 2 0\n")
    )
    assert staged_views(run()[1]) == {GOLD: 3}


# Several blocks long, so that views have been added up before the damage shows.
LONG_TEXT = b"en Gold 1000 0\nen Tainted 1 0\n" * 80_000
PACKED = gzip.compress(LONG_TEXT)
DAMAGED = {
    "cut before packing": (gzip.compress(LONG_TEXT + b"en Gold 1 12"), "its last line has no end"),
    "half downloaded": (PACKED[: -len(PACKED) // 4], "cut short"),
    "bad checksum": (PACKED[:-8] + bytes(4) + PACKED[-4:], "corrupt"),
    "error page": (b"<!DOCTYPE html>\n<p>503</p>\n", "HTML"),
    "no bytes": (b"", "empty"),
    "other text": (gzip.compress(b"Call me Ishmael.\n" * 50), "malformed"),
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_a_damaged_hour_adds_nothing_and_spares_the_rest_of_its_day(dumps, run, kind):
    content, cause = DAMAGED[kind]
    paths = [write_hour(dumps, hour, ["en Gold 1 0"]) for hour in range(5)]
    for path in paths[1::2]:
        path.write_bytes(content)
    report, manifest = run()
    assert list(report.failures) == [path.name for path in paths[1::2]]
    assert all(cause in failure for failure in report.failures.values())
    assert staged_views(manifest) == {GOLD: 3}
    assert staged_days(manifest)[DAY]["hours"] == [0, 2, 4]


def test_the_second_file_for_an_hour_stands_in_for_a_damaged_first(dumps, run):
    write_hour(dumps, 0, []).write_bytes(DAMAGED["bad checksum"][0])
    write_hour(dumps, 0, ["en Gold 7 0"], seconds=1)
    assert staged_views(run()[1]) == {GOLD: 7}


def test_a_half_downloaded_bzip2_file_stages_nothing(dumps, run):
    path = write(dumps, "pageviews-20230320-user.bz2", ["en.wikipedia Gold 1 desktop 1 A1"]).path
    path.write_bytes(path.read_bytes()[:-20])
    report, manifest = run()
    assert "cut short" in report.failures[path.name]
    assert not manifest.receipts


def test_the_wiki_is_a_setting(dumps, run):
    path = write_hour(dumps, 0, ["en Gold 1 0", "mt Deheb 2 0", "mt Fidda"])
    _, manifest = run('[sources]\nwiki = "mt"')
    assert staged_views(manifest) == {("Deheb", DAY, "desktop"): 2}
    assert tallies(manifest) == {path.name: (1, 1, 1)}


def test_other_files_of_a_mirror_are_skipped_with_a_count(dumps, run):
    others = ["pageviews-20230320-automated.bz2", "pageviews-20230320-spider.bz2", "md5sums.txt"]
    others += ["pagecounts-2013-01-views-ge-5-totals.bz2", "projectcounts-20121029-010000"]
    for name in [*others, "pageviews-20230320-user.bz2"]:
        write(dumps, name, ["en.wikipedia Gold 1 desktop 1 A1"])
    report, manifest = run()
    assert list(staged_views(manifest).values()) == [1]
    assert report.skipped.total() == len(others)
