"""Ngram shards and totals: their published names, and which a warehouse can take."""

import re
from dataclasses import dataclass
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.settings import Sources
from wordtide.sources.dump import Dump, Job, Staged, unpacked_name
from wordtide.terms.corpora import RELEASES, corpus_named
from wordtide.warehouse.manifest import Manifest

_NAME_2020 = re.compile(r"([12])-(\d{5})-of-(\d{5})|totalcounts-1")
_OLDER = r"googlebooks-(?P<corpus>[\w-]+?)-{}-(?P<release>20090715|20120701){}"
_OLDER_SHARD = re.compile(_OLDER.format(r"(?P<n>[12])gram", r"-(?P<shard>\w+)(?:\.csv)?"))
_OLDER_TOTALS = re.compile(_OLDER.format("totalcounts", r"\.txt"))


@dataclass(frozen=True)
class NgramDump(Dump):
    release: int  # 2009, 2012 or 2020
    corpus: str

    def why_skipped(self, sources: Sources) -> str | None:
        for key in ("corpus", "release"):
            if (chosen := getattr(sources, key)) not in (None, getattr(self, key)):
                return f"not from the chosen {key}, {chosen}"
        return None

    @staticmethod
    def refusals(offered: list[Dump], manifest: Manifest) -> dict[Dump, str]:
        """One release and corpus, cut into shards one way: a second would count twice."""
        ngrams = [dump for dump in offered if isinstance(dump, NgramDump)]
        staged = [
            receipt.facts for receipt in manifest.receipts.values() if "release" in receipt.facts
        ]
        held = {(facts["release"], facts["corpus"]) for facts in staged}
        given = {(dump.release, dump.corpus) for dump in ngrams}
        refused: dict[Dump, str] = {}
        for dump in ngrams:
            if others := sorted((held or given) - {(dump.release, dump.corpus)}):
                refused[dump] = (
                    f"is {dump.corpus} of {dump.release}, and a warehouse holds one corpus and "
                    f"release; {'this one holds' if held else 'also given:'} {others[0][1]} of "
                    f"{others[0][0]}. Use another warehouse, or set [sources] in settings.toml."
                )
        for n in (1, 2):
            shards = [
                d for d in ngrams if isinstance(d, NgramShard) and d.n == n and d not in refused
            ]
            cuts = {facts["shards"] for facts in staged if facts.get("n") == n}
            cuts = cuts or {dump.shards for dump in shards}
            for dump in shards:
                if other := cuts - {dump.shards}:
                    refused[dump] = (
                        f"is one of {dump.shards} shards, but others are of {other.pop()}, so they "
                        "would overlap. Keep one set; `wordtide forget` removes a staged one."
                    )
        return refused


class NgramTotals(NgramDump):
    kind = "totals"

    def stage(self, job: Job, draft: Path, memory: int) -> Staged:
        from wordtide.sources.ngrams.staging import stage_totals

        return Staged({self.name: stage_totals(self.path, self.release, draft)})


@dataclass(frozen=True)
class NgramShard(NgramDump):
    n: int  # 1 or 2
    shard: str  # a number, or in 2012 a prefix
    shards: int | None  # only 2020 names say how many there are

    @property
    def kind(self) -> str:
        return f"{self.n}grams"

    @property
    def key_columns(self) -> int:
        return self.n

    @property
    def staged_share(self) -> float:
        return 0.25 if self.n == 1 else 0.1  # the tagged rows are shed

    def stage(self, job: Job, draft: Path, memory: int) -> Staged:
        from wordtide.sources.ngrams.staging import stage_shard

        return Staged({self.name: stage_shard(self.path, self.release, self.n, draft, memory)})


def ngram_dump(path: Path, sources: Sources) -> NgramDump | None:
    name = unpacked_name(path.name)
    if found := _NAME_2020.fullmatch(name):
        return _dump_of_2020(path, found, sources)
    found = _OLDER_SHARD.fullmatch(name) or _OLDER_TOTALS.fullmatch(name)
    if not found or not (corpus := corpus_named(found["corpus"])):
        return None
    release = RELEASES[found["release"]]
    if found.re is _OLDER_TOTALS:
        return NgramTotals(path, path.name, release, corpus)
    return NgramShard(path, path.name, release, corpus, int(found["n"]), found["shard"], None)


def _dump_of_2020(path: Path, found: re.Match[str], sources: Sources) -> NgramDump | None:
    n, shard, shards = found.groups()
    if n and int(shard) >= int(shards):  # it would pass for a missing shard
        return None
    folders = reversed(path.absolute().parts[-3:-1])
    if not (corpus := next(filter(None, map(corpus_named, folders)), sources.corpus)):
        raise WordtideError(
            f"{path}: is a 2020 Ngram file, whose name does not say which corpus it is from. "
            "Pass --corpus (such as eng), or keep it in a folder like 20200217/eng/."
        )
    name = f"20200217/{corpus}/{path.name}"
    if not n:
        return NgramTotals(path, name, 2020, corpus)
    return NgramShard(path, name, 2020, corpus, int(n), str(int(shard)), int(shards))
