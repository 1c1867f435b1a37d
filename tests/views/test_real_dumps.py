"""Lines as Wikimedia wrote them."""

import bz2
import gzip
from collections import Counter
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest

from tests.naive import views as naive
from tests.ngrams.ingested import ingested, tallies
from tests.shared import DATA, needs_data
from tests.views.staged import fates, stage, staged_days, totals_in, views_in, write
from wordtide.sources.formats import recognise

pytestmark = needs_data

RAW = DATA / "raw"
FOLDERS = ["pagecounts-raw", "pagecounts-ez", "pageviews", "pageview_complete"]


def unpacked(path):
    return (gzip if path.suffix == ".gz" else bz2).decompress(path.read_bytes())


def files(*patterns):
    return [path for name in FOLDERS for glob in patterns for path in (RAW / name).rglob(glob)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("warehouse"), *(RAW / name for name in FOLDERS))


def test_every_file_is_staged_or_refused_for_the_right_reason(run):
    report, _ = run
    causes = {"pagecounts-20081021-090000.gz": "cut short", "pagecounts-20111008-180001.gz": "HTML"}
    assert report.failures.keys() == causes.keys()
    assert all(cause in report.failures[name] for name, cause in causes.items())
    assert set(report.staged) == {path.name for path in files("*.gz", "*.bz2")} - causes.keys()
    assert report.skipped == {"not named like a dump that wordtide uses": len(files("*.txt"))}


def test_every_line_is_kept_or_filtered(run):
    counted = tallies(run[1])
    paths = [path for path in files("*.gz", "*.bz2") if path.name in counted]
    assert {name: sum(counts) for name, counts in counted.items()} == {
        path.name: unpacked(path).count(b"\n") for path in paths
    }
    assert run[0].rejected_lines == 0


def test_hurricane_sandy(run):
    manifest = run[1]

    def views(day):
        path = manifest.parquet(manifest.receipts[f"views/pagecounts-raw/{day}"])
        return totals_in(path)["Hurricane_Sandy"]

    days = staged_days(manifest)
    assert (views("2012-10-29"), len(days[date(2012, 10, 29)]["hours"])) == (278_510, 24)
    assert (views("2012-10-30"), len(days[date(2012, 10, 30)]["hours"])) == (334_940, 23)
    assert date(2012, 10, 27) not in days


def test_the_staged_views_are_those_of_the_plain_twin(run):
    manifest = run[1]
    paths = {path.name: path for path in files("*.gz", "*.bz2")}
    receipts = [u for u in manifest.of_kind("views") if "/2012-" not in u.id or "-10-3" in u.id]
    assert len(receipts) > 10
    for receipt in receipts:
        views = Counter()
        for dump in (recognise(paths[record.name]) for record in receipt.dumps):
            day = dump.day
            views += naive.read(unpacked(dump.path), dump.source, day, False, "en").views
        assert views_in(manifest.parquet(receipt)) == views


@pytest.mark.parametrize(
    ("excerpt", "name", "column"),
    [
        ("pagecounts-ez/daily-lines.txt", "pagecounts-2012-11-01.bz2", 2),
        ("pagecounts-ez/one-title-59-days.txt", "pagecounts-2012-11-01.bz2", 2),
        ("pageview_complete/daily-lines.txt", "pageviews-20230101-user.bz2", 4),
    ],
)
def test_an_excerpt_is_read_under_a_published_name(tmp_path, excerpt, name, column):
    lines = (RAW / excerpt).read_text(encoding="utf-8").splitlines()
    rows = [line.split(" ") for line in lines if line.startswith("en.")]
    summary = stage(write(tmp_path, name, lines), tmp_path / "staged")
    assert fates(summary.lines[name]) == (len(rows), len(lines) - len(rows), 0)
    assert totals_in(tmp_path / "staged").total() == sum(int(row[column]) for row in rows)


def test_a_real_month(tmp_path):
    (path,) = (DATA / "dumps").rglob("pageviews-202209-user.bz2")
    stage(recognise(path), tmp_path / "staged")
    (row,) = pq.read_table(
        tmp_path / "staged", filters=[("title", "=", "Elizabeth_II")]
    ).to_pylist()
    assert row["days"] == [date(2022, 9, 1) + timedelta(day) for day in range(30)]
    assert row["desktop"][7] == 8_399_082
