import random
from contextlib import suppress

import pytest

from tests.inputs.lists import read_vocabulary
from wordtide.errors import UsageError, WordtideError
from wordtide.inputs import files, tables
from wordtide.inputs.layout import Layout
from wordtide.inputs.pairs import read_pairs
from wordtide.inputs.ratings import read_ratings
from wordtide.inputs.series import read_series
from wordtide.terms.words import Language


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(WordtideError, match=f"{path.name} cannot be read"):
            read_pairs(path, Layout())


@pytest.mark.parametrize(
    ("module", "limit", "reached"),
    [
        (files, "MAX_FILE_BYTES", 23),
        (tables, "MAX_LINES", 2),
        (tables, "MAX_COLUMNS", 3),
        (tables, "MAX_CELLS", 6),
    ],
)
def test_a_file_may_reach_a_limit_but_not_pass_it(saved, monkeypatch, module, limit, reached):
    path, layout = saved("war,peace,1\ncat,dogs,2\n"), Layout(separator=",")
    monkeypatch.setattr(module, limit, reached)
    assert read_pairs(path, layout).frame.height == 2
    monkeypatch.setattr(module, limit, reached - 1)
    with pytest.raises(WordtideError, match=f"limit of {reached - 1} "):
        read_pairs(path, layout)


@pytest.mark.parametrize(
    "options", [{"separator": "tabs"}, {"separator": ""}, {"decimal": ";"}, {"dated": "mid"}]
)
def test_a_wrong_option_is_wrong_usage(options):
    with pytest.raises(UsageError, match="takes"):
        Layout(**options)


def outcomes(path, layout):
    """How many of the four readers accept a file. Any failure but a refusal escapes."""
    accepted = 0
    for read in (
        read_pairs,
        read_ratings,
        read_series,
        lambda path, layout: read_vocabulary(path, Language(), layout),
    ):
        with suppress(WordtideError):
            read(path, layout)
            accepted += 1
    return accepted


def jumble(seed):
    pick = random.Random(seed).choice
    cells = ["", "", "war", "a b", "word", "word1", "word2", "title", "senses", "year", "Total"]
    cells += ["0", "1", "2", "1900", "2,5", "01/02/2024", "NA", "#", "#x", '"', '"q"', "(x)", "²"]
    cells += ["1901", "1902", "month", "2024-01", "-999", "# a", "a: b"]
    marks = pick([",", ";", "\t", " ", ",;\t "])
    lines = [
        pick(marks).join(pick(cells) for _ in range(pick(range(5)))) for _ in range(pick(range(6)))
    ]
    columns = pick([None, None, None, ("1", "2"), ("word1", "word2", "3"), ("2",)])
    return "\n".join(lines), Layout(header=pick([None, None, True, False]), columns=columns)


def test_any_jumble_is_read_or_refused_but_never_a_crash(saved):
    accepted = [outcomes(saved(text), layout) for text, layout in map(jumble, range(1000))]
    assert min(accepted) == 0
    assert max(accepted) >= 3
