"""The score stage: from staged Parquet to a checked and published database."""

from datetime import UTC, datetime

from wordtide.build import publishing, storage
from wordtide.build.all_pairs import pair_strips, refuse_oversized
from wordtide.build.inputs import key_of_inputs, read_inputs, sound_manifest
from wordtide.build.lexicon import TOP, choose_lexicon
from wordtide.build.percentiles import random_scores
from wordtide.build.ranking import rank_neighbours
from wordtide.build.tables import Scores, write_database
from wordtide.model import Model
from wordtide.sample import SAMPLE_NOTE
from wordtide.sources.catalogue import SOURCES
from wordtide.sources.source import Inputs
from wordtide.system.atomic import unique_name
from wordtide.system.progress import Progress
from wordtide.system.version import refuse_changed_code
from wordtide.system.workers import Workers
from wordtide.terms.corpora import CORPORA
from wordtide.text import counted
from wordtide.warehouse.derived import Derived, discard
from wordtide.warehouse.folder import Warehouse


def score(
    warehouse: Warehouse,
    workers: Workers,
    progress: Progress,
    is_clean: bool = False,
    accepts_loss: bool = False,
) -> str | None:
    """Build, check and publish. Returns the build's name, or None if nothing had changed."""
    with warehouse.lock():
        inputs = read_inputs(warehouse, sound_manifest(warehouse, is_clean))
        _introduce(inputs, progress)
        key = key_of_inputs(inputs)
        if not is_clean and publishing.stays(warehouse, key, progress):
            return None
        if is_clean and warehouse.derived.exists():
            discard(warehouse.derived, warehouse.scratch)
        derived = Derived.of(warehouse, workers, progress)
        scores = _score(derived, inputs)

        draft = warehouse.scratch / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{unique_name()[:4]}"
        record = write_database(derived, draft, inputs, scores) | {"key": key}
        record["method"] = storage.save(draft, warehouse.derived, scores.model, scores.terms)
        refuse_changed_code()
        publishing.publish(warehouse, derived, draft, record, inputs.manifest, accepts_loss)
    _conclude(warehouse, scores, progress)
    return draft.name


def _score(derived: Derived, inputs: Inputs) -> Scores:
    """Every call is made of steps, so what an earlier run derived is reused."""
    settings = inputs.settings
    members = {name: sorted({t.word for t in terms}) for name, terms in inputs.vocabularies.items()}
    refuse_oversized(members, 1, derived.work.scratch)

    sources = {name: source.load(derived, inputs) for name, source in SOURCES.items()}
    groups = choose_lexicon(derived, sources, inputs)
    if top := groups[0][: settings.lexicon.all_pairs]:
        members[TOP] = sorted(term.word for term in top)
    model = Model.of(sources, inputs)
    refuse_oversized(members, len(model.measures), derived.work.scratch)

    counts = model.count(derived, groups, beside=[])
    model = model.fit(derived, commonest=counts[0])
    lexicon = [model.embed(derived, group) for group in counts]

    strips = {name: pair_strips(derived, model, lexicon, words) for name, words in members.items()}
    ranked = rank_neighbours(derived, model, lexicon, strips, settings.lexicon.neighbours)
    random = random_scores(derived, model, lexicon[0], model.measures)
    return Scores(model, sum(lexicon[1:], lexicon[0]), members, strips, ranked, random)


def _introduce(inputs: Inputs, progress: Progress) -> None:
    corpus, code = inputs.manifest.fact("corpus"), inputs.language.code
    if inputs.manifest.is_sample:
        progress.say(f"These scores come from the bundled sample. {SAMPLE_NOTE}")
    if CORPORA.get(corpus, code) != code:
        progress.say(f"The {corpus} books are read as {code}, as the settings ask.")


def _conclude(warehouse: Warehouse, scores: Scores, progress: Progress) -> None:
    for name, source in scores.model.sources.items():
        if source.is_staged and (reason := source.why_absent()):
            progress.say(f"Nothing is scored from the {name}: {reason}.")
    terms, measures = len(scores.terms.words), len(scores.model.measures)
    progress.say(
        f"Published {warehouse.database}: {counted(terms, 'term')}, {counted(measures, 'measure')}."
    )
