import subprocess
import sys

import numpy as np
import pytest
from dtaidistance import dtw
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr, zscore

from tests.kernels.kernel_inputs import every_metric, raw_series
from tests.naive import distances as naive
from tests.shared import ROOT
from wordtide.errors import WordtideError
from wordtide.kernels.distances import dense, paired
from wordtide.kernels.metrics import METRICS, Metric, bound, estimate_seconds, prepare

MINKOWSKI = Metric("minkowski")


def of_raw(series, metric):
    vectors = prepare(series, metric)
    return dense(vectors, vectors, metric)


@pytest.mark.parametrize("points", [2, 31, 32, 33, 498, 3000])
@pytest.mark.parametrize("p", [1, 1.2, 1.6, 2, 2.7, 3, 4, 4.5, 30])
def test_minkowski_matches_scipy(p, points):
    series = raw_series(12, points)
    z = zscore(series, axis=1)
    expected = cdist(z, z, "minkowski", p=p)
    assert_allclose(of_raw(series, Metric("minkowski", p)), expected, rtol=2e-5, atol=1e-6)


@pytest.mark.parametrize("p", [1 + 1e-7, 1.01, 1.6, 2 - 1e-7, 2.7, 3, 3.5, 4, 4 + 1e-9, 9, 1e300])
def test_a_single_difference_of_any_size_comes_back(p):
    sizes = np.geomspace(1e-8, 1e8, 100_001, dtype=np.float32)
    found = dense(np.zeros((1, 1), np.float32), sizes[:, None], Metric("minkowski", p))
    assert_allclose(found[0], sizes, rtol=2e-5)


def test_the_other_metrics_match_scipy():
    series = raw_series(20, 77)
    z = zscore(series, axis=1)
    expected = {
        "euclidean": cdist(z, z),
        "manhattan": cdist(z, z, "cityblock"),
        "cosine": cdist(series, series, "cosine"),
        "pearson": cdist(series, series, "correlation"),
        "spearman": 1 - spearmanr(series, axis=1).statistic,
    }
    for name, table in expected.items():
        assert_allclose(of_raw(series, Metric(name)), table, rtol=1e-5, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("band", [0, 1, 10, 49, 10**6])
def test_time_warping_matches_dtaidistance(band):
    series = raw_series(70, 50)
    # dtaidistance's window counts the diagonal.
    expected = dtw.distance_matrix_fast(zscore(series, axis=1), window=band + 1, parallel=False)
    assert_allclose(of_raw(series, Metric("dtw", band=band)), expected, rtol=1e-5)


@every_metric
def test_every_way_of_asking_agrees_with_the_definition(metric):
    a, b = (prepare(raw_series(rows, 40, seed=rows), metric) for rows in (9, 5))
    a[0], a[1] = 0, 40**-0.5  # constant rows
    expected = naive.dense(a, b, metric)
    close = {"rtol": 2e-5, "atol": 1e-6}
    assert_allclose(dense(a, b, metric), expected, **close)
    assert_allclose(dense(b, a, metric), expected.T, **close)
    assert_allclose(dense(a, a, metric), naive.dense(a, a, metric), **close)
    for count in (7, 60_000):  # without the kernels and with them
        i, j = np.random.default_rng(0).integers([9, 5], size=(count, 2)).T
        assert_allclose(paired(a, i, b, j, metric), expected[i, j], **close)


@every_metric
def test_order_does_not_matter_and_equal_rows_are_no_distance_apart(metric):
    table = of_raw(raw_series(15, 100), metric)
    assert_array_equal(table, table.T)
    if not metric.is_cosine and metric.name != "dot":
        assert not table.diagonal().any()


@pytest.mark.parametrize("name", ["minkowski", "pearson", "dtw"])
@pytest.mark.parametrize("rows", [7, 300])
def test_cutting_into_strips_does_not_change_a_distance(name, rows):
    metric = Metric(name, band=1)
    vectors = prepare(raw_series(401, 400), metric)
    whole = dense(vectors, vectors, metric)
    for start in range(0, len(vectors), rows):
        strip = dense(vectors[start : start + rows], vectors[start:], metric)
        assert_array_equal(strip, whole[start : start + rows, start:])


@every_metric
@pytest.mark.parametrize("rows", [0, 1])
def test_no_rows_and_one_row_keep_their_shapes(metric, rows):
    a, b = prepare(raw_series(rows, 8), metric), prepare(raw_series(3, 8), metric)
    assert dense(a, b, metric).shape == (rows, 3)
    assert dense(b, a, metric).shape == (3, rows)
    assert dense(a, a, metric).shape == (rows, rows)
    assert paired(a, [0] * rows, b, [2] * rows, metric).shape == (rows,)


def test_rows_that_do_not_exist_or_do_not_match_are_refused():
    a = prepare(raw_series(3, 8), MINKOWSKI)
    for row in (-1, 3):
        with pytest.raises(IndexError):
            paired(a, [row], a, [0], MINKOWSKI)
    with pytest.raises(ValueError, match="paired"):
        paired(a, [0, 1], a, [0], MINKOWSKI)
    with pytest.raises(ValueError, match="compared"):
        dense(a, a[:, :7], MINKOWSKI)


@pytest.mark.parametrize(
    "settings", [{"name": "cosin"}, {"p": 0.9}, {"p": np.inf}, {"p": np.nan}, {"band": -1}]
)
def test_a_metric_that_makes_no_sense_is_refused(settings):
    with pytest.raises(WordtideError):
        Metric(**{"name": "minkowski", **settings})


@pytest.mark.parametrize("name", METRICS)
def test_opposite_series_reach_the_bound_and_none_pass_it(name):
    metric = Metric(name, band=0)
    zigzag = np.tile([1.0, -1.0], 20)
    table = of_raw(np.vstack([zigzag, -zigzag, raw_series(30, 40)]), metric)
    assert table.max() == table[0, 1] == pytest.approx(bound(metric, 40), rel=1e-5)


def test_the_estimate_follows_the_work():
    seconds = estimate_seconds(MINKOWSKI, 10**9, 500, 1)
    assert estimate_seconds(MINKOWSKI, 10**9, 3000, 2) == pytest.approx(3 * seconds)
    assert estimate_seconds(Metric("dtw"), 10**9, 500, 1) > 10 * seconds


def test_a_few_pairs_load_neither_numba_nor_scipy():
    code = (
        "import sys, numpy; from wordtide.kernels import distances, metrics;"
        "m = metrics.Metric('minkowski'); a = metrics.prepare(numpy.eye(3000)[:2], m);"
        "distances.paired(a, [0], a, [1], m); print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
