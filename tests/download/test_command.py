"""The download command and the nightly fetch, from the site to the staged data."""

import bz2
import gzip
import json
import subprocess
import sys
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from tests.download.site import answer, drop_after
from tests.download.test_plans import DAILY, MONTHLY, RAW, publish_run
from tests.mediawiki.dumps import sql_dump
from tests.ngrams.ingested import tallies
from tests.operations.world import run_ingest
from tests.shared import ROOT
from wordtide.cli.download import download
from wordtide.errors import UsageError, WordtideError
from wordtide.ingest import download as stage
from wordtide.ingest import estimate
from wordtide.sources.web import ratings, transfer
from wordtide.system.progress import Progress
from wordtide.warehouse.cluster import open_workers
from wordtide.warehouse.manifest import Manifest

VIEWS = bz2.compress(b"en.wikipedia Gold 1 desktop 3 A1B2\n")
MAY = ["views", "--from", "2024-05-01", "--to", "2024-05-08"]


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setattr(stage, "utc_today", lambda: date(2024, 6, 3))


@pytest.fixture
def warehouse(make_warehouse, site):
    for offset in range(32):
        site.files[(date(2024, 5, 1) + timedelta(offset)).strftime(DAILY)] = VIEWS
    return make_warehouse()


def run(warehouse, *arguments):
    arguments = [*arguments, "--warehouse", str(warehouse.root)]
    return CliRunner().invoke(download, arguments, catch_exceptions=False)


def nightly(warehouse):
    with open_workers(warehouse) as workers:
        return stage.download_new_days(warehouse, workers, Progress(is_quiet=True))


def on_disk(warehouse):
    return sorted(path.name for path in warehouse.dumps.rglob("*") if path.is_file())


def may(day):
    return date(2024, 5, day).strftime(DAILY)


@pytest.mark.parametrize("command", ["", "ngrams", "views", "wiki", "ratings"])
def test_help_shows_an_example(command):
    shown = CliRunner().invoke(download, [*command.split(), "--help"]).stdout
    assert f"wordtide download {command}" in shown.partition("Example:")[2]


def test_a_dry_run_gives_the_cost_and_the_files_and_writes_nothing(warehouse, site):
    result = run(warehouse, *MAY, "--dry-run", "--format", "json")
    rows = json.loads(result.stdout)
    assert [(row["file"], row["bytes"]) for row in rows] == [
        (may(day), len(VIEWS)) for day in range(1, 9)
    ]
    assert f"8 files to fetch: {8 * len(VIEWS)} bytes" in result.stderr
    assert "once staged" in result.stderr and "free" in result.stderr
    assert site.fetched() == []
    assert [path.name for path in warehouse.root.iterdir()] == ["settings.toml"]


def test_files_come_over_two_connections_and_only_once(warehouse, site):
    site.files[date(2024, 5, 1).strftime(MONTHLY)] = bytes(10_000)
    assert run(warehouse, *MAY).exit_code == 0
    assert site.connections <= 2
    assert "Nothing to fetch" in run(warehouse, *MAY).stderr
    assert sorted(site.fetched()) == on_disk(warehouse) and len(site.fetched()) == 8


def test_one_failure_does_not_stop_the_others_and_the_next_run_mends_it(warehouse, site):
    site.faults[may(2)] = [drop_after(20), *[answer(500)] * 7]
    result = run(warehouse, *MAY)
    assert (result.exit_code, "Fetched 7 of 8 files" in result.stderr) == (1, True)
    assert run(warehouse, *MAY).exit_code == 0
    assert (warehouse.dumps / may(2)).read_bytes() == VIEWS


def test_a_site_that_refuses_everything_is_soon_left_alone(warehouse, site):
    for day in range(1, 32):
        site.faults[may(day)] = [answer(403)]
    result = run(warehouse, "views", "--from", "2024-05-01", "--to", "2024-05-31")
    assert (result.exit_code, "files failed in a row" in result.stderr) == (1, True)
    assert len(site.fetched()) <= 6


def test_discard_deletes_what_is_staged_and_keeps_what_is_damaged(warehouse, site):
    site.files[may(3)] = VIEWS[:-10]
    result = run(warehouse, *MAY, "--discard")
    assert (result.exit_code, "is damaged" in result.stderr) == (1, True)
    assert on_disk(warehouse) == ["pageviews-20240503-user.bz2"]
    assert {day.day for day in Manifest.load(warehouse).view_days()} == {1, 2, 4, 5, 6, 7, 8}
    (warehouse.dumps / may(3)).unlink()
    assert run(warehouse, *MAY, "--discard").exit_code == 0
    assert len(site.fetched()) == 8


def test_discard_holds_only_a_few_files_at_a_time(warehouse, monkeypatch):
    seen, ingest = [], stage.ingest

    def watched(*arguments):
        report = ingest(*arguments)
        seen.append({name.partition(".")[0] for name in on_disk(warehouse)})
        return report

    monkeypatch.setattr(stage, "ingest", watched)
    run(warehouse, *MAY, "--discard")
    assert len(seen) == 8 and max(map(len, seen)) <= 3


def test_discard_stages_what_an_earlier_run_fetched(warehouse, site):
    run(warehouse, *MAY)
    assert run(warehouse, *MAY, "--discard").exit_code == 0
    assert (on_disk(warehouse), len(site.fetched())) == ([], 8)
    assert len(Manifest.load(warehouse).view_days()) == 8


def test_hourly_files_are_staged_a_day_at_a_time(warehouse, site, monkeypatch):
    for hour in range(72):
        stamp = datetime(2008, 1, 30) + timedelta(hours=hour)
        site.files[stamp.strftime(RAW)] = gzip.compress(b"en Gold 2 100\n")
    sizes, ingest = [], stage.ingest
    monkeypatch.setattr(stage, "ingest", lambda *a: sizes.append(len(a[1])) or ingest(*a))
    result = run(warehouse, "views", "--from", "2008-01-30", "--to", "2008-01-31", "--discard")
    assert (result.exit_code, sizes, on_disk(warehouse)) == (0, [24, 24], [])
    assert Manifest.load(warehouse).view_days() == {date(2008, 1, 30), date(2008, 1, 31)}


def test_pagelinks_is_kept_until_the_tables_that_cut_it_are_in(warehouse, site):
    tables = {
        "page": ("page_id page_namespace page_title page_is_redirect", "1,0,'Plane',0"),
        "redirect": ("rd_from rd_namespace rd_title", "2,0,'Plane'"),
        "page_props": ("pp_page pp_propname", "1,'disambiguation'"),
        "linktarget": ("lt_id lt_namespace lt_title", "7,0,'Airplane'"),
        "pagelinks": ("pl_from pl_from_namespace pl_target_id", "1,0,7"),
    }
    bodies = {t: gzip.compress(sql_dump(t, names, [[row]])) for t, (names, row) in tables.items()}
    publish_run(site, "20240501", bodies)
    site.faults["enwiki/20240501/enwiki-20240501-page_props.sql.gz"] = [
        lambda head: head,
        answer(403),
    ]
    assert run(warehouse, "wiki", "--senses", "--discard").exit_code == 1
    assert on_disk(warehouse) == ["enwiki-20240501-pagelinks.sql.gz"]
    assert run(warehouse, "wiki", "--senses", "--discard").exit_code == 0
    assert on_disk(warehouse) == []
    assert Manifest.load(warehouse).wiki_tables()["pagelinks"].dumps[0].kept == 1


def test_the_staged_corpus_is_the_default_and_a_second_is_refused_unfetched(warehouse, site):
    for corpus in ("heb", "chi_sim"):
        site.files[f"20200217/{corpus}/totalcounts-1"] = b" \t1900,10,2,1\t"
        site.files[f"20200217/{corpus}/1-00000-of-00001.gz"] = gzip.compress(b"gold\t1900,3,1\n")
    assert run(warehouse, "ngrams", "--corpus", "heb", "--discard").exit_code == 0
    assert "Nothing to fetch" in run(warehouse, "ngrams").stderr
    with pytest.raises(WordtideError, match="one corpus and release"):
        run(warehouse, "ngrams", "--corpus", "chi_sim")
    assert (len(site.fetched()), on_disk(warehouse)) == (1, [])


def test_ratings_go_to_their_own_folder_and_are_never_discarded(make_warehouse, site, monkeypatch):
    digest = ratings.hashlib.sha256(b"cup mug 4.50\n").hexdigest()
    monkeypatch.setattr(ratings, "RATINGS", {"EN-CUPS.txt": (12, digest)})
    site.files["EN-CUPS.txt"] = b"cup\tmug\t4.5\n"
    warehouse = make_warehouse('discard = true\ncontact = "operator@example.org"')
    assert run(warehouse, "ratings").exit_code == run(warehouse, "ratings").exit_code == 0
    assert (warehouse.root / "ratings/EN-CUPS.txt").read_bytes() == site.files["EN-CUPS.txt"]
    ((_, _, headers),) = site.requests
    assert "operator" not in headers["User-Agent"]


def test_wikimedia_is_not_contacted_without_a_contact(warehouse, make_warehouse, site):
    with pytest.raises(WordtideError, match="Set contact"):
        run(make_warehouse(""), *MAY)
    assert site.requests == []
    run(warehouse, *MAY, "--dry-run", "--contact", "me@example.org")
    assert "(me@example.org)" in site.requests[0][2]["User-Agent"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["views", "--from", "2024-05-02", "--to", "2024-05-01"], "is after"),
        ([*MAY, "--contact", "two\nlines"], "--contact must be"),
        (["ngrams", "--corpus", "klingon"], "--corpus must be one of"),
        (["ngrams", "--release", "2010"], "--release must be"),
        (["ngrams", "--release", "2009", "--corpus", "ita"], "has no ita"),
    ],
)
def test_wrong_options_are_refused_before_any_request(warehouse, site, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        run(warehouse, *arguments)
    assert site.requests == []


def test_a_disk_too_small_is_refused_unless_discard_makes_it_fit(warehouse, site, monkeypatch):
    usage = SimpleNamespace(free=4 * len(VIEWS))
    monkeypatch.setattr(estimate, "shutil", SimpleNamespace(disk_usage=lambda path: usage))
    with pytest.raises(WordtideError, match="--discard"):
        run(warehouse, *MAY)
    assert site.fetched() == []
    assert run(warehouse, *MAY, "--discard").exit_code == 0


def test_a_full_disk_ends_the_run(warehouse, site, monkeypatch):
    def fail(draft, target):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(transfer, "move_into_place", fail)
    with pytest.raises(OSError, match="No space"):
        run(warehouse, *MAY)
    assert len(site.fetched()) <= 3


@pytest.mark.parametrize("discard", ["true", "false"])
def test_each_night_fetches_only_the_new_days(warehouse, make_warehouse, site, discard):
    run(warehouse, "views", "--from", "2024-05-01", "--to", "2024-05-01", "--discard")
    site.files[date(2024, 5, 1).strftime(MONTHLY)] = VIEWS
    warehouse = make_warehouse(
        f'contact = "me@example.org"\nviews_from = 2024-05-01\ndiscard = {discard}'
    )
    assert nightly(warehouse) == nightly(warehouse) == []  # 2 June is not published yet
    assert len(site.fetched()) == len(set(site.fetched())) == 32
    site.files[date(2024, 6, 2).strftime(DAILY)] = VIEWS
    assert nightly(warehouse) == []
    assert site.fetched()[32:] == ["pageviews-20240602-user.bz2"]


def test_the_nightly_fetch_is_off_by_default(warehouse, site):
    assert (nightly(warehouse), site.requests) == ([], [])


def test_the_nightly_fetch_returns_its_failures(warehouse, make_warehouse, site):
    site.faults["pageview_complete/2024/2024-06/"] = [answer(503)] * 7
    (failure,) = nightly(make_warehouse('contact = "me@example.org"\nviews_from = 2024-06-01'))
    assert "503" in failure


def test_the_command_is_cheap_to_import():
    heavy = {"httpx", "numpy", "numba", "pyarrow", "polars", "duckdb"}
    code = "import sys, wordtide.cli.download; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert heavy.isdisjoint(loaded)


@pytest.mark.parametrize("obeys_range", [True, False])
def test_whole_files_are_staged_after_drops_and_error_pages(warehouse, site, obeys_range):
    shard, totals = "20200217/heb/1-00000-of-00001.gz", "20200217/heb/totalcounts-1"
    site.files[shard] = gzip.compress(b"gold\t1900,3,1\n" * 500, 0)
    site.files[totals] = b" \t1900,10,2,1\t"
    site.obeys_range = obeys_range
    # The first two replies of each go to the question of its size.
    asking = [answer(503), lambda reply: reply]
    site.faults[shard] = [*asking, drop_after(900), answer(200), drop_after(2000), answer(502)]
    site.faults[totals] = [*asking, answer(200), drop_after(9)]
    assert run(warehouse, "ngrams", "--corpus", "heb", "--discard").exit_code == 0
    assert (site.faults[shard], site.faults[totals], on_disk(warehouse)) == ([], [], [])
    manifest = Manifest.load(warehouse)
    assert tallies(manifest) == {shard: (500, 0, 0), totals: (1, 0, 0)}


def test_discard_keeps_the_files_of_a_wrong_wiki_and_works_once_that_is_corrected(
    warehouse, make_warehouse, site
):
    wrong = make_warehouse('contact = "me@example.org"\n[sources]\nwiki = "eng"')
    result = run(wrong, *MAY, "--discard")
    assert result.exit_code == 1 and "The wiki eng has no line" in result.stderr
    assert "pageviews-20240501-user.bz2" in on_disk(wrong) and len(site.fetched()) <= 3
    (wrong.dumps / may(1)).unlink()
    assert run(make_warehouse(), *MAY, "--discard").exit_code == 0
    assert (len(Manifest.load(warehouse).view_days()), on_disk(warehouse)) == (8, [])


def test_discard_deletes_a_file_that_was_staged_before(warehouse):
    run(warehouse, *MAY), run_ingest(warehouse.root)
    assert (run(warehouse, *MAY, "--discard").exit_code, on_disk(warehouse)) == (0, [])


def test_a_day_that_the_monthly_file_lacks_comes_from_its_daily_file(warehouse, site):
    site.files[date(2024, 5, 1).strftime(MONTHLY)] = VIEWS  # which has the 1st and the 2nd
    for _ in range(3):
        run(warehouse, "views", "--from", "2024-05-01", "--to", "2024-05-03", "--discard")
    assert site.fetched() == ["pageviews-202405-user.bz2", "pageviews-20240503-user.bz2"]


def test_a_run_whose_file_is_gone_gives_way_and_date_chooses_one(warehouse, site):
    for day in ("20240401", "20240420", "20240501"):
        publish_run(site, day, dict.fromkeys(("page", "redirect"), b"rows"))
    del site.files["enwiki/20240501/enwiki-20240501-redirect.sql.gz"]
    result = run(warehouse, "wiki")
    assert result.exit_code == 0 and "The run of 20240501 lists" in result.stderr
    assert run(warehouse, "wiki", "--date", "2024-04-01").exit_code == 0
    assert [name.split("-")[1] for name in site.fetched()] == ["20240420"] * 2 + ["20240401"] * 2
    with pytest.raises(WordtideError, match=r"from 2024-05-01\. Its runs are 20240501, 20240420"):
        run(warehouse, "wiki", "--date", "20240501")


def test_a_contact_must_be_an_address(warehouse, make_warehouse, site):
    with pytest.raises(UsageError, match="--contact must be"):
        run(warehouse, *MAY, "--contact", "me")
    with pytest.raises(WordtideError, match="Set contact"):
        run(make_warehouse('contact = "me"'), *MAY)
    assert site.requests == []


def test_the_language_picks_the_corpus(make_warehouse, site):
    site.files = dict.fromkeys(
        ["20200217/heb/totalcounts-1", "20200217/heb/1-00000-of-00001.gz"], b"x"
    )
    hebrew = make_warehouse('[sources]\nlanguage = "he"')
    assert "20200217/heb/1-" in run(hebrew, "ngrams", "--dry-run").stdout
    with pytest.raises(UsageError, match="no corpus in the language fi"):
        run(make_warehouse('[sources]\nlanguage = "fi"'), "ngrams")
