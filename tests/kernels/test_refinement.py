import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.kernels import planted
from tests.naive import signals as naive
from wordtide.kernels.refinement import fit_refinement, pooled, refine, stem_numbers
from wordtide.kernels.vectors import unit

pytestmark = pytest.mark.filterwarnings("error")

POWERS = {"books": 0.3, "context": 0.5}


def lexicon(words, topics=10, noise=2.0):
    """Signals, stems and counts. Words 100 apart share a stem, and so a topic."""
    random = np.random.default_rng(0)
    signals = {}
    for name in "books", "context":
        rows = random.normal(size=(topics, 40))[np.arange(words) % topics]
        signals[name] = unit(rows + random.normal(0, noise, rows.shape)).astype(np.float32)
    return signals, [f"stem{i % 100}" for i in range(words)], 10**6 // (np.arange(words) + 1)


def rows_of(signals, rows):
    return {name: vectors[rows] for name, vectors in signals.items()}


def fit(signals, stems, counts):
    return fit_refinement(signals, stems, counts, POWERS, "books" if "books" in signals else None)


def fit_and_refine(*reference):
    return (model := fit(*reference)), refine(model, *reference)


def test_pooling_agrees_with_a_plain_loop():
    signals, stems, counts = lexicon(330)
    signals["context"] *= np.random.default_rng(1).random((330, 1), np.float32)
    signals["context"][::7] = signals["books"][::11] = 0
    stems[-2:] = "a stem before all others", "stem99 and longer"
    words = [{"stem": stems[i], "count": counts[i], **rows_of(signals, i)} for i in range(330)]
    model = fit(rows_of(signals, slice(300)), stems[:300], counts[:300])
    found = pooled(model, signals, stem_numbers(model, stems), counts)
    for name, power in POWERS.items():
        expected = [naive.pooled(name, power, word, words[:300]) for word in words]
        assert_allclose(found[name], expected, atol=1e-5)


def test_a_stranger_with_the_same_stem_is_pooled_less_than_an_inflection():
    rows = np.array([[1, 0, 0], [0.3, 0.954, 0], [0, 0, 1]], np.float32)
    stems = ["univers"] * 3
    _, refined = fit_and_refine({"books": rows}, stems, np.array([100, 100, 100]))
    university, universities, universe = refined["books"]
    assert university @ universities > 0.95
    assert university @ universe < 0.5


def test_neighbours_in_the_books_clean_up_a_noisy_context():
    signals, _, counts = lexicon(600, noise=1.0)
    signals["context"] = lexicon(600, noise=3.0)[0]["context"]
    _, refined = fit_and_refine(signals, [str(i) for i in range(600)], counts)
    before, after = (planted.precision(rows["context"], 10) for rows in (signals, refined))
    assert after > before + 0.2


@pytest.mark.parametrize("names", [["books"], ["context"], ["books", "context"]])
def test_a_term_is_refined_the_same_alone_from_a_saved_model(names, tmp_path):
    signals, _, counts = lexicon(700)
    signals, stems = {name: signals[name] for name in names}, [str(i % 550) for i in range(700)]
    model, refined = fit_and_refine(signals, stems, counts)
    saved = planted.reopened(model, tmp_path)
    for word in 0, 300, 699:
        alone = refine(saved, rows_of(signals, [word]), [stems[word]], counts[[word]])
        for name in names:
            assert_allclose(alone[name][0], refined[name][word], atol=1e-5)


@pytest.mark.parametrize("words", [0, 1, 2, 3, 250])
@pytest.mark.parametrize("lacking", ["books", "context"])
def test_a_missing_signal_stays_missing_at_any_size(words, lacking):
    signals, stems, counts = lexicon(words)
    signals[lacking][::3] = 0
    model, refined = fit_and_refine(signals, stems, counts)
    for name, rows in refined.items():
        planted.assert_unit_or_zero(rows)
        assert_array_equal(rows.any(axis=1), signals[name].any(axis=1))
    other = refine(model, lexicon(1)[0], ["unheard of"], np.array([0]))
    assert all(np.linalg.norm(rows) == pytest.approx(1) for rows in other.values())
