"""Whether a new build is needed, putting it in place, and tidying up after it."""

from pathlib import Path
from typing import Any

from wordtide.errors import WordtideError
from wordtide.system.progress import Progress
from wordtide.warehouse import builds
from wordtide.warehouse.database import examples
from wordtide.warehouse.derived import Derived, discard
from wordtide.warehouse.folder import DATABASE, Warehouse
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.rescue import is_open_for_writing, rescue_if_changed
from wordtide.warehouse.sql import Query
from wordtide.warehouse.stamps import is_intact

# A build's list of dumps. The next build is compared with this, not with the database, which a
# client that opened it for writing would keep locked.
FILES = "files.parquet"


def stays(warehouse: Warehouse, key: str, progress: Progress) -> bool:
    """Whether the published build serves these inputs. Tidies up after a crash or a copy."""
    if not (build := builds.last_published(warehouse)):
        return False
    if not builds.is_whole(build):
        progress.say(f"The build in {build} is damaged or was written to, so it is replaced.")
        return False
    record = builds.record_of(build)
    builds.mend_link(warehouse, build, progress)
    if key == record["key"]:
        _prune(warehouse, record["derived"], progress)
        progress.say("Nothing has changed, so there is nothing to publish.")
    elif key == builds.held_key(warehouse, build):
        progress.say("The rollback holds until the inputs change, or `wordtide score --clean`.")
    else:
        return False
    return True


def publish(
    warehouse: Warehouse,
    derived: Derived,
    draft: Path,
    record: dict[str, Any],
    manifest: Manifest,
    accepts_loss: bool,
) -> None:
    earlier = builds.last_published(warehouse)
    if earlier and not accepts_loss and is_intact(earlier, FILES):
        lists = {"earlier": earlier / FILES, "draft": draft / FILES}
        with derived.work.run(
            Query("queries/lost_files", forgotten=manifest.forgotten, **lists)
        ) as rows:
            if lost := examples(rows):
                raise WordtideError(
                    f"The new build has lost the data of {lost}, so it is not published.\n"
                    "Ingest sound copies, or accept the loss with `wordtide score --accept-loss`."
                )
    with derived.progress.step("Publishing"):
        used = sorted(folder.name for folder in derived.used)
        record |= {
            "derived": used,
            "staged": [receipt.version for receipt in manifest.receipts.values()],
        }
        builds.publish(warehouse, draft, record, derived.progress)
        _prune(warehouse, used, derived.progress)
        manifest.in_use = builds.staged_in_use(warehouse)
        for receipt in manifest.receipts.values():
            manifest.drop_replaced(receipt)


def _prune(warehouse: Warehouse, used: list[str], progress: Progress) -> None:
    for build in builds.stale_builds(warehouse):
        if not is_open_for_writing(build / DATABASE):
            rescue_if_changed(warehouse, build / DATABASE, progress)
            discard(build, warehouse.scratch)
    for folder in set(warehouse.derived.glob("*")) - {warehouse.derived / name for name in used}:
        discard(folder, warehouse.scratch)
