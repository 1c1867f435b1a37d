"""Counts in which word i belongs to topic i % topics, so that the right answer is known."""

import numpy as np
from scipy import sparse


def series(words, points, topics, level=2000.0, seed=0):
    """Each word wobbles with its topic, under a far larger trend and a swing that all share."""
    random = np.random.default_rng(seed)
    wobble = random.normal(0, 0.15, (topics, points))[np.arange(words) % topics]
    wobble += random.normal(0, 0.1, (words, points)) + random.normal(0, 0.1, points)
    trend = random.normal(0, 0.005, (words, 1)) * (np.arange(points) - points / 2)
    return random.poisson(level * np.exp(trend + wobble))


def books(words, years, topics, level=2000.0):
    return series(words, years, topics, level), np.full(years, 10**7), np.arange(years) + 1800


def bigrams(words, topics):
    random = np.random.default_rng(0)
    topic = np.arange(words) % topics
    return sparse.csr_array(random.poisson(np.where(topic[:, None] == topic, 3, 0.02)))


def precision(vectors, topics):
    """The share of words whose nearest other word is of their own topic."""
    dots = vectors @ vectors.T
    np.fill_diagonal(dots, -np.inf)
    return np.mean(dots.argmax(axis=1) % topics == np.arange(len(dots)) % topics)


def reopened(model, folder):
    """The model as a later command sees it: saved, then mapped read-only."""
    for name, array in model.items():
        np.save(folder / name, array, allow_pickle=False)
    return {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in model}


def assert_unit_or_zero(vectors):
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), vectors.any(axis=1), atol=1e-5)
