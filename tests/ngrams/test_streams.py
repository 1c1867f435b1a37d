import bz2
import errno
import gzip
import io
import random
import subprocess
import sys
import zipfile

import pytest

from tests.ngrams.staged import zipped
from tests.shared import ROOT
from wordtide.errors import DamagedDump
from wordtide.sources import streams
from wordtide.sources.lines import LineCounts
from wordtide.sources.streams import MAX_LINE_BYTES, PADDING, blocks, padded_blocks

TEXT = b"".join(b"line %d %b\n" % (n, b"x" * (n * n % 97)) for n in range(40))
PACKINGS = {".gz": gzip.compress, ".bz2": bz2.compress, ".zip": zipped}
ALL_PACKINGS = {**PACKINGS, "": bytes}


@pytest.fixture
def dump(tmp_path):
    def write(content, suffix=""):
        (tmp_path / f"dump{suffix}").write_bytes(content)
        return tmp_path / f"dump{suffix}"

    return write


def read(path, **options):
    return b"".join(blocks(path, **options))


@pytest.mark.parametrize("size", [1, 50, 1 << 20])
@pytest.mark.parametrize("suffix", ALL_PACKINGS)
def test_blocks_are_whole_lines_and_stay_valid(dump, suffix, size):
    found = list(blocks(dump(ALL_PACKINGS[suffix](TEXT + b"no end"), suffix), size))
    assert b"".join(found) == TEXT + b"no end"
    assert all(block[-1] == ord("\n") for block in found[:-1])


def test_padding_is_zeros(dump):
    found = padded_blocks(dump(TEXT + b"no end"), 200)
    assert {block[-PADDING:].tobytes() for block in found} == {bytes(PADDING)}


@pytest.mark.parametrize("suffix", [".gz", ".bz2"])
def test_concatenated_members_are_one_text(dump, suffix):
    parts = [b"", TEXT[:100], b"", TEXT[100:], b""]
    assert read(dump(b"".join(map(PACKINGS[suffix], parts)), suffix)) == TEXT


@pytest.mark.parametrize("suffix", PACKINGS)
def test_a_packed_empty_text_is_sound(dump, suffix):
    assert list(blocks(dump(PACKINGS[suffix](b""), suffix))) == []


@pytest.mark.parametrize("suffix", ALL_PACKINGS)
def test_a_file_of_no_bytes_is_damaged(dump, suffix):
    with pytest.raises(DamagedDump, match="empty"):
        read(dump(b"", suffix))


@pytest.mark.parametrize("suffix", PACKINGS)
def test_a_cut_at_any_byte_is_noticed_quietly(dump, suffix, capfd):
    packed = PACKINGS[suffix](TEXT)
    for length in range(1, len(packed)):
        with pytest.raises(DamagedDump, match="cut short"):
            read(dump(packed[:length], suffix))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", PACKINGS)
def test_a_flipped_bit_never_changes_the_text_unnoticed(dump, suffix, capfd):
    packed, dice, refused = PACKINGS[suffix](TEXT), random.Random(0), 0
    for place in range(len(packed)):
        flipped = bytearray(packed)
        flipped[place] ^= 1 << dice.randrange(8)
        try:
            assert read(dump(flipped, suffix)) == TEXT
        except DamagedDump:
            refused += 1
    assert refused > len(packed) / 2
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("suffix", [".gz", ".bz2"])
@pytest.mark.parametrize("members_after", [0, 1])
def test_stray_bytes_after_a_member_are_damage(dump, suffix, members_after):
    packed = PACKINGS[suffix](TEXT)
    with pytest.raises(DamagedDump):
        read(dump(packed + b"stray bytes" + packed * members_after, suffix))


@pytest.mark.parametrize("suffix", ALL_PACKINGS)
@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    "page", [b"\n<!DOCTYPE HTML>\n<p>\n", b"<html>\r\n", b"<?xml version='1.0'?><Error/>"]
)
def test_a_web_page_is_named_as_one(dump, suffix, is_packed, page):
    with pytest.raises(DamagedDump, match="HTML or XML page"):
        read(dump(ALL_PACKINGS[suffix](page) if is_packed else page, suffix))


def test_a_first_ngram_that_is_markup_is_no_web_page(dump):
    assert read(dump(b"<html>\t2000,1,1\n")) == b"<html>\t2000,1,1\n"


def test_an_unpacked_file_under_its_packed_name_gets_advice(dump):
    with pytest.raises(DamagedDump, match=r"not a gzip file; if it is unpacked, take \.gz off"):
        read(dump(TEXT, ".gz"))


def test_a_zip_of_several_files_is_refused(dump):
    path = dump(zipped(TEXT), ".zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("another.csv", TEXT)
    with pytest.raises(DamagedDump, match="zip of 2 files"):
        read(path)


def test_only_an_unpacked_file_needs_its_last_newline(dump):
    assert read(dump(gzip.compress(b"a\nb"), ".gz"), ends_in_newline=True) == b"a\nb"
    with pytest.raises(DamagedDump, match="cut short"):
        read(dump(b"a\nb"), ends_in_newline=True)


@pytest.mark.parametrize("size", [1 << 20, 1 << 25])
def test_the_line_limit_is_exact(dump, size):
    longest = b"a\n" + b"x" * MAX_LINE_BYTES + b"\nb\n"
    assert read(dump(longest), size=size) == longest
    with pytest.raises(DamagedDump, match="a line of over 16,777,216 bytes"):
        read(dump(longest.replace(b"x", b"xx", 1)), size=size)


def test_a_missing_file_is_not_damage(tmp_path):
    with pytest.raises(FileNotFoundError):
        read(tmp_path / "absent.gz")


@pytest.mark.parametrize("suffix", ALL_PACKINGS)
def test_a_failing_disk_is_not_damage(dump, suffix, monkeypatch, capfd):
    class FailingDisk(io.FileIO):
        reads_left = 0

        def read(self, size=-1):
            return self.unless_failing(super().read(size))

        def readinto(self, buffer):
            return self.unless_failing(super().readinto(buffer))

        def unless_failing(self, result):
            self.reads_left -= 1
            if self.reads_left < 0:
                raise OSError(errno.EIO, "Input/output error")
            return result

    failing = type("Failing", (streams._PackedFile, FailingDisk), {})
    monkeypatch.setattr(streams, "_PackedFile", failing)
    path = dump(ALL_PACKINGS[suffix](TEXT), suffix)
    for FailingDisk.reads_left in range(50):
        try:
            assert read(path) == TEXT
            break
        except OSError as error:
            assert error.errno == errno.EIO
    assert 1 < FailingDisk.reads_left < 49
    assert capfd.readouterr().err == ""


def test_a_half_read_bzip2_file_does_not_spoil_the_exit(dump):
    code = "import sys; from wordtide.sources.streams import *; "
    code += "text = blocks(Path(sys.argv[1]), 100); next(text)"
    command = [sys.executable, "-c", code, dump(bz2.compress(TEXT) * 50, ".bz2")]
    run = subprocess.run(command, cwd=ROOT, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_samples_are_few_short_and_safe_to_print():
    counts = LineCounts()
    for line in [b"a\tb\x1b[2J\xff\r\n", "é\u202e".encode(), b"x" * 500, b"", b"5", b"6"]:
        counts.rejected += 1
        counts.sample(line)
    assert counts.rejected == 6
    assert counts.samples == ["a\\tb\\x1b[2J\\xff", "é\\u202e", "x" * 120 + "...", "", "5"]


@pytest.mark.parametrize(
    "finished, sound, damaged",
    [
        (True, (0, 0, 0), (0, 0, 1)),
        (True, (0, 1, 20), (0, 1, 21)),
        (True, (450, 500, 50), (450, 500, 51)),
        (False, (0, 0, 100_000), (0, 0, 100_001)),
        (False, (200_000, 0, 200_000), (200_000, 0, 200_001)),
    ],
)
def test_one_rejected_line_past_the_limit_is_damage(finished, sound, damaged):
    LineCounts(*sound, lines=sum(sound)).check(finished)
    with pytest.raises(DamagedDump, match="malformed"):
        LineCounts(*damaged, lines=sum(damaged)).check(finished)
