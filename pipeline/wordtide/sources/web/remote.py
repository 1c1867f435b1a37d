"""A file to fetch, and a plan of such files."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from wordtide.sources.dump import Dump
from wordtide.sources.formats import recognise


@dataclass(frozen=True)
class Checksum:
    algorithm: str  # a name that hashlib knows
    digest: str  # hexadecimal

    def matches(self, path: Path) -> bool:
        with path.open("rb") as file:
            found = hashlib.file_digest(
                file, lambda: hashlib.new(self.algorithm, usedforsecurity=False)
            )
        return found.hexdigest() == self.digest.lower()


@dataclass(frozen=True)
class Remote:
    url: str
    path: Path  # below the folder that it is fetched into
    size: int | None = None  # exact, and so verified
    checksum: Checksum | None = None
    rough_size: int = 0  # for the estimate, where the server gives no exact size
    time: datetime | None = None  # as its folder's listing gives it
    is_revised: bool = False  # since the warehouse got it, so it is fetched again

    def __post_init__(self) -> None:
        if self.path.is_absolute() or ".." in self.path.parts:
            raise ValueError(f"{self.path} is outside the download folder")

    @property
    def likely_size(self) -> int:
        return self.rough_size if self.size is None else self.size

    @property
    def staged_size(self) -> int:
        return round(self.likely_size * self.dump.staged_share) if self.dump else 0

    @property
    def listing(self) -> str | None:
        """What the server says of this version of the file."""
        return f"{self.size} {self.time}" if self.size or self.time else None

    @cached_property
    def dump(self) -> Dump | None:
        return recognise(Path("/", self.path))

    @property
    def key(self) -> str:
        return dump.key if (dump := self.dump) else self.path.name


@dataclass
class DownloadPlan:
    remotes: list[Remote] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was asked for but is not published


def below(base_url: str, path: Path | str) -> str:
    return f"{base_url.rstrip('/')}/{path}"
