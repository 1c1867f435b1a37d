from itertools import combinations

import numpy as np
import pytest

from tests.kernels.test_refinement import lexicon
from wordtide.kernels import formulas
from wordtide.kernels.formulas import Calibration, Scale, calibrate
from wordtide.sources.catalogue import all_signals

pytestmark = pytest.mark.filterwarnings("error")

SAYS = {name: signal.say for name, signal in all_signals().items()}
# The mean and deviation of random pairs' dot products.
USUAL = {"books": (0.01, 0.07), "context": (0.07, 0.1), "views": (0.02, 0.16)}
SUBSETS = [names for size in (1, 2, 3) for names in combinations(USUAL, size)]


def blend(spreads, shared):
    scales = {s: Scale(np.inf, 1, Calibration(SAYS[s], *found)) for s, found in spreads.items()}
    return next(
        (f.weights, f.offset) for f in formulas.blend(scales) if f.weights.keys() == set(shared)
    )


def score(spreads, dots):
    weights, offset = blend(spreads, dots)
    return offset + sum(weights[name] * dot for name, dot in dots.items())


def test_calibration_matches_all_pairs_of_different_words_that_have_the_signal():
    rows = lexicon(60)[0]["books"]
    dots = (rows @ rows.T)[np.triu_indices(60, 1)]
    found = calibrate(SAYS["books"], np.vstack([rows * 0, rows]))[1:]
    assert found == pytest.approx((dots.mean(), dots.std()), abs=0.005)


def test_too_few_words_are_not_taken_for_random_pairs():
    assert calibrate(SAYS["books"], np.ones((3, 1), np.float32)).mean == 0


@pytest.mark.parametrize("shared", SUBSETS)
def test_random_pairs_score_alike_whichever_signals_they_share(shared):
    random = np.random.default_rng(0)
    scores = score(USUAL, {name: random.normal(*USUAL[name], 50_000) for name in shared})
    assert scores.mean() == pytest.approx(0, abs=0.002)
    assert scores.std() == pytest.approx(0.054, abs=0.004)


@pytest.mark.parametrize("shared", SUBSETS)
@pytest.mark.parametrize("odd", [(1, 0), (-0.5, 0.9), USUAL["books"]])
def test_scores_lie_between_minus_one_and_one(shared, odd):
    lowest, highest = (score(USUAL | {"books": odd}, dict.fromkeys(shared, d)) for d in (-1, 1))
    assert -1 - 1e-9 <= lowest < highest <= 1 + 1e-9


@pytest.mark.parametrize("loaded", SUBSETS)
def test_identical_words_score_nearly_one_whatever_is_loaded(loaded):
    assert score({name: USUAL[name] for name in loaded}, dict.fromkeys(loaded, 1)) > 0.85


def test_views_alone_do_not_outrank_strong_evidence_from_the_books():
    assert score(USUAL, {"views": 1}) < score(USUAL, {"books": 0.5, "context": 0.5})


def test_a_noisy_signal_has_little_say():
    weights, _ = blend(USUAL | {"books": (0.05, 0.3)}, ["books", "context"])
    assert weights["books"] < weights["context"] / 10


@pytest.mark.parametrize("shared", [["books"], ["context"], ["books", "context"]])
def test_loading_views_leaves_other_pairs_alone(shared):
    assert blend({name: USUAL[name] for name in ("books", "context")}, shared) == blend(
        USUAL, shared
    )
