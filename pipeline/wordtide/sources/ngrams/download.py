"""Which files make up a Google Books Ngram corpus."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase, digits
from typing import NoReturn

from wordtide.errors import UsageError
from wordtide.sources.web.client import CONNECTIONS, Client, DownloadError, NotPublished
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.remote import DownloadPlan, Remote, below
from wordtide.terms.corpora import CORPORA, RELEASES

# The number of 1-gram and of 2-gram shards.
SHARDS_2020 = {
    "eng": (24, 589),
    "eng-us": (14, 365),
    "eng-gb": (4, 118),
    "eng-fiction": (1, 47),
    "fre": (6, 115),
    "ger": (8, 181),
    "spa": (3, 73),
    "ita": (2, 60),
    "rus": (2, 69),
    "heb": (1, 10),
    "chi_sim": (1, 6),
}
_TAGS = ["ADJ", "ADP", "ADV", "CONJ", "DET", "NOUN", "NUM", "PRON", "PRT", "VERB"]
_PAIRS = [first + second for first in ascii_lowercase for second in f"_{ascii_lowercase}"]
PREFIXES_2012 = {
    1: [*digits, *ascii_lowercase, "other", "pos", "punctuation"],
    2: [*digits, *_PAIRS, "other", "punctuation", *(f"_{tag}_" for tag in _TAGS)],
}
# Names of 2009 do not say how many shards there are, so the server is asked. English has 100.
MAX_SHARDS_2009 = 1000
_NOT_IN_RELEASE = {2009: "ita", 2012: "eng-1M", 2020: "eng-1M"}


@dataclass(frozen=True)
class Corpus:
    base_url: str
    release: int
    name: str

    def __post_init__(self) -> None:
        if self.name == (lacking := _NOT_IN_RELEASE[self.release]):
            others = ", ".join(name for name in CORPORA if name != lacking)
            raise UsageError(f"The {self.release} release has no {lacking}. It has {others}.")

    def shard_names(self, n: int) -> list[str]:
        if self.release == 2012:
            return PREFIXES_2012[n]
        count = SHARDS_2020[self.name][n - 1] if self.release == 2020 else MAX_SHARDS_2009
        return list(map(str, range(count)))

    def shard(self, n: int, shard: str) -> Remote:
        if self.release == 2020:
            return self._remote(f"{n}-{int(shard):05}-of-{SHARDS_2020[self.name][n - 1]:05}.gz")
        packing = "csv.zip" if self.release == 2009 else "gz"
        return self._remote(f"{self._stem}-{n}gram-{self._version}-{shard}.{packing}")

    def totals(self) -> Remote:
        if self.release == 2020:
            return self._remote("totalcounts-1")
        # In 2009 the totals alone spell chi_sim with an underscore.
        stem = self._stem.replace("chi-sim", "chi_sim") if self.release == 2009 else self._stem
        return self._remote(f"{stem}-totalcounts-{self._version}.txt")

    @property
    def _version(self) -> str:
        return next(version for version, year in RELEASES.items() if year == self.release)

    @property
    def _stem(self) -> str:
        name = self.name if self.name == "eng-1M" else f"{self.name.replace('_', '-')}-all"
        return f"googlebooks-{name}"

    def _remote(self, name: str) -> Remote:
        path = Path(self._version, self.name, name)
        return Remote(below(self.base_url, path if self.release == 2020 else name), path)


def plan_ngrams(
    client: Client, corpus: Corpus, lengths: Iterable[int], shards: Collection[str], held: Holdings
) -> DownloadPlan:
    """The totals and the shards of each n-gram length: all, or those named in `shards`."""

    def sized(remote: Remote) -> Remote | None:
        try:
            size = client.size_of(remote.url) if held.lacks(remote.key) else None
        except NotPublished:
            return None
        return replace(remote, size=size)

    chosen = {n: _chosen(corpus, n, shards) for n in sorted(set(lengths))}
    plan = DownloadPlan([sized(corpus.totals()) or _refuse(corpus.totals())])
    for n, wanted in chosen.items():
        if corpus.release == 2009 and not shards:
            found = list(takewhile(bool, map(sized, wanted)))
            plan.remotes += filter(None, found or [_refuse(wanted[0])])
            continue
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            found = list(pool.map(sized, wanted))  # a failure cancels the rest
        absent = [remote for remote, answer in zip(wanted, found, strict=True) if not answer]
        # A corpus of 2012 has no file for a prefix that none of its n-grams have.
        if absent and (corpus.release != 2012 or shards or not any(found)):
            _refuse(absent[0])
        if absent:
            plan.notes.append(f"{len(absent):,} prefixes have no {n}-gram shard on the server.")
        plan.remotes += filter(None, found)
    return plan


def _chosen(corpus: Corpus, n: int, shards: Collection[str]) -> list[Remote]:
    names = corpus.shard_names(n)
    wanted = {(shard.lstrip("0") or "0") if shard.isdecimal() else shard for shard in shards}
    if unknown := sorted(wanted - set(names)):
        known = f"0 to {names[-1]}" if corpus.release == 2020 else "numbers from 0"
        known = f"prefixes such as {names[12]}" if corpus.release == 2012 else known
        raise UsageError(f"There is no {n}-gram shard {unknown[0]}. The shards are {known}.")
    return [corpus.shard(n, name) for name in names if not wanted or name in wanted]


def _refuse(remote: Remote) -> NoReturn:
    raise DownloadError(
        f"There is no {remote.url}. Check the corpus, the release and download.ngrams_url."
    )
