"""Finding what a warehouse need not fetch, and remembering how the server listed it."""

from collections.abc import Iterable

from wordtide.ingest.search import find_dumps
from wordtide.sources.language import language_of
from wordtide.sources.report import IngestReport
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.remote import Remote
from wordtide.system.atomic import read_note, write_json
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.stamps import Stamp

# Without it, the files' own sizes and times are compared.
_LISTINGS = "downloads.json"


def holdings_of(warehouse: Warehouse) -> Holdings:
    """Never the bundled sample's, whose files have real dumps' names."""
    manifest, sources = Manifest(warehouse.staged), warehouse.settings.sources
    folders = [warehouse.dumps] if warehouse.dumps.exists() else []
    dumps = find_dumps(folders, sources, IngestReport())
    wiki = language_of(sources, manifest, dumps).wiki
    receipts = [
        receipt for receipt in manifest.receipts.values() if receipt.facts.get("wiki", wiki) == wiki
    ]
    staged = {dump.key: dump for receipt in receipts for dump in receipt.dumps}
    damaged = {k: d for k, d in manifest.damaged.items() if d.is_current and k not in staged}
    stamps = {dump.name: Stamp.unread(dump.path) for dump in dumps if dump.key not in staged}
    stamps |= {damage.name: damage.stamp for damage in damaged.values()}
    stamps |= {dump.name: dump.stamp for dump in staged.values()}
    on_disk, days = {dump.key: dump for dump in dumps}, manifest.view_days()
    listings = read_note(warehouse.root / _LISTINGS, {})
    return Holdings(set(staged), set(damaged), on_disk, days, wiki, stamps, listings)


def note_listings(warehouse: Warehouse, remotes: Iterable[Remote]) -> None:
    known = read_note(warehouse.root / _LISTINGS, {})
    if (now := known | {r.url: r.listing for r in remotes if r.listing}) != known:
        write_json(warehouse.root / _LISTINGS, now)
