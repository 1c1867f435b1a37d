"""The exact nearest rows of every row, without holding all the distances.

The pairs are cut into tasks. Each starts from the lists as they stand, so later tasks can rule out
more pairs. That only ever spares work: a distance depends on its two rows alone, so the answer does
not depend on how the work was cut or ordered.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordtide.kernels import bounds, shortlists
from wordtide.kernels.bounds import aligned_rows
from wordtide.kernels.distances import comparable
from wordtide.kernels.metrics import Metric, Vectors, estimate_seconds
from wordtide.kernels.tiles import TILE_ROWS, Nearest, TaskRows, search_rows
from wordtide.system.workers import Workers

__all__ = ["Nearest", "Side", "nearest"]

_TASK_ROWS = 8 * TILE_ROWS  # with fewer, sketching the rows anew in each task starts to show
_SECONDS_WORTH_SHARING = 0.01


class Side(NamedTuple):
    """A row per word in each block, such as its books series and its views series."""

    blocks: Sequence[Vectors]
    stems: NDArray[np.int32]  # rows with the same number are never each other's neighbours


def nearest(
    left: Side,
    right: Side | None,
    weightings: Sequence[Sequence[float]],
    metric: Metric,
    k: int,
    workers: Workers,
) -> list[tuple[Nearest, Nearest | None]]:
    """For each weighting, the k nearest right rows of each left row, and the other way round.

    The distance under a weighting is the sum of each block's weight times its distance. With no
    right side, the left is searched against itself and the second of each pair is None.
    """
    weights = np.array(weightings, np.float32).reshape(len(weightings), len(left.blocks))
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("weights must be finite and not negative")
    used = np.flatnonzero(weights.any(axis=0))
    sides = _checked([left] if right is None else [left, right], used)
    weights = np.ascontiguousarray(weights[:, used])
    shapes = [(len(weights), len(side.stems), k) for side in sides]
    found = [Nearest(np.full(s, -1, np.int32), np.full(s, np.inf, np.float32)) for s in shapes]
    if all(lists.ids.size for lists in found):
        _search(sides, found, weights, metric, workers)
    split = [[Nearest(*arrays) for arrays in zip(*lists, strict=True)] for lists in found]
    return [(lists, None if right is None else split[1][n]) for n, lists in enumerate(split[0])]


def _checked(sides: list[Side], used: NDArray[np.intp]) -> list[Side]:
    """The sides as the kernels need them, without the blocks that no weighting uses."""
    checked = []
    for side in sides:
        blocks = [comparable(*pair)[0] for pair in zip(side.blocks, sides[0].blocks, strict=True)]
        if any(len(block) != len(side.stems) for block in blocks):
            raise ValueError("a side's blocks and stems differ in length")
        stems = np.ascontiguousarray(side.stems, np.int32)
        checked.append(Side([blocks[n] for n in used], stems))
    return checked


def _search(
    sides: list[Side], found: list[Nearest], weights: Vectors, metric: Metric, workers: Workers
) -> None:
    """Fill `found`, which has one entry for each of the one or two sides."""
    counts = [len(side.stems) for side in sides]
    points = sum(block.shape[1] for block in sides[0].blocks)
    is_small = estimate_seconds(metric, counts[0] * counts[-1], points, 1) < _SECONDS_WORTH_SHARING
    size = _task_rows(points, found[0].ids[:, 0].size, workers.task_memory)
    if not is_small:
        size = min(size, math.ceil(math.sqrt(counts[0] * counts[-1] / (4.5 * workers.count))))
    size = aligned_rows(size)
    tasks = _task_starts(counts, size)
    runs_here = is_small and len(tasks) == 1
    shared = [[b if runs_here else workers.share(b) for b in side.blocks] for side in sides]

    def rows_of(side: int, start: int) -> TaskRows:
        rows = slice(start, start + size)
        lists = Nearest(found[side].ids[:, rows].copy(), found[side].distances[:, rows].copy())
        return TaskRows(shared[side], start, sides[side].stems[rows], lists)

    arguments = (
        (
            rows_of(0, top),
            None if len(sides) == 1 and top == left else rows_of(-1, left),
            weights,
            metric,
        )
        for top, left in tasks
    )
    if runs_here:
        results = iter([(task, search_rows(*task)) for task in arguments])
    else:
        results = workers.completed(search_rows, arguments)
    for (rows, columns, _, _), (by_row, by_column) in results:
        others = columns or rows
        shortlists.merge(*found[0], rows.start, *by_row, others.start, others.stop)
        if columns:
            shortlists.merge(*found[-1], columns.start, *by_column, rows.start, rows.stop)


def _task_rows(points: int, entries: int, task_memory: int) -> int:
    """Two sides' sketches and lists get half of a task's memory; a tile needs far less."""
    per_row = bounds.sketch_bytes(points) + 16 * entries
    return max(1, min(_TASK_ROWS, task_memory // (4 * per_row)))


def _task_starts(counts: list[int], size: int) -> list[tuple[int, int]]:
    """Diagonals in turn, so that every row has a full list as early as can be."""
    tops, lefts = range(0, counts[0], size), range(0, counts[-1], size)
    starts = [(top, left) for top in tops for left in lefts if len(counts) == 2 or left <= top]
    return sorted(starts, key=lambda start: abs(start[0] - start[1]))
