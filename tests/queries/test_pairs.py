"""`pair` and `pairs`, from Python and the command line."""

import csv
import io

import polars as pl
import pytest
from pytest import approx

from tests import dumps, world
from tests.dumps import build, rows
from tests.world import ask, run
from wordtide import Wordtide
from wordtide.errors import WordtideError


def test_the_commands_agree_with_the_macro(tide, db):
    words = ["gold", "coins", "lift", "steady", "acid rain", "gold coin ship", "nowhere", "rain"]
    pairs = [(a, b) for a in words for b in words]
    for found, (a, b) in zip(tide.pairs(pairs).to_dicts(), pairs, strict=True):
        (expected,) = rows(db, "from pair(?, ?)", a, b)
        assert found == approx(expected, abs=1e-4)


def test_a_word_outside_the_lexicon_scores_as_if_a_vocabulary_named_it(tide, world_dumps, tmp_path):
    terms = ["xslt", "xslt navy", "navy fleet ship", "lift elevator"]
    db = build(tmp_path, world_dumps, settings=world.SETTINGS, vocabularies={"rare": terms})
    for a in terms:
        for b in ("navy", "xslt"):
            assert tide.pair(a, b).to_dicts() == [
                approx(rows(db, "from pair(?, ?)", a, b)[0], abs=1e-4)
            ]
    assert tide.pair("XSLT", "navy").select("cooccurrence", pl.col("twsr_books") > 9).row(0) == (
        0.1,
        True,
    )


def test_a_phrase_has_its_own_series_or_says_that_it_is_composed(tide):
    own, unseen, long = (
        tide.pair(term, "ozone").row(0, named=True)
        for term in ("acid rain", "smog acid", "acid and smog")
    )
    assert not own["is_composed"] and own["percentile"] > 95
    assert unseen["is_composed"] and unseen["percentile"] > 95 and unseen["twsr_books"] is None
    assert long["relatedness"] is None  # "and" is not in these books


def test_pair_explains_itself(world_root):
    text = run(world_root, "pair", "Lift", "elevator").stdout
    assert "Side by side in 14 of 20 periods, 1900 to 1999: 1900-1969" in text
    assert '"lift" has no article' in text
    assert text.count("█") >= 2 and "Books, 1900 to 1999: distance" in text
    assert "Articles: Gold, Navy" in run(world_root, "pair", "gold", "navy").stdout


def test_an_unknown_word_gets_spellings_and_the_way_to_add_it(world_root):
    text = run(world_root, "pair", "silvre", "gold").stdout
    assert "Did you mean silver?" in text and "vocabularies" in text


def test_control_characters_do_not_reach_the_terminal(world_root):
    assert "\x1b" not in run(world_root, "pair", "\x1b[2Jgold", "navy").stdout


def test_pairs_keeps_the_users_rows_columns_and_text(world_root, tmp_path):
    given = [
        ["007", "Gold", "silver", "=cmd"],
        ["2", "", "navy", ""],
        ["3", "zzz", "navy", "-1,5"],
        ["007", "Gold", "silver", "x"],
    ]
    text = "".join(";".join(row) + "\n" for row in [["id", "word1", "word2", "reason"], *given])
    (file := tmp_path / "pairs.csv").write_text(text)
    found = ask(world_root, "pairs", file)
    assert [list(row.values())[:4] for row in found] == given
    assert [row["relatedness"] is None for row in found] == [False, True, True, False]
    assert found[1]["reason_wordtide"] == "a term is empty"
    printed = list(
        csv.DictReader(io.StringIO(run(world_root, "pairs", file, "--format", "csv").stdout))
    )
    assert [row["reason"] for row in printed] == ["'=cmd", "", "-1,5", "x"]


def test_pairs_can_add_just_some_measures_and_counts_the_missing(world_root, tmp_path):
    (file := tmp_path / "pairs.csv").write_text("lift,elevator\nlift,zzz\n")
    scored, missing = ask(world_root, "pairs", file, "-m", "twsr_books")
    assert list(scored) == ["word_a", "word_b", "twsr_books", "reason"]
    assert scored["reason"] is None and "zzz" in missing["reason"]
    assert "1 of 2 pairs have no relatedness" in run(world_root, "pairs", file).stderr


def test_a_frames_terms_are_found_by_name_and_never_guessed(tide):
    assert tide.pairs({"id": ["a1"], "Word1": ["gold"], "Word2": ["coin"]})["reason"][0] is None
    with pytest.raises(WordtideError, match="Name the frame's two columns"):
        tide.pairs(pl.DataFrame({"id": ["a1"], "x": ["gold"], "y": ["coin"]}))


def test_pairs_takes_a_frame_or_nothing(tide):
    frame = pl.DataFrame({"n": [1, 2], "x": ["gold", None], "y": ["coin", "navy"]})
    assert tide.pairs(frame)["twsr"].is_null().to_list() == [False, True]
    assert tide.pairs([]).columns == tide.pair("gold", "coin").columns


def test_series_equal_the_views_and_reach_rare_words(tide):
    for by, view in (("year", "word_years"), ("day", "word_days")):
        expected = tide.sql(f"from {view} where word = ? order by {by}", ["gold"]).to_dicts()
        found = tide.series("Gold", "nowhere", by=by).to_dicts()
        assert [row.pop(by) for row in found] == [row.pop(by) for row in expected]
        assert found == list(map(approx, expected))
    assert tide.series("xslt")["match_count"].to_list() == world.yearly("xslt")


def test_an_open_warehouse_follows_new_builds(tmp_path):
    dumps.write_totals(tmp_path / "dumps")
    dumps.write_ngrams(tmp_path / "dumps", {"gold": world.UNIGRAMS["gold"]})
    build(tmp_path).close()
    tide = Wordtide(tmp_path)
    dumps.write_ngrams(tmp_path / "dumps", {w: world.UNIGRAMS[w] for w in ("gold", "coin")})
    assert len(tide.sql("from words")) == 1
    build(tmp_path).close()
    assert len(tide.sql("from words")) == 2
    next((tmp_path / "staged").rglob("1grams/*/*.parquet")).unlink()
    with pytest.raises(WordtideError, match="has changed since this build"):
        tide.pair("gold", "xslt")


def test_a_rows_score_does_not_depend_on_how_other_rows_spell_a_word(tmp_path):
    dumps.write_months(
        tmp_path / "dumps", dumps.wobbling([["Gold", "ABBA"], ["Abba"], ["US"]], dumps.DAYS)
    )
    build(tmp_path, settings="[lexicon]\nsize = 0", vocabularies={"mine": ["gold"]})
    tide, terms = Wordtide(tmp_path), ["abba", "us", "ABBA", "US", "aBBa", "Abba"]
    found = tide.pairs([(term, "gold") for term in terms])
    assert found["article_a"].to_list() == ["ABBA", "US", "ABBA", "US", "ABBA", "Abba"]
    assert found.to_dicts() == [
        approx(tide.pairs([(t, "gold")]).row(0, named=True), abs=1e-4) for t in terms
    ]
