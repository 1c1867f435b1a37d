"""What a warehouse has already, staged or on disk, and so need not fetch."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from wordtide.ingest.search import find_dumps
from wordtide.sources.language import language_of
from wordtide.sources.names import Dump
from wordtide.sources.web.remote import Remote
from wordtide.system.atomic import read_json, write_json
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.stamps import Stamp

_LISTINGS = "downloads.json"


@dataclass
class Holdings:
    staged: set[str] = field(default_factory=set)  # dump keys
    damaged: set[str] = field(default_factory=set)
    on_disk: dict[str, Dump] = field(default_factory=dict)  # by key
    days: set[date] = field(default_factory=set)  # staged with all 24 hours
    wiki: str = "en"
    stamps: dict[str, Stamp] = field(default_factory=dict)  # of all those dumps, by name
    listings: dict[str, str] = field(default_factory=dict)  # by address: `Remote.listing` last seen

    @classmethod
    def of(cls, warehouse: Warehouse) -> "Holdings":
        manifest, sources = real_manifest(warehouse), warehouse.settings.sources
        dumps = find_dumps([warehouse.dumps] if warehouse.dumps.exists() else [], sources).dumps
        wiki = language_of(sources, manifest, dumps).wiki
        units = [unit for unit in manifest.units.values() if unit.facts.get("wiki", wiki) == wiki]
        staged = {dump.key: dump for unit in units for dump in unit.dumps}
        damaged = {k: d for k, d in manifest.damaged.items() if d.is_current and k not in staged}
        stamps = {dump.name: Stamp.unread(dump.path) for dump in dumps if dump.key not in staged}
        stamps |= {damage.name: damage.stamp for damage in damaged.values()}
        stamps |= {dump.name: dump.stamp for dump in staged.values()}
        on_disk, days = {dump.key: dump for dump in dumps}, manifest.view_days()
        return cls(set(staged), set(damaged), on_disk, days, wiki, stamps, _listings(warehouse))

    def has_sound(self, key: str) -> bool:
        return key in self.staged or (key in self.on_disk and key not in self.damaged)

    def lacks(self, key: str) -> bool:
        return not (key in self.staged or key in self.damaged or key in self.on_disk)


def real_manifest(warehouse: Warehouse) -> Manifest:
    """Never the bundled sample's, whose files have real dumps' names."""
    return Manifest(warehouse.staged)


def note_listings(warehouse: Warehouse, remotes: Iterable[Remote]) -> None:
    """Remember how the server listed files that the warehouse now has."""
    known = _listings(warehouse)
    if (now := known | {r.url: r.listing for r in remotes if r.listing}) != known:
        write_json(warehouse.root / _LISTINGS, now)


def _listings(warehouse: Warehouse) -> dict[str, str]:
    with suppress(ValueError):  # without them, the files' own sizes and times are compared
        return read_json(warehouse.root / _LISTINGS, {})
    return {}
