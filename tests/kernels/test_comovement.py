import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.kernels import planted
from wordtide.kernels.comovement import embed_books, embed_views, fit_books, fit_views

pytestmark = pytest.mark.filterwarnings("error")


def of_books(counts, totals, years):
    return embed_books(fit_books(counts, totals, years), counts)


def of_views(views):
    views = views.astype(np.float32)
    return embed_views(fit_views(views, np.arange(views.shape[1])), views)


@pytest.mark.parametrize(
    ("words", "points", "topics"), [(600, 120, 30), (40, 220, 8), (4, 220, 2), (120, 30, 4)]
)
def test_topics_are_found_whether_words_or_points_are_fewer(words, points, topics):
    assert planted.precision(of_books(*planted.books(words, points, topics)), topics) > 0.95
    assert planted.precision(of_views(planted.series(words, points, topics)), topics) > 0.95


def test_ten_points_still_beat_chance_by_far():
    assert planted.precision(of_books(*planted.books(100, 10, 5)), 5) > 0.6
    assert planted.precision(of_views(planted.series(100, 10, 5)), 5) > 0.6


def test_two_words_that_move_together_score_high_with_no_others_to_fit_on():
    for first, second in of_books(*planted.books(2, 100, 1)), of_views(planted.series(2, 100, 1)):
        assert first @ second > 0.4


def test_a_shared_trend_is_not_comovement():
    counts = np.random.default_rng(0).poisson(100 * 1.02 ** np.arange(200), (2, 200))
    assert np.corrcoef(counts)[0, 1] > 0.99
    first, second = of_books(counts, np.full(200, 10**7), np.arange(200))
    assert abs(first @ second) < 0.3


def test_rare_words_do_not_move_together_because_the_totals_do():
    random = np.random.default_rng(0)
    totals = random.integers(10**5, 10**6, 200)
    vectors = of_books(random.poisson(totals * 3e-7, (20, 200)), totals, np.arange(200))
    assert abs((vectors @ vectors.T)[np.triu_indices(20, 1)].mean()) < 0.1


def test_thin_years_count_for_little():
    counts, totals, years = planted.books(50, 100, 5)
    counts[:, :50] //= 500
    totals[:50] //= 500
    assert (of_books(counts, totals, years)[:, :50] ** 2).sum(axis=1).max() < 0.15


def test_flat_series_have_no_vector():
    counts, _, years = planted.books(60, 50, 5)
    totals = np.random.default_rng(0).integers(1, 9, 50) * 10**7
    counts[0], counts[1] = 0, totals // 1000
    assert_array_equal(of_books(counts, totals, years).any(axis=1), np.arange(60) > 1)
    counts[1], counts[2] = 123_457, np.repeat([0, 77], 25)
    assert_array_equal(of_views(counts).any(axis=1), np.arange(60) > 2)


def test_days_before_the_first_view_are_as_if_not_loaded():
    views = planted.series(6, 300, 2)
    views[:, :170] = 0
    late, cut = of_views(views), of_views(views[:, 170:])
    assert_allclose(late @ late.T, cut @ cut.T, atol=1e-4)


def test_a_jump_across_a_long_gap_is_no_swing():
    views = planted.series(6, 200, 2).astype(np.float32) + 1000
    days = np.concatenate([np.arange(100), np.arange(100) + 1000])
    model, jumped = fit_views(views, days), views.copy()
    jumped[:, 100:] *= 50
    assert_allclose(embed_views(model, jumped), embed_views(model, views), atol=0.01)


@pytest.mark.parametrize("words", [0, 1, 2, 3, 70])
@pytest.mark.parametrize("points", [0, 1, 2, 3, 10])
def test_any_size_gives_unit_vectors_or_zeros(words, points):
    for vectors in (
        of_books(*planted.books(words, points, 2)),
        of_views(planted.series(words, points, 2)),
    ):
        planted.assert_unit_or_zero(vectors)
        assert vectors.any(axis=1).tolist() == [points > 1] * words


def test_a_term_is_embedded_the_same_alone_from_a_saved_model(tmp_path):
    counts, totals, years = planted.books(700, 150, 20)
    counts[::7, :40] = 0
    for embed, fit in [
        (embed_books, lambda: fit_books(counts[:600], totals, years)),
        (embed_views, lambda: fit_views(counts[:600], years)),
    ]:
        together, saved = embed(fit(), counts), planted.reopened(fit(), tmp_path)
        for word in 0, 511, 512, 699:
            assert_allclose(embed(saved, counts[[word]])[0], together[word], atol=1e-5)
