"""Page view files that are published again under the same name."""

import gzip
from datetime import date, datetime, timedelta

import pytest

from tests.download.site import answer
from tests.download.test_command import nightly, on_disk, run
from tests.download.test_plans import DAILY, HOURLY, MONTHLY
from tests.dumps import write_day, write_months
from tests.operations.world import manifest_of, run_ingest
from tests.views.staged import staged_views
from wordtide.ingest import download as stage

FIRST = date(2025, 3, 1)
PATH = FIRST.strftime(DAILY)
ONE_DAY = ["views", "--from", "2025-03-01", "--to", "2025-03-01"]
SETTINGS = 'contact = "me@example.org"\nviews_from = 2025-11-01\ndiscard = {}'


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setattr(stage, "utc_today", lambda: date(2025, 11, 1))


@pytest.fixture
def day(tmp_path_factory):
    def content(gold, titles=10):
        views = {"Gold": gold} | {f"Other{n}": 24 for n in range(titles - 1)}
        return write_day(tmp_path_factory.mktemp("day"), FIRST, views).read_bytes()

    return content


@pytest.fixture
def revised_hour(make_warehouse, site):
    """A staged day of hourly files, one of which the site has since revised."""
    warehouse = make_warehouse(SETTINGS.format("true"))
    hours = [(datetime(2025, 3, 1, 1) + timedelta(hours=n)).strftime(HOURLY) for n in range(24)]
    site.files = dict.fromkeys(hours, gzip.compress(b"en Gold 1000 0\n"))
    run(warehouse, *ONE_DAY)
    site.files[hours[5]] = gzip.compress(b"en Gold 1 0\n")
    return warehouse, hours


def gold(warehouse):
    views = staged_views(manifest_of(warehouse.root))
    return sum(count for (title, *_), count in views.items() if title == "Gold")


@pytest.mark.parametrize("discard", ["true", "false"])
def test_a_night_fetches_a_file_revised_months_late_and_only_once(
    make_warehouse, site, day, discard
):
    warehouse, site.files[PATH] = make_warehouse(SETTINGS.format(discard)), day(90_000)
    run(warehouse, *ONE_DAY), run_ingest(warehouse.root)
    site.files[PATH] = day(1000, titles=8)
    assert nightly(warehouse) == nightly(warehouse) == []
    assert (gold(warehouse), len(site.fetched())) == (1000, 2)
    assert on_disk(warehouse) == ([] if discard == "true" else [PATH.split("/")[-1]])


def test_a_revision_of_the_same_size_is_told_by_its_time(make_warehouse, site, day):
    by_size = {}
    for views in range(2400, 4800, 24):
        by_size.setdefault(len(content := day(views)), []).append((views, content))
    (_, old), (views, new), *_ = max(by_size.values(), key=len)
    warehouse, site.files[PATH] = make_warehouse(), old
    run(warehouse, *ONE_DAY, "--discard")
    site.files[PATH], site.times[PATH] = new, "02-Oct-2025 11:30"
    result = run(warehouse, *ONE_DAY, "--discard")
    assert "10 lines in place of 10" in result.stderr and gold(warehouse) == views


def test_a_file_that_was_fetched_some_other_way_is_compared_too(make_warehouse, site, day):
    warehouse = make_warehouse(SETTINGS.format("false"))
    write_day(warehouse.dumps, FIRST, {"Gold": 90_000})
    run_ingest(warehouse.root)
    site.files[PATH] = day(1000)
    assert nightly(warehouse) == []
    assert not run_ingest(warehouse.root).failures
    assert gold(warehouse) == 1000


def test_a_revision_that_is_cut_short_costs_nothing(make_warehouse, site, day):
    warehouse, site.files[PATH] = make_warehouse(SETTINGS.format("true")), day(5000)
    run(warehouse, *ONE_DAY)
    site.files[PATH] = day(1000, titles=2)
    (failure,) = nightly(warehouse)
    assert "--accept-loss" in failure and (gold(warehouse), len(on_disk(warehouse))) == (5000, 1)


def test_a_damaged_file_is_fetched_again_once_it_is_revised(make_warehouse, site, day):
    warehouse, site.files[PATH] = make_warehouse(SETTINGS.format("true")), day(5000)[:-9]
    assert run(warehouse, *ONE_DAY).exit_code == 1
    site.files[PATH] = day(5000)
    assert (nightly(warehouse), gold(warehouse), on_disk(warehouse)) == ([], 5000, [])


def test_a_revised_hour_brings_the_rest_of_its_day_though_a_transfer_fails(revised_hour, site):
    warehouse, hours = revised_hour
    site.faults[hours[9]] = [answer(403)]
    assert nightly(warehouse) and gold(warehouse) == 24_000
    assert (nightly(warehouse), gold(warehouse), on_disk(warehouse)) == ([], 23_001, [])


def test_a_night_without_a_revision_reads_a_listing_for_each_recent_month(make_warehouse, site):
    warehouse = make_warehouse(SETTINGS.format("false"))
    months = [date(year, month, 1) for year in (2023, 2024, 2025) for month in range(1, 11)]
    paths = write_months(warehouse.dumps, {"Gold": dict.fromkeys(months, 5)})
    site.files = {m.strftime(MONTHLY): p.read_bytes() for m, p in zip(months, paths, strict=True)}
    assert nightly(warehouse) == []
    assert (site.fetched(), len(site.requests)) == ([], 10)


def test_discard_does_not_undo_the_choice_of_a_corrected_file(make_warehouse, site, day, tmp_path):
    warehouse, site.files[PATH] = make_warehouse(), day(5000)
    run(warehouse, *ONE_DAY)
    (corrected := tmp_path / PATH.split("/")[-1]).write_bytes(day(1000))
    run_ingest(warehouse.root, corrected)
    assert run(warehouse, *ONE_DAY, "--discard").exit_code == 0
    assert (gold(warehouse), len(on_disk(warehouse))) == (1000, 1)


def test_a_revision_is_held_against_a_dump_that_was_not_staged_yet(make_warehouse, site, day):
    warehouse, site.files[PATH] = make_warehouse(), day(5000)
    run(warehouse, *ONE_DAY)
    site.files[PATH] = day(1000, titles=2)
    assert (run(warehouse, *ONE_DAY).exit_code, gold(warehouse)) == (1, 5000)


def test_a_correction_of_a_published_file_is_not_taken_for_its_revision(
    make_warehouse, site, tmp_path
):
    warehouse = make_warehouse()
    site.files[PATH] = write_day(warehouse.dumps, FIRST, {"Gold": 90_000_001}).read_bytes()
    run_ingest(warehouse.root, write_day(tmp_path / "corrected", FIRST, {"Gold": 24}))
    assert (run(warehouse, *ONE_DAY).exit_code, site.fetched(), gold(warehouse)) == (0, [], 24)


def test_a_day_that_has_lost_an_hour_on_the_server_is_fetched_again_only_once(revised_hour, site):
    warehouse, hours = revised_hour
    del site.files[hours[9]]
    assert "wordtide forget 2025-03-01" in nightly(warehouse)[0]
    nightly(warehouse)
    assert (len(site.fetched()), gold(warehouse)) == (24 + 23, 24_000)
