import json
import re

import numpy as np
import pytest

from tests.naive import report as naive
from tests.sharing.fixtures import TERMS, wordtide
from wordtide.errors import WordtideError
from wordtide.kernels.selection import best_columns
from wordtide.outputs.report.page import write_report
from wordtide.outputs.report.scores import pairs_among
from wordtide.outputs.report.series import MOST_DAILY_VALUES, days_per_point
from wordtide.outputs.report.terms import Choice


def content_of(path):
    return json.loads(re.search(r'application/json">(.*?)</script>', path.read_text())[1])


@pytest.mark.parametrize("size", [1, 2, 5, 40])
def test_the_ranking_and_its_pairs_match_plain_loops(size):
    random = np.random.default_rng(size)
    scores = random.choice([-1, 0, 0.5, 2, np.nan], (size, size)).astype(np.float32)
    np.fill_diagonal(scores, np.nan)
    ties = random.integers(3, size=(size, size))
    nearest = best_columns(scores, ties, 10)
    assert nearest.tolist() == naive.nearest_of(scores, ties, 10)
    assert best_columns(scores, None, 3).tolist() == naive.nearest_of(scores, 0 * ties, 3)
    assert pairs_among(nearest).tolist() == naive.pairs_among(nearest.tolist())


@pytest.mark.parametrize("values", [2000 * 730, 2000 * 3137, 5000 * 7000])
def test_long_series_become_means_of_whole_weeks(values):
    assert days_per_point(values) % 7 == 0
    assert values / days_per_point(values) <= MOST_DAILY_VALUES


def test_a_large_vocabulary_is_cut_to_its_commonest_and_the_opening_word(build, tmp_path):
    notes = write_report(build, tmp_path / "a.html", Choice("mine", "UNREAD", 5))
    explorer = content_of(tmp_path / "a.html")["explorer"]
    query = "select word from words join vocabularies using (word) where vocabulary = 'mine'"
    commonest = [word for (word,) in build.answer(f"{query} order by match_count desc").rows[:4]]
    assert explorer["terms"]["word"] == sorted([*commonest, "unread"])
    assert explorer["terms"]["word"][explorer["opening"]] == "unread"
    assert f"has {len(TERMS)} terms. The page holds the commonest 5" in explorer["note"]
    assert explorer["note"] in notes


@pytest.mark.parametrize(
    ("choice", "file", "message"),
    [
        (Choice("mien"), "a.html", "Did you mean mine"),
        (Choice("mine", "zzz"), "a.html", '"zzz" is not in the vocabulary mine'),
        (Choice(), "a.pdf", r"must end in \.html"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(build, tmp_path, choice, file, message):
    with pytest.raises(WordtideError, match=message):
        write_report(build, tmp_path / file, choice)
    assert not list(tmp_path.iterdir())


def test_the_command_needs_no_arguments(root, tmp_path):
    run = wordtide("report", "--warehouse", root, cwd=tmp_path)
    assert (run.returncode, run.stdout) == (0, "")
    assert content_of(tmp_path / "report.html")["explorer"]["vocabulary"] == "top"
