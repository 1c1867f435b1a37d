"""Redirects and senses, from made-up MediaWiki dumps."""

import gzip

import pytest
from pytest import approx

from tests import dumps
from tests.dumps import DAYS, build, rows, wobbling
from tests.mediawiki.dumps import sql_dump
from tests.world import ask, run
from wordtide import Wordtide

TOPICS = [
    ["Airplane", "Airport"],
    ["Plane_(geometry)", "Triangle"],
    ["Car", "Road"],
    ["Chisel", "Wood"],
    ["Plane"],
]
REDIRECTS = {"Automobile": "Car", "Motorcar": "Automobile", "Aeroplane": "Airplane"}
PAGES = [title for topic in TOPICS for title in topic] + [*REDIRECTS, "Plane_(tool)"]
ID = {title: n for n, title in enumerate(PAGES, 1)}
VIEWS = wobbling(TOPICS, DAYS)
# It follows Wood perfectly, but hardly anyone reads it.
VIEWS["Plane_(tool)"] = {
    day: 4 * views // max(VIEWS["Wood"].values()) for day, views in VIEWS["Wood"].items()
}
TERMS = ["plane", "airport", "triangle", "wood", "car", "automobile", "motorcar", "road"]


def write_table(folder, table, columns, values):
    path = folder / f"enwiki-20240301-{table}.sql.gz"
    path.write_bytes(gzip.compress(sql_dump(table, columns, [values])))


@pytest.fixture(scope="module", params=["old", "new"])
def root(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("senses")
    moved = dict(VIEWS)  # the article was called Automobile in January
    moved["Automobile"] = {day: VIEWS["Car"][day] for day in DAYS[:31]}
    moved["Car"] = {day: VIEWS["Car"][day] for day in DAYS[31:]}
    dumps.write_months(folder := root / "dumps", moved)
    pages = [f"{ID[title]},0,'{title}',{int(title in REDIRECTS)}" for title in PAGES]
    write_table(folder, "page", "page_id page_namespace page_title page_is_redirect", pages)
    redirects = [f"{ID[title]},0,'{target}'" for title, target in REDIRECTS.items()]
    write_table(folder, "redirect", "rd_from rd_namespace rd_title", redirects)
    write_table(
        folder, "page_props", "pp_page pp_propname pp_value", [f"{ID['Plane']},'disambiguation',''"]
    )
    links = [(ID["Plane"], "Aeroplane"), (ID["Road"], "Wood")]
    if request.param == "old":
        write_table(
            folder, "pagelinks", "pl_from pl_namespace pl_title", [f"{p},0,'{t}'" for p, t in links]
        )
    else:
        write_table(
            folder,
            "linktarget",
            "lt_id lt_namespace lt_title",
            [f"{100 + ID[t]},0,'{t}'" for t in PAGES],
        )
        write_table(
            folder,
            "pagelinks",
            "pl_from pl_from_namespace pl_target_id",
            [f"{p},0,{100 + ID[t]}" for p, t in links],
        )
    build(root, vocabularies={"mine": TERMS}).close()
    return root


def test_an_article_includes_its_redirects_so_a_move_does_not_split_it(root):
    tide = Wordtide(root)
    for word in ("car", "automobile", "motorcar"):
        assert tide.series(word, by="day")["views"].to_list() == list(VIEWS["Car"].values())
    assert tide.pair("aeroplane", "road")["article_a"][0] == "Airplane"


def test_terms_that_share_an_article_are_flagged_and_counted(root, tmp_path):
    assert "share an article" in run(root, "pair", "car", "automobile").stdout
    (file := tmp_path / "r.csv").write_text("car,automobile,4\ncar,road,3\ncar,wood,1\n")
    assert ask(root, "evaluate", file, "-m", "twsr_views")[0]["same_article"] == 1


@pytest.mark.parametrize(
    ("other", "sense"), [("airport", "Airplane"), ("triangle", "Plane_(geometry)")]
)
def test_the_closest_pair_of_senses_gives_the_score_and_is_named(root, other, sense):
    tide = Wordtide(root)
    (macro,) = tide.sql("from pair('plane', ?)", [other]).to_dicts()
    (stored,) = tide.sql(
        "from pair_scores where vocabulary = 'mine' and word_a = 'plane' and word_b = ?", [other]
    ).to_dicts()
    assert tide.pair("plane", other).to_dicts() == [approx(macro, abs=1e-4)]
    assert (macro["sense_a"], macro["sense_b"]) == (sense, other.title())
    direct = tide.pair(sense, other)["twsr_views"][0]
    assert macro["twsr_senses"] == approx(direct, abs=1e-4) == stored["twsr_senses"]
    assert direct > macro["twsr_views"] + 2


def test_barely_viewed_senses_and_other_pages_links_do_not_count(root):
    senses = dict(Wordtide(root).sql("select word, senses from words").rows())
    assert sorted(senses["plane"]) == ["Airplane", "Plane_(geometry)"]
    assert senses["road"] == ["Road"]


def test_related_ranks_by_senses(root):
    found = Wordtide(root).related("airport", 1, "twsr_senses", among="mine")
    assert found["neighbour"].to_list() == ["plane"]


def test_a_vocabulary_may_list_senses_without_any_wiki_dump(tmp_path):
    dumps.write_months(tmp_path / "dumps", VIEWS)
    listed = ["word\ttitle\tsenses", "tool\t\tChisel|Car", "wood\t\t"]
    (row,) = rows(build(tmp_path, vocabularies={"mine": listed}), "from pair('tool', 'wood')")
    assert (row["sense_a"], row["twsr_views"]) == ("Chisel", None) and row["twsr_senses"] > 7
