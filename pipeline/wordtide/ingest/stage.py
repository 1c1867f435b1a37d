"""The ingest stage: dumps to staged Parquet."""

import errno
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, as_completed
from contextlib import contextmanager
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from wordtide.errors import WordtideError, describe, is_disk_full
from wordtide.ingest.accepting import accept
from wordtide.ingest.copies import choose_copies
from wordtide.ingest.replacing import USUAL_LOSS, losses
from wordtide.ingest.search import files_under, find_dumps, is_wanted, refusals, unreadable
from wordtide.ingest.task import run_job
from wordtide.sample import SAMPLE_DIR, SAMPLE_NOTE
from wordtide.settings import Sources
from wordtide.sources.dump import Dump, Job
from wordtide.sources.language import language_of
from wordtide.sources.pageviews.staged_days import why_wrong_wiki
from wordtide.sources.report import IngestReport
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.terms.words import Language
from wordtide.warehouse.builds import staged_in_use
from wordtide.warehouse.folder import DRAFTS, Warehouse
from wordtide.warehouse.manifest import Manifest, has_had_dumps, start_real_data


def ingest(
    warehouse: Warehouse,
    paths: Sequence[Path],
    workers: Workers,
    progress: Progress,
    corpus: str | None = None,
    allowed_loss: float = USUAL_LOSS,
) -> IngestReport:
    """Stage what is new or changed under `paths` (default: the warehouse's dumps folder).

    A file that fails does not stop the others; it is named in the report's `failures`.
    """
    sources, report = warehouse.settings.sources, IngestReport()
    sources = replace(sources, corpus=corpus or sources.corpus)
    with warehouse.lock():
        dumps = find_dumps(paths or [warehouse.dumps], sources, report)
        waiting = find_dumps([warehouse.dumps], sources, IngestReport()) if paths else []
        manifest = Manifest(warehouse.staged)
        wiki = language_of(warehouse.settings.sources, manifest, dumps + waiting).wiki
        sources = replace(sources, wiki=wiki)
        if dumps := [dump for dump in dumps if is_wanted(dump, sources, report)]:
            start_real_data(warehouse)
        elif not report.failures and (paths or not has_had_dumps(warehouse)):
            _start_sample(warehouse, paths, report, progress)
            dumps, wiki = find_dumps([SAMPLE_DIR], Sources(), IngestReport()), Language().wiki
            manifest, report = Manifest.load(warehouse), IngestReport()
        manifest.finish_forgetting()
        manifest.in_use = staged_in_use(warehouse)
        with _to_read(dumps, paths, waiting, manifest, report) as dumps:
            for is_last in (False, True):
                jobs = _plan(
                    [d for d in dumps if d.needs_others == is_last], manifest, wiki, report
                )
                while jobs:
                    retry = _run(jobs, manifest, workers, progress, report, allowed_loss)
                    jobs = _plan(retry, manifest, wiki, IngestReport())  # they are counted already
        manifest.save_stamps()
        if cause := why_wrong_wiki(manifest, wiki):
            report.failures[f"The wiki {wiki}"] = cause
            report.is_wiki_unknown = True
    for message in report.messages():
        progress.say(message)
    return report


def _start_sample(
    warehouse: Warehouse, paths: Sequence[Path], report: IngestReport, progress: Progress
) -> None:
    """It stands in only where the user has offered nothing but hidden files, such as .gitkeep."""
    if paths or any(path.name[0] != "." for path in files_under([warehouse.dumps], report)):
        reasons = "; ".join(f"{count:,} {why}" for why, count in report.skipped.items())
        raise WordtideError(
            f"No dumps in {', '.join(map(str, paths or [warehouse.dumps]))} "
            f"({reasons or 'no files'}). Files are known by their published names, so keep those."
        )
    progress.say(f"No dumps yet, so this uses the bundled sample. {SAMPLE_NOTE}")
    warehouse.sample.mkdir(exist_ok=True)


@contextmanager
def _to_read(
    dumps: list[Dump],
    paths: Sequence[Path],
    waiting: list[Dump],
    manifest: Manifest,
    report: IngestReport,
) -> Iterator[list[Dump]]:
    """One file for each key, and none that is refused or known to be damaged.

    Those passed over are noted after staging, as the file that was chosen may yet be refused.
    """

    def is_damaged(dump: Dump) -> bool:
        damage = manifest.damaged.get(dump.key)
        return bool(damage and damage.is_current and damage.stamp.matches(dump.path))

    sound, refused = [], refusals(dumps, manifest)
    for dump in dumps:
        if dump in refused:
            report.failures[dump.name] = refused[dump]
        elif is_damaged(dump):
            report.known_damage[dump.name] = manifest.damaged[dump.key].cause
        else:
            sound.append(dump)
    named, elsewhere = {path.absolute() for path in paths}, filterfalse(is_damaged, waiting)
    chosen, passed_over = choose_copies(sound, named, elsewhere, manifest, report)
    staged = manifest.staged_dumps()
    manifest.clear_damage(  # where the file that is staged has been put back
        dump.key
        for dump in chosen
        if dump.key in manifest.damaged
        and dump.key in staged
        and dump.name not in report.known_damage
        and staged[dump.key].stamp.matches(dump.path)
    )
    yield chosen
    staged = manifest.staged_dumps()
    report.notes += [
        f"{copy.path} differs from {staged[key].path}, which was chosen, so it is not read."
        for key, copy in passed_over
        if key in staged and staged[key].checksum == copy.beside
    ]


def _plan(dumps: list[Dump], manifest: Manifest, wiki: str, report: IngestReport) -> list[Job]:
    receipts = defaultdict(list)
    for dump in dumps:
        receipts[dump.receipt_id].append(dump)
    jobs = (Job(some, some[0].facts(wiki)) for some in receipts.values())
    return [left for job in jobs if (left := job.dumps[0].plan(job, manifest, report))]


def _run(
    jobs: list[Job],
    manifest: Manifest,
    workers: Workers,
    progress: Progress,
    report: IngestReport,
    allowed_loss: float,
) -> list[Dump]:
    """Run jobs, committing each as it ends. Returns dumps that must be planned again."""
    drafts = manifest.root / DRAFTS
    drafts.mkdir(exist_ok=True)
    sized = [(sum(dump.path.stat().st_size for dump in job.dumps), job) for job in jobs]
    running = {
        workers.executor.submit(run_job, job, drafts, workers.task_memory): (size, job)
        for size, job in sorted(sized, key=lambda pair: -pair[0])
    }
    retry: list[Dump] = []
    try:
        with progress.step("Staging dumps", sum(size for size, _ in sized)) as advance:
            for future in as_completed(running):
                size, job = running[future]
                try:
                    outcome = future.result()
                    lost = losses(job, outcome, manifest, allowed_loss, workers.task_memory)
                except Exception as error:
                    if _stops_every_job(error):
                        raise
                    report.failures[job.dumps[0].name] = _why_not_staged(error)
                else:
                    retry += accept(job, outcome, lost, manifest, report)
                advance(size)
    finally:
        for future in running:
            future.cancel()
        shutil.rmtree(drafts, ignore_errors=True)
    return retry


def _stops_every_job(error: Exception) -> bool:
    is_read_only = isinstance(error, OSError) and error.errno == errno.EROFS
    return is_read_only or is_disk_full(error) or isinstance(error, CancelledError)


def _why_not_staged(error: Exception) -> str:
    """Unlike damage, this is not remembered: the cause may pass."""
    if isinstance(error, OSError):
        return unreadable(error)
    return f"is not staged, and the next run will try it again. {' '.join(describe(error).split())}"
