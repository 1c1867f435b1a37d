"""Finding the dumps under some paths, and setting aside those that this warehouse cannot take."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.settings import Sources
from wordtide.sources.dump import Dump
from wordtide.sources.formats import recognise
from wordtide.sources.report import IngestReport
from wordtide.warehouse.manifest import Manifest

NOT_A_DUMP = "not named like a dump that wordtide uses"


def find_dumps(paths: Sequence[Path], sources: Sources, report: IngestReport) -> list[Dump]:
    dumps = []
    for path in files_under(paths, report):
        try:
            dump = recognise(path, sources)
            if dump is None:  # a link may be to a disk of dumps that is not mounted
                report.skipped[NOT_A_DUMP if path.exists() else "a link that leads nowhere"] += 1
            elif is_wanted(dump, sources, report):
                path.open("rb").close()
                dumps.append(dump)
        except WordtideError as error:
            report.failures[str(path)] = str(error).removeprefix(f"{path}: ")
        except OSError as error:
            report.failures[str(path)] = unreadable(error)
    # Of a dump and its unpacked copy, the packed one comes first: it has a checksum.
    return sorted(dumps, key=lambda dump: (dump.key, dump.name == dump.key))


def is_wanted(dump: Dump, sources: Sources, report: IngestReport) -> bool:
    if reason := dump.why_skipped(sources):
        report.skipped[reason] += 1
    return not reason


def refusals(dumps: list[Dump], manifest: Manifest) -> dict[Dump, str]:
    rules = {dump.refusals for dump in dumps}
    return {dump: cause for rule in rules for dump, cause in rule(dumps, manifest).items()}


def unreadable(error: OSError) -> str:
    return f"cannot be read ({error.strerror or error}). Fix that and run ingest again."


def files_under(paths: Sequence[Path], report: IngestReport) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        report.failures[str(error.filename)] = unreadable(error)

    walked: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise WordtideError(f"There is no file or folder {path}.")
        if not path.is_dir():
            yield path.absolute()
            continue
        for folder, below, names in os.walk(path.absolute(), onerror=fail, followlinks=True):
            if (real := Path(folder).resolve()) in walked:
                below.clear()
                continue
            walked.add(real)
            below.sort()
            yield from (Path(folder, name) for name in sorted(names))
