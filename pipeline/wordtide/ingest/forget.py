"""Removing staged dumps. They may be the user's only copy, so a broad request must be confirmed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from wordtide.errors import UsageError, WordtideError, despite_full_disk
from wordtide.sources.dump import unpacked_name
from wordtide.sources.formats import recognise
from wordtide.sources.pageviews.staged_days import receipts_of_day
from wordtide.system.progress import Progress
from wordtide.text import counted, size_text
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest, Receipt


@dataclass
class Selection:
    """What one target stands for."""

    receipts: list[Receipt]
    named: set[str]  # the dumps that it names
    damaged: Sequence[str] = ()  # names that are only remembered
    is_pattern: bool = False


def forget(
    warehouse: Warehouse,
    targets: Sequence[str],
    progress: Progress,
    is_confirmed: bool = False,
    is_dry_run: bool = False,
) -> None:
    """Remove all that the targets name or, if any of them is in doubt, nothing."""
    warehouse.must_exist()
    with warehouse.lock(only_removes=True):
        manifest = Manifest.load(warehouse)
        if not is_dry_run:
            with despite_full_disk():
                manifest.finish_forgetting()
        selections = {target: _select(target, manifest, progress) for target in targets}
        receipts = {
            receipt.id: receipt
            for selection in selections.values()
            for receipt in selection.receipts
        }
        dumps = [dump for receipt in receipts.values() for dump in receipt.dumps]
        damaged = {name for selection in selections.values() for name in selection.damaged}
        lines = [*map(_described, receipts.values()), *(f"that {n} is damaged" for n in damaged)]
        broad = _broad(selections)
        if is_dry_run or (broad and not is_confirmed):
            for line in sorted(lines):
                progress.say(f"Would forget {line}")
            if is_dry_run:
                return
            raise WordtideError(
                f"Nothing is removed, as more would go than {broad[0]} names. "
                "If the list above is right, add --yes."
            )
        manifest.forget(receipts, damaged | {dump.name for dump in dumps})
    for line in sorted(lines):
        progress.say(f"Forgot {line}")
    paths = (Path(dump.path) for dump in dumps)
    if left := [path for path in paths if path.is_relative_to(warehouse.dumps) and path.exists()]:
        more = f" (with {len(left) - 1:,} more)" if left[1:] else ""
        progress.say(f"{left[0]}{more} is still there. Remove it, or ingest will stage it again.")
    if receipts:
        progress.say("The published scores change with the next `wordtide score`.")


def _broad(selections: dict[str, Selection]) -> list[str]:
    """The targets that would take more than was named, as an hour takes its whole day."""
    named = {name for selection in selections.values() for name in selection.named}
    return [
        target
        for target, selection in selections.items()
        if selection.is_pattern or len(selection.receipts) > 1 or _names(selection.receipts) - named
    ]


def _names(receipts: list[Receipt]) -> set[str]:
    return {dump.name for receipt in receipts for dump in receipt.dumps}


def _described(receipt: Receipt) -> str:
    size = size_text(receipt.stamp.size)
    if len(receipt.dumps) == 1:
        return f"{receipt.dumps[0].name} ({size} staged)"
    files = counted(len(receipt.dumps), "hourly file")
    return f"all of {min(receipt.days)} from {receipt.facts['source']} ({files}, {size} staged)"


def _select(target: str, manifest: Manifest, progress: Progress) -> Selection:
    # An unset shell variable must not come to mean everything.
    if not target.strip("*?/. "):
        raise UsageError(f'"{target}" names no dump. Give a name, a path, a day or a pattern.')
    if re.fullmatch(r"\d{4}-\d\d-\d\d", target):
        try:
            date.fromisoformat(target)
        except ValueError:
            raise UsageError(f"{target} is not a date. Write it as year-month-day.") from None
        receipts = receipts_of_day(target, manifest, progress)
        return Selection(receipts, _names(receipts))
    if Path(target).is_dir():
        raise UsageError(f"{target} is a folder. Name the files in it, or give a pattern.")
    key, path = unpacked_name(target), str(Path(target).absolute())
    read_from = {
        d.name for receipt in manifest.receipts.values() for d in receipt.dumps if d.path == path
    }
    published = _published_key(Path(target))
    for is_meant in (
        lambda name: unpacked_name(name) == key,
        lambda name: name in read_from,
        lambda name: unpacked_name(name) == published,
        lambda name: unpacked_name(PurePosixPath(name).name) == key,
    ):
        if selection := _named(is_meant, manifest):
            return selection
    if selection := _named(lambda name: _fits(name, target), manifest):
        return replace(selection, is_pattern=True)
    raise WordtideError(
        f"No staged dump matches {target}, so nothing is removed. "
        'To list them, run: wordtide forget --dry-run "*[0-9]*"'
    )


def _published_key(path: Path) -> str | None:
    try:
        dump = recognise(path)
    except (WordtideError, OSError):
        return None
    return dump.key if dump else None


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) or fnmatchcase(PurePosixPath(name).name, pattern)


def _named(is_meant: Callable[[str], bool], manifest: Manifest) -> Selection | None:
    receipts = [
        receipt
        for receipt in manifest.receipts.values()
        if any(is_meant(d.name) for d in receipt.dumps)
    ]
    damaged = [damage.name for damage in manifest.damaged.values() if is_meant(damage.name)]
    named = set(filter(is_meant, _names(receipts)))
    return Selection(receipts, named, damaged) if receipts or damaged else None
