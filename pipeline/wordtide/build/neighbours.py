"""Each word's exact nearest neighbours under the measures that come from vectors.

The commonest words and the other terms are each grouped by which signals they have, and each two
groups are searched on their own. One formula then holds throughout a search, and a search is
repeated only when the signals that its groups share have changed.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np

from wordtide.embedded import EmbeddedTerms
from wordtide.kernels.formulas import Formula, Scoring
from wordtide.kernels.metrics import Metric, estimate_seconds
from wordtide.measures import MEASURES
from wordtide.model import Model
from wordtide.sources.catalogue import is_by_sense
from wordtide.system.workers import Workers
from wordtide.warehouse.arrays import Array, Rows, gathered
from wordtide.warehouse.derived import Derived, Work, one_blas_thread, step


@dataclass(frozen=True)
class Group:
    """Terms embedded together, with the same signals. They are in word order, as ties go."""

    ids: Array  # among those
    stems: list[str]
    rows: dict[str, Rows]


@dataclass(frozen=True)
class Search:
    """One search's result for one measure."""

    folder: Path
    weighting: int
    formula: Formula
    left: Array  # the groups' places in the lexicon
    right: Array | None

    def found(self) -> Iterator[tuple[Array, Array, Array]]:
        """Words, their neighbours and the scores. Both are given by their places in the lexicon."""
        sides = [(self.left, self.left)]
        if self.right is not None:
            sides = [(self.left, self.right), (self.right, self.left)]
        for side, (own, others) in enumerate(sides):
            with np.load(self.folder / f"{self.weighting}.{side}.npz") as saved:
                ids, distances = saved.values()
            has = ids >= 0
            words = np.broadcast_to(own[:, None], ids.shape)[has]
            yield words, others[ids[has]], self.formula.of(distances[has])


def is_searched(model: Model, measure: str) -> bool:
    """Senses and time warping cost too much to compare every word with every other."""
    metrics = set(model.scoring.only([measure]).metrics.values())
    is_slow = is_by_sense(MEASURES[measure]) or any(metric.name == "dtw" for metric in metrics)
    return len(metrics) <= 1 and not is_slow


def search_neighbours(
    derived: Derived, model: Model, lexicon: list[EmbeddedTerms], stems: list[str], k: int
) -> dict[str, list[Search]]:
    found: dict[str, list[Search]] = {
        m: [] for m in model.scoring.formulas if is_searched(model, m)
    }
    together = defaultdict(list)
    for measure in found:
        together[MEASURES[measure].search or measure].append(measure)
    for scoring in map(model.scoring.only, together.values()):
        groups = _groups(lexicon, stems, list(scoring.metrics))
        for one, other in combinations_with_replacement(groups, 2):
            for measure, search in _search_groups(derived, one, other, scoring, k):
                found[measure].append(search)
    return found


def _groups(
    lexicon: list[EmbeddedTerms], stems: list[str], signals: list[str]
) -> Iterator[tuple[int, Group]]:
    """Each group, with the place in the lexicon from which its ids count."""
    start = 0
    for terms in lexicon:
        order = np.array(sorted(range(len(terms.words)), key=terms.words.__getitem__), int)
        patterns = sum(terms.vectors[s].has[order] << bit for bit, s in enumerate(signals))
        for pattern in np.setdiff1d(patterns, [0]):
            ids = order[patterns == pattern]
            rows = {s: terms.vectors[s] for bit, s in enumerate(signals) if pattern >> bit & 1}
            yield start, Group(ids, [stems[start + at] for at in ids.tolist()], rows)
        start += len(terms.words)


def _search_groups(
    derived: Derived, one: tuple[int, Group], other: tuple[int, Group], scoring: Scoring, k: int
) -> Iterator[tuple[str, Search]]:
    shared = [signal for signal in one[1].rows if signal in other[1].rows]
    formulas = {m: f for m in scoring.formulas if (f := scoring.formula(m, shared))}
    if not formulas:
        return
    sides = [one] if one is other else [one, other]
    groups = [replace(group, rows={s: group.rows[s] for s in shared}) for _, group in sides]
    weightings = [[f.weights.get(signal, 0.0) for signal in shared] for f in formulas.values()]
    metric = scoring.metrics[shared[0]]
    pairs = len(one[1].ids) * len(other[1].ids) // (2 if one is other else 1)
    points = sum(rows.width for rows in groups[0].rows.values())
    seconds = estimate_seconds(metric, pairs, points, derived.workers.count)
    folder = derived.get(_search, groups, weightings, metric, k, derived.workers, seconds=seconds)
    left, *right = (start + group.ids for start, group in sides)
    for weighting, (measure, formula) in enumerate(formulas.items()):
        yield measure, Search(folder, weighting, formula, left, right[0] if right else None)


@step("Finding neighbours")
def _search(
    work: Work,
    groups: list[Group],
    weightings: list[list[float]],
    metric: Metric,
    k: int,
    workers: Workers,
) -> None:
    from wordtide.kernels.nearest import Side, nearest

    numbers: dict[str, int] = {}
    left, *right = (
        Side(
            [gathered(rows, g.ids, work.scratch, work.memory // 8) for rows in g.rows.values()],
            np.array([numbers.setdefault(stem, len(numbers)) for stem in g.stems], np.int32),
        )
        for g in groups
    )
    with one_blas_thread():
        results = nearest(left, right[0] if right else None, weightings, metric, k, workers)
    for weighting, sides in enumerate(results):
        for side, found in enumerate(sides):
            if found is not None:
                np.savez(work.out / f"{weighting}.{side}.npz", *found)
