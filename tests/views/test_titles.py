import unicodedata
from urllib.parse import quote

import pytest

from tests.views.staged import fates, stage, titles_in, totals_in, write
from wordtide.terms.wikis import title_of

ESCAPED = [
    ("pagecounts-20121029-050000.gz", "en {} 1 0"),
    ("pagecounts-all-sites/pagecounts-20141029-050000.gz", "en {} 1 0"),
    ("pagecounts-2012-10-29.bz2", "en.z {} 1 B1"),
    ("pageviews-20121029-user.bz2", "en.wikipedia {} null desktop 1 B1"),
]
DECODED = [
    ("pageviews-20240803-060000.gz", "en {} 1 0"),
    ("pageviews-20240803-user.bz2", "en.wikipedia {} 7 desktop 1 B1"),
    ("pageviews-202408-user.bz2", "en.wikipedia {} desktop 1 B1"),
]


def staged(folder, layout, titles):
    name, line = layout
    summary = stage(write(folder, name, map(line.format, titles)), folder / "staged")
    (counts,) = summary.lines.values()
    return totals_in(folder / "staged"), fates(counts)


@pytest.mark.parametrize("layout", ESCAPED + DECODED)
def test_awkward_titles_are_kept_as_they_are(tmp_path, layout):
    titles = ["AC/DC", "Wie_is_de_mol?", "Województwo_śląskie", "中国", "NA", "NaN", "C++", "100%"]
    titles += [
        '"',
        '"Heroes"',
        '"Weird_Al"_Yankovic',
        "Talk:Gold",
        "Back\\slash",
        "ßeta",
        "X" * 255,
    ]
    assert staged(tmp_path, layout, titles)[0] == dict.fromkeys(titles, 1)
    assert titles_in(tmp_path / "staged") == sorted(titles)


@pytest.mark.parametrize("layout", ESCAPED + DECODED)
def test_spaces_become_underscores_and_only_the_first_letter_a_capital(tmp_path, layout):
    titles = ["Hurricane_Sandy", "hurricane Sandy", "Hurricane_sandy", "élan", "null", "nan"]
    totals = {"Hurricane_Sandy": 2, "Hurricane_sandy": 1, "Élan": 1, "Null": 1, "Nan": 1}
    assert staged(tmp_path, layout, titles)[0] == totals


@pytest.mark.parametrize("layout", ESCAPED)
def test_percent_escapes_are_undone_once_in_older_dumps(tmp_path, layout):
    titles = ["AC%2FDC", "AC%2fDC", "AC/DC", "hurricane%20Sandy", "%C3%A9lan", "A%2520B", "A%2"]
    totals = {"AC/DC": 3, "Hurricane_Sandy": 1, "Élan": 1, "A%20B": 1, "A%2": 1}
    assert staged(tmp_path, layout, titles)[0] == totals


@pytest.mark.parametrize("layout", DECODED)
def test_newer_dumps_are_unquoted_but_not_decoded_again(tmp_path, layout):
    titles = [r'"\"W\"_x"', '"W"_x', r'"\"Heroes\""', '"A b"', r'"\"\\"', "A%20B"]
    totals = {'"W"_x': 2, '"Heroes"': 1, "A_b": 1, '"\\': 1, "A%20B": 1}
    assert staged(tmp_path, layout, titles)[0] == totals


@pytest.mark.parametrize("layout", ESCAPED)
def test_a_request_that_names_no_possible_article_is_filtered(tmp_path, layout):
    titles = ["", "-", "Caf%E9", "Caf\udce9", "A%0AB", "A\tB", "%ED%A0%80", "X" * 256, "X" * 99_999]
    assert staged(tmp_path, layout, [*titles, "Gold"]) == ({"Gold": 1}, (1, len(titles), 0))


@pytest.mark.parametrize("wiki", ["en", "tr", "jbo"])
def test_every_cased_letter_gets_the_capital_that_a_typed_term_gets(tmp_path, wiki):
    letters = [c for c in map(chr, range(0x110000)) if c.upper() != c or c.title() != c]
    # A typed term is also brought to NFC, which MediaWiki has already done for real titles.
    terms = [f"{c}x{ord(c)}" for c in letters if unicodedata.is_normalized("NFC", c)]
    lines = [f"{wiki} {quote(term)} 1 0" for term in terms]
    stage(write(tmp_path, ESCAPED[0][0], lines), tmp_path / "staged", wiki)
    assert set(totals_in(tmp_path / "staged")) == {title_of(term, wiki) for term in terms}
