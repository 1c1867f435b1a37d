"""MediaWiki's SQL dumps: their published names, and the order in which they are staged."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

from wordtide.settings import Sources
from wordtide.sources.dump import Dump, Job, Staged, unpacked_name
from wordtide.sources.report import IngestReport
from wordtide.terms.wikis import database_of
from wordtide.warehouse.manifest import Manifest

# Each table, and its `Dump.staged_share`.
WIKI_TABLES = {
    "page": 0.15,
    "redirect": 0.6,
    "page_props": 0.01,
    "linktarget": 0.5,
    "pagelinks": 0.01,
}
_NAME = re.compile(rf"(\w+)-(\d{{8}}|latest)-({'|'.join(WIKI_TABLES)})\.sql")


@dataclass(frozen=True)
class WikiTable(Dump):
    wiki: str  # the database name, such as enwiki
    dumped: date
    table: str

    kind = "wiki"
    deciding_facts: ClassVar = {"wiki": None, "cut_by": None}

    @property
    def staged_share(self) -> float:
        return WIKI_TABLES[self.table]

    @property
    def needs_others(self) -> bool:
        return self.table == "pagelinks"  # only the links of disambiguation pages are kept

    def facts(self, wiki: str) -> dict[str, Any]:
        return {"wiki": wiki, "table": self.table, "dumped": str(self.dumped)}

    def why_skipped(self, sources: Sources) -> str | None:
        if sources.wiki and self.wiki != database_of(sources.wiki):
            return f"not from the chosen wiki, {sources.wiki} (see [sources] in settings.toml)"
        return None

    def plan(self, job: Job, manifest: Manifest, report: IngestReport) -> Job | None:
        if self.needs_others:
            newest = manifest.wiki_tables()
            tables = {table: newest[table] for table in ("page", "page_props") if table in newest}
            if "page" not in tables:
                report.skipped["pagelinks, which must wait for the wiki's page dump"] += 1
                return None
            job.inputs = {table: manifest.parquet(receipt) for table, receipt in tables.items()}
            job.facts["cut_by"] = [receipt.version for receipt in tables.values()]
        return super().plan(job, manifest, report)

    def stage(self, job: Job, draft: Path, memory: int) -> Staged:
        from wordtide.sources.mediawiki.staging import disambiguation_pages, stage_table

        pages = disambiguation_pages(**job.inputs) if self.needs_others else None
        return Staged({self.name: stage_table(self.path, self.table, draft, memory, pages)})


def wiki_table(path: Path, sources: Sources) -> WikiTable | None:
    if not (found := _NAME.fullmatch(unpacked_name(path.name))):
        return None
    wiki, run, table = found.groups()
    day = date.fromtimestamp(path.stat().st_mtime) if run == "latest" else date.fromisoformat(run)
    return WikiTable(path, path.name, wiki, day, table)
