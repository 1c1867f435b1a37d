import shutil

import duckdb
import pytest

from tests.operations import world
from tests.operations.world import MONTH, published, run_score
from wordtide.build.definitions import check_values
from wordtide.errors import WordtideError
from wordtide.warehouse import database, sql
from wordtide.warehouse.sql import INTERNAL

GOLD = "where word = 'gold'"
VECTORS = ("book_series", "books", "context", "view_series", "views")
NAN_VECTOR = "list_transform({0}, lambda x: 'nan'::float)"


def doubled(table):
    return f"insert into {table} from {table} limit 1"


def terms(change):
    return f"update {INTERNAL}.terms set {change} {GOLD}"


def series(change):
    return f"update {INTERNAL}.series set {change} {GOLD}"


FAULTS = {
    "bigram_rows": [
        doubled(f"{INTERNAL}.bigram_rows"),
        f"update {INTERNAL}.bigram_rows set match_count = 0",
        f"update {INTERNAL}.bigram_rows set years = []",
    ],
    "cooccurrences": [
        doubled(f"{INTERNAL}.cooccurrences"),
        f"update {INTERNAL}.cooccurrences set word_a = 'zzz'",
        f"update {INTERNAL}.cooccurrences set match_count = 0",
    ],
    "days": [doubled("days"), "update days set hours = 25", "update days set hours = 0"],
    "files": [doubled("files"), "update files set kept = kept + 1"],
    "neighbour_rows": [
        doubled(f"{INTERNAL}.neighbour_rows"),
        f"delete from {INTERNAL}.neighbour_rows where rank = 1",
        f"update {INTERNAL}.neighbour_rows set neighbour = word {GOLD}",
        f"update {INTERNAL}.neighbour_rows set score = 'nan' {GOLD}",
        f"update {INTERNAL}.neighbour_rows set score = 'nan', rank = 999 where rank = 3",
    ],
    "pair_rows": [
        doubled(f"{INTERNAL}.pair_rows"),
        f"delete from {INTERNAL}.pair_rows",
        f"update {INTERNAL}.pair_rows set word_a = word_b",
        f"update {INTERNAL}.pair_rows set twsr = 10.5",
        f"update {INTERNAL}.pair_rows set cooccurrence = -0.1",
        *(
            f"update {INTERNAL}.pair_rows set {measure} = 'nan'"
            for measure in ("relatedness", "comovement_views", "twsr_books", "dice", "pmi")
        ),
    ],
    "series": [
        series("counts = counts[2:]"),
        series("counts = [-1] || counts[2:]"),
        series("mean = 'nan'"),
        series("deviation = 'inf'"),
        series("mean = 'inf', deviation = null"),
        series("levels = ['nan'::double]"),
        "delete from days where position = 1",
        "delete from years where position = 1",
        f"delete from {INTERNAL}.terms {GOLD}",
    ],
    "terms": [
        *(terms(f"{name} = {NAN_VECTOR.format(name)}") for name in VECTORS),
        terms("books = list_transform(books, lambda x: 2 * x)"),
        terms("senses = ['Gold'], sense_series = [['nan'::float]]"),
        terms("senses = ['Gold'], sense_series = []"),
    ],
    "vocabularies": [doubled("vocabularies"), f"update vocabularies set word = 'unheard' {GOLD}"],
    "years": [doubled("years"), "update years set total_matches = 0"],
}


def failures_of(connection, check, **values):
    return database.examples(sql.Query(check, **values).on(connection))


@pytest.fixture(scope="module")
def connection(original, tmp_path_factory):
    copy = shutil.copyfile(
        original / "wordtide.duckdb", tmp_path_factory.mktemp("checks") / "copy.duckdb"
    )
    with duckdb.connect(copy) as opened:
        yield opened


@pytest.mark.parametrize("check", sql.names("checks"))
def test_each_check_passes_a_sound_build_and_fails_each_fault(connection, check):
    assert not failures_of(connection, check, k=3, **check_values())
    for fault in FAULTS[check.removeprefix("checks/")]:
        connection.execute(f"begin; {fault}")
        failures = failures_of(connection, check, k=3, **check_values())
        connection.execute("rollback")
        assert failures, fault


@pytest.mark.parametrize(
    "table", [t if t == "pair_rows" else pytest.param(t, marks=pytest.mark.long) for t in FAULTS]
)
def test_a_build_that_fails_a_check_is_not_published(built, monkeypatch, table):
    def check(draft, values, real=database.Draft.check):
        draft._connection.execute(FAULTS[table][-1])
        return real(draft, values)

    before = published(built)
    monkeypatch.setattr(database.Draft, "check", check)
    (built / "vocabularies" / "mine.txt").write_text("gold\ncat")
    with pytest.raises(WordtideError, match=f"fails sql/checks/{table}.sql"):
        run_score(built)
    assert published(built) == before
    assert [path for path in (built / "builds").iterdir() if path.is_dir()] == [before]


def test_a_check_of_ones_own_gates_publishing(built, sql_folder):
    (sql_folder / "checks" / "mine.sql").write_text(f"select word from words {GOLD}")
    with pytest.raises(WordtideError, match=r"checks/mine.sql \(gold\)"):
        run_score(built)


def test_data_that_vanish_unforgotten_stop_the_build_until_that_is_accepted(built):
    before = published(built)
    shutil.rmtree(built / "staged" / "views")
    (before / "wordtide.duckdb").unlink()  # the comparison does not depend on it
    with pytest.raises(WordtideError, match=f"lost the data of {MONTH}"):
        run_score(built)
    assert published(built) == before
    run_score(built, accepts_loss=True)
    assert world.query(built, "from days") == []


@pytest.mark.parametrize(
    ("draft", "forgotten", "lost"),
    [
        ("ab", "", ""),
        ("abc", "", ""),
        ("ac", "", ""),  # a better file for the same hour
        ("a", "", "b"),
        ("a", "b", ""),
        ("", "", "a, b"),
        ("", "ab", ""),
    ],
)
def test_a_day_may_swap_its_hourly_files_but_not_shrink(draft, forgotten, lost):
    def files(names):
        return sql.Sql(f"(select unnest({list(names)}::varchar[]) as name, 'day' as staged_as)")

    values = {"earlier": files("ab"), "draft": files(draft), "forgotten": ["", *forgotten]}
    assert failures_of(duckdb.connect(), "queries/lost_files", **values) == lost
