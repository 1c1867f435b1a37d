import multiprocessing
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.kernels.kernel_inputs import EVERY_METRIC, every_metric, label, raw_series, threads
from tests.naive import distances as naive
from wordtide.kernels import bounds, tiles
from wordtide.kernels.distances import dense
from wordtide.kernels.metrics import DOT, Metric, prepare
from wordtide.kernels.nearest import Side, nearest
from wordtide.system.workers import Workers

MINKOWSKI = Metric("minkowski")
WEIGHTINGS = [[0, 1], [0.5, 0.5], [0.29, 0.32]]


def side(rows, metric, seed=0, widths=(21, 70)):
    """Families of about two, and a tenth of the rows copies of others, so that there are ties."""
    rng = np.random.default_rng(seed)
    order = np.where(rng.random(rows) < 0.1, 0, np.arange(rows))
    blocks = [prepare(raw_series(rows, width, seed + width), metric)[order] for width in widths]
    return Side(blocks, rng.integers(rows // 2 + 1, size=rows, dtype=np.int32))


def assert_exact(left, right, weightings, metric, k, workers):
    """The search gives just what sorting the whole table would, to the last bit."""
    found = nearest(left, right, weightings, metric, k, workers)
    other = right or left
    tables = [dense(a, b, metric) for a, b in zip(left.blocks, other.blocks, strict=True)]
    for weights, (forward, backward) in zip(np.float32(weightings), found, strict=True):
        terms = zip(weights.astype(float), tables, strict=True)
        table = sum(weight * distances for weight, distances in terms).astype(np.float32)
        assert_array_equal(forward, naive.nearest(table, left.stems, other.stems, k))
        if right is None:
            assert backward is None
        else:
            assert_array_equal(backward, naive.nearest(table.T, right.stems, left.stems, k))


@every_metric
def test_the_neighbours_are_those_of_the_definition(metric):
    vectors, stems = prepare(raw_series(25, 12), metric), np.arange(25) // 2
    [(found, _)] = nearest(Side([vectors], stems), None, [[1]], metric, 4, threads())
    table = naive.dense(vectors, vectors, metric)
    _, expected = naive.nearest(table, stems, stems, 4)
    assert_allclose(found.distances, expected, rtol=2e-5, atol=1e-6)
    assert_allclose(np.take_along_axis(table, found.ids, axis=1), expected, rtol=2e-5, atol=1e-6)
    assert (found.ids.dtype, found.distances.dtype) == (np.int32, np.float32)


@every_metric
def test_pruning_loses_no_neighbour(metric):
    assert_exact(side(250, metric), None, WEIGHTINGS, metric, 5, threads())
    assert_exact(side(130, metric), side(170, metric, seed=1), WEIGHTINGS, metric, 5, threads())


@pytest.mark.parametrize(("count", "task_memory"), [(1, 1 << 29), (2, 1 << 20), (5, 1 << 18)])
def test_workers_and_memory_do_not_change_the_neighbours(count, task_memory):
    left, workers = side(1300, MINKOWSKI), threads(count, task_memory=task_memory)
    assert_exact(left, None, WEIGHTINGS[1:], MINKOWSKI, 7, workers)
    assert_exact(left, side(500, MINKOWSKI, seed=1), [[1, 0]], MINKOWSKI, 7, workers)


def test_tasks_may_run_twice_on_read_only_maps(tmp_path):
    class Twice(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            function(*arguments)
            return super().submit(function, *arguments)

    def share(array):
        np.save(tmp_path / f"{array.shape}.npy", array)
        return np.load(tmp_path / f"{array.shape}.npy", mmap_mode="r")

    workers = Workers(Twice(3), 3, task_memory=1 << 18, share=share)
    assert_exact(side(300, MINKOWSKI), None, WEIGHTINGS, MINKOWSKI, 5, workers)


def test_tasks_run_in_other_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        workers = Workers(executor, 2, task_memory=1 << 18)
        assert_exact(side(300, MINKOWSKI), None, WEIGHTINGS, MINKOWSKI, 5, workers)


@pytest.mark.parametrize(("rows", "columns"), [(0, 0), (0, 3), (3, 0), (1, 1), (1, 60), (4, 3)])
@pytest.mark.parametrize("k", [0, 1, 6])
def test_short_lists_are_padded(rows, columns, k):
    left, right = side(rows, MINKOWSKI), side(columns, MINKOWSKI, seed=1)
    for other in (None, right):
        assert_exact(left, other, WEIGHTINGS, MINKOWSKI, k, threads())


@pytest.mark.parametrize("metric", [MINKOWSKI, Metric("cosine"), DOT], ids=label)
@pytest.mark.parametrize("value", [0, 0.5])
def test_ties_go_to_the_lower_id(metric, value):
    same = Side([np.full((200, 4), value, np.float32)], np.arange(200))
    [(found, _)] = nearest(same, None, [[1]], metric, 3, threads(task_memory=1 << 14))
    assert found.ids.tolist() == [[1, 2, 3], [0, 2, 3], [0, 1, 3], *[[0, 1, 2]] * 197]


def test_negative_weights_and_mismatched_sides_are_refused():
    left = side(5, MINKOWSKI)
    with pytest.raises(ValueError, match="negative"):
        nearest(left, None, [[1, -1]], MINKOWSKI, 2, threads())
    with pytest.raises(ValueError, match="compared"):
        nearest(left, side(5, MINKOWSKI, widths=(21, 9)), WEIGHTINGS, MINKOWSKI, 2, threads())
    with pytest.raises(ValueError, match="length"):
        nearest(left._replace(stems=np.arange(6)), None, WEIGHTINGS, MINKOWSKI, 2, threads())


def awkward_rows(points, metric):
    """Rows where bounds are tightest: near copies, multiples, opposites and lone spikes."""
    rng = np.random.default_rng(points)
    signs = rng.choice([-1.0, 1.0], points)
    multiples = np.geomspace(1e-6, 30, 36)[:, None] * signs
    near = rng.normal(size=points) + np.geomspace(1e-8, 1, 24)[:, None] * rng.normal(size=points)
    spikes = np.eye(47, points) * rng.normal(0, 30, (47, 1))
    rows = np.vstack([multiples, -multiples, near, spikes, np.zeros(points)])
    return prepare(rows, Metric("cosine") if metric.is_cosine else DOT)


@pytest.mark.parametrize("metric", [m for m in EVERY_METRIC if m.name != "dtw"], ids=label)
@pytest.mark.parametrize("points", [1, 2, 33, 3000])
def test_a_lower_bound_never_passes_the_distance(metric, points):
    rows = awkward_rows(points, metric)
    distances = dense(rows, rows, metric)
    found = np.empty_like(distances)
    for typical in rows, rows[-1:], rows[35:36], rows[72:73]:  # zeros, the largest, a near copy
        sketch = bounds.sketch(rows, bounds.origin_for(typical, metric), metric)
        bounds.lower_bounds(sketch, 0, sketch, 0, metric, found)
        assert (found <= distances).all()


@pytest.mark.parametrize(
    ("name", "shift"), [("minkowski", 0), ("minkowski", 100), ("euclidean", 0), ("pearson", 0)]
)
def test_most_pairs_are_never_measured(name, shift, monkeypatch):
    measured, listed = [], tiles.listed

    def counting(a, rows, *others):
        measured.append(len(rows))
        return listed(a, rows, *others)

    monkeypatch.setattr(tiles, "listed", counting)
    vectors = prepare(raw_series(4000, 100), Metric(name)) + shift
    nearest(Side([vectors], np.arange(4000)), None, [[1]], Metric(name), 5, threads(1))
    assert 0 < sum(measured) < 0.1 * 4000**2 / 2


@pytest.mark.long
def test_billions_of_pairs_fit_in_little_memory():
    count = 100_000
    line = Side([np.arange(count, dtype=np.float32)[:, None]], np.arange(count))
    tracemalloc.start()
    [(found, _)] = nearest(line, None, [[1]], MINKOWSKI, 2, threads())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_array_equal(found.ids[1:-1], np.arange(1, count - 1)[:, None] + [-1, 1])
    assert peak < 50e6
