import os
from collections import Counter
from dataclasses import astuple
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from tests.ngrams.ingested import ingested
from tests.shared import DATA, needs_data
from wordtide.errors import WordtideError
from wordtide.settings import Sources
from wordtide.sources.formats import recognise
from wordtide.sources.mediawiki.names import WikiTable
from wordtide.sources.ngrams.names import NgramShard, NgramTotals
from wordtide.sources.pageviews.names import HourlyViews, PeriodViews

MIDNIGHT, FIRST_OF_MONTH = datetime(2015, 5, 2), datetime(2020, 2, 1)
PUBLISHED = {
    "googlebooks-eng-all-1gram-20090715-9.csv.zip": (NgramShard, 2009, "eng", 1, "9", None),
    "googlebooks-eng-1M-2gram-20090715-0.csv.zip": (NgramShard, 2009, "eng-1M", 2, "0", None),
    "googlebooks-chi_sim-all-totalcounts-20090715.txt": (NgramTotals, 2009, "chi_sim"),
    "googlebooks-chi-sim-all-1gram-20120701-pos.gz": (NgramShard, 2012, "chi_sim", 1, "pos", None),
    "googlebooks-eng-us-all-2gram-20120701-_ADJ_.gz": (
        NgramShard,
        2012,
        "eng-us",
        2,
        "_ADJ_",
        None,
    ),
    "googlebooks-eng-fiction-all-totalcounts-20120701.txt": (NgramTotals, 2012, "eng-fiction"),
    "20200217/eng/2-00097-of-00589.gz": (NgramShard, 2020, "eng", 2, "97", 589),
    "20200217/eng-gb/1grams/1-00000-of-00004.gz": (NgramShard, 2020, "eng-gb", 1, "0", 4),
    "20200217/ger/totalcounts-1": (NgramTotals, 2020, "ger"),
    "2015-05/pagecounts-20150502-000000.gz": (HourlyViews, "pagecounts-raw", "hour", MIDNIGHT),
    "pagecounts-all-sites/2015/2015-05/pagecounts-20150502-000000.gz": (
        HourlyViews,
        "pagecounts-all-sites",
        "hour",
        MIDNIGHT,
    ),
    "pageviews-20150502-000000.gz": (HourlyViews, "pageviews", "hour", MIDNIGHT),
    "pagecounts-2020-02-01.bz2": (PeriodViews, "pagecounts-ez", "day", FIRST_OF_MONTH),
    "pagecounts-2020-02-views-ge-5.bz2": (PeriodViews, "pagecounts-ez", "month", FIRST_OF_MONTH),
    "pageviews-20200201-user.bz2": (PeriodViews, "pageview_complete", "day", FIRST_OF_MONTH),
    "pageviews-202002-user.bz2": (PeriodViews, "pageview_complete", "month", FIRST_OF_MONTH),
    "zh_yuewiki-20200201-page_props.sql.gz": (
        WikiTable,
        "zh_yuewiki",
        FIRST_OF_MONTH.date(),
        "page_props",
    ),
}
OTHER_FILES = [
    *("pageviews-20230320-automated.bz2", "pageviews-20230320-spider.bz2"),
    *("pageviews-202303-automated.bz2", "pageviews-202303-spider.bz2"),
    *("pagecounts-2012-11-views-ge-5-totals.bz2", "pagecounts-20100707-112221.tmp"),
    *("projectcounts-20120101-000000", "projectviews-20160101-000000"),
    *("md5sums.txt", "index.html", "index.html?C=N;O=D", "readme.html", ".DS_Store"),
    *("._pageviews-20230320-user.bz2", "pageviews-20230320-user.bz2.1"),
    *("pageviews-20230320-user.bz2.part", "pageviews-20230320-user.bz2.part.validator"),
    *("pageviews-20230230-user.bz2", "pageviews-202313-user.bz2", "pagecounts-20120101-250000.gz"),
    *("3-00000-of-06881.gz", "1-00024-of-00024.gz", "totalcounts-2", "eng-1-ngrams_exports.html"),
    *("googlebooks-eng-all-3gram-20120701-aa.gz", "googlebooks-eng-all-0gram-20120701-a.gz"),
    *("enwiki-20240301-page_restrictions.sql.gz", "enwiki-20240301-pages-articles.xml.bz2"),
    *("enwiki-20240301-md5sums.txt", "enwiki-latest-page.sql.gz-rss.xml", "dumpstatus.json"),
]


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_name_says_what_the_dump_is_packed_or_not(name):
    packed = Path("/mirror", name)
    unpacked = packed.with_suffix("") if packed.suffix in (".gz", ".bz2", ".zip") else packed
    for dump in map(recognise, (packed, unpacked)):
        assert (type(dump), *astuple(dump)[2:]) == PUBLISHED[name]
    assert recognise(packed).key == recognise(unpacked).key


def test_other_files_of_a_mirror_are_skipped_with_a_count(tmp_path):
    (folder := tmp_path / "eng").mkdir()
    for name in OTHER_FILES:
        (folder / name).touch()
    (folder / "totalcounts-1").write_text(" \t1900,10,2,1\t")
    report, _ = ingested(tmp_path / "warehouse", folder)
    assert (report.staged, report.failures) == (["20200217/eng/totalcounts-1"], {})
    assert report.skipped == {"not named like a dump that wordtide uses": len(OTHER_FILES)}


def test_a_2020_file_takes_its_corpus_from_its_folder_or_else_from_the_option():
    name = "1-00000-of-00008.gz"
    assert recognise(Path("/eng/ger", name), Sources(corpus="fre")).name == f"20200217/ger/{name}"
    assert recognise(Path("/books/new", name), Sources(corpus="fre")).name == f"20200217/fre/{name}"
    with pytest.raises(WordtideError, match="Pass --corpus"):
        recognise(Path("/eng/books/new", name))


def test_the_two_sets_that_share_file_names_have_different_keys():
    sets = ("pagecounts-raw", "pagecounts-all-sites")
    assert len({recognise(Path("/", s, "pagecounts-20150101-000000.gz")).key for s in sets}) == 2


def test_a_latest_table_is_dated_by_its_file(tmp_path):
    (path := tmp_path / "enwiki-latest-page.sql.gz").touch()
    os.utime(path, (0, datetime(2024, 3, 2, 12).timestamp()))
    assert recognise(path).dumped == date(2024, 3, 2)


@pytest.mark.parametrize(
    "stamp, hour",
    [
        ("20121029-010000", "2012-10-29 00:00"),
        ("20121101-000000", "2012-10-31 23:00"),
        ("20090512-010001", "2009-05-12 00:00"),
        ("20091031-172000", "2009-10-31 16:00"),
        ("20100219-114000", "2010-02-19 10:00"),
        ("20081231-235959", "2008-12-31 23:00"),
    ],
)
def test_an_hourly_file_is_named_for_about_the_end_of_its_hour(stamp, hour):
    assert recognise(Path(f"pagecounts-{stamp}.gz")).start == datetime.fromisoformat(hour)


@needs_data
def test_every_real_hourly_name_has_its_hour():
    names = (DATA / "raw/pagecounts-raw/file-names-2007-2013.txt").read_text().split()
    dumps = {name: recognise(Path("/", name)) for name in names}
    assert len(dumps) == 51_264
    assert dumps.pop("pagecounts-20100707-112221.tmp") is None
    assert {dump.source for dump in dumps.values()} == {"pagecounts-raw"}
    assert len({dump.key for dump in dumps.values()}) == len(dumps)
    # One file is a second early. All others end their hour at the one in their name.
    ends = {name: f"{dump.start + timedelta(hours=1):%Y%m%d-%H}" for name, dump in dumps.items()}
    assert {name: end for name, end in ends.items() if end != name[11:22]} == {
        "pagecounts-20081231-235959.gz": "20090101-00"
    }
    files = Counter(dump.start for dump in dumps.values())
    assert sum(count > 1 for count in files.values()) == 16
    new_years_eve = [count for hour, count in files.items() if hour.date() == date(2008, 12, 31)]
    assert (len(new_years_eve), sum(new_years_eve)) == (24, 25)
