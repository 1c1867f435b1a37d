"""SQL dumps through the whole ingest stage."""

import gzip

import pyarrow.parquet as pq
import pytest

from tests.mediawiki.dumps import sql_dump
from tests.mediawiki.test_staging import PAGE, REAL
from tests.naive import mediawiki as naive
from tests.ngrams.ingested import ingested, tallies
from tests.shared import needs_data
from wordtide.sources.streams import MAX_LINE_BYTES

SOUND = sql_dump("page", PAGE, [["1,0,'Car',0", "2,1,'Car',0"]])


def test_an_unpacked_dump_is_read(tmp_path):
    (path := tmp_path / "enwiki-20240301-page.sql").write_bytes(SOUND)
    assert tallies(ingested(tmp_path / "warehouse", path)[1]) == {path.name: (1, 1, 0)}


@pytest.mark.parametrize("cause", ["cut short", "HTML", "a line of over 16,777,216 bytes"])
def test_a_damaged_dump_is_named_and_stages_nothing(tmp_path, cause):
    content = {"cut short": gzip.compress(SOUND)[:-20], "HTML": b"<html>\n"}.get(cause)
    content = content or gzip.compress(SOUND.replace(b"Car", b"w" * MAX_LINE_BYTES, 1), 1)
    (path := tmp_path / "enwiki-20240301-page.sql.gz").write_bytes(content)
    report, manifest = ingested(tmp_path / "warehouse", path)
    assert cause in report.failures[path.name]
    assert manifest.receipts == {}


@needs_data
@pytest.mark.parametrize("wiki", ["mt", "rm"])
def test_the_chosen_wikis_real_dumps_are_staged_and_the_others_skipped(tmp_path, wiki):
    report, manifest = ingested(tmp_path, REAL, settings=f'[sources]\nwiki = "{wiki}"')
    paths = {path.name.split("-")[-1].split(".")[0]: path for path in REAL.glob(f"{wiki}wiki-*")}
    ((reason, skipped),) = report.skipped.items()
    assert reason.startswith(f"not from the chosen wiki, {wiki}")
    assert (report.failures, skipped) == ({}, len(list(REAL.iterdir())) - len(paths))

    def twin(table, from_pages=None):
        return naive.read_table(gzip.decompress(paths[table].read_bytes()), table, from_pages)

    suffix = "_(diżambigwazzjoni)"
    sources = {
        page for page, title, moved in twin("page")[0] if title.endswith(suffix) and not moved
    }
    for table, path in paths.items():
        rows, filtered, rejected = twin(table, sources if table == "pagelinks" else None)
        staged = pq.read_table(manifest.parquet(manifest.wiki_tables()[table])).to_pylist()
        assert [tuple(row.values()) for row in staged] == rows
        assert tallies(manifest)[path.name] == (len(rows), filtered, rejected)


@needs_data
def test_wikibooks_is_not_taken_for_the_wikipedia_of_its_language(tmp_path):
    (italian := tmp_path / "itwiki-20240301-page.sql").write_bytes(SOUND)
    paths = [italian, *REAL.glob("itwikibooks-*")]
    report, _ = ingested(tmp_path / "warehouse", *paths, settings='[sources]\nwiki = "it"')
    assert (report.staged, report.failures, report.skipped.total()) == ([italian.name], {}, 4)
