"""Choosing one of several files with the same published name.

Files with the same content count once. Of different ones, only the user can choose: by removing
one, or by giving `ingest` the path of the other. That choice is remembered.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wordtide.errors import DamagedDump
from wordtide.sources.dump import Dump
from wordtide.sources.report import IngestReport
from wordtide.warehouse.manifest import Copy, Manifest, StagedDump
from wordtide.warehouse.stamps import Stamp


def choose_copies(
    offered: Iterable[Dump],
    named: Collection[Path],
    elsewhere: Iterable[Dump],
    manifest: Manifest,
    report: IngestReport,
) -> tuple[list[Dump], list[tuple[str, Copy]]]:
    """One dump for each key, and the different files that are passed over, with their keys.

    `named` are the paths that the user gave. `elsewhere` are dumps that a later run may meet.
    """
    chosen, passed_over, staged = [], [], manifest.staged_dumps()
    others = _by_key(elsewhere)
    for key, copies in _by_key(offered).items():
        record = staged.get(key)
        known = [c for c in manifest.copies.get(key, []) if record and c.beside == record.checksum]
        aside = {path: copy for path in copies if (copy := _set_aside(path, record, known))}
        wanted = [path for path in copies if path in named] or [p for p in copies if p not in aside]
        if not wanted:
            passed_over += [(key, replace(c, path=str(path))) for path, c in aside.items()]
            continue
        best = next((path for path in wanted if record and str(path) == record.path), wanted[0])
        is_staged = record and record.stamp.matches(best)
        rest = {*copies, *others.get(key, ())}
        if record and not is_staged and _is_still_there(record, manifest):
            rest.add(Path(record.path))
            if not named:  # nothing says that the user prefers the newcomer
                wanted.append(Path(record.path))
        found = _compared(best, sorted(rest - {best}), known if is_staged else [])
        different = [Path(copy.path) for copy in found if not copy.is_same]
        if rivals := [path for path in different if path in wanted]:
            report.failures[copies[best].name] = (
                f"is two different files, {best} and {rivals[0]}, so neither is read. "
                "Remove one, or give ingest the path of the right one."
            )
            continue
        chosen.append(copies[best])
        if repeats := sum(copy.is_same and Path(copy.path) in copies for copy in found):
            report.skipped["another copy of a dump"] += repeats
        passed_over += [(key, copy) for copy in found if not copy.is_same]
        if found:  # what is known beside the staged file holds until that is replaced
            manifest.copies[key] = known + [copy for copy in found if copy not in known]
    manifest.save_copies()
    return chosen, passed_over


def _by_key(dumps: Iterable[Dump]) -> dict[str, dict[Path, Dump]]:
    grouped: dict[str, dict[Path, Dump]] = defaultdict(dict)
    for dump in dumps:
        grouped[dump.key][dump.path] = dump
    return grouped


def _set_aside(path: Path, record: StagedDump | None, known: list[Copy]) -> Copy | None:
    """Putting a file where the staged one was read from is a new choice."""
    if not record or str(path) == record.path:
        return None
    return next((copy for copy in known if not copy.is_same and copy.stamp.matches(path)), None)


def _is_still_there(record: StagedDump, manifest: Manifest) -> bool:
    """A copy of a warehouse remembers the original's dumps, which are not its concern."""
    path = Path(record.path)
    homes = {folder.parent for folder in path.parents if folder.name == "dumps"}
    is_foreign = any((home / "staged").exists() for home in homes - {manifest.root.parent})
    return not is_foreign and record.stamp.matches(path)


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
    from wordtide.sources.streams import blocks

    with suppress(DamagedDump):
        crc = 0
        for block in blocks(path):
            crc = zlib.crc32(block.data, crc)
        return crc
    return None
