from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tests.naive import agreement as naive
from tests.shared import DATA, needs_data
from wordtide.evaluation import agreement as module
from wordtide.evaluation.agreement import (
    Labels,
    agreement,
    compare,
    fit_weights,
    grade,
    label_accuracy,
    rating_range,
)
from wordtide.inputs.layout import Layout
from wordtide.inputs.ratings import read_ratings

FEW = 150


@pytest.fixture
def few_resamples(monkeypatch):
    monkeypatch.setattr(module, "RESAMPLES", FEW)
    monkeypatch.setattr(module, "_BLOCK", 1111)  # several blocks, the last one short


def rated(pairs, *noises, seed=0):
    """Ratings, then a measure for each level of noise; all rounded, so that there are ties."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=pairs)
    return [np.round(truth + noise * random.normal(size=pairs), 1) for noise in (0, *noises)]


def test_correlations_are_scipys_over_the_scored_pairs():
    ratings, scores = rated(200, 1)
    scores[:20] = np.nan
    r, rho = (f(scores[20:], ratings[20:]).statistic for f in (stats.pearsonr, stats.spearmanr))
    found = agreement(scores, ratings, intervals=False)
    assert astuple(found) == approx((180, r, None, None, rho, None, None))


@pytest.mark.parametrize("scores", [rated(41, 1)[1], 1e6 + rated(41, 1)[1], np.eye(41)[3] * 0.7])
def test_intervals_equal_the_plain_bootstraps(few_resamples, scores):
    ratings = rated(41)[0]
    pearsons, spearmans = naive.correlations(scores, ratings, FEW, module.SEED)
    found = agreement(scores, ratings)
    assert (found.pearson_low, found.pearson_high) == approx(naive.interval(pearsons))
    assert (found.spearman_low, found.spearman_high) == approx(naive.interval(spearmans))


def test_the_interval_is_close_to_fishers_for_normal_data():
    ratings, scores = rated(1000, 1)
    found = agreement(scores, ratings)
    expected = tuple(stats.pearsonr(scores, ratings).confidence_interval())
    assert (found.pearson_low, found.pearson_high) == approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("scores", "ratings"),
    [([], []), ([np.nan] * 3, [1, 2, 3]), ([1, 2], [1, 2]), ([0.1] * 12, range(12))],
)
def test_what_is_undefined_is_none(scores, ratings):
    assert set(astuple(agreement(scores, ratings))[1:]) == {None}
    assert set(astuple(compare(scores, scores, ratings))[1:]) == {None}
    assert astuple(fit_weights(scores, scores, ratings))[3:] == (None, None)


def test_a_handful_of_pairs_has_a_correlation_but_no_interval():
    assert astuple(agreement([1, 2, 3], [2, 4, 6])) == approx((3, 1, None, None, 1, None, None))


def test_a_comparison_resamples_both_measures_together_on_shared_pairs(few_resamples):
    ratings, a, b = rated(62, 1, 1.2)
    a[0] = b[1] = np.nan
    of_a, of_b = (naive.correlations(x[2:], ratings[2:], FEW, module.SEED)[1] for x in (a, b))
    rho_a, rho_b = (stats.spearmanr(x[2:], ratings[2:]).statistic for x in (a, b))
    p_value = 2 * (min((of_a <= of_b).sum(), (of_a >= of_b).sum()) + 1) / (FEW + 1)
    expected = (60, rho_a, rho_b, rho_a - rho_b, *naive.interval(of_a - of_b), p_value)
    assert astuple(compare(a, b, ratings)) == approx(expected)


def test_a_clearly_better_measure_is_significant_and_the_same_order_is_not():
    ratings, good, poor = rated(200, 0.3, 3)
    assert compare(good, poor, ratings).p_value < 0.002
    assert astuple(compare(good, np.exp(good), ratings))[3:] == (0, 0, 0, 1)


def test_equally_good_measures_rarely_differ(few_resamples):
    trials = [rated(80, 1, 1, seed=seed) for seed in range(100)]
    assert 1 <= sum(compare(a, b, ratings).p_value < 0.05 for ratings, a, b in trials) <= 10


def test_a_value_on_a_boundary_takes_the_higher_grade():
    values = np.array([0, 0.19, 0.2, 0.6, 1, 7, np.nan])
    assert grade(values, 0, 1, 5).tolist() == [0, 0, 1, 3, 4, 4, -1]
    assert grade(np.float32([0.7]), 0, 1, 10).tolist() == [7]
    with pytest.raises(ValueError, match="two grades"):
        grade(values, 0, 1, 1)


@pytest.mark.parametrize(
    ("ratings", "scale"),
    [
        ([0.1, 0.9], (0, 1)),
        ([0.08, 3.92], (0, 4)),
        ([1.1, 4.8], (1, 5)),
        ([0.2, 9.8], (0, 10)),
        ([0, 50], (0, 50)),
        ([-3, 2], (-3, 2)),
        ([200, 200], (0, 200)),
    ],
)
def test_the_scale_is_the_narrowest_usual_one(ratings, scale):
    assert rating_range(ratings) == scale


def test_the_two_cuts_label_a_small_score_differently():
    scores, ratings = [0, 0.1, 0.5, 0.9, np.nan], [1, 2, 3, 0, 4]
    assert label_accuracy(scores, ratings, (0, 4)) == Labels(4, 3, 2)
    assert label_accuracy(scores, ratings, (0, 4), grades=4) == Labels(4, 3, 0)


@needs_data
def test_the_cooccurrence_papers_own_table_gives_its_labels_but_not_its_correlation():
    path = DATA / "ratings" / "cooccurrence-paper-table.tsv"
    ratings = read_ratings(path, Layout())["rating"]
    scores = read_ratings(path, Layout(columns=("word_a", "word_b", "paper_score")))["rating"]
    assert agreement(scores, ratings).pearson == approx(0.348, abs=5e-4)
    assert label_accuracy(scores, ratings, rating_range(ratings)) == Labels(30, 23, 21)


def test_each_weight_is_its_sources_own_correlation():
    ratings, books, views = rated(300, 1, 2)
    weights = [stats.spearmanr(source, ratings).statistic for source in (books, views)]
    blend = stats.spearmanr(weights[0] * books + weights[1] * views, ratings).statistic
    found = fit_weights(np.append(20 - books, np.nan), np.append(90 - views, 1), [*ratings, 1])
    assert astuple(found)[:4] == approx((*weights, 300, blend), abs=1e-4)
    # Views' distances lie far above books', which would wreck a pooling of raw weighted means.
    assert found.cross_validated_spearman == approx(blend, abs=0.01)


def test_a_source_that_disagrees_with_people_gets_no_weight():
    ratings, books, views = rated(100, 1, 1)
    found = fit_weights(-books, views, ratings)
    assert found.views_weight == 0
    assert found.fitted_spearman == approx(found.books_weight)
    assert astuple(fit_weights(books, views, ratings)) == (0, 0, 100, None, None)


def test_on_noise_cross_validation_takes_back_what_fitting_gained():
    fits = [fit_weights(*np.random.default_rng(seed).normal(size=(3, 40))) for seed in range(40)]
    gains = [f.fitted_spearman - f.cross_validated_spearman for f in fits if f.fitted_spearman]
    assert np.mean(gains) > 0.05
