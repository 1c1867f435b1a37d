"""Which MediaWiki SQL dumps to fetch: those of the latest run that has finished them all."""

import json
import re
from datetime import date
from pathlib import Path

from wordtide.sources.mediawiki.names import WIKI_TABLES
from wordtide.sources.web.client import Client, DownloadError, NotPublished, TryAgain
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.listing import parse_listing
from wordtide.sources.web.remote import Checksum, DownloadPlan, Remote, below
from wordtide.terms.wikis import database_of

REDIRECT_TABLES = ("page", "redirect")
# Wikimedia keeps about seven runs.
MAX_RUNS = 12


def plan_wiki(
    client: Client, base_url: str, held: Holdings, with_senses: bool, day: date | None = None
) -> DownloadPlan:
    """All tables come from one run, since they refer to each other's ids. `day` chooses the run."""
    wiki = database_of(held.wiki)
    tables = WIKI_TABLES if with_senses else REDIRECT_TABLES
    folders = client.read(below(base_url, f"{wiki}/"), parse_listing) or {}
    runs = sorted((name[:-1] for name in folders if re.fullmatch(r"\d{8}/", name)), reverse=True)
    notes = []
    for run in [f"{day:%Y%m%d}"] if day else runs[:MAX_RUNS]:
        status_url = below(base_url, f"{wiki}/{run}/dumpstatus.json")
        finished = client.read(status_url, _finished_files) or {}
        paths = [Path(wiki, run, f"{wiki}-{run}-{table}.sql.gz") for table in tables]
        if all(path.name in finished for path in paths):
            remotes = [Remote(below(base_url, p), p, *finished[p.name]) for p in paths]
            try:
                for remote in remotes:
                    if held.lacks(remote.key):
                        client.size_of(remote.url)
            except NotPublished:
                notes.append(f"The run of {run} lists {remote.path.name}, but the server lacks it.")
            else:
                return DownloadPlan(remotes, notes)
    advice = "Check sources.wiki and download.wiki_url in settings.toml."
    raise DownloadError(
        f"{below(base_url, wiki)}/ has no finished dump of {', '.join(tables)}"
        + (f" from {day}. Its runs are {', '.join(runs)}." if day and runs else f". {advice}")
    )


def _finished_files(text: str) -> dict[str, tuple[int | None, Checksum | None]]:
    """From {"jobs": {JOB: {"status": "done", "files": {NAME: {"size": ..., "sha1": ...}}}}}."""
    try:
        return {
            name: (
                int(file["size"]) if "size" in file else None,
                Checksum("sha1", str(file["sha1"])) if "sha1" in file else None,
            )
            for job in json.loads(text)["jobs"].values()
            if job.get("status") == "done"
            for name, file in job.get("files", {}).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise TryAgain("the server sent something that is no dump status") from None
