"""Running the ingest stage on a warehouse, and reading back what it staged."""

from concurrent.futures import ThreadPoolExecutor

from wordtide.ingest.stage import ingest
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest


def ingested(folder, *paths, settings=""):
    """The run's report, and the manifest after it."""
    folder.mkdir(exist_ok=True)
    (folder / "settings.toml").write_text(settings)
    warehouse = Warehouse(folder)
    with ThreadPoolExecutor(2) as executor:
        report = ingest(warehouse, paths, Workers(executor, 2, 128 << 20), Progress(is_quiet=True))
    return report, Manifest.load(warehouse)


def tallies(manifest):
    """The lines kept, filtered and rejected of each staged dump."""
    dumps = [dump for receipt in manifest.receipts.values() for dump in receipt.dumps]
    return {dump.name: (dump.kept, dump.filtered, dump.rejected) for dump in dumps}
