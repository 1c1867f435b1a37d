"""`related` beyond what is stored, series of one's own, and `match`."""

import pytest
from pytest import approx

from tests import world
from tests.dumps import DAYS, YEARS
from tests.world import ask, run
from wordtide.errors import UsageError, WordtideError
from wordtide.measures import MEASURES


@pytest.mark.parametrize("measure", [m for m in MEASURES if m != "twsr_senses"])
@pytest.mark.parametrize("inflections", [False, True])
def test_worked_out_neighbours_continue_the_stored_ones(tide, measure, inflections):
    stored, more = (tide.related("ship", k, measure, inflections=inflections) for k in (5, 8))
    assert more.head(5).to_dicts() == [approx(row, abs=1e-4) for row in stored.to_dicts()]
    assert ("ships" in more["neighbour"]) == inflections
    assert len(more) == 8 or measure in ("jaccard", "dice", "overlap", "pmi")


def test_one_per_stem_keeps_the_commonest_form_of_each_word(tide):
    rarer = min(("coin", "coins"), key=lambda word: sum(world.yearly(word)))
    every = tide.related("gold", 8)["neighbour"].to_list()
    found = tide.related("gold", 4, one_per_stem=True)["neighbour"].to_list()
    assert rarer in every[:4] and found == [word for word in every if word != rarer][:4]


def test_a_word_outside_the_lexicon_has_neighbours(world_root):
    found = ask(world_root, "related", "XSLT", "-k", 1, "--measure", "twsr_books")
    assert [row["neighbour"] for row in found] == ["navy"]


@pytest.mark.parametrize("phrase", ["gold coin ship", "silver gold coin"])
def test_related_says_when_a_phrase_is_scored_from_its_words(world_root, phrase):
    assert "scored from its words" in run(world_root, "related", phrase, "-k", 3).stderr
    assert run(world_root, "related", "acid rain", "-k", 3).stderr == ""


def test_among_takes_a_vocabulary_a_file_or_a_list(tide, tmp_path):
    assert set(tide.related("cloud", 2, among="weather")["neighbour"]) == {"rain", "storm"}
    (file := tmp_path / "list.txt").write_text("Gold\nxslt\nnavy\nzzz\n")
    for among in (file, ["gold", "xslt", "navy"]):
        assert tide.related("navy", among=among, measure="twsr_books")["neighbour"].to_list() == [
            "xslt",
            "gold",
        ]
    with pytest.raises(WordtideError, match="Did you mean weather"):
        tide.related("navy", among="wether")


def test_a_word_without_neighbours_says_why(tide):
    with pytest.raises(WordtideError, match=r"not in the books.*\nDid you mean silver"):
        tide.related("silvre")
    with pytest.raises(WordtideError, match="has no article"):
        tide.related("lift", measure="twsr_views")
    with pytest.raises(WordtideError, match="This build has no twsr_senses: no page dump"):
        tide.related("gold", measure="twsr_senses")
    with pytest.raises(UsageError, match="Did you mean context"):
        tide.related("gold", measure="contxt")
    assert tide.related("smog", measure="pmi").is_empty()


def test_a_series_of_years_finds_the_word_that_it_was_made_from(world_root, tmp_path):
    counts = world.UNIGRAMS["cloud"]
    lines = [f"{year},{3 * counts.get(year, 0) - 5000}" for year in range(1920, 2010, 2)]
    (file := tmp_path / "own.csv").write_text("\n".join(["year,value", *reversed(lines)]))
    best, *others = ask(world_root, "related", "--series", file, "-k", 3)
    spans = {name: best.pop(name) for name in ("span", "first", "last", "source", "left_out")}
    assert list(spans.values()) == ["year", "1920-01-01", "1998-12-31", "books", 5]
    assert best == approx(
        {"rank": 1, "neighbour": "cloud", "score": 10, "pearson": 1, "points": 40}, abs=1e-3
    )
    assert {row["neighbour"] for row in others} == {"rain", "storm"}
    assert ask(world_root, "related", "--series", file, "--years", "1950-1959")[0]["points"] == 5


def test_a_series_of_dates_is_compared_with_page_views(tide, tmp_path):
    lines = [f"{day:%d.%m.%Y};{world.VIEWS['Fleet'][day]},5" for day in DAYS[10:60]]
    (file := tmp_path / "own.csv").write_text("\n".join(lines))
    assert tide.following(file, 1).select("neighbour", "points").row(0) == ("fleet", 50)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({1700: 1, 1701: 2, 1950: 3}, "Only 1 of the series' years"),
        (dict.fromkeys(YEARS, 2), "flat"),
    ],
)
def test_a_series_that_cannot_be_compared_is_refused(tide, tmp_path, values, message):
    (file := tmp_path / "own.csv").write_text("".join(f"{y},{v}\n" for y, v in values.items()))
    with pytest.raises(WordtideError, match=message):
        tide.following(file)


@pytest.mark.parametrize("measure", ["relatedness", "twsr_books", "cooccurrence"])
def test_match_gives_each_terms_best_and_their_mean(tide, measure):
    terms, others = ["silver", "fleet", "lift"], ["rain", "elevator", "army", "gold", "smog"]
    found = tide.match(terms, others, 2, measure)
    scores = [sorted(tide.pairs([(a, b) for b in others])[measure], reverse=True) for a in terms]
    assert found["score"].to_list() == approx([s for each in scores for s in each[:2]], abs=1e-4)
    assert found["match"].to_list()[::2] == ["gold", "army", "elevator"]
    assert found["list_score"].to_list() == approx([sum(s[0] for s in scores) / 3] * 6, abs=1e-4)


def test_match_keeps_unknown_terms_out_of_the_score_and_matches_identical_ones(
    world_root, tmp_path
):
    (tmp_path / "a.txt").write_text("zzz\nCOBOL\n")
    (tmp_path / "b.txt").write_text("gold\ncobol\n")
    unknown, same = ask(world_root, "match", tmp_path / "a.txt", tmp_path / "b.txt")
    assert unknown["score"] is None and "not in the books" in unknown["reason"]
    assert (same["match"], same["score"], same["list_score"]) == ("cobol", 1, 1)
    assert (
        "of 1 of 2 terms" in run(world_root, "match", tmp_path / "a.txt", tmp_path / "b.txt").stdout
    )
