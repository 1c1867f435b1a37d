"""What other code wrote: its builds answer or say what to run, and its staged data all count."""

import json
import tarfile

import pytest
from pytest import approx

from tests.dumps import DAYS, wobbling, write_months
from tests.operations import format_1, world
from tests.operations.format_1 import VIEWS, WORDS
from tests.operations.world import MONTH, published, query, rebuild, run_ingest, run_score
from tests.world import ask, run
from wordtide import Wordtide
from wordtide.errors import WordtideError
from wordtide.ingest import task
from wordtide.sources.pageviews.names import PeriodViews
from wordtide.warehouse import derived, manifest
from wordtide.warehouse.folder import FORMAT_VERSION


@pytest.fixture
def old(tmp_path):
    with tarfile.open(format_1.ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_a_build_of_format_1_answers_as_it_did(old):
    answers = json.loads((old / "answers.json").read_bytes())
    for question, rows in zip(format_1.QUESTIONS, answers, strict=True):
        assert rows
        found = [{name: row[name] for name in rows[0]} for row in ask(old, *question)]
        assert found == [approx(row, abs=1e-4) for row in rows], question  # columns may be added
    assert answers[0][0]["sense_b"] == "Gold" and answers[1][0]["is_composed"]
    run(old, "report", old / "page.html", "--vocabulary", "senses")
    with pytest.raises(
        WordtideError, match=r"\A.*another version.* Run `wordtide score`, then.*\Z"
    ):
        Wordtide(old).pair("tin", "xslt")
    assert json.loads((old / "format.json").read_bytes()) == {"format_version": 1}


def test_staged_data_of_format_1_are_scored_by_todays_rules(old):
    staged = {path: path.read_bytes() for path in old.glob("staged/**/*.parquet")}
    rebuild(old)
    found = dict(query(old, "select word, match_count from word_years where year = 1950"))
    for word, other in (("blessing", "bleſſing"), ("office", "oﬃce"), ("λόγος", "ΛΌΓΟΣ")):
        assert found[word] == WORDS[word][1950] + WORDS[other][1950]
    assert sum(found.values()) == sum(years[1950] for years in WORDS.values())
    assert query(old, "from bigrams") == [("blessing", "office", 8, [1950, 1960])]
    views = query(old, "select title, day, views from words join word_days using (word)")
    assert set(views) == {(t, day, by.get(day)) for t, by in VIEWS.items() for day in DAYS[:31]}
    assert query(old, "select count(*) from vocabularies where vocabulary = 'mine'") == [(3,)]
    assert query(old, "select sum(lines) from files") == [(15,)]
    assert staged == {path: path.read_bytes() for path in old.glob("staged/**/*.parquet")}
    assert json.loads((old / "format.json").read_bytes()) == {"format_version": FORMAT_VERSION}


def test_days_of_both_formats_make_one_series(old):
    february = wobbling([list(VIEWS)], DAYS[31:59])
    write_months(old / "dumps", february, wiki="ka")
    rebuild(old)
    total = sum(VIEWS["თბილისი"].values()) + sum(february["თბილისი"].values())
    assert query(old, "select sum(views) from word_days where word = 'თბილისი'") == [(total,)]


def test_titles_that_format_1_gave_a_capital_are_found_on_a_wiki_without_capitals(tmp_path):
    (tmp_path / "settings.toml").write_text('[sources]\nwiki = "jbo"')
    write_months(tmp_path / "dumps", {"Mlatu": dict.fromkeys(DAYS[:31], 5)}, "jbo")
    run_ingest(tmp_path)
    (tmp_path / "dumps" / MONTH).unlink()
    (receipt,) = tmp_path.rglob("receipt.json")
    receipt.write_text(receipt.read_text().replace('"capitals": "none", ', ""))
    both = {"mlatu": dict.fromkeys(DAYS[31:59], 7), "Mlatu": dict.fromkeys(DAYS[31:59], 1)}
    write_months(tmp_path / "dumps", both, "jbo")
    rebuild(tmp_path)
    found = query(tmp_path, "select title, sum(views) from words, word_days group by title")
    assert found == [("mlatu", 31 * 5 + 28 * 7)]


def test_other_code_never_scores_a_rare_word_with_a_builds_models(built, monkeypatch):
    before = Wordtide(built).pair("gold", "cat")
    monkeypatch.setattr(derived, "version_behind", lambda code: "a later one")
    assert Wordtide(built).pair("gold", "cat").equals(before)
    with pytest.raises(WordtideError, match="Run `wordtide score`, then"):
        Wordtide(built).pair("tin", "gold")
    run_score(built)
    assert Wordtide(built).pair("tin", "gold")["relatedness"][0] is not None

    world.run_rollback(built)
    assert run_score(built) is None
    with pytest.raises(WordtideError, match="Run `wordtide score --clean`, then"):
        Wordtide(built).pair("tin", "gold")
    run_score(built, is_clean=True)
    assert Wordtide(built).pair("tin", "gold")["relatedness"][0] is not None


def test_models_of_another_shape_are_a_message(built):
    model = published(built) / "model.json"
    model.write_text(model.read_text().replace('"totals"', '"spans"'))
    with pytest.raises(WordtideError, match=r"cannot read the build's models\. Run"):
        Wordtide(built).pair("gold", "cat")


def test_a_verdict_of_damage_is_looked_at_again_by_other_readers(tmp_path, monkeypatch):
    def misread(*arguments):
        raise task.DamagedDump("its bzip2 data are corrupt")

    world.write_month(tmp_path / "dumps")
    broken = world.cut_short(world.write_new_day(tmp_path / "dumps"))
    with monkeypatch.context() as patch:
        patch.setattr(PeriodViews, "stage", misread)
        for module in (task, manifest):
            patch.setattr(module, "reader_version", lambda: "an earlier one")
        assert len(run_ingest(tmp_path).failures) == 2
    report = run_ingest(tmp_path)
    assert (report.staged, report.failures, [*report.known_damage]) == ([MONTH], {}, [broken.name])


def test_views_that_format_1_read_under_a_languages_code_are_read_again(tmp_path):
    (tmp_path / "settings.toml").write_text('[sources]\nwiki = "nb"')
    write_months(tmp_path / "dumps", {"Gull": {DAYS[0]: 5}}, "no")
    run_ingest(tmp_path)
    (receipt,) = tmp_path.rglob("receipt.json")
    found = json.loads(receipt.read_bytes())
    found["facts"] = {"source": "pageview_complete", "wiki": "nb", "is_monthly": True}
    found["dumps"][0] |= {"kept": 0, "filtered": 1}
    receipt.write_text(json.dumps(found))
    report = run_ingest(tmp_path)
    assert (report.staged, report.failures) == ([MONTH], {})
