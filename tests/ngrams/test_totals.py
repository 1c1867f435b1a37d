import duckdb
import pytest

from tests.naive import ngrams as naive
from tests.shared import DATA, needs_data
from wordtide.errors import DamagedDump
from wordtide.sources.formats import recognise
from wordtide.sources.lines import LineCounts
from wordtide.sources.ngrams.names import NgramTotals
from wordtide.sources.ngrams.staging import stage_totals


def staged(dump, folder):
    counts = stage_totals(dump.path, dump.release, folder / "out")
    rows = duckdb.read_parquet(str(folder / "out"))
    assert rows.columns == ["year", "match_count"]
    assert list(map(str, rows.types)) == ["SMALLINT", "BIGINT"]
    return dict(rows.fetchall()), counts


def totals_of(folder, release, text):
    (folder / "totals").write_bytes(text)
    return NgramTotals(folder / "totals", "totals", release, "eng")


@pytest.mark.parametrize(
    "release, text, counts",
    [
        (2009, b"#Totals\n1520\t51\t2\t1\n1918\t8962897797\t2\t1\n", LineCounts(2, 1, lines=3)),
        (
            2009,
            b"#Totals\r\n1520\t51\t2\t1\r\n1918\t8962897797\t2\t1\r\n",
            LineCounts(2, 1, lines=3),
        ),
        (2012, b" \t1520,51,2,1\t1918,8962897797,2,1\t", LineCounts(1, lines=1)),
        (2020, b" \t1520,51,2,1\t1600,0,0,0\t1918,8962897797,2,1\t\r\n", LineCounts(1, lines=1)),
    ],
)
def test_each_year_with_matches_has_its_total(tmp_path, release, text, counts):
    found = staged(totals_of(tmp_path, release, text), tmp_path)
    assert found == ({1520: 51, 1918: 8_962_897_797}, counts)


@pytest.mark.parametrize(
    "release, text, cause",
    [
        (2009, b"#Totals\n1520\t51\t2\t1", "cut short"),
        (2009, b"#Totals\n", "no totals"),
        (2020, b" \t1520,51,2,1", "cut short"),
        (2020, b" \t1520,51,2\t", "not a year's totals: 1520,51,2"),
        (2020, b" \t1520,9223372036854775808,2,1\t", "not a year's totals"),
        (2020, b" \t1520,51,2,1\t1520,52,2,1\t", "two totals for 1520"),
        (2020, b"", "empty"),
        (2020, b"<?xml version='1.0'?><Error><Code>NoSuchKey</Code></Error>", "XML page"),
        pytest.param(2020, b"war\t1918,5,1\n" * 100_000, "too many for total", id="a shard"),
    ],
)
def test_damaged_totals_are_refused(tmp_path, release, text, cause):
    with pytest.raises(DamagedDump, match=cause):
        staged(totals_of(tmp_path, release, text), tmp_path)


@needs_data
def test_real_totals_agree_with_the_twin(tmp_path):
    dumps = [recognise(path) for path in DATA.rglob("*totalcounts*")]
    assert {dump.release for dump in dumps} == {2009, 2012, 2020}
    for dump in dumps:
        assert staged(dump, tmp_path)[0] == naive.read_totals(dump.path.read_bytes())
