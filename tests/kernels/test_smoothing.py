import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.naive import signals as naive
from wordtide.kernels.smoothing import Window, neighbour_weights
from wordtide.kernels.vectors import unit


@pytest.mark.parametrize("points", [1, 2, 128, 300])
@pytest.mark.parametrize("width", [1.5, 15])
def test_a_window_agrees_with_a_plain_mean_over_times_with_gaps(points, width):
    random = np.random.default_rng(0)
    times = 730_000 + np.cumsum(random.choice([1, 2, 90], points, p=[0.8, 0.18, 0.02]))
    rows = random.normal(size=(2, points))
    expected = [naive.local_means(row, times, width) for row in rows]
    assert_allclose(Window(times, width).mean(rows), expected, atol=1e-12)


@pytest.mark.parametrize(("size", "count"), [(49, 0), (50, 1), (203, 4), (1000, 10)])
def test_neighbour_weights_agree_with_a_full_sort(size, count):
    pool = unit(np.random.default_rng(0).normal(size=(size, 8)).astype(np.float32))
    pool[5:9] = pool[4]
    skipped = np.array([0, -1, 2, -1, 4, -1])
    expected = [naive.neighbour_weights(pool[i], pool, count, skipped[i]) for i in range(6)]
    assert_allclose(neighbour_weights(pool[:6], pool, skipped).toarray(), expected, atol=1e-5)


def test_a_row_without_a_signal_has_no_neighbours():
    pool = unit(np.random.default_rng(0).normal(size=(100, 8)).astype(np.float32))
    assert neighbour_weights(np.zeros((1, 8), np.float32), pool).count_nonzero() == 0
