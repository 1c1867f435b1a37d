"""What a source of counts over time must offer. sources/catalogue.py lists the sources."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from wordtide.settings import Settings
from wordtide.signals.counts import Counts
from wordtide.signals.signal import Signal
from wordtide.terms.term import Term
from wordtide.terms.words import Language
from wordtide.timeline import MIN_POINTS, Timeline
from wordtide.warehouse.derived import Derived
from wordtide.warehouse.manifest import Manifest


@dataclass(frozen=True)
class Inputs:
    """All that a build is made from."""

    manifest: Manifest
    settings: Settings
    language: Language
    vocabularies: dict[str, list[Term]]


class Coverage(NamedTuple):
    """How much of one kind of dump is staged, for `status`."""

    name: str
    loaded: int
    expected: int | None = None
    first: str | None = None
    last: str | None = None
    detail: str | None = None
    has_gaps: bool = False  # within what is loaded


class Source(ABC):
    """A subclass is a dataclass of plain data, since it is saved with the build for queries."""

    name: ClassVar[str]
    title: ClassVar[str]  # as a heading
    signals: ClassVar[tuple[Signal, ...]]  # the first is its standardised series
    is_by_title: ClassVar[bool] = False  # so that Who and WHO differ in it

    @classmethod
    @abstractmethod
    def load(cls, derived: Derived, inputs: Inputs) -> Self:
        """What is staged of it, which may be nothing."""

    @property
    @abstractmethod
    def timeline(self) -> Timeline: ...

    @abstractmethod
    def count(
        self, derived: Derived, groups: Sequence[list[Term]], beside: list[str]
    ) -> list[Counts]:
        """The counts of each group of terms. `beside` are the words that were counted before."""

    def commonest(self, derived: Derived, size: int) -> list[Term]:
        """The first source that gives any makes the lexicon."""
        return []

    def reference(self, derived: Derived, commonest: Counts) -> Counts:
        """What its signals are fitted to, and whose pairs stand for all pairs."""
        return commonest

    def titles(
        self, terms: Sequence[Term], places: Mapping[str, int], held: Counts
    ) -> dict[Term, str]:
        """The title for each term that is not counted under it at its word's place in `held`."""
        return {}

    @property
    def is_staged(self) -> bool:
        return bool(self.timeline.points)

    def why_absent(self) -> str | None:
        """Why nothing can be scored from it."""
        if len(self.timeline.used_points) < MIN_POINTS:
            return f"fewer than {MIN_POINTS} {self.timeline.unit}s of {self.name} are loaded"
        return None

    def lacks(self) -> dict[str, str | None]:
        """For each signal, why the data do not allow it."""
        return dict.fromkeys((signal.name for signal in self.signals), self.why_absent())

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        """Rows for tables of its own in sql/tables."""
        return {}

    @classmethod
    def coverage(cls, manifest: Manifest) -> Iterator[Coverage]:
        yield Coverage(cls.name, len(manifest.of_kind(cls.name)))
