"""The download stage: fetch a plan's files and, if asked, stage and delete them as they arrive."""

import re
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import groupby
from pathlib import Path

from wordtide.errors import UsageError, WordtideError
from wordtide.ingest.accepting import IngestReport
from wordtide.ingest.estimate import BATCHES_ON_DISK, Estimate
from wordtide.ingest.replacing import REVISION_LOSS, USUAL_LOSS
from wordtide.ingest.search import Found, refuse_second_corpus
from wordtide.ingest.stage import ingest
from wordtide.sources.language import language_of
from wordtide.sources.names import HourlyViews, WikiTable
from wordtide.sources.pageviews.download import DAY, plan_views
from wordtide.sources.web.client import CONNECTIONS, Client, DownloadError
from wordtide.sources.web.holdings import Holdings, note_listings, real_manifest
from wordtide.sources.web.remote import Plan, Remote
from wordtide.sources.web.transfer import fetch
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.text import counted
from wordtide.warehouse.folder import Warehouse


@dataclass
class Download:
    """A plan, less what the warehouse has."""

    folder: Path
    discard: bool
    missing: list[Remote]
    # What is staged together. With `discard` it includes files that an earlier run left here.
    batches: list[list[Remote]]
    estimate: Estimate
    held: list[Remote]  # the plan's other files
    unstaged: list[Path]  # dumps that a revision will overwrite


def prepare(
    warehouse: Warehouse, plan: Plan, held: Holdings, discard: bool, progress: Progress
) -> Download:
    """Settle what to fetch, and say what that will cost. Nothing is written."""
    dumps = [dump for remote in plan.remotes if (dump := remote.dump)]
    folder = warehouse.dumps if dumps else warehouse.root / "ratings"
    discard = discard and bool(dumps)
    if dumps:
        _refuse_unusable(warehouse, Found(dumps), held)
    missing, wanted = [], []
    for remote in plan.remotes:
        key, is_here = remote.key, (folder / remote.path).exists()
        if remote.is_revised or (held.lacks(key) and not is_here):
            missing.append(remote)
            wanted.append(remote)
        elif discard and is_here and key not in held.damaged:
            wanted.append(remote)
    estimate = Estimate.of(_batches(missing), folder, discard)
    for note in plan.notes:
        progress.say(note)
    if revised := [remote.path.name for remote in missing if remote.is_revised]:
        progress.say(f"Wikimedia has revised {counted(len(revised), 'file')}, from {revised[0]}.")
    if had := list(set(plan.remotes).difference(missing)):
        progress.say(f"Skipping {counted(len(had), 'file')} already here, staged or damaged.")
    progress.say(str(estimate) if missing else "Nothing to fetch.")
    waiting = {key: dump.path for key, dump in held.on_disk.items() if key not in held.staged}
    unstaged = [waiting[remote.key] for remote in missing if remote.key in waiting]
    return Download(folder, discard, missing, _batches(wanted), estimate, had, unstaged)


def _refuse_unusable(warehouse: Warehouse, found: Found, held: Holdings) -> None:
    """What ingest would refuse is better refused before it is fetched."""
    manifest = real_manifest(warehouse)
    language_of(warehouse.settings.sources, manifest, [*found.dumps, *held.on_disk.values()])
    refuse_second_corpus(found, manifest)
    for name, cause in found.failures.items():
        raise WordtideError(f"{name} {cause}")


def _batches(remotes: list[Remote]) -> list[list[Remote]]:
    def batch(remote: Remote) -> date | Path:
        dump = remote.dump
        return dump.hour.date() if isinstance(dump, HourlyViews) else remote.path

    return [list(group) for _, group in groupby(remotes, batch)]


def run(
    warehouse: Warehouse,
    download: Download,
    client: Client,
    workers: Workers,
    progress: Progress,
) -> list[str]:
    """Fetch the files. One that fails does not stop the others. Returns the failures' messages."""
    with warehouse.lock():
        note_listings(warehouse, download.held)
        if download.unstaged:  # so that a revision is held against what it replaces
            ingest(warehouse, download.unstaged, workers, Progress(is_quiet=True))
    if not download.batches:
        return []
    download.estimate.check_room()
    failures: list[str] = []
    fetched, missing = 0, set(download.missing)
    total = sum(remote.likely_size for remote in download.missing)
    with (
        warehouse.lock(),
        progress.step("Downloading", total) as advance,
        closing(_arrivals(download, missing, client, advance)) as arrivals,
    ):
        for batch, transfers in arrivals:
            errors = list(filter(None, map(_error_of, transfers)))
            fetched += len(transfers) - len(errors)
            if not errors:
                note_listings(warehouse, batch)
            # A revision is staged at once, since an older copy may lie elsewhere under dumps/.
            if download.discard or any(remote.is_revised for remote in batch):
                report = _stage(warehouse, batch, missing, workers)
                errors += report.failure_messages
                for note in report.notes:
                    progress.say(note)
                if report.is_wiki_unknown:
                    client.stop_cause = "the files hold nothing of the chosen wiki"
            if download.discard:
                _delete_staged(warehouse, batch, bool(failures or errors), progress)
            failures += errors
            for error in errors:
                progress.say(error)
    if client.stop_cause and fetched < len(missing):
        failures.append(f"Downloading stopped, as {client.stop_cause}.")
        progress.say(failures[-1])
    advice = " Run the command again to go on." if fetched < len(missing) else ""
    progress.say(f"Fetched {fetched:,} of {counted(len(missing), 'file')}.{advice}")
    return failures


def _arrivals(
    download: Download, missing: set[Remote], client: Client, advance: Callable[[float], None]
) -> Generator[tuple[list[Remote], list[Future[None]]], None, None]:
    """Each batch in order with its transfers, while the next few are on their way."""
    under_way: deque[tuple[list[Remote], list[Future[None]]]] = deque()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        try:
            for batch in download.batches:
                if client.stop_cause:
                    break
                wanted = [remote for remote in batch if remote in missing]
                transfers = [
                    pool.submit(fetch, client, r, download.folder, advance) for r in wanted
                ]
                under_way.append((batch, transfers))
                if len(under_way) == BATCHES_ON_DISK:
                    yield under_way.popleft()
            while under_way:
                yield under_way.popleft()
        except GeneratorExit:  # such as after a full disk: do not wait for the other transfers
            client.stop_cause = "the run has failed"
            raise


def _error_of(transfer: Future[None]) -> str | None:
    try:
        transfer.result()
    except DownloadError as error:
        return str(error)
    return None


def _stage(
    warehouse: Warehouse, batch: list[Remote], fetched: set[Remote], workers: Workers
) -> IngestReport:
    staged = real_manifest(warehouse).staged_dumps()
    paths = [
        path
        for remote in batch
        if (path := warehouse.dumps / remote.path).exists()
        # Giving its path would choose a file that was lying here over the one that is staged.
        and (
            remote in fetched or remote.key not in staged or staged[remote.key].stamp.matches(path)
        )
    ]
    if not paths:
        return IngestReport()
    loss = REVISION_LOSS if any(remote.is_revised for remote in batch) else USUAL_LOSS
    return ingest(warehouse, paths, workers, Progress(is_quiet=True), None, loss)


def _delete_staged(
    warehouse: Warehouse, batch: list[Remote], has_failures: bool, progress: Progress
) -> None:
    manifest = real_manifest(warehouse)
    staged = {dump.key: (dump, unit) for unit in manifest.units.values() for dump in unit.dumps}
    for remote in batch:
        dump, path = remote.dump, warehouse.dumps / remote.path
        # Which links are kept depends on the other tables, so it may have to be read again.
        if has_failures and isinstance(dump, WikiTable) and dump.table == "pagelinks":
            continue
        if remote.key in staged and path.exists():
            record, unit = staged[remote.key]
            if unit.kind == "views" and not unit.has_data:
                progress.say(f"{path} is kept: it has no views of the wiki {unit.facts['wiki']}.")
            elif record.stamp.matches(path) and manifest.is_whole(unit):
                path.unlink()


def wikimedia_contact(warehouse: Warehouse, given: str | None = None) -> str:
    """Wikimedia turns away those whose User-Agent has no address."""
    contact = given or warehouse.settings.download.contact
    if contact and re.search(r"\S@[\w-]+\.\w|https?://\w", contact):
        return contact
    if given:
        raise UsageError(f"--contact must be your e-mail or web address, not {given}.")
    raise WordtideError(
        "Wikimedia asks who is downloading. Set contact, under [download] in settings.toml, "
        "to your e-mail or web address, such as you@example.org or https://example.org."
    )


def utc_today() -> date:
    return datetime.now(UTC).date()


def download_new_days(warehouse: Warehouse, workers: Workers, progress: Progress) -> list[str]:
    """Fetch the days from `download.views_from` to yesterday that are lacking or revised.

    Returns the failures' messages, which it has also said. A day not yet published is no failure.
    """
    settings, today = warehouse.settings.download, utc_today()
    if settings.views_from is None:
        return []
    with warehouse.lock():
        try:
            with Client(wikimedia_contact(warehouse)) as client:
                held = Holdings.of(warehouse)
                days = settings.views_from, today - DAY
                plan = plan_views(client, settings.views_url, *days, held, today, is_nightly=True)
                download = prepare(warehouse, plan, held, settings.discard, progress)
                return run(warehouse, download, client, workers, progress)
        except WordtideError as error:
            progress.say(str(error))
            return [str(error)]
