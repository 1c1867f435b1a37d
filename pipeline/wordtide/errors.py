"""Failures that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# How the libraries report that the system refused them memory, or a thread.
_REFUSALS = (
    "Allocation failure",
    "Cannot allocate memory",
    "Resource temporarily unavailable",
    "bad allocation",
    "bad_alloc",
    "can't start new thread",
    "failed to map segment",
)


class WordtideError(Exception):
    """One or two lines that name the cause and say what to do. Exit status 1."""


class UsageError(WordtideError):
    """The command's arguments are wrong. Exit status 2."""


class WordtideWarning(UserWarning):
    """An answer is given, but should be read with care."""


class DamagedDump(WordtideError):
    """A dump's content is unusable. The message is the cause alone; ingest adds the file's name."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The sentence, with a leading space, that follows "there is no such name"."""
    import difflib

    choices = list(known)
    if near := difflib.get_close_matches(name.lower(), choices, 1):
        return f" Did you mean {near[0]}?"
    return f" Choose from {', '.join(choices)}." if choices else ""


def is_disk_full(error: BaseException) -> bool:
    # DuckDB and Arrow pass on the system's words, not always its error number.
    return any(text in str(error) for text in ("No space left", "quota exceeded", "File too large"))


def is_refused_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(text in str(error) for text in _REFUSALS)


@contextmanager
def despite_full_disk() -> Iterator[None]:
    """For a write that can wait."""
    try:
        yield
    except OSError as error:
        if not is_disk_full(error):
            raise


def describe(error: BaseException) -> str:
    """A message for any failure at all."""
    if isinstance(error, WordtideError):
        return str(error)
    return explain(error) or f"{type(error).__name__}: {error}"


def explain(error: BaseException) -> str | None:
    """A message for a failure that comes from the machine. None for a fault in wordtide itself."""
    text = str(error)
    cause = text.partition("\n")[0]
    if is_disk_full(error):
        return f"The disk is full ({cause}).\nFree some space and run again; finished work is kept."
    if is_refused_memory(error):
        return (
            f"The system has no more memory for this process ({cause or 'MemoryError'}).\n"
            "Lift its limit, or lower memory or workers under [resources] in settings.toml."
        )
    if text.startswith("Out of Memory"):  # DuckDB has reached the share that it was given
        return f"{cause}\nRaise memory, under [resources] in settings.toml."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}.\nFix that and run the command again."
    if isinstance(error, OSError) or text.startswith("IO Error"):
        return cause
    if type(error).__name__ == "KilledWorker":
        return f"{cause}\nCheck the Dask workers' logs and memory, then run again."
    return None
