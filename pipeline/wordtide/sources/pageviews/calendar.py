"""Which source serves each day, whether the day is usable, and where sources step."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

import numpy as np

from wordtide.timeline import Junction, Timeline
from wordtide.warehouse.arrays import Array
from wordtide.warehouse.manifest import Receipt

# By receipt and ISO date, the views of the articles, as derive/day_traffic counts them.
Traffic = Mapping[str, Mapping[str, int]]

MIN_HOURS = 20
# Best first, among sources that cover a day equally well.
_PREFERRED = (
    "pageview_complete",
    "pageviews",
    "pagecounts-all-sites",
    "pagecounts-ez",
    "pagecounts-raw",
)
# From BAD_DATES.csv and its README in wikimedia/analytics-aggregator-data. Ends are inclusive.
BAD_DATES = (
    ("2008-03-03", "2008-03-04", "counts too low"),
    ("2008-09-30", "2008-09-30", "counts too low"),
    ("2008-10-21", "2008-10-22", "files missing"),
    ("2009-10-14", "2009-10-16", "files missing"),
    ("2009-11-18", "2010-07-26", "unreliable throughout"),
    ("2011-01-04", "2011-01-04", "files missing"),
    ("2011-06-14", "2011-06-14", "files missing"),
    ("2011-12-23", "2011-12-26", "counts too low"),
    ("2013-07-23", "2013-07-24", "files missing"),
    ("2014-01-05", "2014-01-05", "counts too low"),
    ("2014-01-06", "2014-01-06", "files missing"),
    ("2014-08-24", "2014-08-27", "messages lost"),
    ("2014-08-28", "2014-08-28", "files missing"),
)
# From each of these days, Wikimedia has counted more traffic as automated, and less as users'.
NEW_ROBOT_RULES = ("2020-04-29", "2025-03-20")
# That step is under a tenth. In an extract, it cannot be told from the news of its few articles.
WHOLE_WIKI_LINES = 10_000
# A whole wiki's traffic varies by about a fifth through the week and over holidays.
COLLAPSE_SHARE = 0.6
# Below this many a day, the views may be an extract's, with trends and steps of its own. A drop
# must then be deeper, and deeper still if no recovery confirms it.
WHOLE_WIKI_VIEWS = 1e6
SMALL_COLLAPSE_SHARE = 1 / 3
LAST_DAYS_SHARE = 0.15
# No lasting change, and no difference between sources, takes traffic this low.
FLOOR_SHARE = 0.05
# A handful of articles varies far more, so a drop must also be this many of their deviations.
COLLAPSE_DEVIATIONS = 5
NEARBY_DAYS = 28
MEMORY_DAYS = 112
MIN_NEARBY_DAYS = 3
MIN_STEP = 0.05


@dataclass
class Day:
    day: str
    source: str
    hours: int
    has_mobile: bool
    views: int  # of the whole wiki; with none, the day is missing
    mobile: int
    traffic: int
    receipts: list[str]
    other_sources: list[str]
    is_in_window: bool = True
    reason: str | None = None  # why it is unusable
    regime: int = 0  # days that count views in the same way share a number

    @property
    def is_used(self) -> bool:
        return self.is_in_window and self.reason is None

    @property
    def scale(self) -> float:
        return 24 / self.hours


def choose_days(
    receipts: Sequence[Receipt], window: tuple[date, date] | None, traffic: Traffic
) -> list[Day]:
    offers = _offers(receipts, traffic)
    is_whole = any(dump.kept >= WHOLE_WIKI_LINES for receipt in receipts for dump in receipt.dumps)
    new_rules = NEW_ROBOT_RULES if is_whole else ()
    # A source changed its way of counting when its mobile counts arrived, if they ever did.
    with_mobile = {offer.source for rivals in offers.values() for offer in rivals if offer.mobile}

    def regime_of(day: Day) -> tuple[str, bool, int]:
        has_mobile = day.has_mobile and day.source in with_mobile
        return day.source, has_mobile, bisect_right(new_rules, day.day)

    regimes: dict[tuple[str, bool, int], list[Day]] = defaultdict(list)
    for _, rivals in sorted(offers.items()):
        for offer in rivals:
            offer.is_in_window = not window or str(window[0]) <= offer.day <= str(window[1])
            offer.reason = _fault(offer)
            if offer.reason is None:
                regimes[regime_of(offer)].append(offer)
    for same in regimes.values():
        _mark_collapses(same)
    for same in regimes.values():
        if len(same) <= MIN_NEARBY_DAYS:
            _mark_lone_collapses(
                same, [d for each in regimes.values() if each is not same for d in each]
            )
    days = [_best(rivals) for _, rivals in sorted(offers.items())]
    sizes = Counter(regime_of(day) for day in days if day.is_used)
    for number, (regime, _) in enumerate(sizes.most_common()):
        for day in regimes[regime]:
            day.regime = number
    return days


def _offers(receipts: Iterable[Receipt], traffic: Traffic) -> dict[str, list[Day]]:
    """An ez day comes from two files, because ez days start an hour early.

    Files of one source that hold the same hours, as a daily and a monthly one do, hold the same
    views. So they compete, and are never added.
    """
    pieces: dict[tuple[str, str], list[Receipt]] = defaultdict(list)
    for receipt in receipts:
        for day, seen in receipt.days.items():
            if seen["hours"]:
                pieces[day, receipt.facts["source"]].append(receipt)
    by_day: dict[str, list[Day]] = defaultdict(list)
    for (day, source), same in sorted(pieces.items()):
        joined: list[tuple[set[int], Day]] = []
        # The fullest first, and of two alike the daily file, which omits no title.
        same.sort(key=lambda u: (-len(u.days[day]["hours"]), u.facts.get("is_monthly", False)))
        for receipt in same:
            seen = receipt.days[day]
            if not (fitting := [each for each in joined if each[0].isdisjoint(seen["hours"])]):
                fitting = [(set(), Day(day, source, 0, True, 0, 0, 0, [], []))]
                joined += fitting
            hours, offer = fitting[0]
            hours.update(seen["hours"])
            offer.hours = len(hours)
            offer.views += seen["desktop"] + seen["mobile"]
            offer.mobile += seen["mobile"]
            offer.traffic += traffic[receipt.id].get(day, 0)
            offer.has_mobile &= seen["has_mobile"]
            offer.receipts.append(receipt.id)
        by_day[day] += [offer for _, offer in joined]
    return by_day


def _best(offers: list[Day]) -> Day:
    def merit(offer: Day) -> tuple[object, ...]:
        has_views = offer.views > 0
        return (
            offer.reason is None,
            has_views,
            offer.has_mobile,
            offer.hours,
            -_PREFERRED.index(offer.source),
        )

    best = max(offers, key=merit)
    best.other_sources = [offer.source for offer in offers if offer is not best]
    return best


def _fault(day: Day) -> str | None:
    if not day.views:
        return "no views of this wiki"
    if day.hours < MIN_HOURS:
        return f"only {day.hours} of 24 hours"
    for first, last, fault in BAD_DATES:
        if first <= day.day <= last:
            return f"on Wikimedia's list of bad dates: {fault}"
    return None


def _traffic(day: Day) -> float:
    return math.log(max(1, day.traffic) * day.scale)


def _deviation(traffic: Sequence[float]) -> float:
    """A standard deviation that outliers and trends do not inflate."""
    changes = [abs(after - before) for before, after in pairwise(traffic)]
    return median(changes) / 0.954 if changes else 0.0


def _mark_collapses(days: list[Day]) -> None:
    """A day far below the sound days before it is an outage, unless traffic stays down for good."""
    traffic = list(map(_traffic, days))
    sound: list[float] = []
    for place, day in enumerate(days):
        before, after = sound[-MEMORY_DAYS:], traffic[place + 1 : place + 1 + 2 * NEARBY_DAYS]
        if (drop := _collapse(traffic[place], before, after)) is None:
            sound.append(traffic[place])
        else:
            day.reason = _collapsed(drop)


def _collapse(traffic: float, sound: list[float], after: list[float]) -> float | None:
    """How far a day's log traffic is below the days around it, if that is too far."""
    before = sound[-NEARBY_DAYS // 2 :]
    if len(before) >= MIN_NEARBY_DAYS:
        # The end of a surge is no collapse, so the quietest fortnight in memory sets the level.
        ends = range(len(sound), len(before) - 1, -len(before))
        level = min(median(sound[end - len(before) : end]) for end in ends)
        if len(after) >= NEARBY_DAYS // 2 and traffic - level > math.log(FLOOR_SHARE):
            level = min(level, sorted(after)[-MIN_NEARBY_DAYS])
    elif len(nearby := before + after[:NEARBY_DAYS]) >= MIN_NEARBY_DAYS:
        level = min([median(nearby), *before])
    else:
        return None
    share = COLLAPSE_SHARE
    if level < math.log(WHOLE_WIKI_VIEWS):
        recovers = max(after, default=traffic) - traffic > -math.log(SMALL_COLLAPSE_SHARE)
        share = FLOOR_SHARE if not before else SMALL_COLLAPSE_SHARE if recovers else LAST_DAYS_SHARE
    limit = max(-math.log(share), COLLAPSE_DEVIATIONS * _deviation(before + after))
    return level - traffic if level - traffic > limit else None


def _mark_lone_collapses(days: list[Day], others: list[Day]) -> None:
    """A source with too few days to judge itself is held against the other sources' days nearby."""
    for day in days:
        when = date.fromisoformat(day.day)
        nearby = [
            _traffic(other)
            for other in others
            if abs((date.fromisoformat(other.day) - when).days) <= NEARBY_DAYS
        ]
        if len(nearby) >= NEARBY_DAYS // 2:
            drop = median(nearby) - _traffic(day)
            if drop > max(-math.log(FLOOR_SHARE), COLLAPSE_DEVIATIONS * _deviation(nearby)):
                day.reason = _collapsed(drop)


def _collapsed(drop: float) -> str:
    return f"total traffic collapsed to {math.exp(-drop):.0%} of the days nearby"


def timeline_of(days: Sequence[Day]) -> Timeline:
    points = [date.fromisoformat(day.day).toordinal() for day in days]
    exposures, is_in_window = [1 / day.scale for day in days], [day.is_in_window for day in days]
    regimes = [day.regime if day.is_used else None for day in days]
    return Timeline("day", points, exposures, is_in_window, regimes, junctions(days))


def junctions(days: Sequence[Day]) -> list[Junction]:
    """How to bring each regime to the level of the first, nearest regime first."""
    columns = [column for column, day in enumerate(days) if day.is_used]
    used = [days[column] for column in columns]
    places: dict[int, list[int]] = defaultdict(list)
    for place, day in enumerate(used):
        places[day.regime].append(place)
    levelled = places.pop(min(places, default=0), [])
    traffic = list(map(_traffic, used))
    found = []
    while places:
        gaps = _gaps(levelled, len(used))
        regime = min(places, key=lambda regime: min(gaps[place] for place in places[regime]))
        own = sorted(places[regime], key=gaps.__getitem__)[:NEARBY_DAYS]
        nearest = sorted(levelled, key=_gaps(own, len(used)).__getitem__)
        others = [p for p in nearest if used[p].regime == used[nearest[0]].regime][:NEARBY_DAYS]
        sides = [[traffic[place] for place in sorted(side)] for side in (own, others)]
        step = median(sides[1]) - median(sides[0])
        error = 1.25 * max(map(_deviation, sides)) * math.sqrt(1 / len(own) + 1 / len(others))
        is_clear = max(map(len, sides)) > MIN_NEARBY_DAYS and abs(step) > max(MIN_STEP, 3 * error)
        # Where only one side counts mobile views, there is a step however few the days.
        is_clear |= bool(used[own[0]].mobile) != bool(used[others[0]].mobile)
        meets = used[others[0]].regime
        one, other = used[own[0]], used[others[0]]
        if (one.source, one.has_mobile) == (other.source, other.has_mobile):
            own = others = []  # new rules for robots change less than an article's own news does
        own, others = ([columns[place] for place in side] for side in (own, others))
        found.append(Junction(regime, meets, own, others, math.exp(step) if is_clear else 1.0))
        levelled += places.pop(regime)
    return found


def _gaps(places: list[int], count: int) -> Array:
    """How far each place below `count` is from the nearest of `places`."""
    every, known = np.arange(count), np.array([-count, *sorted(places), 2 * count])
    after = np.searchsorted(known, every)
    return np.minimum(known[after] - every, every - known[after - 1])
