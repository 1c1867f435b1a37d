"""Which article a term means, and which titles are no article."""

import gzip

import pytest
from pytest import approx

from tests import dumps
from tests.dumps import DAYS, YEARS, build, rows, wobbling
from tests.mediawiki.dumps import write_wiki
from tests.world import run
from wordtide import Wordtide
from wordtide.terms.wikis import title_of

HEALTH = "World_Health_Organization"
VIEWS = wobbling([[HEALTH, "Pandemic"], ["Who"], ["WHO"], ["Red_dwarf"], ["Red_Dwarf"]], DAYS)
BOOKS = wobbling([["who"], ["pandemic"], ["aids"], ["iphone"]], YEARS)


def write_books(root):
    dumps.write_totals(root / "dumps"), dumps.write_ngrams(root / "dumps", BOOKS)
    dumps.write_ngrams(root / "dumps", {"who pandemic": {1950: 3}}, n=2)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    write_books(root := tmp_path_factory.mktemp("who"))
    dumps.write_months(root / "dumps", VIEWS)
    write_wiki(root / "dumps", "enwiki", sorted(set(VIEWS) - {"WHO"}), {"WHO": HEALTH})
    build(root).close()
    return root


@pytest.fixture(scope="module")
def tide(root):
    return Wordtide(root)


def test_what_is_typed_picks_the_article_in_or_out_of_the_lexicon(tide):
    articles = {"WHO": HEALTH, "who": "Who", "Who": "Who", "wHo": "Who", HEALTH: HEALTH}
    articles |= {"Red dwarf": "Red_dwarf", "Red Dwarf": "Red_Dwarf", "RED DWARF": "Red_dwarf"}
    found = tide.pairs([(typed, "PANDEMIC") for typed in articles])
    assert found["article_a"].to_list() == list(articles.values())
    acronym, word, *_, title, _, _, _ = found.to_dicts()
    assert acronym["twsr_views"] == approx(title["twsr_views"]) and word["twsr_views"] < 6
    for measure in ("twsr_books", "comovement_books", "cooccurrence", "pmi"):
        assert acronym[measure] == approx(word[measure])


def test_every_question_takes_the_typed_article(tide, root, tmp_path):
    score = approx(tide.pair(HEALTH, "pandemic")["twsr_views"][0], abs=1e-4)
    (titled := tmp_path / "titled.txt").write_text("who\tWorld Health Organization\n")
    assert tide.match(titled, ["pandemic"], measure="twsr_views")["score"][0] == score
    assert tide.related("WHO", 1, "twsr_views").row(0)[1:3] == ("pandemic", score)
    assert tide.related("pandemic", 1, "twsr_views", among=["WHO"])["score"][0] == score
    assert tide.related("WHO", 1, "jaccard").equals(tide.related("who", 1, "jaccard"))
    in_era = tide.pairs([("WHO", "pandemic"), (HEALTH, "pandemic")], days=(DAYS[0], DAYS[40]))
    assert in_era["twsr_views"][0] == approx(in_era["twsr_views"][1])
    views = sum(VIEWS["WHO"].values()) + sum(VIEWS[HEALTH].values())
    assert tide.series("WHO", by="day")["views"].sum() == views
    assert f"Articles: {HEALTH}, Who" in run(root, "pair", "WHO", "Who").stdout


def test_two_articles_of_one_word_are_not_matched_as_the_same_term(tide):
    found = tide.match(["WHO", "Who", "who"], ["who"], measure="twsr_views")
    assert found["reason"].to_list() == [None, "both lists have the term"]
    assert found["score"][0] < 6


def test_sql_never_scores_another_article_than_the_one_typed(tide):
    query = "select twsr_views, twsr_books, reason from unnest(?) t(a), pair(a, 'pandemic')"
    (views, books, reason), *_ = tide.sql(query, [["WHO"]]).rows()
    assert views is None and "capitals name an article" in reason
    others = tide.sql(query, [["who", "Who", "wHo"]])
    assert others["twsr_views"].null_count() == 0 and set(others["twsr_books"]) == {books}


def test_without_redirects_a_word_takes_its_most_viewed_spelling(tmp_path):
    write_books(tmp_path)
    levels = {"AIDS": 900, "Aids": 20, "IPhone": 900, "Who": 900, "WHO": 500, "EBay": 50}
    dumps.write_months(tmp_path / "dumps", {t: {DAYS[0]: n, DAYS[1]: 1} for t, n in levels.items()})
    titles = {row["word"]: row["title"] for row in rows(build(tmp_path), "from words")}
    assert titles == {"aids": "AIDS", "iphone": "IPhone", "who": "Who", "pandemic": "Pandemic"}
    found = Wordtide(tmp_path).pairs([("ebay", "Aids"), ("iPhone", "aids")])
    assert found.select("article_a", "article_b").rows() == [("EBay", "Aids"), ("IPhone", "AIDS")]


@pytest.mark.parametrize(
    ("wiki", "typed", "title"),
    [
        ("ka", "თბილისი", "თბილისი"),
        ("en", "თბილისი", "თბილისი"),
        ("hr", "ǆep", "ǅep"),
        ("tr", "istanbul", "İstanbul"),
        ("az", "ilan", "İlan"),
        ("tr", "ırmak", "Irmak"),
        ("en", "istanbul", "Istanbul"),
        ("jbo", "mlatu", "mlatu"),
        ("de", "ß", "ß"),
    ],
)
def test_views_redirects_and_typed_terms_agree_on_a_title(tmp_path, wiki, typed, title):
    assert title_of(f" \u200e{typed}_", wiki) == title
    views = {typed: {DAYS[0]: 900, DAYS[1]: 1}, "Old": {DAYS[0]: 100}}
    dumps.write_months(tmp_path / "dumps", views, wiki)
    write_wiki(tmp_path / "dumps", f"{wiki}wiki", [title], {"Old": title})
    db = build(tmp_path, settings=f'[sources]\nwiki = "{wiki}"\n[score]\nmeasures = ["twsr_views"]')
    query = "select word, title, max(views) from words join word_days using (word) group by all"
    assert db.sql(query).fetchall() == [(typed.replace("ǆ", "dž"), title, 1000)]


@pytest.mark.parametrize(
    ("wiki", "main_page"), [("tr", "Ana_Sayfa"), ("fi", "Etusivu"), ("sr", "Главна_страна")]
)
def test_main_pages_and_scripts_are_no_words(tmp_path, wiki, main_page):
    junk = [main_page, "Main_Page", "Wiki.phtml", "404.php", "W/index.php?x=1", "विशेष:खोज"]
    views = wobbling([junk], DAYS, level=10**6) | wobbling([["Irmak", "Node.js"]], DAYS)
    dumps.write_months(tmp_path / "dumps", views, wiki)
    db = build(tmp_path, settings=f'[sources]\nwiki = "{wiki}"\n[score]\nmeasures = ["twsr_views"]')
    words = {row["word"] for row in rows(db, "from words")}
    assert words == {"ırmak" if wiki == "tr" else "irmak", "node.js"}


def test_a_renamed_main_page_is_known_by_its_redirect(tmp_path):
    dumps.write_months(tmp_path / "dumps", wobbling([["Start", "Gold", "404.php"]], DAYS))
    redirects = {"Main_Page": "Start", "404.php": "HTTP_404"}
    write_wiki(tmp_path / "dumps", "enwiki", ["Start", "Gold", "HTTP_404"], redirects)
    assert [row["word"] for row in rows(build(tmp_path), "from words")] == ["gold"]


@pytest.mark.parametrize("code", ["be-tarask", "be-x-old"])
def test_a_renamed_wiki_is_read_under_both_its_codes(tmp_path, code):
    folder = tmp_path / "dumps"
    dumps.write_months(folder, {"Менск": {DAYS[0]: 900}, "Мінск": {DAYS[0]: 100}}, "be-tarask")
    lines = "be Менск 1 0\nbe-x-old Менск 20 0\nbe-x-old.m Менск 3 0\n"
    (folder / "pageviews-20150601-010000.gz").write_bytes(gzip.compress(lines.encode()))
    write_wiki(folder, "be_x_oldwiki", ["Менск"], {"Мінск": "Менск"})
    db = build(tmp_path, settings=f'[sources]\nwiki = "{code}"')
    assert db.sql("select word, sum(views) from word_days group by 1").fetchall() == [
        ("менск", 1023)
    ]


def test_a_stray_request_for_another_form_of_a_title_picks_no_article(tmp_path):
    dumps.write_totals(tmp_path / "dumps")
    dumps.write_ngrams(tmp_path / "dumps", wobbling([["don't", "gold", "café"]], YEARS))
    views = wobbling([["Don't", "Gold", "Café"]], DAYS) | wobbling([["Don’t"]], DAYS, level=5)
    views |= wobbling([["Gold_", "_Gold", "\u200eGold", "Cafe\u0301"]], DAYS, level=9000)
    dumps.write_months(tmp_path / "dumps", views)
    db, typed = build(tmp_path), ["don’t", "Don’t", "gold", "café"]
    expected = ["Don't", "Don't", "Gold", "Café"]
    assert Wordtide(tmp_path).pairs([(t, "gold") for t in typed])["article_a"].to_list() == expected
    assert [rows(db, "from pair(?, 'gold')", t)[0]["article_a"] for t in typed] == expected
