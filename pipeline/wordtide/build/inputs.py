"""Reading what a build is made from, and telling whether any of it has changed."""

from operator import attrgetter

from wordtide.build.lexicon import read_vocabularies
from wordtide.errors import WordtideError
from wordtide.measures import MEASURES
from wordtide.settings import scoring_settings
from wordtide.sources.catalogue import SOURCES, all_signals
from wordtide.sources.language import language_of
from wordtide.sources.source import Inputs
from wordtide.system.version import PACKAGE, version_of
from wordtide.warehouse import sql
from wordtide.warehouse.derived import key_of
from wordtide.warehouse.folder import Warehouse
from wordtide.warehouse.manifest import Manifest


def sound_manifest(warehouse: Warehouse, is_thorough: bool) -> Manifest:
    manifest = Manifest.load(warehouse)
    manifest.finish_forgetting()
    if is_thorough:
        manifest.reread()
    for path in manifest.unreadable:
        raise WordtideError(
            f"{path} is damaged.\nIngest its dump again, restore the folder from a backup, "
            "or delete the folder and run `wordtide score --accept-loss`."
        )
    if not manifest.receipts:
        raise WordtideError(f"Nothing is staged in {warehouse.root}. Run `wordtide ingest` first.")
    for receipt in manifest.receipts.values():
        if not manifest.is_whole(receipt):
            name = receipt.dumps[0].name
            raise WordtideError(
                f"{manifest.parquet(receipt)}, staged from {name}, is damaged or gone.\n"
                f"Ingest the dump again, restore the file, or run `wordtide forget {name}`."
            )
    manifest.save_stamps()
    return manifest


def read_inputs(warehouse: Warehouse, manifest: Manifest) -> Inputs:
    language = language_of(warehouse.settings.sources, manifest)
    vocabularies = read_vocabularies(warehouse.vocabularies, language, warehouse.settings)
    return Inputs(manifest, warehouse.settings, language, vocabularies)


def key_of_inputs(inputs: Inputs) -> str:
    """It also changes with the code and the SQL that a build runs."""
    tally = attrgetter("name", "lines", "kept", "filtered", "rejected", "samples")
    receipts = sorted(inputs.manifest.receipts.items())
    staged = [(u.version, u.facts, u.days, list(map(tally, u.dumps))) for _, u in receipts]
    given = (
        staged,
        inputs.manifest.is_sample,
        scoring_settings(inputs.settings),
        inputs.vocabularies,
    )
    code = version_of(PACKAGE / "build" / "stage.py"), SOURCES, all_signals(), MEASURES
    return key_of(given, code, {name: sql.read(name) for name in sql.names()})
