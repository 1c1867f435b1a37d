"""Finding the dumps under some paths, and setting aside those that this warehouse cannot take."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.settings import Sources
from wordtide.sources.names import Dump, NgramShard, NgramTotals, WikiTable, recognise
from wordtide.terms.wikis import database_of
from wordtide.warehouse.manifest import Manifest

NOT_A_DUMP = "not named like a dump that wordtide uses"


@dataclass
class Found:
    dumps: list[Dump] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> files
    failures: dict[str, str] = field(default_factory=dict)  # name -> cause
    is_empty: bool = True  # but for hidden files, such as .gitkeep and .DS_Store


def find_dumps(paths: Sequence[Path], sources: Sources) -> Found:
    found = Found()
    for path in _files(paths, found.failures):
        try:
            dump = recognise(path, sources.corpus)
            found.is_empty &= path.name.startswith(".")
            if dump is None and not path.exists():  # such as a disk of dumps that is not mounted
                found.skipped["a link that leads nowhere"] += 1
            elif reason := _skip_reason(dump, sources):
                found.skipped[reason] += 1
            elif dump:
                path.open("rb").close()
                found.dumps.append(dump)
        except WordtideError as error:
            found.failures[str(path)] = str(error).removeprefix(f"{path}: ")
        except OSError as error:
            found.failures[str(path)] = unreadable(error)
    # Of a dump and its unpacked copy, the packed one comes first: it has a checksum.
    found.dumps.sort(key=lambda dump: (dump.key, dump.name == dump.key))
    return found


def unreadable(error: OSError) -> str:
    return f"cannot be read ({error.strerror or error}). Fix that and run ingest again."


def _files(paths: Sequence[Path], failures: dict[str, str]) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        failures[str(error.filename)] = unreadable(error)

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


def _skip_reason(dump: Dump | None, sources: Sources) -> str | None:
    match dump:
        case None:
            return NOT_A_DUMP
        case NgramShard() | NgramTotals():
            if sources.corpus not in (None, dump.corpus):
                return f"not from the chosen corpus, {sources.corpus}"
            if sources.release not in (None, dump.release):
                return f"not from the chosen release, {sources.release}"
    return None


def skip_other_wikis(found: Found, wiki: str) -> None:
    others = {d for d in found.dumps if isinstance(d, WikiTable) and d.wiki != database_of(wiki)}
    reason = f"not from the chosen wiki, {wiki} (see [sources] in settings.toml)"
    found.skipped.update(reason for _ in others)
    found.dumps = [dump for dump in found.dumps if dump not in others]


def refuse_second_corpus(found: Found, manifest: Manifest) -> None:
    """One release and corpus per warehouse, cut into shards one way: a second would count twice."""
    ngrams = [dump for dump in found.dumps if isinstance(dump, NgramShard | NgramTotals)]
    staged = [unit.facts for unit in manifest.units.values() if "release" in unit.facts]
    held = {(facts["release"], facts["corpus"]) for facts in staged}
    offered = {(dump.release, dump.corpus) for dump in ngrams}
    refused: dict[Dump, str] = {}
    for dump in ngrams:
        if others := sorted((held or offered) - {(dump.release, dump.corpus)}):
            refused[dump] = (
                f"is {dump.corpus} of {dump.release}, and a warehouse holds one corpus and "
                f"release; {'this one holds' if held else 'also given:'} {others[0][1]} of "
                f"{others[0][0]}. Use another warehouse, or set [sources] in settings.toml."
            )
    for n in (1, 2):
        shards = [d for d in ngrams if isinstance(d, NgramShard) and d.n == n and d not in refused]
        cuts = {facts["shards"] for facts in staged if facts.get("n") == n}
        cuts = cuts or {dump.shards for dump in shards}
        for dump in shards:
            if other := cuts - {dump.shards}:
                refused[dump] = (
                    f"is one of {dump.shards} shards, but others are of {other.pop()}, so they "
                    "would overlap. Keep one set; `wordtide forget` removes a staged one."
                )
    found.failures.update({dump.name: cause for dump, cause in refused.items()})
    found.dumps = [dump for dump in found.dumps if dump not in refused]
