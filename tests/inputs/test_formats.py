import gzip
import io
import json
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest

from tests.inputs.lists import read_vocabulary
from wordtide.errors import UsageError, WordtideError
from wordtide.inputs import files
from wordtide.inputs.layout import Layout
from wordtide.inputs.ratings import read_ratings
from wordtide.inputs.series import read_series
from wordtide.terms.words import Language

NAMES = ["word1", "word2", "score"]
RATED = [("café", "crème", 2.5), ("niño", "l’eau", 1.0), ("1984", "Öl", 3.125)]
TEXT = "".join("\t".join(map(str, row)) + "\r\n" for row in [NAMES, *RATED])


def rated(path, **options):
    return read_ratings(path, Layout(**options)).rows()


def words(path, **options):
    return [term.typed for term in read_vocabulary(path, Language(), Layout(**options))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_what_excel_saves_as_text_is_read(saved, encoding):
    assert rated(saved(TEXT.encode(encoding))) == RATED


def test_an_accent_is_found_however_late_it_comes(saved):
    assert words(saved(("war\n" * 60_000 + "Straße\n").encode("cp1252")))[-1] == "Straße"


@pytest.mark.parametrize(
    ("language", "page", "word"),
    [
        *(("en", "cp1252", "café"), ("ru", "cp1251", "война"), ("pl", "cp1250", "Łódź")),
        *(("tr", "cp1254", "ırmak"), ("el", "cp1253", "λόγος"), ("he", "cp1255", "שלום")),
        *(("ar", "cp1256", "سلام"), ("lv", "cp1257", "rīts"), ("ja", "cp932", "戦争")),
        *(("ko", "cp949", "전쟁"), ("zh", "gbk", "战争")),
    ],
)
def test_the_language_tells_the_code_page(saved, language, page, word):
    for encoding in (page, "utf-8"):
        path = saved(f"{word}\r\n".encode(encoding))
        assert read_vocabulary(path, Language(language))[0].typed == word


def test_another_code_page_can_be_named(saved):
    path = saved("Łódź\nżółć\n".encode("cp1250"))
    assert words(path, encoding="windows-1250") == ["Łódź", "żółć"]
    with pytest.raises(WordtideError, match=r"is not utf-8 text. Pass --encoding"):
        words(path, encoding="utf-8")
    with pytest.raises(UsageError, match="--encoding takes"):
        words(path, encoding="polish")


def test_every_format_gives_the_same_rows_from_a_file_or_a_pipe(workbook, tmp_path, monkeypatch):
    frame, parquet = pl.DataFrame(RATED, NAMES, orient="row"), io.BytesIO()
    frame.write_parquet(parquet)
    book = workbook(Sheet1=[["My study"], [], NAMES, *RATED]).read_bytes()
    for content in (TEXT.encode(), frame.write_ndjson().encode(), parquet.getvalue(), book):
        (tmp_path / "plain").write_bytes(content)
        (tmp_path / "packed.gz").write_bytes(gzip.compress(content))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        for path in (tmp_path / "plain", tmp_path / "packed.gz", Path("-")):
            assert rated(path) == RATED


def test_a_workbooks_dates_and_numbers_are_never_in_doubt(workbook):
    days = [date(2024, 1, 2), date(2024, 1, 3)]
    found = read_series(workbook(Data=[[days[0], 1.234], [days[1], 5]]), Layout())
    assert (found.days, found.values) == (days, [1.234, 5])
    assert words(workbook(Data=[[1984], [True], ["Paris, 1919"]])) == [
        "1984",
        "true",
        "Paris, 1919",
    ]


def test_the_sheet_with_the_table_is_found_or_asked_for(workbook):
    assert rated(workbook(Notes=[["Read me"]], Data=RATED, Sheet3=[])) == RATED
    path = workbook(May=RATED[:1], June=RATED[1:])
    with pytest.raises(WordtideError, match=r"'May', 'June'.*--sheet"):
        rated(path)
    assert rated(path, sheet="june") == rated(path, sheet="2") == RATED[1:]
    with pytest.raises(WordtideError, match=r"no such sheet. It has 'May', 'June'"):
        rated(path, sheet="July")


def test_json_records_may_differ_in_their_keys_and_order(saved):
    records = [{"word": "war", "n": 1}, {"title": "Pax", "word": "peace", "tags": ["a"]}]
    found = read_vocabulary(saved("\n\n".join(map(json.dumps, records))), Language())
    assert [(term.word, term.title) for term in found] == [("war", None), ("peace", "Pax")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\3\4 cut short", "cannot be read as a workbook"),
        (b"PAR1\x15 cut short", "cannot be read as Parquet"),
        (b'{"word": "war"}\n{"word": ', "line 2: JSON Lines"),
        (b'[{"word": "war"}]', "line 1: JSON Lines"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not utf-8 text"),
        (b"war\0\npeace\n", "line 1: there is a NUL"),
    ],
)
def test_a_damaged_or_foreign_file_is_named(saved, content, message):
    with pytest.raises(WordtideError, match=f"mine.csv.*{message}"):
        words(saved(content))


def test_the_limits_hold_for_what_a_file_unpacks_to(workbook, tmp_path, monkeypatch):
    (packed := tmp_path / "list.gz").write_bytes(gzip.compress(b"war\n" * 10_000))
    pl.DataFrame({"word": ["war"] * 100}).write_parquet(parquet := tmp_path / "list.parquet")
    for limit, size in (("MAX_FILE_BYTES", 9000), ("MAX_UNPACKED_WORKBOOK", 99), ("MAX_CELLS", 99)):
        monkeypatch.setattr(files, limit, size)
    for path in (packed, parquet, workbook(Data=[["war"]])):
        with pytest.raises(WordtideError, match="over the limit"):
            words(path)
