"""The score stage: from staged Parquet to a checked and published database."""

from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wordtide import sample
from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term
from wordtide.scoring.lexicon import read_vocabularies
from wordtide.settings import scoring_settings
from wordtide.sources.language import language_of
from wordtide.system.atomic import unique_name
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.terms.corpora import CORPORA
from wordtide.text import Sql, counted, literal
from wordtide.warehouse import builds, database, sql
from wordtide.warehouse.cluster import threads_for, working_memory
from wordtide.warehouse.derived import Derived, Work, discard, key_of, method_key
from wordtide.warehouse.folder import DATABASE, FORMAT_VERSION, Warehouse
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.rescue import is_open_for_writing, rescue_if_changed
from wordtide.warehouse.stamps import is_intact

if TYPE_CHECKING:
    from wordtide.scoring.contents import Contents

# A build's list of dumps. The next build is compared with this, not with the database, which a
# client that opened it for writing would keep locked.
FILES = "files.parquet"


def score(
    warehouse: Warehouse,
    workers: Workers,
    progress: Progress,
    is_clean: bool = False,
    accepts_loss: bool = False,
) -> str | None:
    """Build, check and publish. Returns the build's name, or None if nothing had changed."""
    with warehouse.lock():
        manifest = _sound_manifest(warehouse, is_clean)
        if manifest.is_sample:
            progress.say(f"These scores come from the bundled sample. {sample.DESCRIPTION}")
        language = language_of(warehouse.settings.sources, manifest)
        if CORPORA.get(corpus := manifest.fact("corpus"), language.code) != language.code:
            progress.say(f"The {corpus} books are read as {language.code}, as the settings ask.")
        vocabularies = read_vocabularies(warehouse.vocabularies, language)
        key = inputs_key(warehouse, manifest, vocabularies)
        current = None if is_clean else _whole_build(warehouse, progress)
        if current and _stays(warehouse, current, key, progress):
            return None
        if is_clean and warehouse.derived.exists():
            discard(warehouse.derived, warehouse.scratch)

        from wordtide.scoring.contents import derive_contents

        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{unique_name()[:4]}"
        resources = (workers, working_memory(warehouse), threads_for(warehouse), progress)
        derived = Derived(warehouse.derived, warehouse.scratch, warehouse.root, *resources)
        contents = derive_contents(
            derived, manifest, warehouse.settings, language, vocabularies, name
        )

        draft = warehouse.scratch / name
        work = Work(draft, warehouse.scratch, warehouse.root, derived.memory, derived.threads)
        record = _write(work, contents, progress)
        if not accepts_loss:
            _refuse_loss(work, builds.last_published(warehouse), manifest)
        with progress.step("Publishing"):
            contents.recipe.save(draft, warehouse.derived)
            used = sorted(folder.name for folder in derived.used)
            staged = [unit.version for unit in manifest.units.values()]
            record |= {"key": key, "derived": used, "staged": staged}
            builds.publish(warehouse, draft, record, progress)
            _prune(warehouse, used, progress)
            manifest.in_use = builds.staged_in_use(warehouse)
            for unit in manifest.units.values():
                manifest.drop_replaced(unit)
    _tell(warehouse, contents, progress)
    return name


def _sound_manifest(warehouse: Warehouse, is_thorough: bool) -> Manifest:
    manifest = Manifest.load(warehouse)
    manifest.finish_forgetting()
    if is_thorough:
        manifest.reread()
    for receipt in manifest.unreadable:
        raise WordtideError(
            f"{receipt} is damaged.\nIngest its dump again, restore the folder from a backup, "
            "or delete the folder and run `wordtide score --accept-loss`."
        )
    if not manifest.units:
        raise WordtideError(f"Nothing is staged in {warehouse.root}. Run `wordtide ingest` first.")
    for unit in manifest.units.values():
        if not manifest.is_whole(unit):
            name = unit.dumps[0].name
            raise WordtideError(
                f"{manifest.parquet(unit)}, staged from {name}, is damaged or gone.\n"
                f"Ingest the dump again, restore the file, or run `wordtide forget {name}`."
            )
    manifest.save_stamps()
    return manifest


def inputs_key(warehouse: Warehouse, manifest: Manifest, terms: dict[str, list[Term]]) -> str:
    tally = attrgetter("name", "lines", "kept", "filtered", "rejected", "samples")
    staged = [
        (u.version, u.facts, u.days, list(map(tally, u.dumps)))
        for _, u in sorted(manifest.units.items())
    ]
    queries = {name: sql.source(name) for name in sql.names()}
    return key_of(staged, manifest.is_sample, scoring_settings(warehouse.settings), terms, queries)


def _whole_build(warehouse: Warehouse, progress: Progress) -> Path | None:
    build = builds.last_published(warehouse)
    if build and not builds.is_whole(build):
        progress.say(f"The build in {build} is damaged or was written to, so it is replaced.")
        return None
    return build


def _stays(warehouse: Warehouse, current: Path, key: str, progress: Progress) -> bool:
    """Whether the published build serves these inputs. Tidies up after a crash or a copy."""
    record = builds.record_of(current)
    builds.mend_link(warehouse, current, progress)
    if key == record["key"]:
        _prune(warehouse, record["derived"], progress)
        progress.say("Nothing has changed, so there is nothing to publish.")
    elif key == builds.held_key(warehouse, current):
        progress.say("The rollback holds until the inputs change, or `wordtide score --clean`.")
    else:
        return False
    return True


def _prune(warehouse: Warehouse, used: list[str], progress: Progress) -> None:
    for build in builds.stale_builds(warehouse):
        if not is_open_for_writing(build / DATABASE):
            rescue_if_changed(warehouse, build / DATABASE, progress)
            discard(build, warehouse.scratch)
    for folder in set(warehouse.derived.glob("*")) - {warehouse.derived / name for name in used}:
        discard(folder, warehouse.scratch)


def _write(work: Work, contents: "Contents", progress: Progress) -> dict[str, Any]:
    """Write and check the database. Returns its record."""
    work.out.mkdir()
    file = work.out / DATABASE
    with database.created(work, file) as connection:
        with progress.step("Writing the database", len(contents.tables)) as advance:
            database.define_all(connection, contents.definitions[0], contents.values)
            database.load_tables(connection, file, contents.tables, advance)
            database.define_all(connection, contents.definitions[1], contents.values)
            connection.execute("checkpoint")
        with progress.step("Checking"):
            database.run_checks(connection, contents.values)
        sql.copy_to(connection, sql.filled("queries/built_files"), work.out / FILES)
        (dates,) = connection.sql(sql.filled("queries/build_dates")).to_arrow_table().to_pylist()
    return {"format": FORMAT_VERSION, "method": method_key(), "dates": dates}


def _refuse_loss(work: Work, earlier: Path | None, manifest: Manifest) -> None:
    if not earlier or not is_intact(earlier, FILES):
        return
    lists = {"earlier": sql.parquet([earlier / FILES]), "draft": sql.parquet([work.out / FILES])}
    with work.connect() as connection:
        forgotten = Sql(f"{literal(manifest.forgotten)}::varchar[]")
        lost = database.failures_of(connection, "queries/lost_files", forgotten=forgotten, **lists)
        if lost:
            raise WordtideError(
                f"The new build has lost the data of {lost}, so it is not published.\n"
                "Ingest sound copies, or accept the loss with `wordtide score --accept-loss`."
            )


def _tell(warehouse: Warehouse, contents: "Contents", progress: Progress) -> None:
    recipe = contents.recipe
    books, views = recipe.basis.books, recipe.basis.views
    for is_loaded, measure in ((books.is_loaded, "twsr_books"), (views.days, "twsr_views")):
        if is_loaded and (reason := contents.impossible.get(measure)):
            progress.say(f"Nothing is scored from the {measure.removeprefix('twsr_')}: {reason}.")
    terms, measures = counted(len(recipe.words), "term"), counted(len(recipe.measures), "measure")
    progress.say(f"Published {warehouse.database}: {terms}, {measures}.")
