"""The nightly run, and what `status` says of a warehouse."""

import json
from datetime import UTC, date, datetime

import pytest

from tests.download.site import Site
from tests.dumps import DAYS
from tests.operations import world
from tests.operations.processes import wordtide
from tests.operations.world import SETTINGS, facts, published, tables
from wordtide.build.nightly import nightly
from wordtide.build.status import StatusRow, problems
from wordtide.errors import WordtideError
from wordtide.ingest import download as stage
from wordtide.system.progress import Progress
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.runs import recorded, utc_now

ON_SITE = "pageview_complete/2021/2021-02/pageviews-20210201-user.bz2"


def test_a_bad_dump_fails_one_night_and_holds_back_nothing(built, grown_tables):
    world.write_new_day(built / "dumps")
    bad = world.cut_short(world.write_new_day(built / "dumps", 1)).name
    result = wordtide(built, "nightly")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{bad} is damaged" in result.stderr
    assert not set(result.stderr) & set("\x1b\r")
    assert tables(built) == grown_tables

    rows = json.loads(wordtide(built, "status", "--format", "json").stdout)
    found = {(row["kind"], row["name"]): row for row in rows}
    assert found["run", "nightly"]["state"] == "partial"
    assert found["run", "nightly"]["seconds"] > found["step", "Writing the database"]["seconds"] > 0
    assert bad in found["failure", "nightly"]["detail"]
    assert found["damaged", bad]["state"] == "dump"
    assert found["build", published(built).name]["state"] == "current"
    days, years = found["published", "days"], found["published", "years"]
    assert (days["first"], days["last"], days["loaded"]) == ("2021-01-01", "2021-02-01", 32)
    assert (years["first"], years["last"]) == ("1900", "1999")

    result = wordtide(built, "nightly")
    assert result.returncode == 0
    assert f"{bad} is still damaged" in result.stderr
    assert facts(built, "run")["nightly"].state == "ok"


@pytest.fixture
def site(built, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(stage, "utc_today", lambda: date(2021, 2, 2))
    with Site() as running:
        download = f'views_url = "{running.url}"\nviews_from = 2021-01-01\ndiscard = true\n'
        (built / "settings.toml").write_text(f"{SETTINGS}[download]\n{download}")
        yield running


def test_a_night_downloads_the_new_day_and_publishes_it(built, site, tmp_path, grown_tables):
    site.files[ON_SITE] = world.write_new_day(tmp_path).read_bytes()
    with (built / "settings.toml").open("a") as settings:
        settings.write('contact = "operator@example.org"')
    first, second = (nightly(Warehouse(built), Progress()) for _ in range(2))
    assert (first.outcome, first.published) == ("ok", published(built).name)
    assert (second.outcome, second.published) == ("ok", None)
    assert site.fetched() == ["pageviews-20210201-user.bz2"]
    assert tables(built) == grown_tables


def test_a_failed_download_does_not_hold_back_what_is_here(built, site):
    (built / "vocabularies" / "mine.txt").write_text("gold\ncat")
    run = nightly(Warehouse(built), Progress())
    assert (run.outcome, run.published) == ("partial", published(built).name)
    assert "Set contact" in run.failures[0]


@pytest.mark.parametrize("file", ["settings.toml", "vocabularies/top.txt"])
def test_status_keeps_the_message_of_a_failed_run(built, file):
    (built / file).write_text("mistake")
    with pytest.raises(WordtideError):
        nightly(Warehouse(built), Progress())
    run, (build,) = facts(built, "run")["nightly"], facts(built, "build").values()
    assert (run.state, build.state) == ("failed", "stale")
    assert file in run.detail


def test_status_answers_during_a_run(built):
    with recorded(Warehouse(built), "score", Progress()):
        assert facts(built, "run")["score"].state == "running"
    assert facts(built, "run")["score"].state == "ok"


def test_status_shows_each_source_out_of_what_there_is(built):
    world.write_new_day(built / "dumps", 2)
    world.write_hours(built / "dumps", "2012-10-29", range(25))
    world.run_ingest(built)
    assert {name: fact[2:7] for name, fact in facts(built, "source").items()} == {
        "1grams": ("complete", 1, 1, None, None),
        "2grams": ("partial", 1, 2, None, None),
        "totals": ("complete", 1, 1, None, None),
        "pagecounts-raw": ("partial", 2, 2, "2012-10-29", "2012-10-30"),
        "pageview_complete": ("partial", 32, 34, "2021-01-01", str(DAYS[33])),
    }
    assert facts(built, "build")[published(built).name].state == "stale"
    assert facts(built, "published")["days"].last == "2021-01-31"


def test_status_says_what_is_missing_before_the_first_build(tmp_path):
    world.write_unigrams(tmp_path / "dumps")
    world.run_ingest(tmp_path)
    missing = {name for name, fact in facts(tmp_path, "source").items() if fact.state == "missing"}
    assert missing == {"2grams", "totals", "views"}
    assert facts(tmp_path, "build")["none"].state == "missing"


def test_a_check_fails_on_old_views_a_stale_build_and_a_failed_run(built):
    def check(*options):
        result = wordtide(built, "status", *options)
        assert "pageview_complete" in result.stdout and result.returncode == bool(result.stderr)
        return result.stderr

    age = (datetime.now(UTC).date() - DAYS[30]).days
    assert check() == check("--check", "--max-age", str(age + 1)) == ""
    assert "The newest page views are" in check("--check")
    assert "The newest page views are" in check("--max-age", str(age - 1))
    (built / "vocabularies" / "top.txt").write_text("gold")
    assert wordtide(built, "score").returncode == 1
    found = check("--max-age", "99999")
    assert "The build is stale" in found and "The last score ended as failed" in found


def test_a_check_fails_when_runs_have_stopped():
    run = StatusRow("run", "nightly", "ok", first="2021-01-01T06:30:00Z")
    assert "The last run began" in problems([run], 8)[0]
    assert problems([run._replace(first=utc_now())], 8) == []
