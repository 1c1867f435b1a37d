"""A small warehouse with awkward words, gaps in time, rejected lines and uneven signals."""

import gzip
import subprocess
import sys
from datetime import date
from itertools import permutations

from tests import dumps
from wordtide.terms.wikis import title_of

AWKWARD = ["<script>", "</script>", "=cmd", "'", "$x$", "<!--", "@sum", 'a"b', "&lt;b"]
TOPICS = [
    ["gold", "silver", "copper", "iron", "irons", "hard drive"],
    ["war", "peace", "army", "navy", "treaty"],
    ["cat", "dog", "horse", "café", "lonely", "unread"],
    AWKWARD,
]
TERMS = [term for topic in TOPICS for term in topic]
REJECTED = ["</script><script>document.title='run'</script>", "=cmd|' /C calc'!A0", "<!-- \x1b[2J"]
YEARS = [year for year in dumps.YEARS if not 1940 <= year < 1945 and year != 1946]
DAYS = [day for day in dumps.DAYS if day.month != 2]
RATINGS = "gold,silver,9\nwar,peace,8\ncat,dog,8.5\narmy,navy,7\ngold,copper,7.5\n=cmd,$x$,6\n"
RATINGS += "gold,war,1\ncat,navy,2\ndog,iron,0.5\npeace,horse,3\narmy,copper,2.5\ngold,zzz,4\n"


def build_warehouse(root, settings=None, fillers="abcdefgh"):
    """The books lack "unread"; "lonely" has no article. Some years and days are missing."""
    folder, yearly = root / "dumps", dumps.wobbling(TOPICS, YEARS)
    del yearly["unread"]
    bigrams = {"hard drive": yearly.pop("hard drive")}
    yearly |= dumps.wobbling([["hard"], ["drive"]], YEARS, seed=2)
    for topic in TOPICS:
        seen = permutations([term for term in topic if term in yearly], 2)
        for number, (first, second) in enumerate(seen):
            bigrams[f"{first} {second}"] = dict.fromkeys(YEARS[number % 7 * 9 :], 20 + number)
    yearly |= dumps.wobbling([[f"w{a}{b}"] for a in fillers for b in "klmnopqr"], YEARS, seed=3)
    shard = dumps.write_ngrams(folder, yearly)
    lines = gzip.decompress(shard.read_bytes()) + "\n".join([*REJECTED, ""]).encode()
    shard.write_bytes(gzip.compress(lines))
    dumps.write_ngrams(folder, bigrams, n=2)
    dumps.write_totals(folder, dict.fromkeys(YEARS, dumps.TOTAL))
    daily = dumps.wobbling(TOPICS, DAYS, seed=1)
    del daily["lonely"]
    dumps.write_months(folder, {title_of(term, "en"): days for term, days in daily.items()})
    write_hours(folder, date(2021, 4, 1), 22)
    write_hours(folder, date(2021, 4, 2), 3)
    dumps.build(root, settings=settings, vocabularies={"mine": TERMS}).close()
    (root / "ratings.csv").write_text(RATINGS)
    return root


def write_hours(folder, day, hours):
    for hour in range(hours):
        lines = "".join(f"en {title} {30 + hour} 0\n" for title in ("Cat", "Gold", "Silver", "War"))
        path = folder / f"pageviews-{day:%Y%m%d}-{hour:02}0000.gz"
        path.write_bytes(gzip.compress(lines.encode()))


def wordtide(*arguments, before="", **options):
    """Run the command in a process of its own, after the Python in `before`."""
    code = f"{before}\nfrom wordtide.cli.main import main; main()"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)
