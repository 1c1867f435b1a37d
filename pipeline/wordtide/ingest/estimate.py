"""What a download will cost in disk space."""

import shutil
from pathlib import Path

from wordtide.sources.web.remote import Remote
from wordtide.sources.web.transfer import unfinished
from wordtide.text import counted, size_text

# With `discard`, this many batches are on disk at once: one being staged, the others arriving.
BATCHES_ON_DISK = 3


def estimate(batches: list[list[Remote]], folder: Path, discard: bool) -> tuple[str, str | None]:
    """What to tell the user, and why to refuse if the dumps cannot fit."""
    remotes = [remote for batch in batches for remote in batch]
    sizes = sorted(sum(_bytes_left(remote, folder) for remote in batch) for batch in batches)
    peak = sum(sizes[-BATCHES_ON_DISK:] if discard else sizes)
    staged = sum(remote.staged_size for remote in remotes)
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free

    about = "about " if any(remote.size is None for remote in remotes) else ""
    text = f"{counted(len(remotes), 'file')} to fetch: {about}{size_text(sum(sizes))}"
    text += f", roughly {size_text(staged)} once staged." if staged else "."
    text += f" The disk has {size_text(free)} free."
    if peak + staged > free:
        text += " That may not be enough."
    if peak <= free:  # the staged size is too rough to refuse on
        return text, None
    can_discard = peak == sum(sizes) and len(remotes) > BATCHES_ON_DISK
    return text, (
        f"The dumps need {size_text(peak)} and the disk has {size_text(free)} free. "
        "Free some space or ask for less"
        + (", or pass --discard to delete each once it is staged." if can_discard else ".")
    )


def _bytes_left(remote: Remote, folder: Path) -> int:
    begun = unfinished(folder / remote.path)
    return max(0, remote.likely_size - (begun.stat().st_size if begun.exists() else 0))
