"""Users' rows on their way through the commands and back."""

import csv
import io
import zipfile

import polars as pl
import pytest
from python_calamine import load_workbook

from tests import dumps
from tests.world import ask, run
from wordtide import Layout, Wordtide
from wordtide.errors import UsageError, WordtideError
from wordtide.outputs import tables
from wordtide.settings import parse_settings

NUMBERS = ["-5%", "-1,200.50", "-1.200,50", "+3", "-$5", "-1 200 €", "-1e-3", "-"]
FORMULAS = ["=1+1", "-1+1", "@SUM(A1)", "+cmd|x", "-5%+A1"]
JOBS = 'id,Job,Field,score\n007,Gold,money,1.50\n8,,none,2\n9,fleet,"sea\nair",3\n10,gold,again,4\n'
SKILLS = "uri,label\nu:a,army\nu:b,silver\nu:c,Silver\n"


def saved(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def sheet(path):
    return load_workbook(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_csv_marks_formulas_as_text_and_leaves_numbers_alone(world_root, tmp_path):
    rows = "".join(f'gold,coin,"{cell}"\n' for cell in NUMBERS + FORMULAS)
    file = saved(tmp_path, "pairs.csv", "word1,word2,note\n" + rows)
    printed = csv.DictReader(io.StringIO(run(world_root, "pairs", file, "--format", "csv").stdout))
    assert [row["note"] for row in printed] == NUMBERS + [f"'{cell}" for cell in FORMULAS]


def test_in_a_workbook_text_stays_text_and_numbers_are_numbers(world_root, tide, tmp_path):
    notes = [*FORMULAS, "007", "1e5", "TRUE", "1-2", "http://a.example", "<r>x</r>", "{=A1}"]
    rows = "".join(f"gold,coin,{note},{n}.50\n" for n, note in enumerate(notes))
    file = saved(tmp_path, "pairs.csv", "word1,word2,=note,n\n" + rows)
    assert not run(world_root, "pairs", file, "-o", tmp_path / "scored.xlsx").stdout
    names, *found = sheet(tmp_path / "scored.xlsx")
    assert names == tide.pairs(file).columns
    assert [row[:4] for row in found] == [["gold", "coin", x, n + 0.5] for n, x in enumerate(notes)]
    score = tide.pair("gold", "coin")["relatedness"][0]
    assert found[0][names.index("relatedness")] == pytest.approx(score)
    xml = zipfile.ZipFile(tmp_path / "scored.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in xml and b"<f " not in xml and b"hyperlink" not in xml


def test_an_output_never_replaces_the_input_or_loses_text(world_root, tmp_path, monkeypatch):
    file = saved(tmp_path, "pairs.csv", "gold,silver\n")
    with pytest.raises(UsageError, match="is the file being read"):
        run(world_root, "pairs", file, "-o", file)
    monkeypatch.setattr(tables, "MAX_CELL_LENGTH", 5)
    with pytest.raises(WordtideError, match="A workbook holds"):
        run(world_root, "pairs", file, "-o", tmp_path / "scored.xlsx")
    assert list(tmp_path.iterdir()) == [file]


def test_match_asks_for_each_lists_column_and_returns_the_rows_whole(world_root, tide, tmp_path):
    lists = saved(tmp_path, "jobs.csv", JOBS), saved(tmp_path, "skills.csv", SKILLS)
    with pytest.raises(WordtideError, match=r"jobs.csv.*Pass --columns"):
        run(world_root, "match", *lists)
    with pytest.raises(WordtideError, match=r"skills.csv.*Pass --other-columns"):
        run(world_root, "match", *lists, "--columns", "job")
    command = ["match", *lists, "-k", 1, "--columns", "job", "--other-columns", "label"]
    found = ask(world_root, *command)
    names = ("id", "Job", "Field", "term_score", "term", "match", "match_uri")
    assert [[row[name] for name in names] for row in found] == [
        ["007", "Gold", "money", "1.50", "gold", "silver", "u:b"],
        ["8", "", "none", "2", None, None, None],
        ["9", "fleet", "sea\nair", "3", "fleet", "army", "u:a"],
        ["10", "gold", "again", "4", "gold", "silver", "u:b"],
    ]
    plain = tide.match(["gold", "fleet"], ["army", "silver"], 1)["list_score"][0]
    assert [row["list_score"] for row in found] == pytest.approx([plain] * 4)
    assert "of 2 of 2 terms" in run(world_root, *command).stdout
    run(world_root, *command, "--output", tmp_path / "matches.xlsx")
    assert [row[8] for row in sheet(tmp_path / "matches.xlsx")] == ["id", "007", "8", "9", "10"]


def test_among_takes_the_options_too(world_root, tide, tmp_path):
    file = saved(tmp_path, "skills.csv", SKILLS)
    found = ask(world_root, "related", "gold", "--among", file, "--columns", "label")
    assert [row["neighbour"] for row in found] == ["silver", "army"]
    eras = "1900-1949", "1950-1999"
    drifted = tide.drift("gold", *eras, among=file, layout=Layout(columns=("label",)))
    assert set(drifted["neighbour"]) == {"silver", "army"}


def test_any_file_among_the_vocabularies_is_read_with_its_settings(world_root, tmp_path):
    dumps.write_totals(tmp_path / "dumps")
    dumps.write_ngrams(tmp_path / "dumps", dumps.wobbling([["gold", "coin", "army"]], dumps.YEARS))
    (folder := tmp_path / "vocabularies").mkdir()
    for name in ("bare", "both.txt", "README.md", "bare~", ".DS_Store"):
        saved(folder, name, "gold\ncoin\n")
    saved(folder, "skills.csv", SKILLS)
    for name in ("book.xlsx", "both.xlsx"):
        tables.save_frame(pl.DataFrame({"word": ["army", "coin"]}), folder / name)
    with pytest.raises(WordtideError, match=r'\[vocabularies."skills"\] .* as columns ='):
        dumps.build(tmp_path)
    dumps.build(tmp_path, settings='[vocabularies."skills"]\ncolumns = ["label"]').close()
    tide = Wordtide(tmp_path)
    found = {name: set(tide.build.vocabulary(name)) for name in ("bare", "book", "both", "skills")}
    assert found == {
        "bare": {"gold", "coin"},
        "book": {"army", "coin"},
        "both": {"gold", "coin"},
        "skills": {"army", "silver"},
    }
    assert not tide.build.vocabulary("README")
    assert tide.match(["army"], "skills", 1)["match_uri"].to_list() == ["u:a"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"lexicon": {"size": "3000"}}, 'not the text "3000": leave out the quotes'),
        ({"vocabularies": {"mine": {"colums": 1}}}, r"\[vocabularies.mine\] takes only"),
        ({"vocabularies": {"mine": {"header": "yes"}}}, "header = true"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_cause(document, message):
    with pytest.raises(WordtideError, match=message):
        parse_settings(document)


@pytest.mark.parametrize(
    "command",
    ["related X", "pair gold X", "drift X 1900-1949 1950-1999", "report --word X", "match X X"],
)
def test_an_endless_argument_is_refused_and_not_echoed(world_root, command):
    with pytest.raises(WordtideError, match=r"limit of 300|no file or vocabulary") as refusal:
        run(world_root, *command.replace("X", "x" * 100_000).split())
    assert len(str(refusal.value)) < 300
