"""Time and memory as each of bigrams, days and words grows tenfold; and the cost of a night."""

import json
import shutil

from tests.benchmarks import ngrams
from tests.benchmarks.harness import WORDTIDE, Result, Timing, timed, timed_call
from tests.benchmarks.staged_data import made_up_words, stage
from wordtide.text import size_text

MEMORY = "4GB"
# Words, days and bigrams. Each case after the first has ten times as many of one.
CASES = [
    (20_000, 300, 5_000_000),
    (20_000, 300, 50_000_000),
    (20_000, 3000, 5_000_000),
    (200_000, 300, 5_000_000),
]
NIGHTLY = (50_000, 3000, 5_000_000)


def run(scratch, seed, scale):
    for count in (100_000, 1_000_000):
        yield ingest_shards(scratch / "shards", int(count * scale), seed)
    for case in (*CASES, NIGHTLY):
        words, days, bigrams = int(case[0] * scale), case[1], int(case[2] * scale**2)
        root = prepared(scratch / "warehouse")
        timed_call(stage, root, words + 1, days, bigrams, seed)
        with (root / "settings.toml").open("a") as settings:
            settings.write(f"[lexicon]\nsize = {words}\n")
        yield scored(root, f"Score {words:,} words, {days:,} days, {bigrams:,} bigrams")
        yield Result(
            "Then `pair`, outside the lexicon",
            timed(WORDTIDE, "pair", spare_word(root, words), "bababax", "--warehouse", root),
        )
    yield from nights(root, words)


def prepared(root):
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    (root / "settings.toml").write_text(f'[resources]\nmemory = "{MEMORY}"\n')
    return root


def ingest_shards(folder, count, seed):
    root = prepared(folder)
    text_bytes = int(timed_call(ngrams.generate, root / "dumps", 2020, 2, count, seed).stdout)
    timing = ngrams.ingest(root / "dumps", root)
    result = Result(f"Ingest 2-gram shards, {size_text(text_bytes)} unpacked", timing)
    shutil.rmtree(root)
    return result


def size_of(folder):
    return size_text(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()))


def slowest_steps(root, count=5):
    steps = json.loads((root / "last_run.json").read_text())["steps"]
    names = sorted(steps, key=steps.get, reverse=True)[:count]
    return ", ".join(f"{name.lower()} {steps[name]:.1f} s" for name in names)


def scored(root, work):
    timing = timed(WORDTIDE, "score", "--warehouse", root)
    database = size_text((root / "wordtide.duckdb").stat().st_size)
    staged, derived = size_of(root / "staged"), size_of(root / "derived")
    sizes = f"staged {staged}, derived {derived}, database {database}"
    return Result(work, timing, note=f"{slowest_steps(root)}; {sizes}")


def night(root, work, *dumps):
    timings = [
        timed(WORDTIDE, *command, "--warehouse", root)
        for command in (["ingest", *dumps], ["score"])
    ]
    total = Timing(sum(t.seconds for t in timings), max(t.peak_mb for t in timings))
    return Result(work, total, note=slowest_steps(root, 3))


def nights(root, words):
    yield night(root, "Then nothing new")
    yield night(root, "Then one new day", root / "tomorrow")
    (root / "vocabularies" / "new.txt").write_text(f"{spare_word(root, words)}\n")
    yield night(root, "Then one new term")


def spare_word(root, words):
    """The one generated word that did not fit in the lexicon."""
    listed = timed(
        WORDTIDE, "sql", "select word from words", "--format", "csv", "--warehouse", root
    )
    (word,) = set(made_up_words(words + 1)) - set(listed.stdout.split())
    return word
