import hashlib
import json
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from tests.download.site import answer
from tests.shared import DATA, needs_data
from wordtide.errors import UsageError
from wordtide.sources.formats import recognise
from wordtide.sources.mediawiki.download import plan_wiki
from wordtide.sources.mediawiki.names import WIKI_TABLES
from wordtide.sources.ngrams.download import PREFIXES_2012, Corpus, plan_ngrams
from wordtide.sources.pageviews.download import plan_views
from wordtide.sources.web.client import DownloadError
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.listing import Entry, parse_listing
from wordtide.terms.corpora import CORPORA

TODAY = date(2024, 6, 15)
DAILY = "pageview_complete/%Y/%Y-%m/pageviews-%Y%m%d-user.bz2"
MONTHLY = "pageview_complete/monthly/%Y/%Y-%m/pageviews-%Y%m-user.bz2"
EZ_DAILY = "pagecounts-ez/merged/%Y/%Y-%m/pagecounts-%Y-%m-%d.bz2"
EZ_MONTHLY = "pagecounts-ez/merged/pagecounts-%Y-%m-views-ge-5.bz2"
RAW = "pagecounts-raw/%Y/%Y-%m/pagecounts-%Y%m%d-%H%M%S.gz"
HOURLY = "pageviews/%Y/%Y-%m/pageviews-%Y%m%d-%H%M%S.gz"


def publish(site, pattern, first, days, size=10):
    for hour in range(24 * days):
        stamp = datetime.fromisoformat(first) + timedelta(hours=hour)
        site.files[stamp.strftime(pattern)] = bytes(size)


def names(plan):
    return [remote.path.name for remote in plan.remotes]


@pytest.fixture
def views(site, client):
    def plan(first, last, held=None, **options):
        days = date.fromisoformat(first), date.fromisoformat(last)
        return plan_views(client, site.url, *days, held or Holdings(), TODAY, **options)

    return plan


def test_a_monthly_file_is_chosen_only_where_it_is_smaller(site, views):
    publish(site, DAILY, "2024-01-01", 91)
    publish(site, MONTHLY, "2024-01-01", 91, size=75)
    plan = views("2024-01-30", "2024-03-08")
    assert [(remote.path.name, remote.size) for remote in plan.remotes] == [
        ("pageviews-20240130-user.bz2", 10),
        ("pageviews-20240131-user.bz2", 10),
        ("pageviews-202402-user.bz2", 75),
        ("pageviews-202403-user.bz2", 75),
    ]


def test_a_monthly_file_can_be_barred_from_repeating_days(site, views):
    publish(site, DAILY, "2024-01-01", 60)
    publish(site, MONTHLY, "2024-01-01", 60, size=75)
    held = Holdings(days={date(2024, 1, 1)})
    chosen = names(views("2024-01-01", "2024-02-29", held, is_nightly=True))
    january = [f"pageviews-202401{day:02}-user.bz2" for day in range(2, 32)]
    assert chosen == [*january, "pageviews-202402-user.bz2"]


def test_a_damaged_monthly_file_gives_way_to_daily_ones(site, views):
    publish(site, DAILY, "2024-01-01", 31)
    publish(site, MONTHLY, "2024-01-01", 31, size=1)
    held = Holdings(damaged={"pageviews-202401-user"})
    assert names(views("2024-01-05", "2024-01-05", held)) == ["pageviews-20240105-user.bz2"]


def test_an_ez_day_needs_the_next_days_file_but_a_month_does_not(site, views):
    publish(site, EZ_DAILY, "2012-10-01", 100)
    publish(site, EZ_MONTHLY, "2012-10-01", 100, size=75)
    publish(site, DAILY, "2012-10-01", 100, size=20)
    assert names(views("2012-10-31", "2012-11-30")) == [
        "pagecounts-2012-10-31.bz2",
        "pagecounts-2012-11-views-ge-5.bz2",
    ]
    assert names(views("2012-11-30", "2012-11-30")) == [
        "pagecounts-2012-11-30.bz2",
        "pagecounts-2012-12-01.bz2",
    ]
    assert names(views("2012-11-01", "2012-11-20")) == ["pagecounts-2012-11-views-ge-5.bz2"]


def test_ez_is_not_used_once_its_definition_is_in_doubt(site, views):
    publish(site, EZ_DAILY, "2016-01-01", 2, size=1)
    publish(site, DAILY, "2016-01-01", 2)
    assert names(views("2016-01-01", "2016-01-01")) == ["pageviews-20160101-user.bz2"]


def test_a_day_of_hours_ends_with_the_next_midnight_and_has_each_hour_once(site, views):
    publish(site, RAW, "2008-12-30", 4)
    folder = "pagecounts-raw/2008/2008-12/"
    odd = "pagecounts-20081231-050001.gz"
    del site.files[f"{folder}pagecounts-20081231-050000.gz"]
    for name in (odd, "pagecounts-20081231-235959.gz", "pagecounts-20081231-112221.tmp"):
        site.files[folder + name] = b"odd"
    site.files[f"{folder}md5sums.txt"] = f"{'a' * 32}  {odd}\n".encode()
    plan = views("2008-12-31", "2008-12-31")
    assert [remote.dump.start for remote in plan.remotes] == [
        datetime(2008, 12, 31, hour) for hour in range(24)
    ]
    assert str(plan.remotes[-1].path) == "pagecounts-raw/2009/2009-01/pagecounts-20090101-000000.gz"
    assert (names(plan)[4], plan.remotes[4].checksum.digest) == (odd, "a" * 32)

    held = Holdings(damaged={"pagecounts-20090101-000000"})
    assert names(views("2008-12-31", "2008-12-31", held))[-1] == "pagecounts-20081231-235959.gz"


def test_hourly_files_fill_an_old_gap_but_a_recent_day_waits_for_its_daily_file(site, views):
    publish(site, HOURLY, "2024-06-01", 15)
    publish(site, DAILY, "2024-06-02", 11)
    plan = views("2024-06-01", "2024-06-20")
    assert Counter(remote.path.parts[0] for remote in plan.remotes) == {
        "pageviews": 24,
        "pageview_complete": 11,
    }
    assert plan.notes[0] == "Not published: 2024-06-13 to 2024-06-14."


def test_an_error_page_is_not_taken_for_an_empty_listing(site, views):
    publish(site, DAILY, "2024-01-01", 1)
    site.faults["pageview_complete/2024/2024-01/"] = [answer(200), answer(503)]
    assert names(views("2024-01-01", "2024-01-01")) == ["pageviews-20240101-user.bz2"]


def test_a_wrong_address_is_not_taken_for_unpublished_days(views):
    with pytest.raises(DownloadError, match="views_url"):
        views("2024-06-14", "2024-06-14")


def test_a_listing_yields_plain_names_only():
    good = "pagecounts-20130101-000000.gz"
    bad = [f"../{good}", f"/{good}", f"a/{good}", f"..%2F{good}", f"..\\{good}", "..", "../"]
    page = "".join(f'<li><a href="{name}">x</a>, size 77M</li>\n' for name in [good, *bad])
    assert parse_listing(page) == {good: Entry(rough_size=77 << 20)}


@needs_data
def test_every_real_hour_is_planned_once(site, views):
    real = (DATA / "raw/pagecounts-raw/file-names-2007-2013.txt").read_text().split()
    real = [name for name in real if name[11:15] in ("2008", "2009")]
    for name in real:
        site.files[f"pagecounts-raw/{name[11:15]}/{name[11:15]}-{name[15:17]}/{name}"] = b""
    plan = views("2008-10-01", "2009-11-30")
    hours = {dump.start for name in real if (dump := recognise(Path(name)))}
    wanted = [hour for hour in hours if datetime(2008, 10, 1) <= hour < datetime(2009, 12, 1)]
    assert [remote.dump.start for remote in plan.remotes] == sorted(wanted)
    assert plan.notes == ["Not published: 2009-09-22 to 2009-09-29, 2009-10-15."]


@pytest.mark.parametrize("release", [2009, 2012, 2020])
def test_ingest_recognises_every_ngram_file_as_what_was_asked_for(site, release):
    for name in set(CORPORA) - {"ita" if release == 2009 else "eng-1M"}:
        corpus = Corpus(site.url, release, name)
        assert (corpus.totals().dump.release, corpus.totals().dump.corpus) == (release, name)
        for n in (1, 2):
            last = corpus.shard_names(n)[-1]
            dump = corpus.shard(n, last).dump
            assert (dump.release, dump.corpus, dump.n, dump.shard) == (release, name, n, last)


def test_2020_shards_can_be_chosen_and_have_sizes(site, client):
    paths = ["20200217/eng/totalcounts-1", "20200217/eng/2-00097-of-00589.gz"]
    site.files = dict.fromkeys(paths, b"12345")
    plan = plan_ngrams(client, Corpus(site.url, 2020, "eng"), [2], ["00097"], Holdings())
    assert [(remote.url, remote.size) for remote in plan.remotes] == [
        (site.url + path, 5) for path in paths
    ]
    with pytest.raises(DownloadError, match="2-00000-of-00589"):
        plan_ngrams(client, Corpus(site.url, 2020, "eng"), [2], ["0", "97"], Holdings())
    with pytest.raises(UsageError, match="0 to 23"):
        plan_ngrams(client, Corpus(site.url, 2020, "eng"), [1], ["24"], Holdings())


def test_2012_prefixes_that_a_corpus_lacks_are_noted(site, client):
    assert (len(PREFIXES_2012[1]), len(PREFIXES_2012[2])) == (39, 724)
    ends = ["totalcounts-20120701.txt", "1gram-20120701-a.gz", "1gram-20120701-other.gz"]
    site.files = {f"googlebooks-chi-sim-all-{end}": b"x" for end in ends}
    plan = plan_ngrams(client, Corpus(site.url, 2012, "chi_sim"), [1], [], Holdings())
    assert names(plan) == list(site.files)
    assert plan.notes == ["37 prefixes have no 1-gram shard on the server."]


def test_2009_shards_are_counted_on_the_server(site, client):
    ends = ["totalcounts-20090715.txt", *(f"1gram-20090715-{i}.csv.zip" for i in range(3))]
    site.files = {f"googlebooks-eng-1M-{end}": b"x" for end in ends}
    plan = plan_ngrams(client, Corpus(site.url, 2009, "eng-1M"), [1], [], Holdings())
    assert names(plan) == list(site.files)


def publish_run(site, run, bodies, unfinished=()):
    jobs = {}
    for table, body in bodies.items():
        name = f"enwiki-{run}-{table}.sql.gz"
        site.files[f"enwiki/{run}/{name}"] = body
        file = {"size": len(body), "sha1": hashlib.sha1(body).hexdigest()}
        status = "in-progress" if table in unfinished else "done"
        jobs[f"{table}table"] = {"status": status, "files": {name: file}}
    site.files[f"enwiki/{run}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()


def test_wiki_tables_come_from_the_latest_run_that_finished_them_all(site, client):
    bodies = dict.fromkeys(WIKI_TABLES, b"rows")
    publish_run(site, "20240501", bodies)
    publish_run(site, "20240520", bodies, unfinished=["pagelinks"])
    site.files["enwiki/20240601/index.html"] = b"just begun"
    site.faults["enwiki/20240520/dumpstatus.json"] = [answer(200)]
    redirects = plan_wiki(client, site.url, Holdings(), with_senses=False)
    assert names(redirects) == ["enwiki-20240520-page.sql.gz", "enwiki-20240520-redirect.sql.gz"]
    assert redirects.remotes[0].checksum.digest == hashlib.sha1(b"rows").hexdigest()
    senses = plan_wiki(client, site.url, Holdings(), with_senses=True)
    assert names(senses) == [f"enwiki-20240501-{table}.sql.gz" for table in WIKI_TABLES]
    with pytest.raises(DownloadError, match="be_x_oldwiki/ has no finished dump"):
        plan_wiki(client, site.url, Holdings(wiki="be-tarask"), with_senses=False)
    with pytest.raises(DownloadError, match="zh_yuewiki/ has no finished dump"):
        plan_wiki(client, site.url, Holdings(wiki="zh-yue"), with_senses=False)
