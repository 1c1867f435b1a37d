"""Choosing, from a term's candidate articles, the senses that are viewed enough to compare."""

import json

import numpy as np

from wordtide.scoring.series import Prepared, varying
from wordtide.warehouse.arrays import Rows, chunks
from wordtide.warehouse.derived import Work, step

# The series of a barely viewed article is mostly chance, and with enough such senses two words
# always have a close pair. A term's most viewed sense is kept whatever its views.
MIN_DAILY_VIEWS = 5
MIN_SHARE_OF_TOP_SENSE = 0.01


@step("Standardising senses")
def sense_series(work: Work, candidates: list[list[str]], prepared: Prepared) -> None:
    """`prepared` has a row for each candidate, in order."""
    means = np.zeros(len(prepared.series.counts))
    for run in chunks(len(means), prepared.width):
        has, series = varying(prepared.series, run)
        means[run[has]] = series.mean(axis=1)

    kept: list[int] = []
    titles = []
    start = 0
    for articles in candidates:
        views = means[start : start + len(articles)]
        top = views.max(initial=0)
        least = min(top, max(MIN_DAILY_VIEWS, MIN_SHARE_OF_TOP_SENSE * top))
        chosen = [at for at in np.argsort(-views, kind="stable") if views[at] >= least > 0]
        kept += [start + at for at in chosen]
        titles.append([articles[at] for at in chosen])
        start += len(articles)

    ids = np.array(kept, int)
    runs = chunks(len(ids), prepared.width)
    Rows.write(work.out / "series", (prepared.found(ids[run]) for run in runs))
    counts = np.array(list(map(len, titles)), np.int64).reshape(-1, 1)
    Rows.write(work.out / "counts", [(np.ones(len(titles), bool), counts)])
    (work.out / "titles.json").write_text(json.dumps(titles))
