"""What a warehouse has already, staged or on disk, and so need not fetch."""

from dataclasses import dataclass, field
from datetime import date

from wordtide.sources.dump import Dump
from wordtide.warehouse.stamps import Stamp


@dataclass
class Holdings:
    staged: set[str] = field(default_factory=set)  # dump keys
    damaged: set[str] = field(default_factory=set)
    on_disk: dict[str, Dump] = field(default_factory=dict)  # by key
    days: set[date] = field(default_factory=set)  # staged with all 24 hours
    wiki: str = "en"
    stamps: dict[str, Stamp] = field(default_factory=dict)  # of all those dumps, by name
    listings: dict[str, str] = field(default_factory=dict)  # by address: `Remote.listing` last seen

    def has_sound(self, key: str) -> bool:
        return key in self.staged or (key in self.on_disk and key not in self.damaged)

    def lacks(self, key: str) -> bool:
        return not (key in self.staged or key in self.damaged or key in self.on_disk)
