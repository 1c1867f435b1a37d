"""Each metric as a setting: tables, macros and commands all follow its definition."""

import pytest
from pytest import approx

from tests import world
from tests.dumps import build, rows
from tests.naive import scores as naive
from tests.world import daily, yearly
from wordtide import Wordtide
from wordtide.kernels.metrics import Metric

METRICS = [
    Metric("minkowski", 3.5),
    Metric("minkowski", 500),
    *map(Metric, ("euclidean", "manhattan", "cosine", "pearson", "spearman")),
    Metric("dtw", band=3),
    Metric("dtw", band=0),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("metrics")


@pytest.mark.parametrize("metric", METRICS, ids=str)
def test_a_metric_holds_everywhere(root, world_dumps, metric):
    settings = f"""{world.SETTINGS}all_pairs = 0
        [twsr]\nmetric = "{metric.name}"\np = {metric.p}\nband = {metric.band}
        [score]\nmeasures = ["twsr_books", "twsr"]"""
    few = ["gold", "navy", "rain", "silver"]
    with build(root, world_dumps, settings=settings, vocabularies={"few": few}) as db:

        def expected(b):
            sources = (0.29, yearly("gold"), yearly(b)), (0.32, daily("gold"), daily(b))
            return approx(naive.twsr(metric, *sources), abs=1e-4)

        for row in rows(db, "from pair_scores where word_a = 'gold'"):
            assert row["twsr"] == expected(row["word_b"])
        assert rows(db, "from pair('gold', 'navy')")[0]["twsr"] == expected("navy")
        assert Wordtide(root).pair("gold", "xslt")["twsr"][0] == expected("xslt")

        found = rows(db, "from related('gold', 5, 'twsr')")
        assert [row["score"] for row in found] == [expected(row["neighbour"]) for row in found]
        # Time warping ranks within the vocabularies only.
        assert len(found) == (3 if metric.name == "dtw" else 5)

        first = rows(db, "from pair_history('gold', 'navy', width := 30)")[0]
        windows = (yearly(word, 1900, 1929) for word in ("gold", "navy"))
        assert first["twsr_books"] == approx(naive.twsr(metric, (1, *windows)), abs=1e-4)
