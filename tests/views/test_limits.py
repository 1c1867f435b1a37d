import random
import re
import subprocess
import sys
from collections import Counter

import pytest

from tests.shared import ROOT
from tests.views.staged import fates, stage, titles_in, totals_in, write
from wordtide.errors import DamagedDump
from wordtide.sources.lines import MAX_SAMPLES
from wordtide.sources.pageviews import runs
from wordtide.sources.pageviews.scanner import MAX_DIGITS
from wordtide.sources.streams import MAX_LINE_BYTES

MONTH = "pageviews-202303-user"
SOUND = "en.wikipedia Gold 1 desktop 1 A1"

GROWTH = """
import sys
from pathlib import Path
from tests.views.staged import recognise, stage

def peak():
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(status["VmHWM"].split()[0])

small, large = map(Path, sys.argv[1:3])
stage(recognise(small), small.with_name("warm"), memory=8000)
Path("/proc/self/clear_refs").write_text("5")  # forget the compiler's peak
before = peak()
stage(recognise(large), large.with_name("staged"), memory=int(sys.argv[3]))
print(peak() - before)
"""


@pytest.fixture
def read(tmp_path):
    return lambda lines: stage(write(tmp_path, MONTH, lines), tmp_path / "staged").lines[MONTH]


def test_one_line_in_twenty_may_be_malformed(read):
    assert fates(read([SOUND] * 950 + ["bad"] * 50)) == (950, 0, 50)
    with pytest.raises(DamagedDump, match=r"51 of its 1,000 lines are malformed .* such as: bad"):
        read([SOUND] * 949 + ["bad"] * 51)


def test_the_first_rejected_lines_are_kept_as_printable_samples(read):
    samples = read([SOUND, *(f"bad\x1b{n}!" for n in range(20))]).samples
    assert samples == [f"bad\\x1b{n}!" for n in range(MAX_SAMPLES)]


def test_a_large_file_of_other_text_is_refused_before_its_end(read):
    with pytest.raises(DamagedDump, match="of its first") as refusal:
        read(b"Call me Ishmael.\n" * 1_000_000)
    assert int(re.match(r"[\d,]+", str(refusal.value))[0].replace(",", "")) < 200_000


def test_an_endless_line_is_refused(read):
    with pytest.raises(DamagedDump, match="a line of over"):
        read(b"en.wikipedia " + b"x" * MAX_LINE_BYTES + b" 1 desktop 1 A1\n")


def test_a_count_with_too_many_digits_is_rejected(read, tmp_path):
    counts = [10**MAX_DIGITS - 1, 10**MAX_DIGITS, 2**64 + 1]
    assert fates(read([f"en.wikipedia Gold 1 desktop {n} A{n}" for n in counts])) == (1, 0, 2)
    assert totals_in(tmp_path / "staged") == {"Gold": counts[0]}


def test_counts_that_could_overflow_are_refused(read):
    with pytest.raises(DamagedDump, match="views add up to over"):
        read(["en.wikipedia Gold 1 desktop 999999999999 A999999999999"] * 1001)


def shuffled_month(folder, lines, ending=b""):
    rng = random.Random(0)
    titles = [f"Article_{rng.randrange(lines)}" for _ in range(lines)]
    text = "".join(f"en.wikipedia {title} 1 desktop 1 {rng.choice('AM_')}1\n" for title in titles)
    return write(folder, MONTH, text.encode() + ending), Counter(titles)


def test_the_staged_bytes_do_not_depend_on_the_memory(tmp_path, monkeypatch):
    dump, totals = shuffled_month(tmp_path, 20_000)
    stage(dump, tmp_path / "ample")
    read, read_run = [], runs._read_run
    monkeypatch.setattr(runs, "_read_run", lambda path: read.append(path) or read_run(path))
    stage(dump, tmp_path / "scant", memory=1 << 20)
    assert len(read) > 20
    assert totals_in(tmp_path / "scant") == totals
    assert titles_in(tmp_path / "scant") == sorted(totals)
    assert (tmp_path / "scant").read_bytes() == (tmp_path / "ample").read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {MONTH, "ample", "scant"}


def test_a_dump_that_proves_damaged_late_leaves_no_files(tmp_path):
    dump, _ = shuffled_month(tmp_path, 20_000, ending=b"en.wikipedia Go")
    with pytest.raises(DamagedDump, match="cut short"):
        stage(dump, tmp_path / "staged", memory=1 << 20)
    assert list(tmp_path.iterdir()) == [dump.path]


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
def test_a_dump_several_times_the_memory_is_staged_within_it(tmp_path):
    memory = 128 << 20
    small, large = (shuffled_month(tmp_path / str(n), n)[0].path for n in (5000, 1_000_000))
    command = [sys.executable, "-c", GROWTH, small, large, str(memory)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert memory / 8 < int(run.stdout) < memory
