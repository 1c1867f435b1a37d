"""Ngram files through the whole ingest stage: the real ones, and the faults that users report."""

import gzip
import subprocess
import sys
from collections import Counter

import duckdb
import pytest

from tests.benchmarks.harness import WORDTIDE
from tests.naive import ngrams as naive
from tests.ngrams.ingested import ingested, tallies
from tests.shared import DATA, ROOT, needs_data
from wordtide.sources.streams import MAX_LINE_BYTES

FIRST, SECOND = "20200217/eng/1-00000-of-00002.gz", "20200217/eng/1-00001-of-00002.gz"
GOLD, WAR = b"gold\t1849,7,1\n", b"war\t1918,5,1\n"
RAW = DATA / "raw"


@pytest.fixture
def run(tmp_path):
    def write_and_ingest(files):
        for name, content in files.items():
            (tmp_path / "dumps" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "dumps" / name).write_bytes(content)
        return ingested(tmp_path / "warehouse", tmp_path / "dumps")

    return write_and_ingest


def matches(manifest, n=1):
    """By words and year, as DuckDB reads them from the staged files."""
    found = Counter()
    for receipt in manifest.of_kind(f"{n}grams"):
        for *words, years, counts in duckdb.read_parquet(str(manifest.parquet(receipt))).fetchall():
            found.update({(*words, year): n for year, n in zip(years, counts, strict=True)})
    return found


def bad_checksum(text):
    packed = bytearray(gzip.compress(text))
    packed[-8] ^= 1
    return packed


DAMAGE = {
    "cut mid-line": (lambda: gzip.compress(WAR * 50, 0)[:-30], "cut short"),
    "half downloaded": (lambda: gzip.compress(WAR * 50) + gzip.compress(WAR)[:15], "cut short"),
    "never filled": (lambda: bytes(1000), "not a gzip file"),
    "no bytes": (lambda: b"", "empty"),
    "bad checksum": (lambda: bad_checksum(WAR), "gzip data are corrupt"),
    "error page": (lambda: b"<!DOCTYPE html>\n<h1>404</h1>\n", "HTML or XML page"),
    "long line": (lambda: gzip.compress(b"w" * (MAX_LINE_BYTES + 1), 1), "a line of over"),
    "many bad lines": (lambda: gzip.compress(WAR * 500 + b"?\n" * 27), "the limit is 5%"),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_a_damaged_shard_is_named_stages_nothing_and_stops_no_other(run, fault):
    content, cause = DAMAGE[fault]
    report, manifest = run({FIRST: gzip.compress(GOLD), SECOND: content()})
    assert list(report.failures) == [SECOND]
    assert cause in report.failures[SECOND]
    assert matches(manifest) == {("gold", 1849): 7}


def test_a_half_downloaded_shard_is_not_taken_as_done(run):
    whole = gzip.compress(WAR * 50, 0)
    report, _ = run({FIRST: whole[:400], f"{SECOND}.part": gzip.compress(GOLD)})
    assert (list(report.failures), report.staged, report.skipped.total()) == ([FIRST], [], 1)
    report, manifest = run({FIRST: whole})
    assert (report.failures, matches(manifest)) == ({}, {("war", 1918): 250})


def test_every_gzip_member_is_read_even_if_a_line_spans_two(run):
    _, manifest = run({FIRST: gzip.compress(GOLD + WAR[:6]) + gzip.compress(WAR[6:])})
    assert matches(manifest) == {("gold", 1849): 7, ("war", 1918): 5}


def test_an_unpacked_copy_is_read_but_never_counted_twice(run):
    unpacked = {FIRST.removesuffix(".gz"): GOLD, SECOND.removesuffix(".gz"): WAR}
    report, manifest = run({FIRST: gzip.compress(GOLD), **unpacked})
    assert (report.failures, matches(manifest)) == ({}, {("gold", 1849): 7, ("war", 1918): 5})


@pytest.mark.parametrize(
    "name, line",
    [
        ("googlebooks-eng-all-1gram-20090715-0.csv", "{}\t2000\t{}\t1\t1\n"),
        ("googlebooks-eng-all-1gram-20120701-a", "{}\t2000\t{}\t1\n"),
        ("eng/1-00000-of-00001", "{}\t2000,{},1\n"),
    ],
    ids=["2009", "2012", "2020"],
)
def test_tokens_that_other_tools_lose_keep_their_counts(run, name, line):
    tokens = ['"', "null", "NA", "nan", "中国", "EM_LINESCROLL", "America", "-", "'s"]
    counts = dict(zip(tokens, range(2**31, 2**32), strict=False))
    text = "".join(line.format(*pair) for pair in [*counts.items(), ("america", 5)])
    expected = Counter({(token.lower(), 2000): count for token, count in counts.items()})
    expected["america", 2000] += 5
    assert matches(run({name: text.encode()})[1]) == expected


def test_the_longest_key_is_kept_and_a_longer_one_rejected(run):
    text = b"".join(b"w" * length + b"\t2000,1,1\n" for length in (2000, 2001))
    _, manifest = run({FIRST: gzip.compress(text)})
    assert (matches(manifest), tallies(manifest)) == ({("w" * 2000, 2000): 1}, {FIRST: (1, 0, 1)})


PEAK_OF_COMMAND = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << 10)
"""


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss has other receipts")
def test_the_command_stays_within_the_least_memory_setting(run, tmp_path):
    run({FIRST: gzip.compress(GOLD)})  # so that the other process compiles nothing
    years = "".join(f"\t{year},1,1" for year in range(1990, 2000))
    member = gzip.compress("".join(f"{'w' * 200}{n}{years}\n" for n in range(20_000)).encode(), 1)
    (tmp_path / "dumps" / SECOND).write_bytes(member * 200)  # its rows take 1.1 GB
    (tmp_path / "warehouse/settings.toml").write_text('[resources]\nmemory = "500MB"')
    command = [WORDTIDE, "ingest", tmp_path / "dumps", "--warehouse", tmp_path / "warehouse"]
    peak = subprocess.check_output([sys.executable, "-c", PEAK_OF_COMMAND, *command], cwd=ROOT)
    assert int(peak) < 500e6
    assert tallies(run({})[1])[SECOND] == (4_000_000, 0, 0)


@needs_data
@pytest.mark.parametrize("release, files", [(2009, 3), (2012, 15), (2020, 1)])
def test_every_real_file_is_staged_with_every_line_accounted_for(tmp_path, release, files):
    paths = [path for path in (RAW / f"ngram-{release}").rglob("*") if path.is_file()]
    report, manifest = ingested(tmp_path, RAW / f"ngram-{release}")
    assert (report.failures, report.skipped, len(report.staged)) == ({}, {}, files)
    found = {name.split("/")[-1]: tally for name, tally in tallies(manifest).items()}
    assert {name: (sum(tally), tally[2]) for name, tally in found.items()} == {
        path.name: (len(naive.unpacked(path).splitlines()), 0) for path in paths
    }
    for n in (1, 2):
        texts = [naive.unpacked(path) for path in paths if f"-{n}gram-" in path.name]
        assert matches(manifest, n) == naive.read_shard(b"".join(texts), release, n).matches


@needs_data
def test_real_files_of_another_release_or_corpus_are_refused(tmp_path):
    ingested(tmp_path, RAW / "ngram-2009")
    report, manifest = ingested(tmp_path, RAW / "ngram-2012", RAW / "ngram-2020")
    assert len(report.failures) == 16
    assert all("this one holds eng of 2009" in cause for cause in report.failures.values())
    assert len(manifest.receipts) == 3
