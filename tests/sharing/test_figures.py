from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

from tests.sharing.fixtures import wordtide
from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.evaluation.benchmarks import score_benchmarks
from wordtide.evaluation.sweep import Choices, sweep_rows
from wordtide.inputs.layout import Layout
from wordtide.outputs.figures import draw_agreement, draw_pair, draw_sweep
from wordtide.queries.explanation import explain


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def benchmarks(build, *measures):
    return score_benchmarks(
        build, [build.warehouse.root / "ratings.csv"], Layout(), measures, Era()
    )


def test_a_pair_shows_the_stored_series_and_their_r(build, tmp_path):
    figure = draw_pair(explain(build, "gold", "silver", Era()), tmp_path / "a.svg")
    for axes, view in zip(figure.axes, ("word_years", "word_days"), strict=True):
        query = f"select z from {view} where z is not null and word = ? order by {view[5:-1]}"
        stored = [
            build.connection.execute(query, [w]).fetchnumpy()["z"] for w in ("gold", "silver")
        ]
        for line, z in zip(axes.lines, stored, strict=True):
            assert np.allclose(line.get_ydata()[~np.isnan(line.get_ydata())], z)
        assert axes.get_title("right") == f"Pearson r = {pearsonr(*stored)[0]:.2f}"


def test_gaps_break_the_line_and_a_lone_year_is_marked(build, tmp_path):
    figure = draw_pair(explain(build, "gold", "silver", Era()), tmp_path / "a.png")
    (years, z), (days, daily_z) = (axes.lines[0].get_data() for axes in figure.axes)
    assert years[np.isnan(z)].tolist() == [1940, 1946]
    assert years[figure.axes[0].lines[0].get_markevery()].tolist() == [1945]
    assert list(map(str, days[np.isnan(daily_z)])) == ["2021-02-01"]


def test_terms_stay_text(build, tmp_path):
    draw_pair(explain(build, "$x$", "</script>", Era()), tmp_path / "a.svg")
    assert {"$x$", "</script>", "$x$ and </script>"} < set(svg_texts(tmp_path / "a.svg"))


def test_a_missing_series_is_named_and_has_no_r(build, tmp_path):
    draw_pair(explain(build, "lonely", "unread", Era()), tmp_path / "a.svg")
    texts = svg_texts(tmp_path / "a.svg")
    assert {"lonely (no series)", "unread (no series)"} < set(texts)
    assert not any("Pearson" in text for text in texts)
    with pytest.raises(WordtideError, match="nothing to draw"):
        draw_pair(explain(build, "zzz", "yyy", Era()), tmp_path / "b.svg")


def test_agreement_shows_the_scored_pairs(build, tmp_path):
    (benchmark,) = benchmarks(build, "relatedness", "twsr")
    figure = draw_agreement([benchmark], tmp_path / "a.PDF")
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    for axes, measure in zip(figure.axes, benchmark.measures, strict=True):
        points = benchmark.frame.select("rating", measure).drop_nulls().to_numpy()
        assert np.allclose(axes.collections[0].get_offsets(), points)
        assert f"ρ = {spearmanr(points)[0]:.2f}, 11 of 12 pairs" in axes.get_title()


def test_a_sweep_shows_each_correlation_once(build, tmp_path):
    (benchmark,) = benchmarks(build, "twsr_books", "cooccurrence")
    choices = Choices((2, 1), [(1900, 1950), (1900, 2000)], (5, 10))
    rows = [{"benchmark": "$mine$", **row} for row in sweep_rows(benchmark, choices)]
    figure = draw_sweep(rows, tmp_path / "a.svg")
    drawn = [y for axes in figure.axes for line in axes.lines for y in line.get_ydata()]
    assert sorted(drawn) == sorted(row["spearman"] for row in rows)
    assert list(figure.axes[0].lines[0].get_xdata()) == [1, 2]
    assert "$mine$" in svg_texts(tmp_path / "a.svg")
    with pytest.raises(WordtideError, match="nothing to draw"):
        draw_sweep([row | {"spearman": None} for row in rows], tmp_path / "b.svg")


@pytest.mark.parametrize(
    ("file", "message"), [("a.doc", r"\.png, \.svg or \.pdf"), ("no/a.png", "there is no folder")]
)
def test_a_bad_path_is_named(build, tmp_path, file, message):
    with pytest.raises(WordtideError, match=message):
        draw_pair(explain(build, "gold", "silver", Era()), tmp_path / file)


def test_without_matplotlib_one_line_says_what_to_install(root, tmp_path):
    arguments = ("pair", "gold", "silver", "--plot", tmp_path / "a.png", "--warehouse", root)
    run = wordtide(*arguments, before="import sys; sys.modules['matplotlib'] = None")
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1 and 'pip install ".[plot]"' in line
