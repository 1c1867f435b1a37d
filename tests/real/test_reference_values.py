"""Figures worked out from the real counts by plain float64 code, and those in the papers."""

from datetime import date

from pytest import approx

from tests import dumps
from tests.dumps import build, rows
from tests.shared import DATA, needs_data
from tests.world import ask
from wordtide import Wordtide

pytestmark = needs_data
MTURK = DATA / "ratings" / "mturk-287.csv"
WORDS = ["war", "peace", "heroin", "marijuana", "horse", "tiger", "lion", "Elizabeth II"]


def settings(years):
    """A lexicon of only the vocabulary keeps this quick. tests/real/test_defaults.py has it all."""
    measures = '["twsr_books", "twsr_views"]'
    return f"[lexicon]\nsize = 0\n[series]\nyears = {years}\n[score]\nmeasures = {measures}"


def test_the_main_job_gives_the_reference_values(tmp_path):
    db = build(tmp_path, DATA / "dumps", settings=settings([1500, 2008]), vocabularies={"w": WORDS})

    def distance(source, a, b):
        return approx(rows(db, "from pair(?, ?)", a, b)[0][f"{source}_distance"], abs=2e-4)

    def mturk():
        (row,) = ask(tmp_path, "evaluate", MTURK, "-m", "twsr_books")
        return row["scored"], round(row["pearson"], 3), round(row["spearman"], 3)

    (war,) = rows(db, "from word_years where word = 'war' and year = 1918")
    assert (war["match_count"], war["per_million"]) == (5_961_357, approx(5_961_357 / 8_962.897797))
    assert len(rows(db, "from word_years where word = 'war' and z is not null")) == 498
    assert (distance("books", "war", "peace"), distance("books", "heroin", "marijuana")) == (
        44.2047,
        19.3114,
    )
    assert mturk() == (222, 0.287, 0.303)
    assert len(rows(db, "from days where is_usable")) == 3137
    assert (distance("views", "horse", "tiger"), distance("views", "lion", "tiger")) == (
        116.1403,
        77.5153,
    )
    (queen,) = rows(db, "from word_days where word = 'elizabeth ii' and day = '2022-09-08'")
    assert queen["views"] == 8_399_082

    db = build(tmp_path, DATA / "dumps", settings=settings([1800, 2019]))
    assert (distance("books", "war", "peace"), distance("books", "heroin", "marijuana")) == (
        25.9079,
        9.1904,
    )
    assert mturk() == (222, 0.352, 0.353)


def test_the_2009_histories_give_their_co_occurrence(tmp_path):
    expected = {("acid", "rain"): 1.0, ("global", "warming"): 0.8, ("ozone", "hole"): 0.45}
    words = [word for pair in expected for word in pair]
    db = build(tmp_path, DATA / "raw" / "ngram-2009", vocabularies={"mine": words})
    for pair, score in expected.items():
        assert rows(db, "from pair(?, ?)", *pair)[0]["cooccurrence"] == score
        assert rows(db, "from cooccurrence(?, ?, 1900, 2000, 5)", *pair)[0]["score"] == score
    assert rows(db, "from pair('acid', 'hole')")[0]["cooccurrence"] is None


def test_hurricane_sandy(tmp_path):
    folder = DATA / "raw" / "pagecounts-raw" / "sandy-2012"
    db = build(tmp_path, folder, settings="[lexicon]\nsize = 50")
    query = "from word_days join days using (day) where word = 'hurricane sandy'"
    found = {row["day"]: (row["views"], row["hours"], row["is_usable"]) for row in rows(db, query)}
    assert found[date(2012, 10, 29)] == (278_510, 24, True)
    assert found[date(2012, 10, 30)] == (334_940, 23, True)
    assert date(2012, 10, 27) not in found


def test_the_co_occurrence_papers_table_gives_its_own_figures(tmp_path):
    table = DATA / "ratings" / "cooccurrence-paper-table.tsv"
    options = [table, "--scores", "paper_score"]
    assert round(ask(tmp_path, "evaluate", *options)[0]["pearson"], 3) == 0.348
    (row,) = ask(tmp_path, "evaluate", *options, "--labels")
    assert (row["scored"], row["correct_above_zero"], row["correct_equal_intervals"]) == (
        30,
        23,
        21,
    )


def test_senses_come_from_the_maltese_dumps(tmp_path):
    topics = [["Merkurju_(pjaneta)", "Xemx"], ["Merkurju_(mitoloġija)", "Ruma"]]
    dumps.write_months(tmp_path / "dumps", dumps.wobbling(topics, dumps.DAYS), wiki="mt")
    wiki = sorted((DATA / "raw" / "mediawiki-sql").glob("mtwiki-*"))
    build(tmp_path, tmp_path / "dumps", *wiki, settings='[sources]\nwiki = "mt"')
    found = Wordtide(tmp_path).pairs([("merkurju", "xemx"), ("merkurju", "ruma")])
    assert found["sense_a"].to_list() == [topic[0] for topic in topics]
    assert found["twsr_senses"].min() > 7
