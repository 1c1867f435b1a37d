"""One task of the neighbour search: some rows meet some others, a tile at a time.

A tile gets cheap lower bounds for all its pairs, and exact distances only for those that could
still enter a row's list.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordtide.kernels import bounds, shortlists
from wordtide.kernels.bounds import ALIGNMENT, Sketch, aligned_rows
from wordtide.kernels.distances import listed
from wordtide.kernels.metrics import Metric, Vectors

TILE_ROWS = 16 * ALIGNMENT


class Nearest(NamedTuple):
    """(rows, k) each: ascending, ties by lower id, padded with id -1 at an infinite distance."""

    ids: NDArray[np.int32]
    distances: NDArray[np.float32]


class TaskRows(NamedTuple):
    """A task's rows of one side, and their lists so far: (weightings, rows, k)."""

    blocks: Sequence[ArrayLike]  # whole, as shared
    start: int
    stems: NDArray[np.int32]
    lists: Nearest

    @property
    def stop(self) -> int:
        return self.start + len(self.stems)


class _Opened:
    """A side's rows inside their task. The lists are copied, since the task may run again."""

    def __init__(self, side: TaskRows, metric: Metric, origins: Sequence[Vectors] = ()) -> None:
        self.start, self.stems = side.start, side.stems
        self.blocks = [np.asarray(block)[side.start : side.stop] for block in side.blocks]
        self.lists = Nearest(side.lists.ids.copy(), side.lists.distances.copy())
        self.origins = origins or [bounds.origin_for(block, metric) for block in self.blocks]
        self.sketches: list[Sketch] = []
        if metric.name != "dtw":
            placed = zip(self.blocks, self.origins, strict=True)
            self.sketches = [bounds.sketch(block, origin, metric) for block, origin in placed]

    def limits(self, rows: slice) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.lists.distances[:, rows, -1])


def search_rows(
    row_side: TaskRows, column_side: TaskRows | None, weights: Vectors, metric: Metric
) -> tuple[Nearest, Nearest]:
    """The task: both sides' lists after meeting each other. With no second, one meets itself."""
    a = _Opened(row_side, metric)
    b = a if column_side is None else _Opened(column_side, metric, a.origins)
    area = math.prod(min(TILE_ROWS, aligned_rows(len(side.stems))) for side in (a, b))
    # Time warping has no sketches, so its bounds stay 0 and every pair is measured.
    space = np.zeros(len(a.blocks) * area, np.float32)
    pairs = np.empty((2, area + 1), np.int32)
    for rows, columns in _tiles(a, b):
        shape = aligned_rows(rows.stop - rows.start), aligned_rows(columns.stop - columns.start)
        tile = space[: len(a.blocks) * math.prod(shape)].reshape(len(a.blocks), *shape)
        for block, (first, second) in enumerate(zip(a.sketches, b.sketches, strict=True)):
            bounds.lower_bounds(first, rows.start, second, columns.start, metric, tile[block])
        limits, stems = (
            (a.limits(rows), b.limits(columns)),
            (a.stems[rows], b.stems[columns]),
        )
        is_triangle = a is b and rows == columns
        count = shortlists.contenders(tile, weights, *limits, *stems, is_triangle, pairs)
        i, j = pairs[0, :count] + rows.start, pairs[1, :count] + columns.start
        distances = np.empty((len(a.blocks), count), np.float32)
        for block in range(len(a.blocks)):
            distances[block] = listed(a.blocks[block], i, b.blocks[block], j, metric)
        shortlists.offer(*a.lists, i, j + b.start, distances, weights)
        shortlists.offer(*b.lists, j, i + a.start, distances, weights)
    return a.lists, b.lists


def _tiles(a: _Opened, b: _Opened) -> Iterator[tuple[slice, slice]]:
    """While a list is not full every pair is measured, so then the first tiles are thin ones."""
    is_fresh = any((side.lists.ids[:, :, -1] < 0).any() for side in (a, b))
    row_spans, column_spans = (_spans(len(side.stems), is_fresh) for side in (a, b))
    tiles = [(rows, columns) for rows in row_spans for columns in column_spans]
    tiles.sort(key=lambda tile: min(tile[0].start, tile[1].start))
    return (tile for tile in tiles if a is not b or tile[1].start <= tile[0].start)


def _spans(count: int, starts_thin: bool) -> list[slice]:
    edges = [0]
    while edges[-1] < count:
        width = min(max(edges[-1], ALIGNMENT), TILE_ROWS) if starts_thin else TILE_ROWS
        edges.append(min(edges[-1] + width, count))
    return [slice(start, stop) for start, stop in pairwise(edges)]
