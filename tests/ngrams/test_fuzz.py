import os

import pytest

VECTOR_PAST_THE_END = """
import numba, numpy
from wordtide.sources.simd import outside
load = numba.njit(lambda text, at: outside(text, at, 0, 0))
print(load(numpy.zeros(64, numpy.uint8), 0))
load(numpy.zeros(64, numpy.uint8), 1)
"""


def test_the_scanner_agrees_with_its_twin_on_sound_mutated_and_cut_shards(checked_python):
    run = checked_python("-m", "tests.ngrams.fuzz", 0, 400, 0)
    assert run.stdout == "400 rounds from seed 0\n", run.stderr


def test_bounds_checks_cover_vector_loads(checked_python):
    run = checked_python("-c", VECTOR_PAST_THE_END)
    assert run.stdout == "0\n"
    assert "IndexError" in run.stderr


@pytest.mark.long
def test_the_scanner_survives_fuzzing(checked_python):
    seconds = os.environ.get("FUZZ_SECONDS", "20")
    run = checked_python("-m", "tests.ngrams.fuzz", 1_000_000, 1, seconds)
    assert run.returncode == 0, run.stderr
    print(run.stdout)
