import os

import pytest

COPY_PAST_THE_END = """
import numba, numpy
from wordtide.sources.simd import copy_vector
copy = numba.njit(lambda words, at: copy_vector(words, at, words, 0))
copy(numpy.zeros(8, numpy.int64), 0)
print("fits")
copy(numpy.zeros(8, numpy.int64), 1)
"""


def test_the_scanner_agrees_with_its_twin_on_sound_mutated_and_cut_dumps(checked_python):
    run = checked_python("-m", "tests.views.fuzz", 0, 300, 0)
    assert run.stdout == "300\n", run.stderr


def test_bounds_checks_cover_vector_copies(checked_python):
    run = checked_python("-c", COPY_PAST_THE_END)
    assert run.stdout == "fits\n"
    assert "IndexError" in run.stderr


@pytest.mark.long
def test_the_scanner_survives_fuzzing(checked_python):
    run = checked_python("-m", "tests.views.fuzz", 1, 1, os.environ.get("FUZZ_SECONDS", "20"))
    assert run.returncode == 0, run.stderr
    print(f"{run.stdout.strip()} rounds")
