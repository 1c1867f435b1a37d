"""What a dump is, from its published name and the folders above it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.terms.corpora import RELEASES, corpus_named

WIKI_TABLES = ("page", "redirect", "page_props", "linktarget", "pagelinks")


@dataclass(frozen=True)
class Dump:
    path: Path
    name: str  # as shown in `files`

    @property
    def key(self) -> str:
        """The same for a dump and its unpacked copy."""
        return unpacked_name(self.name)


@dataclass(frozen=True)
class NgramShard(Dump):
    release: int  # 2009, 2012 or 2020
    corpus: str
    n: int  # 1 or 2
    shard: str  # a number, or in 2012 a prefix
    shards: int | None  # only 2020 names say how many there are


@dataclass(frozen=True)
class NgramTotals(Dump):
    release: int
    corpus: str


@dataclass(frozen=True)
class HourlyViews(Dump):
    source: str  # pagecounts-raw, pagecounts-all-sites or pageviews
    stamp: datetime  # from the name: about the END of the hour counted

    @property
    def hour(self) -> datetime:
        """The start of the hour counted. A late file is common; an early one by minutes only."""
        end = (self.stamp + timedelta(minutes=10)).replace(minute=0, second=0)
        return end - timedelta(hours=1)


@dataclass(frozen=True)
class PeriodViews(Dump):
    source: str  # pagecounts-ez or pageview_complete
    first_day: date
    is_monthly: bool


@dataclass(frozen=True)
class WikiTable(Dump):
    wiki: str  # the database name, such as enwiki
    dumped: date
    table: str  # one of WIKI_TABLES


def unpacked_name(name: str) -> str:
    return re.sub(r"\.(gz|bz2|zip)$", "", name)


def recognise(path: Path, corpus: str | None = None) -> Dump | None:
    """The dump at `path`, or None for a file that wordtide does not use.

    `corpus` serves 2020 Ngram files whose folders name none.
    """
    name = unpacked_name(path.name)
    if found := re.fullmatch(r"([12])-(\d{5})-of-(\d{5})|totalcounts-1", name):
        if found[1] and int(found[2]) >= int(found[3]):  # it would pass for a missing shard
            return None
        corpus = _corpus_of(path, corpus)
        full_name = f"20200217/{corpus}/{path.name}"
        if found[1] is None:
            return NgramTotals(path, full_name, 2020, corpus)
        shard = str(int(found[2]))
        return NgramShard(path, full_name, 2020, corpus, int(found[1]), shard, int(found[3]))
    for pattern, build in _PATTERNS:
        if found := re.fullmatch(pattern, name):
            try:
                return build(path, found)
            except ValueError:  # digits that are no date
                return None
    return None


def _corpus_of(path: Path, given: str | None) -> str:
    folders = path.absolute().parts[-3:-1]
    named = next(filter(None, map(corpus_named, reversed(folders))), None)
    if corpus := named or given:
        return corpus
    raise WordtideError(
        f"{path}: is a 2020 Ngram file, whose name does not say which corpus it is from. "
        "Pass --corpus (such as eng), or keep it in a folder like 20200217/eng/."
    )


def _older_ngrams(path: Path, found: re.Match[str]) -> Dump | None:
    corpus, release = corpus_named(found["corpus"]), RELEASES[found["release"]]
    if corpus is None:
        return None
    if "n" not in found.groupdict():
        return NgramTotals(path, path.name, release, corpus)
    return NgramShard(path, path.name, release, corpus, int(found["n"]), found["shard"], None)


def _hourly(path: Path, found: re.Match[str]) -> Dump:
    source = "pageviews"
    if found[1] == "pagecounts":
        # The two sets share their file names.
        is_all_sites = "pagecounts-all-sites" in path.absolute().parts
        source = "pagecounts-all-sites" if is_all_sites else "pagecounts-raw"
    name = f"{source}/{path.name}" if source == "pagecounts-all-sites" else path.name
    return HourlyViews(path, name, source, datetime.fromisoformat(f"{found[2]}T{found[3]}"))


def _period(path: Path, found: re.Match[str]) -> Dump:
    source = "pagecounts-ez" if path.name.startswith("pagecounts") else "pageview_complete"
    first_day = date(int(found[1]), int(found[2]), int(found[3] or 1))
    return PeriodViews(path, path.name, source, first_day, is_monthly=found[3] is None)


def _wiki_table(path: Path, found: re.Match[str]) -> Dump:
    if found[2] == "latest":
        dumped = datetime.fromtimestamp(path.stat().st_mtime).date()
    else:
        dumped = date.fromisoformat(found[2])
    return WikiTable(path, path.name, found[1], dumped, found[3])


_OLDER = r"googlebooks-(?P<corpus>[\w-]+?)-{}-(?P<release>20090715|20120701){}"
_PATTERNS: list[tuple[str, Callable[[Path, re.Match[str]], Dump | None]]] = [
    (_OLDER.format(r"(?P<n>[12])gram", r"-(?P<shard>\w+)(?:\.csv)?"), _older_ngrams),
    (_OLDER.format("totalcounts", r"\.txt"), _older_ngrams),
    (r"(pagecounts|pageviews)-(\d{8})-(\d{6})", _hourly),
    (r"pagecounts-(\d{4})-(\d\d)-(?:(\d\d)|views-ge-5)", _period),
    (r"pageviews-(\d{4})(\d\d)(\d\d)?-user", _period),
    (rf"(\w+)-(\d{{8}}|latest)-({'|'.join(WIKI_TABLES)})\.sql", _wiki_table),
]
