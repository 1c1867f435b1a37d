import itertools

import pytest
from pytest import approx
from scipy import stats

from tests import world
from tests.dumps import YEARS
from tests.naive import scores as naive
from tests.world import ask, yearly
from wordtide.errors import UsageError
from wordtide.kernels.metrics import Metric

TOPIC_OF = {word: n for n, topic in enumerate(world.TOPICS[:4]) for word in topic[:3]}
RATED = [
    (a, b, (3 if TOPIC_OF[a] == TOPIC_OF[b] else 0) + n % 10 / 10)
    for n, (a, b) in enumerate(itertools.combinations(TOPIC_OF, 2))
]
RATINGS = [rating for *_, rating in RATED]


@pytest.fixture
def file(tmp_path):
    rows = [*RATED, ("gold", "zzz", 1)]
    (tmp_path / "mine.csv").write_text("".join(f"{a},{b},{rating}\n" for a, b, rating in rows))
    return tmp_path / "mine.csv"


def test_correlations_are_over_the_scored_pairs(world_root, tide, file):
    found = {row["measure"]: row for row in ask(world_root, "evaluate", file)}
    scores = tide.pairs([pair[:2] for pair in RATED])["relatedness"].to_list()
    row = found["relatedness"]
    assert (row["benchmark"], row["pairs"], row["scored"], found["twsr"]["scored"]) == (
        "mine",
        67,
        66,
        36,
    )
    assert row["pearson"] == approx(stats.pearsonr(scores, RATINGS)[0])
    assert row["spearman"] == approx(stats.spearmanr(scores, RATINGS)[0])
    assert row["spearman_low"] < row["spearman"] < row["spearman_high"]


def test_repeats_and_a_word_with_itself_are_kept(world_root, tmp_path, file):
    (twice := tmp_path / "twice.csv").write_text(
        "gold,coin,3\ngold,coin,4\ngold,gold,4\nnavy,rain,0\n"
    )
    found = ask(world_root, "evaluate", twice, file, "-m", "twsr_books")
    assert [(row["benchmark"], row["scored"]) for row in found] == [("twice", 4), ("mine", 66)]


def test_missing_gives_each_pairs_reason(world_root, file):
    (row,) = ask(world_root, "evaluate", file, "--missing")
    assert row["word_b"] == "zzz" and '"zzz" is not in the books' in row["reason"]
    assert all(
        row["reason"]
        for row in ask(world_root, "evaluate", file, "--missing", "-m", "pmi", "-m", "twsr")
    )


def test_two_measures_are_compared_on_the_pairs_that_both_score(world_root, file):
    (row,) = ask(world_root, "evaluate", file, "--compare", "relatedness", "twsr_views")
    assert row["pairs"] == 36
    assert row["difference"] == approx(row["spearman_a"] - row["spearman_b"])


def test_labels_are_counted_at_both_cuts(world_root, file):
    (row,) = ask(world_root, "evaluate", file, "--labels")
    scores = [naive.cooccurrence(world.BIGRAMS, a, b, 1900, 2000, 5, YEARS) for a, b, _ in RATED]
    is_similar = [rating >= 2 for rating in RATINGS]
    assert row["correct_above_zero"] == sum(
        (s > 0) == r for s, r in zip(scores, is_similar, strict=True)
    )
    assert row["correct_equal_intervals"] == sum(
        (s >= 0.5) == r for s, r in zip(scores, is_similar, strict=True)
    )


def test_weights_are_each_sources_own_spearman(world_root, file):
    (row,) = ask(world_root, "evaluate", file, "--fit-weights")
    (views,) = ask(world_root, "evaluate", file, "-m", "twsr_views")
    assert row["views_weight"] == approx(views["spearman"])
    assert row["cross_validated_spearman"] == approx(row["fitted_spearman"], abs=0.1)


def test_a_sweep_equals_each_setting_from_its_definition(world_root, file):
    options = [
        "--p",
        3,
        "--range",
        "1920-1975",
        "--period",
        10,
        "-m",
        "twsr_books",
        "-m",
        "cooccurrence",
    ]
    *by_metric, by_window = ask(world_root, "evaluate", file, "--sweep", *options)
    assert len(by_metric) == 7
    for row in by_metric:
        metric = Metric(row["metric"], 3)
        scores = [naive.twsr(metric, (1, yearly(a), yearly(b))) for a, b, _ in RATED]
        assert row["pearson"] == approx(stats.pearsonr(scores, RATINGS)[0], abs=1e-4)
    scores = [naive.cooccurrence(world.BIGRAMS, a, b, 1920, 1975, 10, YEARS) for a, b, _ in RATED]
    assert by_window["pearson"] == approx(stats.pearsonr(scores, RATINGS)[0], abs=1e-4)


@pytest.mark.parametrize(
    "options", [["--sweep", "--labels"], ["--p", "2"], ["--compare", "twsr", "TWSR"]]
)
def test_options_that_do_not_go_together_are_refused(world_root, file, options):
    with pytest.raises(UsageError):
        ask(world_root, "evaluate", file, *options)
