"""Choosing one of several files with the same published name.

Files with the same content count once. Of different ones, only the user can choose: by removing
one, or by giving `ingest` the path of the other. That choice is remembered.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.dumps.names import Dump
from pipeline.errors import DamagedDump
from pipeline.warehouse.manifest import Copy, Manifest, StagedDump
from pipeline.warehouse.stamps import Stamp


@dataclass
class Chosen:
    dumps: list[Dump] = field(default_factory=list)  # one for each key
    repeats: int = 0  # further files with the same content
    notes: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


def choose_copies(
    offered: Iterable[Dump], named: Collection[Path], elsewhere: Iterable[Dump], manifest: Manifest
) -> Chosen:
    """`named` are the paths that the user gave. `elsewhere` are dumps that a later run may meet."""
    chosen, staged = Chosen(), manifest.staged_dumps()
    others = _by_key(elsewhere)
    for key, copies in _by_key(offered).items():
        record = staged.get(key)
        known = [c for c in manifest.copies.get(key, []) if record and c.beside == record.checksum]
        wanted = [path for path in copies if path in named] or [
            path for path in copies if not (record and _is_set_aside(path, record, known))
        ]
        if not wanted:
            assert record
            chosen.notes += [_not_used(path, record.path) for path in copies]
            continue
        best = next((path for path in wanted if record and str(path) == record.path), wanted[0])
        is_staged = record and record.stamp.matches(best)
        rest = {*copies, *others.get(key, ())}
        if record and not is_staged and record.stamp.matches(Path(record.path)):
            rest.add(Path(record.path))
        found = _compared(best, sorted(rest - {best}), known if is_staged else [])
        different = [Path(copy.path) for copy in found if not copy.is_same]
        if rivals := [path for path in different if path in wanted]:
            chosen.failures[copies[best].name] = (
                f"is two different files, {best} and {rivals[0]}, so neither is read. "
                "Remove one, or give ingest the path of the right one."
            )
            continue
        chosen.dumps.append(copies[best])
        chosen.repeats += sum(copy.is_same and Path(copy.path) in copies for copy in found)
        chosen.notes += [_not_used(path, best) for path in different]
        if found:
            paths = {copy.path for copy in found}
            earlier = [copy for copy in manifest.copies.get(key, []) if copy.path not in paths]
            manifest.copies[key] = earlier + found
    manifest.save_copies()
    return chosen


def _by_key(dumps: Iterable[Dump]) -> dict[str, dict[Path, Dump]]:
    grouped: dict[str, dict[Path, Dump]] = defaultdict(dict)
    for dump in dumps:
        grouped[dump.key][dump.path] = dump
    return grouped


def _not_used(path: Path, used: Path | str) -> str:
    return f"{path} differs from {used}, which was chosen in its place. It can be removed."


def _is_set_aside(path: Path, record: StagedDump, known: list[Copy]) -> bool:
    """Putting a file where the staged one was read from is a new choice."""
    is_passed_over = any(not copy.is_same and copy.stamp.matches(path) for copy in known)
    return is_passed_over and str(path) != record.path


def _compared(best: Path, others: list[Path], known: list[Copy]) -> list[Copy]:
    found, stamp = [], None
    for path in others:
        copy = next((c for c in known if c.path == str(path) and c.stamp.matches(path)), None)
        if copy is None and not path.samefile(best):
            stamp, own = stamp or Stamp.of(best), Stamp.of(path)
            is_same = own.checksum == stamp.checksum or _content(path) == _content(best) is not None
            copy = Copy(str(path), own, stamp.checksum, is_same)
        found += [copy] if copy else []
    return found


def _content(path: Path) -> int | None:
    """A checksum of the unpacked bytes."""
    from pipeline.dumps.streams import blocks

    with suppress(DamagedDump):
        crc = 0
        for block in blocks(path):
            crc = zlib.crc32(block.data, crc)
        return crc
    return None
