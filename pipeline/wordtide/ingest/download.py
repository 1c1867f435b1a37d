"""The download stage: fetch a plan's files and, if asked, stage and delete them as they arrive."""

import re
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime
from itertools import groupby, takewhile

from wordtide.errors import UsageError, WordtideError
from wordtide.ingest.estimate import BATCHES_ON_DISK, estimate
from wordtide.ingest.holdings import holdings_of, note_listings
from wordtide.ingest.replacing import REVISION_LOSS, USUAL_LOSS
from wordtide.ingest.search import refusals
from wordtide.ingest.stage import ingest
from wordtide.sources.language import language_of
from wordtide.sources.pageviews.download import DAY, plan_views
from wordtide.sources.pageviews.staged_days import lacks_wiki
from wordtide.sources.web.client import CONNECTIONS, Client, DownloadError
from wordtide.sources.web.holdings import Holdings
from wordtide.sources.web.remote import DownloadPlan, Remote
from wordtide.sources.web.transfer import fetch
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.text import counted
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest

Batch = list[Remote]  # what is staged together


class Downloader:
    """A plan, less what the warehouse has. Making one tells the cost, and writes nothing."""

    def __init__(
        self,
        warehouse: Warehouse,
        plan: DownloadPlan,
        held: Holdings,
        discard: bool,
        progress: Progress,
    ) -> None:
        dumps = [remote.dump for remote in plan.remotes if remote.dump]
        if dumps:  # what ingest would refuse is better refused before it is fetched
            manifest = Manifest(warehouse.staged)
            language_of(warehouse.settings.sources, manifest, [*dumps, *held.on_disk.values()])
            for dump, cause in refusals(dumps, manifest).items():
                raise WordtideError(f"{dump.name} {cause}")
        self.warehouse, self.progress, self.discard = warehouse, progress, discard and bool(dumps)
        self.folder = warehouse.dumps if dumps else warehouse.root / "ratings"
        missing, wanted = [], []
        for remote in plan.remotes:
            is_here = (self.folder / remote.path).exists()
            if remote.is_revised or (held.lacks(remote.key) and not is_here):
                missing.append(remote)
                wanted.append(remote)
            elif self.discard and is_here and remote.key not in held.damaged:
                wanted.append(remote)  # an earlier run left it here
        self.missing, self.batches = dict.fromkeys(missing), _batches(wanted)
        self.had = set(plan.remotes).difference(missing)
        waiting = {key: dump.path for key, dump in held.on_disk.items() if key not in held.staged}
        self.overwritten = [waiting[remote.key] for remote in missing if remote.key in waiting]
        cost, self.refusal = estimate(_batches(missing), self.folder, self.discard)

        for note in plan.notes:
            progress.say(note)
        if names := [remote.path.name for remote in missing if remote.is_revised]:
            progress.say(f"Wikimedia has revised {counted(len(names), 'file')}, from {names[0]}.")
        if had := len(self.had):
            progress.say(f"Skipping {counted(had, 'file')} already here, staged or damaged.")
        progress.say(cost if missing else "Nothing to fetch.")

    def run(self, client: Client, workers: Workers) -> list[str]:
        """Fetch the files, under the lock. One that fails does not stop the others.

        Returns the failures' messages.
        """
        note_listings(self.warehouse, self.had)
        if self.overwritten:  # so that a revision is held against what it replaces
            ingest(self.warehouse, self.overwritten, workers, Progress(is_quiet=True))
        if not self.batches:
            return []
        if self.refusal:
            raise WordtideError(self.refusal)
        failures: list[str] = []
        fetched, say = 0, self.progress.say
        with (
            self.progress.step("Downloading", sum(r.likely_size for r in self.missing)) as advance,
            closing(self._arrivals(client, advance)) as arrivals,
        ):
            for batch, transfers in arrivals:
                errors = list(filter(None, map(_error_of, transfers)))
                fetched += len(transfers) - len(errors)
                if not errors:
                    note_listings(self.warehouse, batch)
                errors += self._stage(batch, client, workers)
                failures += errors
                if self.discard:
                    self._delete_staged(batch, bool(failures))
                for error in errors:
                    say(error)
        is_unfinished = fetched < len(self.missing)
        if client.stop_cause and is_unfinished:
            failures.append(f"Downloading stopped, as {client.stop_cause}.")
            say(failures[-1])
        advice = " Run the command again to go on." if is_unfinished else ""
        say(f"Fetched {fetched:,} of {counted(len(self.missing), 'file')}.{advice}")
        return failures

    def _arrivals(
        self, client: Client, advance: Callable[[float], None]
    ) -> Generator[tuple[Batch, list[Future[None]]], None, None]:
        """Each batch in order with its transfers, while the next few are on their way."""
        under_way: deque[tuple[Batch, list[Future[None]]]] = deque()
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            try:
                for batch in takewhile(lambda _: not client.stop_cause, self.batches):
                    calls = [(client, r, self.folder, advance) for r in batch if r in self.missing]
                    under_way.append((batch, [pool.submit(fetch, *call) for call in calls]))
                    if len(under_way) == BATCHES_ON_DISK:
                        yield under_way.popleft()
                yield from under_way
            except GeneratorExit:  # such as after a full disk: do not wait for the other transfers
                client.stop_cause = "the run has failed"
                raise

    def _stage(self, batch: Batch, client: Client, workers: Workers) -> list[str]:
        """A revision is staged at once, since an older copy may lie elsewhere under dumps/."""
        is_revised = any(remote.is_revised for remote in batch)
        if not (self.discard or is_revised):
            return []
        staged = Manifest(self.warehouse.staged).staged_dumps()
        paths = [
            path
            for r in batch
            if (path := self.folder / r.path).exists()
            # Giving its path would choose a file that was lying here over the one that is staged.
            and (r in self.missing or r.key not in staged or staged[r.key].stamp.matches(path))
        ]
        if not paths:
            return []
        loss = REVISION_LOSS if is_revised else USUAL_LOSS
        report = ingest(self.warehouse, paths, workers, Progress(is_quiet=True), None, loss)
        for note in report.notes:
            self.progress.say(note)
        if report.is_wiki_unknown:
            client.stop_cause = "the files hold nothing of the chosen wiki"
        return report.failure_messages

    def _delete_staged(self, batch: Batch, has_failures: bool) -> None:
        manifest = Manifest(self.warehouse.staged)
        staged = {
            dump.key: (dump, receipt)
            for receipt in manifest.receipts.values()
            for dump in receipt.dumps
        }
        for remote in batch:
            if has_failures and remote.dump and remote.dump.needs_others:
                continue  # it must be read again when they arrive
            if remote.key in staged and (path := self.folder / remote.path).exists():
                record, receipt = staged[remote.key]
                if lacks_wiki(receipt):
                    wiki = receipt.facts["wiki"]
                    self.progress.say(f"{path} is kept: it has no views of the wiki {wiki}.")
                elif record.stamp.matches(path) and manifest.is_whole(receipt):
                    path.unlink()


def _batches(remotes: list[Remote]) -> list[Batch]:
    receipts = groupby(
        remotes, lambda remote: remote.dump.receipt_id if remote.dump else remote.key
    )
    return [list(batch) for _, batch in receipts]


def _error_of(transfer: Future[None]) -> str | None:
    try:
        transfer.result()
    except DownloadError as error:
        return str(error)
    return None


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
                held, days = holdings_of(warehouse), (settings.views_from, today - DAY)
                plan = plan_views(client, settings.views_url, *days, held, today, is_nightly=True)
                downloader = Downloader(warehouse, plan, held, settings.discard, progress)
                return downloader.run(client, workers)
        except WordtideError as error:
            progress.say(str(error))
            return [str(error)]
