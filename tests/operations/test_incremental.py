"""What each event redoes, and that the result always equals a clean build."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from tests.dumps import DAYS, TOTAL, YEARS, write_totals
from tests.operations import world
from tests.operations.world import SETTINGS, clean_tables, query, rebuild, tables
from wordtide.errors import WordtideError
from wordtide.ingest import stage as ingest
from wordtide.ingest.replacing import ANY_LOSS
from wordtide.sources.pageviews import batches
from wordtide.system import version
from wordtide.warehouse import sql
from wordtide.warehouse.derived import Work
from wordtide.warehouse.sql import INTERNAL

BOOK_STEPS = {"shard_words", "yearly_counts", "bigrams", "context_fit", "refinement_fit", "books"}
VIEW_STEPS = {"batch_titles", "extract", "daily_counts", "views"}


class Redone:
    """What a run of ingest and score does."""

    def __init__(self, root):
        self.dumps, self.staged = [], set()
        before = {path: path.stat().st_ino for path in root.glob("derived/*")}
        with pytest.MonkeyPatch.context() as patch:
            _spy(patch, ingest, "run_job", lambda job, *_: self.dumps.extend(job.dumps))
            _spy(patch, Work, "locate", lambda _, file: file.is_absolute() or self.staged.add(file))
            self.build = rebuild(root)
        made = [path for path in root.glob("derived/*") if before.get(path) != path.stat().st_ino]
        self.steps = Counter(path.name.split("-")[0] for path in made)


def _spy(patch, owner, name, watch):
    real = getattr(owner, name)
    patch.setattr(owner, name, lambda *arguments: (watch(*arguments), real(*arguments))[1])


def test_a_first_build_takes_the_steps_that_these_tests_watch(original):
    steps = {path.name.split("-")[0] for path in original.glob("derived/*")}
    assert steps >= {*BOOK_STEPS, *VIEW_STEPS, "search", "view_facts", "ranked", "comovement_fit"}


def test_with_nothing_changed_nothing_is_done(built):
    before = world.published(built)
    (built / "settings.toml").write_text(f"# A note\n{SETTINGS}[resources]\nworkers = 1")
    redone = Redone(built)
    assert not any(vars(redone).values())
    assert world.published(built) == before


def test_a_new_day_reads_only_its_file_and_leaves_the_books_alone(twice_built):
    day = world.write_new_day(twice_built / "dumps", 1)
    redone = Redone(twice_built)
    assert [dump.path for dump in redone.dumps] == [day]
    assert {file.parent.name for file in redone.staged} == {day.stem}
    assert not redone.steps.keys() & BOOK_STEPS
    assert redone.steps["comovement_fit"] == 1  # of the views
    # relatedness, comovement_views, and the three kinds of TWSR that use views
    assert (redone.steps["from_searches"], redone.steps["ranked"]) == (5, 0)
    assert tables(twice_built) == clean_tables(twice_built)


def test_a_new_vocabulary_reads_no_dump_and_fits_nothing(built):
    pairs = "from pair_scores where vocabulary = 'top' order by all"
    before = query(built, pairs)
    (built / "vocabularies" / "mine.txt").write_text("gold\ntin\n")
    redone = Redone(built)
    assert not redone.dumps
    assert not redone.steps.keys() & {"comovement_fit", "context_fit", "refinement_fit"}
    assert redone.steps["strip"] == 1  # the new vocabulary's
    assert query(built, pairs) == before
    assert query(built, "select count(*) from word_days where word = 'tin'") == [(31,)]


def test_a_replaced_shard_replaces_its_rows_and_leaves_the_views_alone(built):
    pairs = "select first_word, second_word from bigrams"
    assert ("gold", "silver") in query(built, pairs)
    world.write_ngrams(built / "dumps", {"cat gold": {1950: 7}}, n=2, shards=2)
    world.run_ingest(built, allowed_loss=ANY_LOSS)
    redone = Redone(built)
    assert not redone.steps.keys() & {*VIEW_STEPS, "shard_words"}
    assert not redone.steps["view_facts"]
    assert query(built, pairs) == [("cat", "gold")]


def test_forgetting_a_day_gives_the_build_that_never_had_it(twice_built, original_tables):
    world.write_new_day(twice_built / "dumps").unlink()
    world.run_forget(twice_built, DAYS[31])
    assert not Redone(twice_built).steps.keys() & BOOK_STEPS
    assert tables(twice_built) == original_tables


def test_a_changed_setting_redoes_only_what_depends_on_it(built):
    (built / "settings.toml").write_text(f"{SETTINGS}[cooccurrence]\nperiod = 10")
    redone = Redone(built)
    assert not redone.staged
    assert not redone.steps.keys() & {*BOOK_STEPS, *VIEW_STEPS, "search"}
    assert redone.steps["ranked"] and not redone.steps["from_searches"]
    assert query(built, f"select max(periods_together) from {INTERNAL}.cooccurrences") == [(10,)]


def test_a_changed_step_in_sql_redoes_only_what_depends_on_it(built, sql_folder):
    file = sql_folder / "derive" / "cooccurrences.sql"
    file.write_text(f"{file.read_text()} limit 1")
    redone = Redone(built)
    assert not redone.steps.keys() & {*BOOK_STEPS, *VIEW_STEPS, "search"}
    assert query(built, f"select count(*) from {INTERNAL}.cooccurrences") == [(1,)]


def test_a_changed_view_in_sql_derives_nothing(built, sql_folder):
    file = sql_folder / "views" / "bigrams.sql"
    file.write_text(f"{file.read_text()} limit 1")
    redone = Redone(built)
    assert redone.steps == {}
    assert query(built, "select count(*) from bigrams") == [(1,)]


SETTING_CHOICES = [
    ["[lexicon]\nsize = 9\nneighbours = 3", "[lexicon]\nsize = 6\nall_pairs = 4", ""],
    ["", "[series]\nyears = [1920, 1980]", "[series]\ndays = [2021-01-10, 2021-02-02]"],
    ["", "[twsr]\np = 2", "[twsr]\nbooks_weight = 1", '[twsr]\nmetric = "cosine"'],
    ["", "[cooccurrence]\nperiod = 7"],
    ["", "", '[score]\nmeasures = ["twsr", "cooccurrence"]'],
]


class Events:
    """Each leaves in dumps/ just what should be staged, for a clean build to start from."""

    def __init__(self, root, rng, sql_folder):
        self.root, self.dumps, self.rng, self.sql = root, root / "dumps", rng, sql_folder

    def write_day(self):
        world.write_new_day(self.dumps, self.rng.choice([0, 1, 2, 30]), self.rng.randrange(99))

    def write_hours(self):
        world.write_hours(self.dumps, "2020-12-31", self.rng.sample(range(24), 18))

    def replace_dump(self):
        write = self.rng.choice([world.write_unigrams, world.write_month])
        write(self.dumps, seed=self.rng.randrange(99))

    def write_bigrams(self):
        world.write_bigrams(self.dumps, self.rng.randrange(2), self.rng.randrange(99))
        world.run_ingest(self.root, allowed_loss=ANY_LOSS)  # it may have fewer years

    def replace_totals(self):
        write_totals(self.dumps, dict.fromkeys(YEARS[self.rng.randrange(9) :], TOTAL))

    def forget(self):
        world.run_ingest(self.root)
        receipts = sorted(world.manifest_of(self.root).receipts.items())
        if len(receipts) > 1:
            _, receipt = self.rng.choice(receipts)
            world.run_forget(self.root, self.rng.choice(receipt.dumps).name, is_confirmed=True)
            for dump in receipt.dumps:
                (self.dumps / dump.name).unlink()

    def write_vocabulary(self):
        terms = [*world.RARE, "gold", "cat", "wind", "gold silver", "unheard", "dog\tHorse"]
        chosen = self.rng.sample(terms, self.rng.randint(1, 4))
        (self.root / "vocabularies" / f"{self.rng.choice('ab')}.txt").write_text("\n".join(chosen))

    def remove_vocabulary(self):
        (self.root / "vocabularies" / f"{self.rng.choice('ab')}.txt").unlink(missing_ok=True)

    def change_settings(self):
        (self.root / "settings.toml").write_text("\n".join(map(self.rng.choice, SETTING_CHOICES)))

    def change_sql(self):
        name = self.rng.choice(["derive/cooccurrences", "derive/bigrams", "views/bigrams"])
        text = (sql.PACKAGE.parents[1] / "sql" / f"{name}.sql").read_text()
        (self.sql / f"{name}.sql").write_text(text + self.rng.choice(["", " limit 500"]))
        sql.read.cache_clear()

    def damage_derived(self):
        files = [path for path in sorted(self.root.glob("derived/*/*")) if path.is_file()]
        world.cut_short(self.rng.choice(files))

    def roll_back_then_change(self):
        with suppress(WordtideError):
            world.run_rollback(self.root)
        world.write_month(self.dumps, seed=self.rng.randrange(100, 10**6))


def outcome(build, root):
    """The tables, or the refusal of settings that ask for a measure whose data were forgotten."""
    try:
        return build(root)
    except WordtideError as error:
        if "score.measures asks for" not in str(error):
            raise
        return str(error)


EVENTS = [name for name in vars(Events) if not name.startswith("_")]


@pytest.mark.parametrize(
    ("seed", "builds"), [(0, 3), *(pytest.param(s, 6, marks=pytest.mark.long) for s in range(1, 9))]
)
def test_any_sequence_of_events_ends_as_a_clean_build_would(built, sql_folder, seed, builds):
    rng = random.Random(seed)
    events, history = Events(built, rng, sql_folder), []
    for number in range(1, builds + 1):
        for name in rng.sample(EVENTS, rng.randint(1, 4)):
            getattr(events, name)()
            history.append(name)
        result = outcome(lambda root: (rebuild(root), tables(root))[1], built)
        if seed or number == builds:
            assert result == outcome(clean_tables, built), history


def test_merging_what_was_read_of_the_views_loses_none_of_it(built, monkeypatch):
    monkeypatch.setattr(batches, "MAX_EXTRACTS", 1)
    (built / "vocabularies" / "new.txt").write_text("zebra\n")
    rebuild(built)
    (built / "vocabularies" / "new.txt").rename(built / "vocabularies" / "renamed.txt")
    assert Redone(built).staged == set()
    assert tables(built) == clean_tables(built)


def test_code_that_changes_during_a_run_leaves_nothing_behind(built, monkeypatch):
    before = world.published(built), set(built.glob("derived/*"))
    (built / "vocabularies" / "new.txt").write_text("zebra\n")
    monkeypatch.setattr(version, "_STARTED", 0)
    with pytest.raises(WordtideError, match="changed while it ran"):
        rebuild(built)
    assert (world.published(built), set(built.glob("derived/*"))) == before
