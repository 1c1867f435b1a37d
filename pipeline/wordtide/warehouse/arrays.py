"""Arrays on disk. They are opened as memory maps, which the system pages in and out at need."""

import mmap
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wordtide.system.atomic import unique_name

Array = NDArray[Any]
Mask = NDArray[np.bool_]
CHUNK_CELLS = 1 << 22


def load(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))


def save_all(folder: Path, arrays: Mapping[str, Array]) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def load_all(folder: Path) -> dict[str, Array]:
    return {path.stem: load(path) for path in folder.glob("*.npy")}


def chunks(count: int, width: int, cells: int = CHUNK_CELLS) -> Iterator[Array]:
    """The numbers below `count`, in runs of rows small enough to copy. At least one run."""
    step = max(1, cells // max(1, width))
    return (np.arange(at, min(at + step, count)) for at in range(0, max(count, 1), step))


def link_folder(source: Path, target: Path) -> None:
    """Give a folder's files a second name, or copy them where the file system cannot."""

    def link(file: str, name: str) -> None:
        try:
            os.link(file, name)
        except OSError:
            shutil.copyfile(file, name)

    shutil.copytree(source, target, copy_function=link)


class Rows(ABC):
    """A row of numbers, such as counts or a vector, for some of a list of terms."""

    @property
    @abstractmethod
    def has(self) -> Mask:
        """Which terms may have a row. Where rows are worked out on demand, `found` decides."""

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def found(self, ids: Array) -> tuple[Mask, Array]:
        """Which of these terms have a row, and just those rows."""

    def take(self, ids: Array) -> Array:
        """A copy of these terms' rows, with zeros for a term that has none."""
        has, rows = self.found(ids)
        if has.all():
            return rows
        taken = np.zeros((len(ids), rows.shape[1]), rows.dtype)
        taken[has] = rows
        return taken

    def holds(self, ids: Array) -> Mask:
        return self.has[ids]

    def runs(self, cells: int = CHUNK_CELLS) -> Iterator[Array]:
        return chunks(len(self.has), self.width, cells)

    def __add__(self, other: Any) -> "Rows":
        """Both lists, end to end. Only stored rows can be joined."""
        return NotImplemented


@dataclass(frozen=True)
class PickedRows(Rows):
    """The rows of some terms of a longer list, in any order."""

    rows: Rows
    ids: Array

    @cached_property
    def has(self) -> Mask:
        return self.rows.has[self.ids]

    @property
    def width(self) -> int:
        return self.rows.width

    def found(self, ids: Array) -> tuple[Mask, Array]:
        return self.rows.found(self.ids[ids])


@dataclass(frozen=True)
class StoredRows(Rows):
    """Rows on disk. Terms without one take no space.

    Each folder serves one stretch of the list. It holds `rows.bin`, the rows end to end;
    `shape.npy`, an empty array of their type and width; and `has.npy`, which terms have one.
    """

    folders: tuple[Path, ...]

    def __add__(self, other: "StoredRows") -> "StoredRows":
        return StoredRows(self.folders + other.folders)

    def __reduce__(self) -> tuple[type["StoredRows"], tuple[tuple[Path, ...]]]:
        return StoredRows, (self.folders,)

    @classmethod
    def write(cls, folder: Path, runs: Iterable[tuple[Mask, Array]]) -> "StoredRows":
        """Each run says which of the next terms have a row, and holds just those rows."""
        folder.mkdir(exist_ok=True)
        masks = []
        with (folder / "rows.bin").open("wb") as file:
            for has, rows in runs:
                masks.append(has)
                file.write(np.ascontiguousarray(rows).reshape(-1).data)
        save_all(folder, {"shape": rows[:0], "has": np.concatenate(masks)})
        return cls((folder,))

    @cached_property
    def _stretches(self) -> list[tuple[Mask, int, Array]]:
        """For each folder: which terms have a row, how many do, and an empty array of such rows."""
        loaded = [(np.load(f / "has.npy"), np.load(f / "shape.npy")) for f in self.folders]
        return [(has, int(has.sum()), empty) for has, empty in loaded]

    def _mapped(self, stretch: int) -> Array:
        """Mapped anew for each use, so that neither open files nor resident pages pile up."""
        _, count, empty = self._stretches[stretch]
        if 0 in (shape := (count, empty.shape[1])):
            return np.zeros(shape, empty.dtype)
        with (self.folders[stretch] / "rows.bin").open("rb") as file:
            return np.ndarray(
                shape, empty.dtype, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            )

    @cached_property
    def has(self) -> Mask:
        return np.concatenate([has for has, _, _ in self._stretches])

    @cached_property
    def _places(self) -> Array:
        return np.where(self.has, np.cumsum(self.has, dtype=np.int32) - 1, -1)

    @property
    def width(self) -> int:
        return self._stretches[0][2].shape[1]

    @property
    def present(self) -> Array:
        """The rows that exist, without a copy. For one folder only."""
        assert len(self.folders) == 1
        return self._mapped(0)

    def take(self, ids: Array) -> Array:
        places = self._places[ids]
        dtype = np.result_type(*(empty for _, _, empty in self._stretches))
        taken = np.zeros((len(ids), self.width), dtype)
        for stretch, (_, count, _) in enumerate(self._stretches):
            inside = (places >= 0) & (places < count)
            if inside.all():
                return self._mapped(stretch)[places].astype(dtype, copy=False)
            if inside.any():
                taken[inside] = self._mapped(stretch)[places[inside]]
            places = places - count
        return taken

    def found(self, ids: Array) -> tuple[Mask, Array]:
        has = self.has[ids]
        return has, self.take(ids[has])


def gathered(rows: Rows, ids: Array, scratch: Path, memory: int) -> Array:
    """`rows.take(ids)`, by way of a file if the copy would not fit in `memory`."""
    if len(ids) * rows.width * 4 <= memory:
        return rows.take(ids)
    runs = (rows.found(ids[run]) for run in chunks(len(ids), rows.width))
    return StoredRows.write(scratch / unique_name(), runs).present


@dataclass(frozen=True)
class StoredArray:
    """Travels to a worker as a path, and opens there."""

    path: Path

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(load(self.path), dtype, copy=copy)


def share_through(folder: Path, array: Array) -> StoredArray:
    path = folder / f"{unique_name()}.npy"
    np.save(path, array)
    return StoredArray(path)
