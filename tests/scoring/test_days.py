"""Which days enter a series, and that outages and changes of source do not join unrelated words."""

import gzip
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from tests import dumps
from tests.dumps import DAYS, build, rows
from tests.operations.world import facts
from wordtide.sources.pageviews.calendar import choose_days, junctions

SETTINGS = '[score]\nmeasures = ["twsr_views"]'
TITLES = ["Ant", "Bee", "Cow", "Doe", "Elk", "Fox"]


def unrelated(days, level=2400):
    random = np.random.default_rng(0)
    noise = random.normal(1, 0.04, (len(TITLES), len(days)))
    return {
        t: dict(zip(days, (level * row).astype(int).tolist(), strict=True))
        for t, row in zip(TITLES, noise, strict=True)
    }


def write_hours(folder, kind, day, lines, hours=range(24)):
    """Each file is named for the end of its hour."""
    folder.mkdir(parents=True, exist_ok=True)
    for hour in hours:
        end = datetime(day.year, day.month, day.day) + timedelta(hours=hour + 1)
        (folder / f"{kind}-{end:%Y%m%d-%H%M%S}.gz").write_bytes(gzip.compress(lines.encode()))


def mean_correlation(db):
    query = """select avg(r) as r from (select corr(a.z, b.z) as r from word_days a join word_days b
        on a.day = b.day and a.word < b.word group by a.word, b.word)"""
    return rows(db, query)[0]["r"]


def test_an_outage_is_left_out_and_does_not_make_series_correlate(tmp_path):
    views, outage = unrelated(DAYS), DAYS[40:44]
    for counts in views.values():
        counts |= {day: counts[day] // 10 for day in outage}
    assert np.corrcoef([list(c.values()) for c in views.values()])[0, 1] > 0.9
    dumps.write_months(tmp_path / "dumps", views)
    db = build(tmp_path, settings=SETTINGS)
    unusable = rows(db, "from days where not is_usable order by day")
    assert [row["day"] for row in unusable] == outage
    assert "total traffic collapsed" in unusable[0]["reason"]
    (row,) = rows(db, "from word_days where word = 'ant' and day = ?", outage[0])
    assert (row["views"], row["z"]) == (views["Ant"][outage[0]], None)
    assert abs(mean_correlation(db)) < 0.15


def test_a_change_of_source_does_not_make_series_correlate(tmp_path):
    earlier = [DAYS[0] - timedelta(n) for n in range(1, 15)]
    counted = unrelated(earlier, 300)
    for day in earlier:
        lines = "".join(f"en {title} {counted[title][day]} 0\n" for title in TITLES)
        write_hours(tmp_path / "dumps", "pageviews", day, lines)
    dumps.write_months(tmp_path / "dumps", unrelated(DAYS[:31]))
    db = build(tmp_path, settings=SETTINGS)
    assert [r["source"] for r in rows(db, "select distinct source from days order by 1")] == [
        "pageview_complete",
        "pageviews",
    ]
    assert (
        rows(db, "from word_days where word = 'ant' and day = ?", earlier[0])[0]["views"]
        == 24 * counted["Ant"][earlier[0]]
    )
    assert abs(mean_correlation(db)) < 0.2


def test_a_short_day_is_scaled_for_z_only_and_a_shorter_one_is_unusable(tmp_path):
    for day, hours, views in zip(DAYS, (24, 20, 19, 24), (10, 10, 10, 16), strict=False):
        write_hours(tmp_path / "dumps", "pageviews", day, f"en Ant {views} 0\n", range(hours))
    db = build(tmp_path, settings=SETTINGS)
    found = rows(db, "from word_days join days using (day) order by day")
    assert [(r["hours"], r["is_usable"], r["views"]) for r in found] == [
        (24, True, 240),
        (20, True, 200),
        (19, False, 190),
        (24, True, 384),
    ]
    assert [r["z"] for r in found] == [
        approx(-(0.5**0.5)),
        approx(-(0.5**0.5)),
        None,
        approx(2**0.5),
    ]


def test_a_day_from_two_sources_is_counted_once(tmp_path):
    views = unrelated(DAYS[:31])
    dumps.write_months(tmp_path / "dumps", views)
    dumps.write_day(tmp_path / "dumps", DAYS[3], {title: views[title][DAYS[3]] for title in TITLES})
    write_hours(tmp_path / "dumps", "pageviews", DAYS[4], "en Ant 7 0\n")
    db = build(tmp_path, settings=SETTINGS)
    assert {r["day"]: r["views"] for r in rows(db, "from word_days where word = 'ant'")} == views[
        "Ant"
    ]
    assert rows(db, "from days where day = ?", DAYS[4])[0]["other_sources"] == ["pageviews"]


def test_a_day_without_mobile_counts_changes_no_other_day_and_is_levelled(tmp_path):
    (folder := tmp_path / "dumps").mkdir()
    views = unrelated(DAYS[:30])
    for day in DAYS[:30]:
        lines = [
            f"en.wikipedia {title} 1 {access} {n} A{n}\n"
            for title, counts in views.items()
            for access, n in (("desktop", counts[day] // 10), ("mobile-web", counts[day]))
        ]
        (folder / f"pageviews-{day:%Y%m%d}-user").write_text("".join(lines))
    query = "select word, day, views from word_days where day > '2020-01-01' order by all"
    before = build(tmp_path, settings=SETTINGS).sql(query).fetchall()
    write_hours(folder, "pagecounts", date(2012, 3, 1), "".join(f"en {t} 10 0\n" for t in TITLES))
    db = build(tmp_path)
    assert db.sql(query).fetchall() == before and min(row[2] for row in before) > 2000
    old = rows(db, "from word_days where day = '2012-03-01'")
    assert [(row["views"], abs(row["z"]) < 1) for row in old] == [(240, True)] * len(TITLES)


def test_a_day_that_a_monthly_file_lacks_is_missing_not_zero(tmp_path):
    dumps.write_months(tmp_path / "dumps", unrelated(DAYS[:14] + DAYS[15:31]))
    db = build(tmp_path, settings=SETTINGS)
    query = "select distinct views, z, hours, total_views from word_days join days using (day)"
    assert db.sql(f"{query} where day = '2021-01-15'").fetchall() == [(None, None, 0, None)]
    for fact in (
        facts(tmp_path, "source")["pageview_complete"],
        facts(tmp_path, "published")["days"],
    ):
        assert (fact.loaded, fact.expected) == (30, 31)


@pytest.mark.parametrize("target", ["Main_Page", "Special:Search", "Ant", "Ant Bee Cow"])
def test_a_day_is_judged_by_its_articles_not_by_a_robots_target(tmp_path, target):
    views = unrelated(DAYS[14:59], level=400_000)
    outage = DAYS[34]  # which the robot hides from the total
    for counts in views.values():
        counts[outage] //= 10
    robot = {day: 400_000 if day > DAYS[48] else 9_000_000 for day in DAYS[14:59]}
    views |= dict.fromkeys(target.split(), robot)
    dumps.write_months(tmp_path / "dumps", views)
    unusable = rows(build(tmp_path, settings=SETTINGS), "from days where not is_usable and hours")
    assert [row["day"] for row in unusable] == [outage]


@pytest.mark.parametrize(("listed", "each", "hours"), [(16, 900, 16), (16, 9, 24), (1, 90_000, 24)])
def test_a_busy_day_lacks_the_hours_that_its_daily_file_has_no_view_in(
    tmp_path, listed, each, hours
):
    (tmp_path / "dumps").mkdir()
    counts = "".join(f"{chr(65 + hour)}{each}" for hour in range(listed))
    line = f"en.wikipedia Ant 1 desktop {listed * each} {counts}\n"
    (tmp_path / "dumps" / "pageviews-20210101-user").write_text(line)
    (day,) = rows(build(tmp_path), "from days")
    assert (day["hours"], day["is_usable"]) == (hours, hours == 24)


def test_an_ez_days_last_hour_joins_it_from_a_file_of_the_other_period(tmp_path):
    (folder := tmp_path / "dumps").mkdir()
    hours = "".join(f"{letter}1" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX")
    month = "".join(f"{chr(65 + day)}{hours}," for day in range(30))
    (folder / "pagecounts-2012-11-views-ge-5").write_text(f"en.z Ant 720 {month}\n")
    for day in ("10-31", "11-30", "12-01"):
        (folder / f"pagecounts-2012-{day}").write_text(f"en.z Ant 24 {hours}\n")
    query = "select distinct hours, views from word_days join days using (day) where day between"
    found = build(tmp_path, settings=SETTINGS).sql(f"{query} '2012-10-31' and '2012-11-30'")
    assert found.fetchall() == [(24, 24)]


def test_new_rules_for_robots_are_levelled_in_a_whole_wiki():
    first = (date(2020, 4, 1) - DAYS[0]).days
    receipt = offered("pageview_complete", first, [1e8] * 28 + [9e7] * 28)
    assert junctions(judged([receipt])) == []
    receipt.dumps = [SimpleNamespace(kept=5_000_000)]
    (junction,) = junctions(judged([receipt]))
    assert junction.step == approx(1 / 0.9, rel=0.01)


def test_wikimedias_bad_dates_are_unusable(tmp_path):
    for day in (22, 23, 27):
        write_hours(tmp_path / "dumps", "pagecounts", date(2011, 12, day), f"en Ant {day} 0\n")
    found = rows(build(tmp_path, settings=SETTINGS), "from days order by day")
    assert [row["is_usable"] for row in found] == [True, False, True]
    assert "Wikimedia's list of bad dates" in found[1]["reason"]


def offered(source, first, totals):
    days = {
        str(DAYS[0] + timedelta(first + n)): {
            "hours": list(range(24)),
            "desktop": int(total * (1 + 0.02 * (n % 3))),
            "mobile": 0,
            "has_mobile": True,
        }
        for n, total in enumerate(totals)
    }
    return SimpleNamespace(id=source, facts={"source": source}, days=days, dumps=[])


def judged(receipts):
    traffic = {u.id: {day: seen["desktop"] for day, seen in u.days.items()} for u in receipts}
    return choose_days(receipts, None, traffic)


@pytest.mark.parametrize(
    ("runs", "unusable"),
    [
        ([(1e6, 60), (1e4, 30)], 30),
        ([(1e6, 60), (1e4, 60), (1e6, 60)], 60),
        ([(1e4, 3), (1e6, 60)], 3),
        ([(1e6, 60), (5e5, 90)], 0),
        ([(1e6, 30), (5e6, 10), (1e6, 10)], 0),
        ([(2e6, 30), (5e6, 35), (2e6, 10)], 0),
    ],
    ids=["at the end", "long", "at the start", "a new level", "after a surge", "after a long one"],
)
def test_outages_are_told_from_changes_of_level(runs, unusable):
    totals = [total for total, days in runs for _ in range(days)]
    days = judged([offered("pageviews", 0, totals)])
    assert [total for total, day in zip(totals, days, strict=True) if day.reason] == [
        1e4
    ] * unusable


@pytest.mark.parametrize(
    "totals",
    [
        range(10, 70, 10),
        range(10, 320, 10),
        [100] * 3 + [50] * 3,
        [10] * 3 + [50] * 3,
        ([100] * 5 + [40] * 2) * 8,
    ],
)
def test_an_extracts_trends_and_steps_are_no_outages(totals):
    assert all(day.is_used for day in judged([offered("pageviews", 0, totals)]))


@pytest.mark.parametrize(("first", "totals"), [(0, [1e6] * 30 + [1e3] + [1e6] * 29), (30, [1e3])])
def test_a_sound_source_serves_a_day_on_which_a_better_one_collapsed(first, totals):
    receipts = [offered("pageviews", 0, [1e6] * 60), offered("pageview_complete", first, totals)]
    days = judged(receipts)
    assert days[30].source == "pageviews" and all(day.is_used for day in days)
