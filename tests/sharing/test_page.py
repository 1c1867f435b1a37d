"""The report, as a browser shows it."""

from urllib.parse import urlencode

import numpy as np
import pytest

from tests import dumps
from tests.sharing.browser import DOWN, ENTER, ESCAPE, RIGHT, TAB
from tests.sharing.fixtures import AWKWARD, DAYS, REJECTED, TERMS
from wordtide.outputs.report import series
from wordtide.outputs.report.page import write_report
from wordtide.outputs.report.terms import Choice
from wordtide.queries.published import Published
from wordtide.queries.related import related

WORD = "document.getElementById('word').textContent"


@pytest.fixture(scope="module")
def path(root, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    write_report(Published(root), path, Choice("mine", "gold"), [root / "ratings.csv"])
    return path


@pytest.fixture
def page(browser, path):
    yield browser.open(path)
    assert browser.errors() == []


def number(text):
    return float(text.replace("−", "-"))


def shown_r(page, figure):
    return number(page.text(f"#{figure} .readout").split(" = ")[1])


def visit(page, word, measure):
    page.value("location.hash = arguments[0]", urlencode({"word": word, "measure": measure}))
    meaning = "document.getElementById('measure').value === arguments[1]"
    page.wait(f"{WORD} === arguments[0] && {meaning}", word, measure)


def test_neighbours_are_those_of_the_command_under_every_measure(page, build):
    assert page.texts("#measure option") == build.built
    for measure in build.built:
        for word in ("iron", "café"):
            visit(page, word, measure)
            rows = [r for r in related(build, word, 10, measure, among=TERMS).rows if r[2]]
            assert rows and page.texts("#neighbours bdi") == [row[1] for row in rows]
            scores = list(map(number, page.texts("#neighbours .score")))
            assert scores == pytest.approx([row[2] for row in rows], rel=0.006)
            assert page.texts("#in-lexicon bdi") == [
                r[1] for r in related(build, word, 8, measure).rows
            ]


def test_every_cell_of_the_heat_map_has_its_pairs_score(page, build):
    words = page.texts("#heat-map tbody th")
    assert words == ["gold", *page.texts("#neighbours bdi")]
    query = "select word_a, word_b, relatedness from pair_scores where vocabulary = 'mine'"
    stored = {f"{a} and {b}": score for a, b, score in build.answer(query).rows}
    labels = page.value("[...document.querySelectorAll('.heat')].map((cell) => cell.ariaLabel)")
    shown = dict(label.split(": ") for label in labels)
    assert len(shown) == 110
    for pair, text in shown.items():
        assert number(text) == pytest.approx(stored[pair], rel=0.006)


def test_charts_have_the_stored_r_and_show_gaps(page, build):
    page.click("#compare")
    page.press("war" + ENTER)
    assert page.texts("#legend .key") == ["gold", "war"]
    for figure, pieces in (("years", 3), ("days", 2)):
        joined = f"word_{figure} a join word_{figure} b using ({figure[:-1]})"
        query = f"select corr(a.z, b.z) as r from {joined} where a.word = 'gold' and b.word = 'war'"
        assert shown_r(page, figure) == pytest.approx(build.row(query)["r"], abs=0.008)
        line = page.value(f"document.querySelector('#{figure} .line').getAttribute('d')")
        assert line.count("M") == pieces


def test_thinned_series_are_labelled_means(browser, build, tmp_path, monkeypatch):
    monkeypatch.setattr(series, "MOST_DAILY_VALUES", 500)
    write_report(build, tmp_path / "a.html", Choice("mine", "gold"))
    page = browser.open(tmp_path / "a.html")
    assert "7-day means" in page.text("#days h3")
    page.value("document.querySelector('#days svg').focus()")
    page.press(RIGHT)
    day, z, _ = page.text("#days .readout").split()
    daily = build.answer("select z from word_days where word = 'gold' order by day").rows
    assert (day, number(z)) == (str(DAYS[7]), pytest.approx(np.mean(daily[7:14]), abs=0.006))


def test_what_is_missing_has_a_reason(page):
    visit(page, "lonely", "twsr_views")
    assert page.texts("#neighbours li") == []
    assert "no page views" in page.text("#neighbours-note")
    assert "no page views" in page.text("#days")


def test_awkward_words_and_lines_stay_text_and_nothing_is_fetched(page):
    for word in AWKWARD:
        page.click("#search")
        page.press(word + ENTER)
        page.wait(f"{WORD} === arguments[0]", word)
        assert set(AWKWARD) - {word} <= set(page.texts("#neighbours bdi"))
    samples = page.text(".samples li")
    assert all(line.replace("\x1b", "\\x1b") in samples for line in REJECTED)
    assert page.value("[document.title, document.scripts.length]") == ["wordtide report", 2]
    assert page.value("performance.getEntriesByType('resource')") == []


def test_the_keyboard_alone_searches_compares_and_moves_on(page):
    page.press(TAB * 4 + "zzz")
    assert "Not on this page" in page.text(".matches p")
    page.press(ESCAPE + "\ue003" * 3 + "Iro")
    second = page.texts("#search-matches li")[1]
    page.press(DOWN + ENTER)
    page.wait(f"{WORD} === arguments[0]", second)
    nearest = page.texts("#neighbours bdi")
    page.press(TAB * 4 + ENTER)  # past the measure and the first neighbour's two stops
    assert page.texts("#legend .key") == [second, nearest[1]]
    page.press(TAB + ENTER)
    page.wait(f"{WORD} === arguments[0]", nearest[1])
    assert page.value("document.activeElement.id") == "word"
    page.call("back")
    page.wait(f"{WORD} === arguments[0]", second)
    page.value("document.querySelector('#heat-map [tabindex=\"0\"]').focus()")
    page.press(RIGHT + RIGHT + DOWN + ENTER)
    assert page.texts("#legend .key") == [nearest[0], nearest[2]]


def test_the_calendar_has_each_day_in_its_state(page):
    counts = {
        s: len(page.texts(f"#calendar .{s}")) for s in ("whole", "absent", "short", "unusable")
    }
    assert counts == {"whole": len(DAYS), "absent": 28, "short": 1, "unusable": 1}
    text = page.text("#sources")
    assert "2021-02-01 to 2021-02-28: not loaded" in text
    assert "left out: 1940 to 1944, 1946." in text
    assert page.text("#notices") == ""


def test_accuracy_counts_the_scored_pairs(page):
    assert page.text("#accuracy h3") == "ratings: 12 pairs"
    measure, scored, r, *_ = page.texts("#accuracy tbody tr:first-child > *")
    assert (measure, scored) == ("relatedness", "11") and number(r) > 0.7


@pytest.mark.parametrize("width", [320, 375, 800, 1280])
def test_nothing_is_wider_than_the_screen(browser, path, width):
    page = browser.open(path, width)
    assert page.value("document.documentElement.scrollWidth") == width
    boxes = "[...document.querySelectorAll('.panel, .rows')]"
    assert page.value(f"{boxes}.filter((box) => box.scrollWidth > box.clientWidth).length") == 0


@pytest.mark.parametrize("source", ["books", "views", "no vocabulary", "one term"])
def test_a_sparse_build_has_a_page(browser, tmp_path, source):
    folder, topics = tmp_path / "dumps", [["Gold", "Silver", "Iron"], ["War", "Peace"]]
    if source == "views":
        dumps.write_months(folder, dumps.wobbling(topics, dumps.DAYS))
    else:
        dumps.write_ngrams(folder, dumps.wobbling(topics, dumps.YEARS), shards=3)
        dumps.write_totals(folder)
    settings = "" if source in ("books", "views") else "[lexicon]\nall_pairs = 0\n"
    own = {"mine": ["gold"]} if source == "one term" else None
    dumps.build(tmp_path, settings=settings, vocabularies=own).close()
    write_report(Published(tmp_path), tmp_path / "a.html", Choice())
    page = browser.open(tmp_path / "a.html")
    assert page.errors() == []
    assert len(page.texts(".line")) == {"no vocabulary": 0, "one term": 1}.get(source, 2)
    assert ("no vocabulary" in page.text("#notices")) == (source == "no vocabulary")
    assert ("1 of 3 shards" in page.text("#sources")) == (source != "views")


def test_the_sample_says_so(browser, tmp_path):
    dumps.build(tmp_path, settings="[lexicon]\nsize = 200\nall_pairs = 50\n").close()
    write_report(Published(tmp_path), tmp_path / "a.html", Choice())
    assert "This build is the sample" in browser.open(tmp_path / "a.html").text("#notices")
