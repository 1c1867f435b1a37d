"""Random dumps, valid, mutated and cut, staged by the kernels and read by their plain twin.

Run as `python -m tests.views.fuzz SEED ROUNDS SECONDS`, with NUMBA_BOUNDSCHECK=1.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import astuple
from pathlib import Path
from unittest.mock import patch

from tests.naive import views as naive
from tests.views.staged import fates, titles_in, views_in, write
from wordtide.errors import DamagedDump
from wordtide.sources.lines import LineCounts
from wordtide.sources.pageviews import reading, runs, staging
from wordtide.sources.pageviews.staging import stage_day, stage_period

WORDS = "a b Z _ 1 23 é ß ı ɐ ǆ 中 𐐨 - # null desktop List_of_"
PIECES = [
    *WORDS.encode().split(),
    *b'% %2 %20 %25 %41 %c3%a9 %E9 %00 %0A %ED%A0%80 %C0%80 %F4%90%80%80 " \\" \\ \\\\'.split(),
    *(b" ", b"\xff", b"\t", b"x" * 7, b"x" * 31, b"y" * 62, b"z" * 250),
]
WIKIS = ["en", "mt", "x", "zh-min-nan", "simple", "zh-classical"]
PERIODS = [
    "pagecounts-2012-03-01",
    "pagecounts-2013-02-views-ge-5",
    "pagecounts-2016-01-views-ge-5",
    "pageviews-20130101-user",
    "pageviews-20240229-user",
    "pageviews-201504-user",
    "pageviews-202303-user",
]
NOISE = b' \n\r\0#,*?%"\\0919AXY_`@.\xc3\xff'


def title(rng):
    text = b"".join(rng.choices(PIECES[: rng.choice([3, 12, 99])], k=rng.randrange(6)))
    return b'"%s"' % text if rng.random() < 0.1 else text


def count(rng):
    return rng.randrange(10 ** rng.choice([1, 1, 1, 3, 10]))


def lettered(rng, letters, unknown=0.0):
    counts = {
        letter: count(rng) for letter in sorted(rng.sample(range(letters), rng.randint(1, 9)))
    }
    text = "".join(
        f"{chr(65 + k)}{'?' if rng.random() < unknown else n}" for k, n in counts.items()
    )
    return sum(counts.values()), text


def fields(rng, dump):
    if dump.source == "pageview_complete":
        days = naive.day_count(dump.day, True)
        total, text = lettered(rng, days if dump.period == "month" else 24)
        access = rng.choice(["desktop", "mobile-web", "mobile-app"])
        return f"{rng.choice(['', 'null ', '62027 '])}{access} {total} {text}"
    if dump.source != "pagecounts-ez":
        return f"{count(rng)} {count(rng)}"
    if dump.period != "month":
        return "{} {}".format(*lettered(rng, 24, 0.003))
    days = sorted(rng.sample(range(naive.day_count(dump.day, True)), 3))
    parts = {day: (0, "*?") if rng.random() < 0.003 else lettered(rng, 24, 0.003) for day in days}
    text = "".join(f"{chr(65 + day)}{part[1]}," for day, part in parts.items())
    return f"{sum(part[0] for part in parts.values())} {text}"


def content(rng, dump, wiki):
    own = {"pageview_complete": ".wikipedia", "pagecounts-ez": ".z"}.get(dump.source, "")
    suffixes = [own] * 6 + ["", ".m", ".zero", ".m.d", ".mw", "2", ".z", ".wikipediax"]
    lines = [
        b"%s %s %s\n" % (code.encode(), title(rng), fields(rng, dump).encode())
        for _ in range(rng.choice([1, 5, 60, 400]))
        for code in [rng.choice([wiki, wiki, wiki, "de", wiki[:-1]]) + rng.choice(suffixes)]
    ]
    if rng.random() < 0.5:  # as in real files, where other wikis' lines come in runs
        lines.sort()
    if rng.random() < 0.1:
        kind = rng.choice([b"hour", b"day"])
        place = rng.choice([0, rng.randrange(len(lines))])
        lines.insert(place, b"# In this file data are missing for %s(s): 0, 5, 30 !\n" % kind)
    data = bytearray(b"".join(lines))
    for _ in range(rng.choice([0, 0, 3, 20, 60])):
        at = rng.randrange(len(data))
        data[at : at + rng.randrange(3)] = rng.choices(NOISE, k=rng.choice([0, 1, 1, 2]))
        data = data or bytearray(b"\n")
    return bytes(data[: rng.randint(1, len(data))] if rng.random() < 0.1 else data)


def expected(rng, folder, name, wiki):
    """A new dump, and the twin's reading of it or None if it is damaged."""
    data = content(rng, write(folder, name, b""), wiki)
    dump = write(folder, name + rng.choice(["", "", ".gz"]), data)
    span = dump.day, dump.period == "month"
    plain = naive.read(data, dump.source, *span, wiki)
    try:
        LineCounts(**plain.lines, lines=plain.lines.total()).check()
    except DamagedDump:
        return dump, None
    return dump, plain if data.endswith(b"\n") else None


def check_period(rng, folder, wiki, memory):
    dump, plain = expected(rng, folder, rng.choice(PERIODS), wiki)
    try:
        summary = stage_period(dump, folder / "staged", wiki, memory)
    except DamagedDump:
        assert plain is None
        return
    assert plain is not None
    assert fates(summary.lines[dump.name]) == fates(LineCounts(**plain.lines))
    assert summary.lines[dump.name].lines == plain.lines.total()
    assert views_in(folder / "staged") == plain.views
    assert titles_in(folder / "staged") == sorted({key[0] for key in plain.views})
    days = naive.period_days(plain, dump.source, dump.day, dump.period == "month")
    assert {day: astuple(coverage) for day, coverage in summary.days.items()} == days


def check_day(rng, folder, wiki, memory):
    prefix, views, earlier = rng.choice(["pagecounts", "pageviews"]), Counter(), None
    for hours in ((1, 2, 3), (4, 5)):
        files = dict(expected(rng, folder, f"{prefix}-20150601-0{h}0000", wiki) for h in hours)
        target = folder / f"staged{hours[0]}"
        summary = stage_day(list(files), earlier, target, wiki, memory)
        sound = {dump.name: plain for dump, plain in files.items() if plain}
        assert set(summary.damaged) == {dump.name for dump in files} - set(sound)
        assert {name: fates(lines) for name, lines in summary.lines.items()} == {
            name: fates(LineCounts(**plain.lines)) for name, plain in sound.items()
        }
        if sound:
            new = sum((plain.views for plain in sound.values()), Counter())
            (coverage,) = summary.days.values()
            assert coverage.desktop + coverage.mobile == new.total()
            views, earlier = views + new, target
            assert views_in(target) == views
            assert titles_in(target) == sorted({key[0] for key in views})


def run(seed, rounds, seconds):
    """Returns the number of rounds made: at least `rounds`, and more until the time is up."""
    deadline, done = time.monotonic() + seconds, 0
    with tempfile.TemporaryDirectory() as scratch:
        while done < rounds or time.monotonic() < deadline:
            rng = random.Random(f"{seed}/{done}")
            # Tiny buffers put every boundary within reach of a small file.
            sizes = {
                "_BLOCK_BYTES": rng.choice([300, 1 << 20]),
                "_BATCH_RECORDS": rng.choice([7, 1 << 14]),
                "_BATCH_WORDS": rng.choice([200, 1 << 17]),
            }
            check = rng.choice([check_day, check_period, check_period])
            try:
                with (
                    patch.multiple(reading, **sizes),
                    patch.object(runs, "MERGE_RECORDS", rng.choice([3, 1 << 11])),
                    patch.object(staging, "group_size", return_value=rng.choice([5, 1 << 13])),
                ):
                    check(rng, Path(scratch), rng.choice(WIKIS), rng.choice([8000, 1 << 22]))
            except Exception as error:
                error.add_note(f"seed {seed}, round {done}")
                raise
            done += 1
    return done


if __name__ == "__main__":
    print(run(*map(int, sys.argv[1:])))
