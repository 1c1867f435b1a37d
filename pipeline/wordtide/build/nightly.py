"""The whole job, for a scheduler: download, ingest, score."""

from wordtide.build.stage import score
from wordtide.ingest.stage import ingest
from wordtide.system.progress import Progress
from wordtide.warehouse.cluster import open_workers
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.runs import Run, recorded


def nightly(warehouse: Warehouse, progress: Progress, scheduler: str | None = None) -> Run:
    """Files that fail are noted in the result, and the others are published without them."""
    with (
        recorded(warehouse, "nightly", progress) as run,
        open_workers(warehouse, scheduler) as workers,
    ):
        if warehouse.settings.download.views_from:
            from wordtide.ingest.download import download_new_days

            run.failures += download_new_days(warehouse, workers, progress)
        run.failures += ingest(warehouse, [], workers, progress).failure_messages
        run.published = score(warehouse, workers, progress)
    return run
