"""The all-pairs kernels against faiss, scikit-learn and dtaidistance.

Each runs in a process of its own on the same prepared vectors, and is timed after its imports. A
peer that would take many minutes answers a sample of the rows, and its time is scaled up.
"""

import json
import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

from tests.benchmarks.harness import CORES, Result, timed, timed_call
from wordtide.kernels.metrics import Metric, prepare
from wordtide.system.workers import Workers

K = 20
MINKOWSKI = Metric("minkowski")
# None unsets a variable, so that a thread limit left in the shell does not slow a peer.
ALL_CORES = {"OPENBLAS_NUM_THREADS": None, "OMP_NUM_THREADS": None}
DETECTED_BLAS = {"OPENBLAS_CORETYPE": None, "OPENBLAS_L2_SIZE": None}


def run(scratch, seed, scale):
    def count(words):  # the work grows with its square
        return max(100, round(words * math.sqrt(scale)))

    def case(kind, rows, metric=MINKOWSKI, points=3000):
        timed_call(write_vectors, scratch, kind, count(rows), points, json.dumps(vars(metric)))
        return Case(scratch, metric, scale)

    source = timed_call(write_series, scratch, count(49_793), count(50_000), seed).stdout.strip()
    yield minkowski_top(case("books", 49_793), source, must=150)
    yield minkowski_top(case("views", 50_000), "generated series of 3,000 days")
    yield minkowski_dense(case("views", 10_000, points=500), must=50)
    yield minkowski_dense(case("views", 5000), must=50)
    yield minkowski_dense(case("views", 5000, Metric("minkowski", 2.7)), must=50)
    yield cosine_top(case("books", 49_793, Metric("cosine")), source)
    yield warping_dense(case("books", 1200, Metric("dtw")))


def write_series(scratch, words, articles, seed):
    """Prints what the yearly series are."""
    from tests.benchmarks import series

    is_real = series.BOOKS.is_dir()
    books = series.real_books if is_real else series.books_like
    np.save(Path(scratch, "books.npy"), books(int(words), int(seed)))
    np.save(Path(scratch, "views.npy"), series.views_like(int(articles), int(seed)))
    print("real words, 1500-2008" if is_real else "generated yearly series")


def write_vectors(scratch, kind, rows, points, settings):
    series = np.load(Path(scratch, f"{kind}.npy"), mmap_mode="r")[: int(rows), : int(points)]
    np.save(Path(scratch, "vectors.npy"), prepare(series, Metric(**json.loads(settings))))


class Case:
    """The vectors last written, on which each contender can be run."""

    def __init__(self, scratch, metric, scale):
        self.scratch, self.metric, self.scale = scratch, metric, scale
        self.rows, self.points = np.load(scratch / "vectors.npy", mmap_mode="r").shape

    def sample(self, values):
        """How many rows a peer answers to compare about this many values a core, at scale 1."""
        share = math.sqrt(self.scale)
        return min(self.rows, CORES * math.ceil(share * values / (self.rows * self.points)))

    def time(self, contender, sample=None, env=None):
        """The contender's time for all the rows, and its distances for the first `sample`."""
        sample = sample or self.rows
        settings = json.dumps(vars(self.metric))
        arguments = contender.__name__, self.scratch, settings, sample
        timing = timed_call(contend, *arguments, env=ALL_CORES | (env or {}))
        seconds = float(timing.stdout) * self.rows / sample
        answer = np.load(self.scratch / f"{contender.__name__}.npy", mmap_mode="r")
        return replace(timing, seconds=seconds), answer


def contend(name, scratch, settings, sample):
    contender, metric = globals()[name], Metric(**json.loads(settings))
    vectors = np.load(Path(scratch, "vectors.npy"))
    contender(vectors[:64], 2, metric)  # imports and compiles
    start = time.perf_counter()
    answer = contender(vectors, int(sample), metric)
    print(time.perf_counter() - start)
    np.save(Path(scratch, f"{name}.npy"), answer)


def minkowski_top(case, source, must=None):
    sample = case.sample(2e9)
    ours, found = case.time(our_top)
    peer, expected = case.time(faiss_top, sample)
    assert_allclose(found[:sample], expected, rtol=1e-4, atol=1e-4)
    work = f"Exact Minkowski top {K}, {case.rows:,} {source}"
    return Result(work, ours, "faiss METRIC_Lp", peer, must, f"peer scaled from {sample} rows")


def minkowski_dense(case, must):
    sample = case.sample(5e8)
    ours, found = case.time(our_dense)
    peers = {}
    for name, contender in {"faiss": faiss_dense, "scikit-learn": sklearn_dense}.items():
        peers[name], expected = case.time(contender, sample)
        assert_allclose(np.triu(found[:sample]), np.triu(expected), rtol=1e-4, atol=1e-4)
    best = min(peers, key=lambda name: peers[name].seconds)
    work = f"Dense Minkowski p = {case.metric.p}, {case.rows:,} series of {case.points:,} points"
    note = f"peer scaled from {sample} rows; it computes both triangles"
    return Result(work, ours, best, peers[best], must, note)


def cosine_top(case, source):
    ours, found = case.time(our_top)
    settings, sample = blas_settings(), case.sample(5e10)
    best = min(settings, key=lambda name: case.time(faiss_top, sample, settings[name])[0].seconds)
    peer, expected = case.time(faiss_top, env=settings[best])
    assert_allclose(found, expected, atol=1e-5)
    work = f"Exact cosine top {K}, {case.rows:,} {source}"
    return Result(work, ours, "faiss IndexFlatIP", peer, 1.5, f"peer's fastest BLAS: {best}")


def blas_settings():
    """faiss bundles an older OpenBLAS than numpy, which may not know this processor as well."""
    code = (
        "import numpy, threadpoolctl;"
        "print(*(blas.get('architecture', '') for blas in threadpoolctl.threadpool_info()))"
    )
    kernels = timed(sys.executable, "-c", code, env=DETECTED_BLAS).stdout.split()
    named = {kernel: DETECTED_BLAS | {"OPENBLAS_CORETYPE": kernel} for kernel in kernels}
    return {"as set in the shell": {}, "as detected": DETECTED_BLAS, **named}


def warping_dense(case):
    ours, found = case.time(our_dense)
    peer, expected = case.time(dtaidistance_dense)
    assert_allclose(np.triu(found), np.triu(expected), rtol=1e-4, atol=1e-4)
    work = f"DTW all-pairs, {case.rows:,} series of {case.points} points, band {case.metric.band}"
    return Result(work, ours, "dtaidistance, parallel C", peer, 2)


def our_top(vectors, _, metric):
    from wordtide.kernels.nearest import Side, nearest

    words = Side([vectors], np.arange(len(vectors), dtype=np.int32))
    with threadpool_limits(1), ThreadPoolExecutor(CORES) as executor:
        [(found, _)] = nearest(words, None, [[1]], metric, K, Workers(executor, CORES))
    return found.distances


def our_dense(vectors, _, metric):
    """As `score` does it: strips of rows against all later rows. It fills the upper triangle."""
    from wordtide.build.all_pairs import strips
    from wordtide.kernels.distances import dense

    distances = np.zeros((len(vectors), len(vectors)), np.float32)
    tasks = ((vectors[at : at + rows], vectors[at:], metric) for at, rows in strips(len(vectors)))
    with threadpool_limits(1), ThreadPoolExecutor(CORES) as executor:
        for (rows, later, _), strip in Workers(executor, CORES).completed(dense, tasks):
            distances[-len(later) :, -len(later) :][: len(rows)] = strip
    return distances


def faiss_top(vectors, sample, metric):
    import faiss

    if metric.is_cosine:
        index = faiss.IndexFlatIP(vectors.shape[1])
    else:
        index = faiss.IndexFlat(vectors.shape[1], faiss.METRIC_Lp)
        index.metric_arg = metric.p
    index.add(vectors)
    scores = index.search(vectors[:sample], K + 1)[0][:, 1:]  # the first is the word itself
    return 1 - scores if metric.is_cosine else scores ** (1 / metric.p)


def faiss_dense(vectors, sample, metric):
    import faiss

    sums = faiss.pairwise_distances(vectors[:sample], vectors, faiss.METRIC_Lp, metric.p)
    return sums ** (1 / metric.p)


def sklearn_dense(vectors, sample, metric):
    from sklearn.metrics import pairwise_distances

    return pairwise_distances(vectors[:sample], vectors, "minkowski", p=metric.p, n_jobs=CORES)


def dtaidistance_dense(vectors, _, metric):
    from dtaidistance import dtw

    return dtw.distance_matrix_fast(vectors.astype(float), window=metric.band + 1, parallel=True)
