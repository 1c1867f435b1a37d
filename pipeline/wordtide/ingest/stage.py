"""The ingest stage: dumps to staged Parquet."""

import errno
import shutil
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import CancelledError, as_completed
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from wordtide import sample
from wordtide.errors import WordtideError, describe, is_disk_full
from wordtide.ingest.accepting import IngestReport, accept, losses_of
from wordtide.ingest.copies import Chosen, choose_copies
from wordtide.ingest.plan import Job, plan_jobs
from wordtide.ingest.replacing import USUAL_LOSS
from wordtide.ingest.search import (
    Found,
    find_dumps,
    refuse_second_corpus,
    skip_other_wikis,
    unreadable,
)
from wordtide.ingest.task import run_job
from wordtide.settings import Sources
from wordtide.sources.language import language_of
from wordtide.sources.names import Dump, WikiTable
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.terms.words import Language
from wordtide.text import counted
from wordtide.warehouse.builds import staged_in_use
from wordtide.warehouse.folder import DRAFTS, Warehouse
from wordtide.warehouse.manifest import Manifest, has_had_dumps, start_real_data

MAX_LISTED = 20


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
    sources = warehouse.settings.sources
    sources = replace(sources, corpus=corpus or sources.corpus)
    with warehouse.lock():
        found = find_dumps(paths or [warehouse.dumps], sources)
        waiting = find_dumps([warehouse.dumps], sources).dumps if paths else []
        manifest = Manifest(warehouse.staged)
        wiki = language_of(warehouse.settings.sources, manifest, found.dumps + waiting).wiki
        skip_other_wikis(found, wiki)
        if found.dumps:
            start_real_data(warehouse)
        elif not found.failures and (paths or not has_had_dumps(warehouse)):
            found, wiki = _sample_for(found, paths, warehouse, progress), Language().wiki
            manifest = Manifest.load(warehouse)
        manifest.finish_forgetting()
        manifest.in_use = staged_in_use(warehouse)
        refuse_second_corpus(found, manifest)
        report = IngestReport(skipped=found.skipped, failures=found.failures)
        chosen = _to_read(found.dumps, paths, waiting, manifest, report)
        dumps = chosen.dumps

        # Which links are kept depends on the wiki's other tables, so pagelinks goes last.
        links = [d for d in dumps if isinstance(d, WikiTable) and d.table == "pagelinks"]
        for some in ([d for d in dumps if d not in links], links):
            plan = plan_jobs(some, manifest, wiki)
            report.unchanged += plan.unchanged
            report.skipped += plan.skipped
            report.failures |= plan.failures
            while retry := _run(plan.jobs, manifest, workers, progress, report, allowed_loss):
                plan = plan_jobs(retry, manifest, wiki)
        manifest.save_stamps()
        report.notes += chosen.notes(manifest)
        if cause := _why_wrong_wiki(manifest, wiki):
            report.failures[f"The wiki {wiki}"] = cause
            report.is_wiki_unknown = True
    _tell(report, progress)
    return report


def _sample_for(
    found: Found, paths: Sequence[Path], warehouse: Warehouse, progress: Progress
) -> Found:
    """It stands in only where the user has offered nothing at all."""
    if paths or not found.is_empty:
        reasons = "; ".join(f"{count:,} {why}" for why, count in found.skipped.items())
        raise WordtideError(
            f"No dumps in {', '.join(map(str, paths or [warehouse.dumps]))} "
            f"({reasons or 'no files'}). Files are known by their published names, so keep those."
        )
    progress.say(f"No dumps yet, so this uses the bundled sample. {sample.DESCRIPTION}")
    warehouse.sample.mkdir(exist_ok=True)
    return Found(find_dumps([sample.SAMPLE_DIR], Sources()).dumps)


def _to_read(
    dumps: list[Dump],
    paths: Sequence[Path],
    waiting: list[Dump],
    manifest: Manifest,
    report: IngestReport,
) -> Chosen:
    """One file for each key, and none that is known to be damaged."""

    def is_damaged(dump: Dump) -> bool:
        damage = manifest.damaged.get(dump.key)
        return bool(damage and damage.is_current and damage.stamp.matches(dump.path))

    sound = []
    for dump in dumps:
        if is_damaged(dump):
            report.known_damage[dump.name] = manifest.damaged[dump.key].cause
        else:
            sound.append(dump)
    named = {path.absolute() for path in paths}
    chosen = choose_copies(sound, named, filterfalse(is_damaged, waiting), manifest)
    report.failures |= chosen.failures
    report.skipped += Counter({"another copy of a dump": chosen.repeats})
    staged = manifest.staged_dumps()
    manifest.clear_damage(  # where the file that is staged has been put back
        dump.key
        for dump in chosen.dumps
        if dump.key in manifest.damaged
        and dump.key in staged
        and dump.name not in report.known_damage
        and staged[dump.key].stamp.matches(dump.path)
    )
    return chosen


def _why_wrong_wiki(manifest: Manifest, wiki: str) -> str | None:
    """A small wiki may have no view in an hour, but then other dumps have some."""
    dumps = [dump for unit in manifest.views_of(wiki) for dump in unit.dumps]
    if any(dump.kept for dump in dumps) or not any(dump.filtered for dump in dumps):
        return None
    return (
        f"has no line in {counted(len(dumps), 'dump')} of page views. Under [sources] in "
        "settings.toml, set wiki to the code in its address, such as en for en.wikipedia.org."
    )


def _run(
    jobs: list[Job],
    manifest: Manifest,
    workers: Workers,
    progress: Progress,
    report: IngestReport,
    allowed_loss: float,
) -> list[Dump]:
    """Run jobs, committing each as it ends. Returns dumps that must be planned again."""
    if not jobs:
        return []
    drafts = manifest.root / DRAFTS
    drafts.mkdir(exist_ok=True)
    sizes = {job.unit_id: sum(dump.path.stat().st_size for dump in job.dumps) for job in jobs}
    running = {
        workers.executor.submit(run_job, job, drafts, workers.task_memory): job
        for job in sorted(jobs, key=lambda job: -sizes[job.unit_id])
    }
    retry: list[Dump] = []
    try:
        with progress.step("Staging dumps", sum(sizes.values())) as advance:
            for future in as_completed(running):
                job = running[future]
                try:
                    outcome = future.result()
                    lost = losses_of(job, outcome, manifest, allowed_loss, workers.task_memory)
                except Exception as error:
                    if _stops_every_job(error):
                        raise
                    report.failures[job.dumps[0].name] = _why_not_staged(error)
                else:
                    retry += accept(job, outcome, lost, manifest, report)
                advance(sizes[job.unit_id])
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


def _tell(report: IngestReport, progress: Progress) -> None:
    summary = f"Staged {counted(len(report.staged), 'dump')}; {report.unchanged:,} unchanged."
    if report.rejected_lines:
        summary += f" Rejected {counted(report.rejected_lines, 'malformed line')}: see `files`."
    progress.say(summary)
    if report.without_wiki:
        dumps = counted(report.without_wiki, "dump")
        progress.say(f"No views of the chosen wiki are in {dumps}. See wiki, under [sources].")
    for reason, count in report.skipped.items():
        progress.say(f"Skipped {counted(count, 'file')}: {reason}.")
    for note in report.notes:
        progress.say(note)
    known = [f"{name} is still damaged: {cause}." for name, cause in report.known_damage.items()]
    for lines in (known, report.failure_messages):
        for line in lines[:MAX_LISTED]:
            progress.say(line)
        if len(lines) > MAX_LISTED:
            progress.say(f"...and {len(lines) - MAX_LISTED:,} more.")
