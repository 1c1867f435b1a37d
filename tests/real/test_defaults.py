"""The whole job on the real counts, with default settings."""

import csv

import numpy as np
import pytest

from tests.benchmarks.harness import WORDTIDE, timed
from tests.shared import DATA, needs_data
from tests.world import ask
from wordtide import Wordtide

pytestmark = [needs_data, pytest.mark.long]


@pytest.fixture(scope="module")
def groups():
    with (DATA / "article_groups.csv").open(encoding="utf-8") as file:
        found = {}
        for row in csv.DictReader(file):
            found.setdefault(row["article"], set()).add(row["group"])
    return found


@pytest.fixture(scope="module")
def job(tmp_path_factory, groups):
    root = tmp_path_factory.mktemp("real")
    (root / "vocabularies").mkdir()
    (root / "vocabularies" / "articles.txt").write_text("\n".join(groups), encoding="utf-8")
    commands = (["ingest", DATA / "dumps"], ["score"])
    return root, [timed(WORDTIDE, *command, "--warehouse", root) for command in commands]


def test_the_job_fits_in_4_gb(job):
    assert max(timing.peak_mb for timing in job[1]) < 4000


def test_relatedness_agrees_with_men_dev_on_every_pair_in_the_lexicon(job):
    file = DATA / "ratings" / "men-dev.txt"
    ours, papers = ask(job[0], "evaluate", file, "-m", "relatedness", "-m", "twsr_books")
    assert ours["spearman"] >= 0.66
    assert ours["scored"] >= papers["scored"] == 1942


def precision_at_10(tide, measure, groups):
    """For every other article in title order, and for the rest. One half was tuned on."""
    nearest = tide.sql(f"""
        select a.title, list(b.title order by {measure} desc)[:10]
        from pair_scores join words a on a.word = word_a join words b on b.word = word_b
        where vocabulary = 'articles' and {measure} is not null
        group by a.title order by a.title
    """).rows()
    shares = [np.mean([bool(groups[a] & groups[b]) for b in others]) for a, others in nearest]
    return np.mean(shares[::2]), np.mean(shares[1::2])


def test_articles_that_move_together_share_a_group(job, groups):
    tide = Wordtide(job[0])
    found = {m: precision_at_10(tide, m, groups) for m in ("comovement_views", "twsr_views")}
    print(found)
    assert min(found["comovement_views"]) >= 0.60
