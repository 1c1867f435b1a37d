"""What a download will cost in disk space."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.sources.names import HourlyViews, NgramShard, PeriodViews, WikiTable
from wordtide.sources.web.remote import Remote
from wordtide.sources.web.transfer import part_of
from wordtide.text import counted, size_text

# With `discard`, this many batches are on disk at once: one being staged, the others arriving.
BATCHES_ON_DISK = 3
# Staged bytes for each byte fetched, for English. These are projections, not measurements on
# whole dumps: Ngrams shed their tagged rows, and page views their other wikis.
_NGRAM_SHARES = {1: 0.25, 2: 0.1}
_TABLE_SHARES = {"page": 0.15, "redirect": 0.6, "page_props": 0.01, "linktarget": 0.5}


def staged_size(remote: Remote) -> int:
    match dump := remote.dump:
        case NgramShard():
            share = _NGRAM_SHARES[dump.n]
        case HourlyViews():
            share = 0.1
        case PeriodViews():
            share = 0.4 if dump.is_monthly else 0.2
        case WikiTable():
            share = _TABLE_SHARES.get(dump.table, 0.01)
        case _:
            share = 0
    return round(remote.likely_size * share)


@dataclass(frozen=True)
class Estimate:
    files: int
    download_bytes: int
    is_exact: bool
    staged_bytes: int
    peak_bytes: int  # of dumps on disk at one time
    free_bytes: int

    @classmethod
    def of(cls, batches: list[list[Remote]], folder: Path, discard: bool) -> "Estimate":
        remotes = [remote for batch in batches for remote in batch]
        sizes = sorted(sum(_bytes_left(remote, folder) for remote in batch) for batch in batches)
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        return cls(
            files=len(remotes),
            download_bytes=sum(sizes),
            is_exact=all(remote.size is not None for remote in remotes),
            staged_bytes=sum(map(staged_size, remotes)),
            peak_bytes=sum(sizes[-BATCHES_ON_DISK:] if discard else sizes),
            free_bytes=shutil.disk_usage(existing).free,
        )

    def __str__(self) -> str:
        size = ("" if self.is_exact else "about ") + size_text(self.download_bytes)
        staged = f", roughly {size_text(self.staged_bytes)} once staged" * bool(self.staged_bytes)
        text = f"{counted(self.files, 'file')} to fetch: {size}{staged}."
        text += f" The disk has {size_text(self.free_bytes)} free."
        if self.peak_bytes + self.staged_bytes > self.free_bytes:
            text += " That may not be enough."
        return text

    def check_room(self) -> None:
        """The staged size is too rough to refuse on."""
        if self.peak_bytes > self.free_bytes:
            can_discard = self.peak_bytes == self.download_bytes and self.files > BATCHES_ON_DISK
            raise WordtideError(
                f"The dumps need {size_text(self.peak_bytes)} and the disk has "
                f"{size_text(self.free_bytes)} free. Free some space or ask for less"
                + (", or pass --discard to delete each once it is staged." if can_discard else ".")
            )


def _bytes_left(remote: Remote, folder: Path) -> int:
    part = part_of(folder / remote.path)
    return max(0, remote.likely_size - (part.stat().st_size if part.exists() else 0))
