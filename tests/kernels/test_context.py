import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from tests.kernels import planted
from tests.naive import signals as naive
from wordtide.kernels import context
from wordtide.kernels.context import embed_context, fit_context
from wordtide.kernels.vectors import unit

pytestmark = pytest.mark.filterwarnings("error")


def embedded(bigrams):
    bigrams = sparse.csr_array(bigrams)
    return embed_context(fit_context(bigrams), bigrams.T.tocsr(), bigrams)


@pytest.mark.parametrize(("words", "topics"), [(9, 3), (60, 6), (700, 35)])
def test_topics_are_found_in_a_lexicon_of_any_size(words, topics):
    assert planted.precision(unit(embedded(planted.bigrams(words, topics))), topics) > 0.95


def test_it_agrees_with_an_exact_decomposition():
    bigrams = planted.bigrams(80, 5)
    found, expected = embedded(bigrams), naive.context(bigrams.toarray())
    assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4)


def test_words_are_close_if_they_share_partners_or_are_partners():
    coffee, tea, cup, ship, sail = range(5)
    bigrams = np.zeros((5, 5), int)
    bigrams[[coffee, tea, ship], [cup, cup, sail]] = 10
    vectors = unit(embedded(bigrams))
    assert vectors[coffee] @ vectors[tea] == pytest.approx(1, abs=1e-4)
    assert vectors[coffee] @ vectors[cup] > 0.5
    assert vectors[coffee] @ vectors[ship] == pytest.approx(0, abs=1e-4)


def test_a_term_with_fewer_partners_has_a_shorter_vector():
    terms = np.zeros((3, 60), int)
    terms[1, 0] = terms[2, ::6] = 5
    terms = sparse.csr_array(terms)
    vectors = embed_context(fit_context(planted.bigrams(60, 6)), terms, terms)
    none, one, many = np.linalg.norm(vectors, axis=1)
    assert 0 == none < one < many < 1


def test_words_past_the_context_limit_are_still_embedded(monkeypatch):
    monkeypatch.setattr(context, "CONTEXT_WORDS", 40)
    bigrams = planted.bigrams(120, 4)
    assert len(fit_context(bigrams)["axes"]) == 40
    assert planted.precision(unit(embedded(bigrams)), 4) == 1


@pytest.mark.parametrize(
    ("bigrams", "have"),
    [
        (np.zeros((0, 0)), []),
        ([[0]], [False]),
        ([[7]], [False]),
        (np.zeros((3, 3)), [False] * 3),
        ([[0, 2**40, 0], [0, 0, 0], [0, 0, 0]], [True, True, False]),
    ],
)
def test_tiny_inputs_give_finite_vectors_where_there_is_evidence(bigrams, have):
    vectors = embedded(np.array(bigrams, np.int64))
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=1).tolist() == have


def test_a_term_is_embedded_the_same_alone_from_a_saved_model(tmp_path):
    bigrams = planted.bigrams(600, 30)
    together, saved = embedded(bigrams), planted.reopened(fit_context(bigrams), tmp_path)
    for word in 0, 599:
        alone = embed_context(saved, bigrams.T.tocsr()[[word]], bigrams[[word]])
        assert_allclose(alone[0], together[word], atol=1e-5)


def test_a_fit_on_only_the_commonest_bigrams_still_tells_the_groups_apart(monkeypatch):
    random, groups = np.random.default_rng(0), np.arange(400) // 40
    counts = random.poisson(np.where(groups[:, None] == groups, 20, 1)).astype(float)
    bigrams = sparse.csr_array(counts)
    whole = fit_context(bigrams)
    monkeypatch.setattr("wordtide.kernels.context.FITTED_BIGRAMS", 10_000)
    model = fit_context(bigrams)
    assert not np.allclose(model["shares"], whole["shares"])
    vectors = embed_context(model, bigrams.T.tocsr(), bigrams)
    nearest = (vectors @ vectors.T - 9 * np.eye(400)).argmax(axis=1)
    assert (groups[nearest] == groups).all()
