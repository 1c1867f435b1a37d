"""A small corpus whose answers are known by construction."""

import json

import numpy as np
from typer.testing import CliRunner

from tests import dumps
from tests.dumps import DAYS, YEARS, wobbling
from wordtide.cli.app import app

TOPICS = [
    ["gold", "silver", "coin", "coins"],
    ["navy", "army", "fleet", "ship", "ships"],
    ["rain", "cloud", "storm"],
    ["lift", "elevator", "stairs"],
    ["acid", "ozone", "smog"],
]
LETTERS = "bcdfghklmnp"
FILLERS = [[f"{a}{b}x"] for a in LETTERS for b in "aeiou"]
WORDS = [word for topic in TOPICS + FILLERS for word in topic]


def _unigrams():
    counts = wobbling(TOPICS + FILLERS, YEARS)
    # "mouse" moves with the weather until 1950, and then with money.
    counts["mouse"] = {y: counts["rain" if y < 1950 else "gold"][y] + y % 3 for y in YEARS}
    counts["steady"] = dict.fromkeys(YEARS, 300)
    counts["xslt"] = {year: count // 40 for year, count in counts["navy"].items()}
    return counts


def _bigrams():
    random = np.random.default_rng(1)
    counts = {
        f"{a} {b}": {int(year): int(random.integers(1, 30)) for year in random.choice(YEARS, 12)}
        for topic in TOPICS[:3]
        for a in topic
        for b in topic
        if a != b
    }
    counts["lift elevator"] = dict.fromkeys(range(1900, 1940), 2)
    counts["elevator lift"] = dict.fromkeys(range(1930, 1970), 3)
    counts["acid rain"] = {year: count // 10 for year, count in UNIGRAMS["ozone"].items()}
    counts["xslt navy"] = {1991: 4, 1999: 2}
    return counts


UNIGRAMS = _unigrams()
BIGRAMS = _bigrams()
# The last two topics have no articles.
VIEWS = wobbling([[w.title() for w in t] for t in [*TOPICS[:3], *FILLERS[:40], ["xslt"]]], DAYS, 2)
# All but xslt, the rarest.
LEXICON = sorted(set(UNIGRAMS) - {"xslt"})
SETTINGS = f"[lexicon]\nsize = {len(LEXICON)}\nneighbours = 5\n"


def write_dumps(folder):
    dumps.write_totals(folder)
    dumps.write_ngrams(folder, UNIGRAMS)
    dumps.write_ngrams(folder, BIGRAMS, n=2)
    dumps.write_months(folder, VIEWS)
    return folder


def yearly(word, first=YEARS[0], last=YEARS[-1]):
    counts = (BIGRAMS if " " in word else UNIGRAMS)[word]
    return [counts.get(year, 0) for year in range(first, last + 1)]


def daily(word):
    return list(VIEWS[word.title()].values())


def run(root, *arguments):
    """A command's output. Its errors are raised."""
    arguments = [*map(str, arguments), "--warehouse", str(root)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def ask(root, *arguments):
    return json.loads(run(root, *arguments, "--format", "json").stdout)
