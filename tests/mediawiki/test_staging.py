import gzip

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.mediawiki.dumps import sql_dump
from tests.naive import mediawiki as naive
from tests.shared import DATA, needs_data
from wordtide.errors import DamagedDump
from wordtide.sources.formats import recognise
from wordtide.sources.mediawiki.staging import disambiguation_pages, stage_table

PAGE = "page_id page_namespace page_title page_is_redirect"
REAL = DATA / "raw" / "mediawiki-sql"


def stage(path, folder, from_pages=None, memory=1 << 28):
    dump = recognise(path)
    target = folder / f"{dump.table}.parquet"
    pages = None if from_pages is None else np.array(from_pages, np.int64)
    counts = stage_table(path, dump.table, target, memory, pages)
    return [tuple(row.values()) for row in pq.read_table(target).to_pylist()], counts


@pytest.fixture
def staged(tmp_path):
    def run(table, data, **options):
        path = tmp_path / f"enwiki-20240301-{table}.sql.gz"
        path.write_bytes(gzip.compress(data))
        return stage(path, tmp_path, **options)

    return run


@pytest.mark.parametrize("row_per_line", [False, True])
def test_titles_survive_escapes_and_row_separators(staged, row_per_line):
    rows = ["1,0,'104-2,3,(6),(7),11',0", r"2,0,'\"L\'été\"\\',1", "3,1,'Talk',0", "4,0,'NULL',0"]
    found, counts = staged("page", sql_dump("page", PAGE, [rows], row_per_line=row_per_line))
    assert found == [(1, "104-2,3,(6),(7),11", False), (2, '"L\'été"\\', True), (4, "NULL", False)]
    assert (counts.kept, counts.filtered, counts.rejected) == (3, 1, 0)


def test_columns_are_found_by_name(staged):
    columns = "page_id page_namespace page_title page_restrictions page_counter page_is_redirect"
    found, _ = staged("page", sql_dump("page", columns, [["1,0,'A','',7,0", "2,0,'B','',0,1"]]))
    assert found == [(1, "A", False), (2, "B", True)]


def test_redirects_to_other_wikis_and_namespaces_are_filtered(staged):
    columns = "rd_from rd_namespace rd_title rd_interwiki rd_fragment"
    rows = ["1,0,'Car',NULL,NULL", "2,0,'Car','','Early cars'", "3,0,'A','de',''", "4,4,'B','',''"]
    found, counts = staged("redirect", sql_dump("redirect", columns, [rows]))
    assert found == [(1, "Car", ""), (2, "Car", "Early cars")]
    assert counts.filtered == 2


def test_a_link_has_a_title_or_a_target_id_but_never_both(staged):
    columns = "pl_from pl_namespace pl_title pl_from_namespace pl_target_id"
    rows = ["1,0,'Car',0,70", "1,0,'',0,71", "1,0,'Bus',0,NULL", "2,0,'Van',0,72"]
    found, _ = staged("pagelinks", sql_dump("pagelinks", columns, [rows]), from_pages=[1, 5])
    assert found == [(1, "Car", None), (1, None, 71), (1, "Bus", None)]


@pytest.mark.parametrize("from_pages", [None, [2, 1]])
def test_pagelinks_needs_sorted_source_pages(staged, from_pages):
    with pytest.raises(ValueError, match="sorted ids"):
        staged("pagelinks", b"", from_pages=from_pages)


def test_a_title_that_is_not_utf8_is_rejected_with_a_sample(staged):
    found, counts = staged("page", sql_dump("page", PAGE, [["1,0,'A\udcc5',0", "2,0,'B',0"]]))
    assert found == [(2, "B", False)]
    assert (counts.rejected, counts.samples) == (1, [r"(1,0,'A\xc5',0)"])


def test_an_empty_table_is_staged_with_its_columns(staged, tmp_path):
    assert staged("page", sql_dump("page", PAGE, []))[0] == []
    assert disambiguation_pages(tmp_path / "page.parquet", None).tolist() == []


def test_little_memory_means_more_row_groups_and_the_same_rows(staged, tmp_path):
    data = sql_dump("page", PAGE, [[f"{page},0,'P{page}',0"] for page in range(20)])
    assert staged("page", data) == staged("page", data, memory=1 << 15)
    assert pq.read_metadata(tmp_path / "page.parquet").num_row_groups > 1


WHOLE = sql_dump("page", PAGE, [["1,0,'A',0", "2,0,'B',0"], ["3,0,'C',0"]], row_per_line=True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (WHOLE[: WHOLE.rindex(b"INSERT")], "Dump completed"),
        (WHOLE[: WHOLE.index(b"(2,")], "inside an INSERT"),
        (WHOLE[: WHOLE.index(b"B'")], "cut short or malformed"),
        (WHOLE[: WHOLE.index(b"PRIMARY")], "no whole CREATE TABLE"),
        (WHOLE.replace(b"'B',0", b"'B',0,0"), "malformed"),
        (WHOLE.replace(b"INSERT", b"INSER", 1), "no line like 'INSER INTO"),
        (WHOLE.replace(b"page_title", b"page_name"), "lacks page_title"),
        (WHOLE.replace(b"`page`", b"`redirect`"), "no line like 'CREATE TABLE `redirect`"),
        (sql_dump("page", PAGE, [["NULL,0,'A',0"] * 30 + ["1,0,'A',0"]]), "30 of its 31"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_refused_with_its_cause(staged, data, cause):
    with pytest.raises(DamagedDump, match=cause):
        staged("page", data)


def test_a_missing_file_is_not_called_damaged(tmp_path):
    with pytest.raises(FileNotFoundError):
        stage(tmp_path / "enwiki-20240301-page.sql.gz", tmp_path)


def test_disambiguation_pages_have_the_property_or_the_suffix(staged, tmp_path):
    pages = [
        "5,0,'Mercury',0",
        "4,0,'Plane_(disambiguation)',0",
        "3,0,'Mercury_(disambiguation)',1",
        "2,0,'Plane_(geometry)',0",
        "1,0,'Мир_(значения)',0",
        "6,4,'Policy',0",
    ]
    props = ["5,'disambiguation',''", "6,'disambiguation',''", "2,'title','disambiguation'"]
    staged("page", sql_dump("page", PAGE, [pages]))
    staged("page_props", sql_dump("page_props", "pp_page pp_propname pp_value", [props]))
    page = tmp_path / "page.parquet"
    assert disambiguation_pages(page, tmp_path / "page_props.parquet").tolist() == [1, 4, 5]
    assert disambiguation_pages(page, None).tolist() == [1, 4]


@needs_data
@pytest.mark.parametrize("path", sorted(REAL.glob("*.gz")), ids=lambda path: path.name)
def test_real_dumps_stage_as_the_twin_reads_them(path, tmp_path):
    table = recognise(path).table
    pages = {799, 123456, *range(0, 25_000, 3)} if table == "pagelinks" else None
    found, counts = stage(path, tmp_path, pages and sorted(pages))
    expected = naive.read_table(gzip.decompress(path.read_bytes()), table, pages)
    assert (found, counts.filtered, counts.rejected) == expected
    assert counts.lines > 0 == counts.rejected


@needs_data
def test_maltese_disambiguation_pages_are_found_by_their_titles(tmp_path):
    pages, _ = stage(REAL / "mtwiki-20160111-page.sql.gz", tmp_path)
    named = [row[0] for row in pages if row[1].endswith("_(diżambigwazzjoni)") and not row[2]]
    assert disambiguation_pages(tmp_path / "page.parquet", None).tolist() == named != []
