"""What is staged.

Each staged Parquet file has a folder of its own. `receipt.json` beside it names it, and the dump or
the day of hourly dumps that it came from. Writing the receipt commits the file, and renaming the
receipt forgets it, which needs no room on the disk.
"""

import json
import os
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from wordtide.errors import WordtideError, despite_full_disk
from wordtide.system.atomic import move_into_place, read_json, write_json, write_text
from wordtide.system.version import reader_version
from wordtide.warehouse.folder import REPLACED, Warehouse
from wordtide.warehouse.migrations import receipt_of
from wordtide.warehouse.stamps import Stamp

RECEIPT = "receipt.json"
_FORGOTTEN_RECEIPT = "forgotten"
# Its presence also records that the warehouse has had a real dump.
_NOTICE = "README.txt"
_NOTICE_TEXT = "This may be your only copy of the data. Remove dumps with `wordtide forget`.\n"


@dataclass
class StagedDump:
    name: str
    key: str
    path: str  # where it was when it was read
    stamp: Stamp
    kept: int
    filtered: int
    rejected: int
    samples: list[str]
    lines: int

    @property
    def checksum(self) -> str:
        return self.stamp.checksum


@dataclass
class Receipt:
    id: str  # its folder, below the manifest's
    kind: str  # 1grams, 2grams, totals, views or wiki
    facts: dict[str, Any]  # from the dumps' names: release, corpus, shard, source, table...
    dumps: list[StagedDump]
    stamp: Stamp  # of the Parquet file
    # Views only: ISO date -> hours, desktop, mobile, has_mobile.
    days: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def version(self) -> str:
        """Changes when the staged content does, and only then."""
        return f"{self.id}/{self.stamp.checksum}"

    @property
    def has_data(self) -> bool:
        return any(dump.kept for dump in self.dumps)

    def hours_with_views(self) -> dict[str, set[int]]:
        """By ISO date. A day without a single view of a whole wiki is missing, not quiet."""
        days = self.days.items()
        return {day: set(seen["hours"]) for day, seen in days if seen["desktop"] + seen["mobile"]}


@dataclass
class Damage:
    name: str
    stamp: Stamp
    cause: str
    reader: str = ""  # the `reader_version` that found it

    @property
    def is_current(self) -> bool:
        """Other code or libraries may have been at fault themselves."""
        return self.reader == reader_version()


@dataclass
class Copy:
    """Another file with the name of a staged dump."""

    path: str
    stamp: Stamp
    beside: str  # the checksum of the file that was chosen
    is_same: bool  # in its unpacked content


class Manifest:
    def __init__(self, root: Path, is_sample: bool = False) -> None:
        self.root = root
        self.is_sample = is_sample
        self.receipts: dict[str, Receipt] = {}
        self.unreadable: list[Path] = []  # receipts that are damaged themselves
        self.in_use: set[str] = set()  # versions of staged files that outlive their replacement
        self._saved: dict[str, str] = {}
        # Unlike rglob, os.walk passes over a folder that a writer removes in the meantime.
        folders = [(Path(folder), names) for folder, _, names in os.walk(root)]
        for path in sorted(folder / RECEIPT for folder, names in folders if RECEIPT in names):
            try:
                text = path.read_text(encoding="utf-8")
                receipt = msgspec.convert(receipt_of(json.loads(text)), Receipt)
            except (ValueError, KeyError, TypeError, msgspec.ValidationError):
                self.unreadable.append(path)
            except FileNotFoundError:  # forgotten while a reader was listing
                continue
            else:
                self.receipts[receipt.id], self._saved[receipt.id] = receipt, text
        self.damaged: dict[str, Damage] = self._notes("damaged.json", dict[str, Damage])
        self.copies: dict[str, list[Copy]] = self._notes("copies.json", dict[str, list[Copy]])
        self.forgotten: list[str] = self._notes("forgotten.json", list[str])
        self._half_forgotten = [folder for folder, names in folders if _FORGOTTEN_RECEIPT in names]

    def _notes(self, name: str, kind: Any) -> Any:
        try:
            return msgspec.convert(read_json(self.root / name, kind()), kind)
        except (ValueError, msgspec.ValidationError):
            raise WordtideError(f"{self.root / name} is damaged. Delete it and retry.") from None

    @classmethod
    def load(cls, warehouse: Warehouse) -> "Manifest":
        """The real data, or the sample if the warehouse has only ever had that."""
        if warehouse.sample.exists() and not has_had_dumps(warehouse):
            return cls(warehouse.sample, is_sample=True)
        return cls(warehouse.staged)

    def of_kind(self, kind: str) -> list[Receipt]:
        return [self.receipts[id] for id in sorted(self.receipts) if self.receipts[id].kind == kind]

    def wiki_tables(self) -> dict[str, Receipt]:
        """The newest dump of each MediaWiki table."""
        receipts = sorted(self.of_kind("wiki"), key=lambda r: (r.facts["table"], r.facts["dumped"]))
        return {receipt.facts["table"]: receipt for receipt in receipts}

    def parquet(self, receipt: Receipt) -> Path:
        return self.root / receipt.id / f"{receipt.stamp.checksum}.parquet"

    def name_of(self, receipt: Receipt) -> Path:
        """Its Parquet file below the warehouse, as steps and builds know it."""
        return self.parquet(receipt).relative_to(self.root.parent)

    def is_whole(self, receipt: Receipt) -> bool:
        return receipt.stamp.matches(self.parquet(receipt))

    def reread(self) -> None:
        """Find damage that left a file's size and time alone, and let `is_whole` see it."""
        for receipt in filter(self.is_whole, self.receipts.values()):
            if Stamp.of(self.parquet(receipt)).checksum != receipt.stamp.checksum:
                os.utime(self.parquet(receipt))

    def fact(self, key: str) -> Any:
        """The corpus or release, of which a warehouse holds one."""
        return next(
            (receipt.facts[key] for receipt in self.receipts.values() if key in receipt.facts), None
        )

    @property
    def wiki(self) -> str | None:
        """Views that were staged for a wrong wiki hold nothing, and so bind to nothing."""
        held = (
            receipt
            for receipt in self.receipts.values()
            if receipt.kind == "wiki" or receipt.has_data
        )
        return next((receipt.facts["wiki"] for receipt in held if "wiki" in receipt.facts), None)

    def views_of(self, wiki: str) -> list[Receipt]:
        return [receipt for receipt in self.of_kind("views") if receipt.facts["wiki"] == wiki]

    def staged_dumps(self) -> dict[str, StagedDump]:
        return {dump.key: dump for receipt in self.receipts.values() for dump in receipt.dumps}

    def view_hours(self) -> dict[str, dict[str, set[int]]]:
        """By source and ISO date, the hours that are staged."""
        found: dict[str, dict[str, set[int]]] = {}
        for receipt in self.of_kind("views"):
            for day, hours in receipt.hours_with_views().items():
                found.setdefault(receipt.facts["source"], {}).setdefault(day, set()).update(hours)
        return found

    def view_days(self) -> set[date]:
        """Days that one source covers in full."""
        days = (day for source in self.view_hours().values() for day in source.items())
        return {date.fromisoformat(day) for day, hours in days if len(hours) == 24}

    def commit(self, receipt: Receipt, draft: Path) -> None:
        """Put a finished Parquet file in place of the receipt's earlier one."""
        move_into_place(draft, self.parquet(receipt))
        self.receipts[receipt.id] = receipt
        self._saved.pop(receipt.id, None)
        self._save(receipt)
        self.drop_replaced(receipt)
        self.clear_damage(dump.key for dump in receipt.dumps)
        if back := {dump.name for dump in receipt.dumps}.intersection(self.forgotten):
            self._save_forgotten(set(self.forgotten) - back)

    def drop_replaced(self, receipt: Receipt) -> None:
        """Remove a file's earlier versions, but for those that a build's readers may still need.

        Those get another suffix, so that a query of `*.parquet` counts nothing twice.
        """
        current = self.parquet(receipt)
        for file in [*current.parent.glob("*.parquet"), *current.parent.glob(f"*{REPLACED}")]:
            if file.stem != current.stem and f"{receipt.id}/{file.stem}" in self.in_use:
                file.rename(file.with_suffix(REPLACED))
            elif file != current:
                file.unlink()

    def remember_damage(self, key: str, damage: Damage) -> None:
        self.damaged[key] = damage
        self._save_damage()

    def clear_damage(self, keys: Iterable[str]) -> None:
        if mended := self.damaged.keys() & keys:
            self.damaged = {key: d for key, d in self.damaged.items() if key not in mended}
            self._save_damage()

    def save_stamps(self) -> None:
        """Keep the times of files found unchanged, so that the next run need not read them."""
        for receipt in self.receipts.values():
            self._save(receipt)
        if self.damaged:
            self._save_damage()

    def save_copies(self) -> None:
        if self.copies:
            write_text(self.root / "copies.json", json.dumps(self.copies, default=vars))

    def forget(self, receipt_ids: Iterable[str], names: set[str]) -> None:
        """Remove staged files, and the memory that the dumps with these names are damaged."""
        for id in receipt_ids:
            (self.root / id / RECEIPT).rename(self.root / id / _FORGOTTEN_RECEIPT)
            self._half_forgotten.append(self.root / id)
            del self.receipts[id]
        with despite_full_disk():
            self.finish_forgetting()
        self.clear_damage([key for key, damage in self.damaged.items() if damage.name in names])

    def finish_forgetting(self) -> None:
        """For writers, after a `forget` that was killed. The data go first, to make room."""
        if not self._half_forgotten:
            return
        names = set(self.forgotten)
        for folder in self._half_forgotten:
            for file in set(folder.iterdir()) - {folder / _FORGOTTEN_RECEIPT}:
                file.unlink()
            receipt = read_json(folder / _FORGOTTEN_RECEIPT, {"dumps": []})
            names.update(dump["name"] for dump in receipt["dumps"])
        self._save_forgotten(names)  # so that the next build accepts their loss
        while self._half_forgotten:
            shutil.rmtree(self._half_forgotten.pop())

    def _save(self, receipt: Receipt) -> None:
        text = json.dumps(receipt, default=vars)
        if self._saved.get(receipt.id) != text:
            write_text(self.root / receipt.id / RECEIPT, text)
            self._saved[receipt.id] = text

    def _save_forgotten(self, names: set[str]) -> None:
        self.forgotten = sorted(names)
        write_json(self.root / "forgotten.json", self.forgotten)

    def _save_damage(self) -> None:
        write_json(self.root / "damaged.json", {k: asdict(d) for k, d in self.damaged.items()})


def has_had_dumps(warehouse: Warehouse) -> bool:
    return warehouse.staged.exists() and any(warehouse.staged.iterdir())


def start_real_data(warehouse: Warehouse) -> None:
    """From here on the sample never serves this warehouse."""
    if not (warehouse.staged / _NOTICE).exists():
        write_text(warehouse.staged / _NOTICE, _NOTICE_TEXT)
    shutil.rmtree(warehouse.sample, ignore_errors=True)
