"""Noticing page view files that Wikimedia has published again, under the same name."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from wordtide.sources.pageviews.dump import ViewDump
from wordtide.sources.pageviews.names import view_dump
from wordtide.sources.pageviews.site import Site, published_as
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.remote import Remote
from wordtide.warehouse.stamps import Stamp

# The files of 2025 were replaced up to seven months late, to take out robots.
LOOK_BACK = timedelta(days=300)
# A listing gives its times in the server's zone, and does not name it.
_ZONE_SECONDS = 14 * 3600


def held_views(site: Site, held: Holdings, first: date, last: date) -> dict[Remote, datetime]:
    """The warehouse's files for these days, as the site has them now, with when each begins."""
    found: dict[Remote, ViewDump] = {}
    for name, stamp in held.stamps.items():
        dump = view_dump(Path("/", name))
        if dump and (first.replace(day=1) if dump.period == "month" else first) <= dump.day <= last:
            path = published_as(dump)
            if remote := site.listed(path, dump.period):
                remote = replace(remote, is_revised=_is_revised(remote, name, stamp, held))
            found[remote or site.remote(path)] = dump

    # A day is staged as one, so a revised hour needs the day's other files too.
    days = {dump.receipt_id for remote, dump in found.items() if remote.is_revised}
    remotes = {}
    for remote, dump in found.items():
        if dump.period == "hour" and dump.receipt_id in days:
            is_gone = dump.key in held.staged and dump.key not in held.on_disk
            is_gone &= remote.path.name in site.listing(remote.path.parent)
            remote = site.with_checksum(replace(remote, is_revised=remote.is_revised or is_gone))
        remotes[remote] = dump.start
    return remotes


def _is_revised(remote: Remote, name: str, stamp: Stamp, held: Holdings) -> bool:
    if seen := held.listings.get(remote.url):
        return remote.listing not in (None, seen)
    # The published file may lie in dumps/ while the user has staged a correction of it.
    here = held.on_disk.get(remote.key)
    if here and (own := Stamp.unread(here.path)).size == remote.size != stamp.size:
        stamp = own
    is_packed = Path(name).name == remote.path.name
    if is_packed and remote.size not in (None, stamp.size):
        return True
    return bool(remote.time and remote.time.timestamp() > stamp.modified_ns / 1e9 + _ZONE_SECONDS)
