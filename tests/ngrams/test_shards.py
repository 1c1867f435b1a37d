import gzip
import random
import resource
import subprocess
import sys
from itertools import pairwise

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.naive import ngrams as naive
from tests.naive.ngrams import Shard
from tests.ngrams.staged import MEMORY, shard_of, stage_shard, staged, zipped
from tests.shared import DATA, ROOT, needs_data
from wordtide.errors import DamagedDump
from wordtide.sources.formats import recognise
from wordtide.sources.lines import LineCounts
from wordtide.sources.ngrams.names import NgramShard
from wordtide.sources.ngrams.reading import read_shard
from wordtide.terms.words import lower_case

ACID_RAIN = {
    2009: "acid rain\t1980\t7\t6\t5\nacid rain\t1981\t9\t8\t2\n",
    2012: "acid rain\t1980\t7\t5\nacid rain\t1981\t9\t2\n",
    2020: "acid rain\t1980,7,5\t1981,9,2\n",
}
SOUND = b"war\t1918,5,1\n"


def lines_of(words):
    return "".join(f"{word}\t2000,1,1\n" for word in words)


def shuffled_words(count):
    return [f"international{n:06}" for n in random.Random(0).sample(range(count), count)]


@pytest.mark.parametrize("release", ACID_RAIN)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("suffix, pack", [("", bytes), (".gz", gzip.compress), (".zip", zipped)])
def test_every_release_and_packing_gives_the_same_rows(tmp_path, release, ending, suffix, pack):
    text = pack(ACID_RAIN[release].replace("\n", ending).encode())
    stage_shard(shard_of(tmp_path, text, release, 2, suffix), tmp_path / "out", MEMORY)
    rows = duckdb.read_parquet(str(tmp_path / "out"))
    assert rows.columns == ["first_word", "second_word", "years", "match_counts"]
    assert list(map(str, rows.types)) == ["VARCHAR", "VARCHAR", "SMALLINT[]", "BIGINT[]"]
    assert rows.fetchall() == [("acid", "rain", [1980, 1981], [7, 9])]


def test_awkward_tokens_are_words(tmp_path):
    words = ['"', '"a', 'T"', '""""', "null", "NA", "nan", "中国", "#", "\\N", "<html>", "A'Aang"]
    words += ["EM_LINESCROLL", "EYELIDS_", "_", "NOUN", "a_noun", "a_NOUNS", "a_NOUN_", "a_END_"]
    found = staged(shard_of(tmp_path, lines_of(words)), tmp_path)
    assert found == Shard({(word.lower(), 2000): 1 for word in words}, kept=len(words))


def test_tags_and_wildcards_on_either_word_are_filtered(tmp_path):
    tags = ["NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM", "CONJ", "PRT", "X", "."]
    tokens = [form.format(tag) for tag in tags for form in ("water_{}", "é_{}", "__{}", "_{}_")]
    tokens += ["_START_", "_END_", "_ROOT_"]
    keys = [key for token in tokens for key in (f"{token} b", f"a {token}", f"{token} {token}")]
    found = staged(shard_of(tmp_path, lines_of([*keys, "a b"]), n=2), tmp_path)
    assert found == Shard({("a", "b", 2000): 1}, kept=1, filtered=len(keys))


def test_2009_has_no_tags_and_may_quote_its_quotes(tmp_path):
    keys = ["MAX_X _END_", '""" a"', '" a', '"a """', '""" """', '" "']
    text = "".join(f"{key}\t2000\t1\t1\t1\n" for key in keys)
    assert staged(shard_of(tmp_path, text, 2009, 2), tmp_path).matches == {
        ("max_x", "_end_", 2000): 1,
        ('"', "a", 2000): 2,
        ("a", '"', 2000): 1,
        ('"', '"', 2000): 2,
    }


def test_case_variants_add_up(tmp_path):
    text = "America\t1900\t10\t1\nzoo\t1900\t1\t1\nAMERICA\t1900\t2\t1\namerica\t1900\t3\t1\n"
    assert staged(shard_of(tmp_path, text, 2012), tmp_path).matches["america", 1900] == 15


def test_every_character_is_folded_as_terms_and_duckdb_fold_it(tmp_path):
    letters = "".join(chr(c) for c in range(33, 0x110000) if not 0xD800 <= c < 0xE000)
    words = [letters[at : at + 400] for at in range(0, len(letters), 400)] + ["ΟΔΟΣ", "İ"]
    found = {word for word, _ in staged(shard_of(tmp_path, lines_of(words)), tmp_path).matches}
    assert found == set(map(lower_case, words))
    lowered = duckdb.from_arrow(pa.table({"word": words})).select("lower(word)").fetchall()
    assert found == {word for (word,) in lowered}


@pytest.mark.parametrize("count", [2**18 - 1, 2**18, 2**31, 5_733_114_685, 10**18 - 1])
def test_large_counts_are_exact(tmp_path, count):
    found = staged(shard_of(tmp_path, f"a\t2017,1,1\t2018,{count},1\t2019,2,1\n"), tmp_path)
    assert found.matches == {("a", 2017): 1, ("a", 2018): count, ("a", 2019): 2}


def test_a_year_without_matches_is_left_out(tmp_path):
    found = staged(shard_of(tmp_path, "a\t2018,0,0\t2019,2,1\nb\t2019,0,0\n"), tmp_path)
    assert found == Shard({("a", 2019): 2}, kept=1, filtered=1)


def test_years_that_fall_back_start_a_new_row(tmp_path):
    text = "a\t1901\t1\t1\na\t1902\t2\t1\na\t1900\t4\t1\na\t1900\t8\t1\n"
    found = staged(shard_of(tmp_path, text, 2012), tmp_path)
    assert found == Shard({("a", 1900): 12, ("a", 1901): 1, ("a", 1902): 2}, kept=4)


@pytest.mark.parametrize(
    "line",
    [
        *(b"", b"a", b"a\t", b"\t2000,1,1", b"a b\t2000,1,1", b"a \t2000,1,1", b"a\0\t2000,1,1"),
        *(b"caf\xe9\t2000,1,1", b"\xed\xa0\x80\t2000,1,1", b"\xc0\xaf\t2000,1,1"),
        *(b"a\t2000,1", b"a\t2000,1,1,1", b"a\t2000,-1,1", b"a\t2000,1.5,1", b"a\t2000\t1\t1"),
        *(b"a\t70000,1,1", b"a\t2000,9223372036854775808,1", b"a\t2000,1,1\t2001,"),
        *(b"a\t2000,1,1\t2000,1,1", b"a\t2001,1,1\t2000,1,1"),
        pytest.param(b"a" * 2001 + b"\t2000,1,1", id="long key"),
    ],
)
def test_a_malformed_line_is_rejected_whole(tmp_path, line):
    found = staged(shard_of(tmp_path, SOUND + line + b"\n" + SOUND), tmp_path)
    assert found == Shard({("war", 1918): 10}, kept=2, rejected=1)


def test_rejected_lines_are_sampled(tmp_path):
    dump = shard_of(tmp_path, SOUND + b"".join(b"bad\xff\t%d\n" % n for n in range(9)))
    counts = stage_shard(dump, tmp_path / "out", MEMORY)
    assert counts == LineCounts(1, 0, 9, [f"bad\\xff\\t{n}" for n in range(5)], 10)


@pytest.mark.parametrize(
    "content, suffix, cause",
    [
        (gzip.compress(SOUND * 50, 0)[:-30], ".gz", "cut short"),
        (SOUND + b"zoo\t2000,1,1", "", "cut short"),
        (b"<!DOCTYPE html>\n<p>404</p>\n", ".gz", "HTML"),
        (ACID_RAIN[2012].encode(), "", "2 of its 2 lines are malformed"),
        (SOUND * 100 + b"?\n" * 21, "", "21 of its 121 lines are malformed"),
    ],
    ids=["cut gzip", "half copied", "web page", "another format", "many bad lines"],
)
def test_a_damaged_shard_is_refused(tmp_path, content, suffix, cause):
    with pytest.raises(DamagedDump, match=cause):
        stage_shard(shard_of(tmp_path, content, suffix=suffix), tmp_path / "out", MEMORY)


def test_a_huge_wrong_file_is_refused_after_its_first_block(tmp_path):
    counts = LineCounts()
    with pytest.raises(DamagedDump, match="of its first"):
        list(read_shard(shard_of(tmp_path, b"en Main 1 1\n" * 10**6).path, 2020, 1, counts, MEMORY))
    assert counts.lines < 200_000


def test_a_failed_write_is_not_damage(tmp_path):
    dump = shard_of(tmp_path, SOUND)
    stage_shard(dump, tmp_path / "out", MEMORY)  # writes numba's cache
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="too large"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
            stage_shard(dump, tmp_path / "out", MEMORY)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_shard_of_only_tagged_lines_gives_an_empty_table(tmp_path):
    assert staged(shard_of(tmp_path, lines_of(["_NOUN_"])), tmp_path) == Shard(filtered=1)
    assert duckdb.read_parquet(str(tmp_path / "staged.parquet")).select("word").fetchall() == []


def test_2grams_are_sorted_word_by_word(tmp_path):
    dump = shard_of(tmp_path, lines_of(["é a", "ab a", "a\x01 a", "A z", "a b"]), n=2)
    keys = list(staged(dump, tmp_path).matches)
    assert len(keys) == 5
    assert keys == sorted(keys)


@pytest.mark.parametrize("memory, runs", [(MEMORY, 1), (4 << 20, 3)])
def test_a_word_lies_in_one_row_group_of_each_run(tmp_path, memory, runs):
    words = shuffled_words(90_000)
    stage_shard(shard_of(tmp_path, lines_of(words)), tmp_path / "out", memory)
    file = pq.ParquetFile(tmp_path / "out")
    stored = file.read()["word"].to_pylist()
    assert sorted(stored) == sorted(words)
    assert 1 + sum(one > following for one, following in pairwise(stored)) == runs
    ranges = [file.metadata.row_group(g).column(0).statistics for g in range(file.num_row_groups)]
    assert len(ranges) >= 7
    assert sum(keys.min <= words[0] <= keys.max for keys in ranges) == runs


def test_the_same_text_gives_the_same_bytes(tmp_path):
    text = lines_of([*shuffled_words(5000), "Tie", "TIE", "tie"]).encode()
    stage_shard(shard_of(tmp_path, text), tmp_path / "one", MEMORY)
    stage_shard(shard_of(tmp_path, gzip.compress(text), suffix=".gz"), tmp_path / "two", MEMORY)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


GROWTH_IN_MEMORY = """
import re, sys
from pathlib import Path
from tests.ngrams.staged import MEMORY, NgramShard, stage_shard
def peak(name):
    path = Path(sys.argv[1], name)
    stage_shard(NgramShard(path, name, 2020, "eng", 1, "0", 1), path.with_name("out"), MEMORY)
    return int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) << 10
start = peak("shard")
print(peak("shard.gz") - start)
"""


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_is_bounded_whatever_the_rows_are_like(tmp_path):
    many_years = "a" + "".join(f"\t{year},1,1" for year in range(1500, 2000)) + "\n"
    parts = [many_years * 1000, lines_of(["w"]) * 50_000, lines_of(["w" * 1000]) * 2000]
    shard_of(tmp_path, b"".join(gzip.compress(p.encode(), 1) * 100 for p in parts), suffix=".gz")
    staged(shard_of(tmp_path, SOUND), tmp_path)  # so that the other process compiles nothing
    growth = subprocess.check_output([sys.executable, "-c", GROWTH_IN_MEMORY, tmp_path], cwd=ROOT)
    assert MEMORY / 2 < int(growth) < MEMORY


def real_shards(folder):
    dumps = [recognise(path) for path in sorted(DATA.glob(folder))]
    return [pytest.param(dump, id=dump.name) for dump in dumps if isinstance(dump, NgramShard)]


@needs_data
@pytest.mark.parametrize("dump", real_shards("raw/ngram-*/*"))
def test_real_lines_agree_with_the_twin(tmp_path, dump):
    found = staged(dump, tmp_path)
    assert found == naive.read_shard(naive.unpacked(dump.path), dump.release, dump.n)
    assert found.kept > found.rejected == 0


@needs_data
@pytest.mark.parametrize("step", [100, pytest.param(1, marks=pytest.mark.long)])
@pytest.mark.parametrize("dump", real_shards("dumps/20200217/eng/*"))
def test_real_counts_agree_with_the_twin(tmp_path, dump, step):
    text = b"".join(naive.unpacked(dump.path).splitlines(keepends=True)[::step])
    found = staged(dump if step == 1 else shard_of(tmp_path, text, n=dump.n), tmp_path)
    assert found == naive.read_shard(text, dump.release, dump.n)
    assert found.kept > found.rejected == 0
