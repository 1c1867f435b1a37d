"""What ingest asks of a dump, whatever its format.

Every run imports each format's `Dump`, so a subclass imports its reader only in `stage`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from wordtide.settings import Sources
from wordtide.sources.lines import LineCounts
from wordtide.sources.report import IngestReport
from wordtide.warehouse.manifest import Manifest, Receipt

_PACKING = re.compile(r"\.(gz|bz2|zip)$")


def unpacked_name(name: str) -> str:
    return _PACKING.sub("", name)


@dataclass
class Job:
    """What one task stages: the dumps of one Parquet file."""

    dumps: list[Any]  # of one class
    facts: dict[str, Any]
    inputs: dict[str, Path] = field(default_factory=dict)  # staged files that the task reads
    extends: Receipt | None = None  # if the dumps join a staged file, and do not replace it


@dataclass
class Staged:
    """What a task found in its dumps."""

    lines: dict[str, LineCounts] = field(default_factory=dict)  # of each sound dump, by name
    damaged: dict[str, str] = field(default_factory=dict)  # name -> cause
    days: dict[date, Any] = field(default_factory=dict)  # `Receipt.days`, as dataclasses
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> files


@dataclass(frozen=True)
class Dump:
    """A subclass must give `kind` and `stage`. The rest suits a file that stands alone."""

    path: Path
    name: str  # as shown in `files`

    # An unchanged file is staged again if one of these facts changes. Each has its default.
    deciding_facts: ClassVar[dict[str, Any]] = {}

    @property
    def kind(self) -> str:
        raise NotImplementedError

    def stage(self, job: Job, draft: Path, memory: int) -> Staged:
        """Write the job's dumps, of which this is the first, as Parquet. Raises DamagedDump."""
        raise NotImplementedError

    @cached_property
    def key(self) -> str:
        """The same for a dump and its unpacked copy."""
        return unpacked_name(self.name)

    @property
    def receipt_id(self) -> str:
        """Dumps with the same one are staged together."""
        return f"{self.kind}/{self.key.replace('/', '-')}"

    @property
    def key_columns(self) -> int:
        """How many of the first staged columns say what a row counts."""
        return 1

    @property
    def staged_share(self) -> float:
        """Staged bytes for each byte fetched, for English. A projection, not a measurement."""
        return 0

    @property
    def needs_others(self) -> bool:
        """Whether what it keeps depends on other dumps, so that it is staged after them."""
        return False

    def facts(self, wiki: str) -> dict[str, Any]:
        """What its receipt says of it, as JSON: by default, the fields that a subclass adds."""
        return {added.name: getattr(self, added.name) for added in fields(self)[2:]}

    def why_skipped(self, sources: Sources) -> str | None:
        return None

    @staticmethod
    def refusals(offered: list["Dump"], manifest: Manifest) -> dict["Dump", str]:
        """Of all that are offered, this format's dumps that the warehouse cannot take, and why."""
        return {}

    @staticmethod
    def place_of(name: str) -> object:
        """Within a receipt, a dump replaces the one whose name has the same place."""
        return unpacked_name(name)

    def plan(self, job: Job, manifest: Manifest, report: IngestReport) -> Job | None:
        """What is left to do of a job that has all of the receipt's offered dumps."""
        receipt, deciding = manifest.receipts.get(self.receipt_id), self.deciding_facts.items()
        if (
            receipt
            and receipt.dumps[0].stamp.matches(self.path)
            and all(receipt.facts.get(k, usual) == job.facts.get(k, usual) for k, usual in deciding)
            and manifest.is_whole(receipt)
        ):
            report.unchanged += 1
            return None
        return job
