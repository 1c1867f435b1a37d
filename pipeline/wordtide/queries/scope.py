"""What one question draws on: the lexicon, any rarer terms that it names, and perhaps an era."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term
from wordtide.measures import BIGRAM_MEASURES, COMPOSED_MEASURES
from wordtide.queries.published import Published
from wordtide.scoring import percentiles
from wordtide.scoring.bigrams import Periods, bigram_relation
from wordtide.scoring.columns import strings
from wordtide.scoring.facts import read_facts
from wordtide.scoring.partners import Totals
from wordtide.scoring.profiles import Signals, dense_scores
from wordtide.scoring.series import Prepared
from wordtide.settings import Cooccurrence
from wordtide.text import Sql, literal
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array
from wordtide.warehouse.derived import Derived

# Over fewer, some of 50,000 unrelated words will correlate with any one at 0.8.
FEW_POINTS = 20


class Scope:
    def __init__(
        self, build: Published, terms: Iterable[Term], era: Era, measure: str | None = None
    ) -> None:
        """`measure` says that no other will be asked for, which may spare an era's fit."""
        self.build, self.era = build, era
        self.lexicon_size = len(build.workshop.places)
        self.recipe = recipe = build.workshop.recipe
        self._added: dict[Term, int] = {}
        if titled := build.workshop.beyond_lexicon(terms):
            recipe, places = build.workshop.including(self._derived, titled.values())
            self.recipe = recipe
            self._added = {term: places[own.word, own.title] for term, own in titled.items()}
        self.words = recipe.words  # a word comes again for each further article that it is given
        self.signals: Signals = recipe.rows
        self.scoring, self.periods = recipe.scoring, recipe.basis.periods
        self.counted = recipe.bigram_measures
        self._most_viewed: Signals = {}
        self._random_scores: dict[str, list[float]] = {}
        if era:
            self._enter_era(measure in (None, "relatedness") or "comovement" in str(measure))
        if measure and measure not in self.measures:
            raise WordtideError(
                f"{measure} cannot be scored within {era}. Choose from {', '.join(self.measures)}."
            )

    def _enter_era(self, with_comovement: bool) -> None:
        from wordtide.queries.era_signals import era_signals

        years = self.era.years
        found = era_signals(self.recipe, self.era, self._derived, with_comovement)
        self.signals, self._most_viewed, self.scoring = found
        self.counted = [name for name in self.counted if name == "cooccurrence" and years]
        if years:
            window = Cooccurrence((years[0], years[1] + 1), self.periods.period)
            self.periods = Periods.of(window, self.recipe.basis.books.axis)

    @property
    def measures(self) -> list[str]:
        return [m for m in self.recipe.measures if m in self.scoring.formulas or m in self.counted]

    @cached_property
    def _derived(self) -> Derived:
        self._folder = self.build.temporary_folder()
        return self.build.workshop.derived_in(self._folder.path)

    def ids(self, terms: Iterable[Term]) -> Array:
        """The places among `words` of terms that the scope was given; -1 for an empty one."""
        places, added = self.build.workshop.places, self._added
        return np.array([added[t] if t in added else places.get(t.word, -1) for t in terms], int)

    def distinct_ids(self, terms: Iterable[Term]) -> Array:
        """`ids`, in order, with each word once unless its spellings name different articles."""
        first: dict[tuple[str, str | None], int] = {}
        ids = self.ids(terms)
        for at, article in zip(ids.tolist(), self._articles(ids), strict=True):
            first.setdefault((self.words[at], article), at)
        return np.array(list(first.values()), int)

    def are_same(self, a: Array, b: Array) -> Array:
        """For each of `a` (rows) and `b`: whether they are one word, and not two articles."""
        same = self.word_ids[a][:, None] == self.word_ids[b]
        rows, columns = np.nonzero(same)
        pairs = zip(self._articles(a[rows]), self._articles(b[columns]), strict=True)
        same[rows, columns] = [one == other or not (one and other) for one, other in pairs]
        return same

    @cached_property
    def word_ids(self) -> Array:
        """For each term, the first place that its word has."""
        return self.book_facts["word"].combine_chunks().dictionary_encode().indices.to_numpy()

    def _articles(self, ids: Array) -> list[str | None]:
        """Those that have views."""
        facts = self.view_facts.select(["article", "has_views"]).take(ids)
        return pc.if_else(facts["has_views"], facts["article"], None).to_pylist()

    @cached_property
    def book_facts(self) -> pa.Table:
        return read_facts(cohort.books.facts for cohort in self.recipe.cohorts)

    @cached_property
    def view_facts(self) -> pa.Table:
        return read_facts(cohort.views.facts for cohort in self.recipe.cohorts)

    @property
    def caution(self) -> str | None:
        """What to say of an era that holds few points."""
        units = {"book_series": "loaded years", "view_series": "usable days"}
        for name, signal in self.signals.items():
            if isinstance(signal, Prepared) and len(signal.series.points) < FEW_POINTS:
                count = f"{len(signal.series.points)} {units[name]}"
                return f"{self.era} holds only {count}, so close scores are mostly chance"
        return None

    def composed(self, measure: str) -> Array:
        """Which terms' scores under this measure come from their words."""
        return self.book_facts["is_composed"].to_numpy() & (
            measure in COMPOSED_MEASURES and not self.era
        )

    def table(self, name: str, table: pa.Table) -> Sql:
        """An Arrow table as a relation. It stands until the name is used again."""
        self.build.connection.register(f"given_{name}", table)
        return Sql(f"given_{name}")

    def cooccurrences(self, words: Sequence[str], periods: Periods | None = None) -> Sql:
        """A relation that holds at least the co-occurrences of these words with any other."""
        sides, periods = [cohort.books for cohort in self.recipe.cohorts], periods or self.periods
        if periods == self.recipe.basis.periods:
            return sql.parquet(side.cooccurrences for side in sides)
        bigrams = sql.nested(
            "queries/bigrams_of",
            bigrams=bigram_relation([file for side in sides for file in side.bigrams]),
            words=self.table("words", pa.table({"word": strings(words)})),
        )
        return periods.cooccurrences(bigrams)

    def totals(self, periods: Periods | None = None) -> Totals:
        return Totals(len((periods or self.periods).periods), self.recipe.totals.all_matches)

    def counted_scores(
        self, measure: str, a: Array, b: Array, periods: Periods | None = None
    ) -> tuple[Array, Array]:
        """A bigram measure for each a[i] and b[i], and how often the two stood side by side."""
        words = self.book_facts["word"]
        pairs = {"position": np.arange(len(a)), "word_a": words.take(a), "word_b": words.take(b)}
        scored = self.totals(periods).scored_pairs(
            self.table("pairs", pa.table(pairs)),
            self.table("book_terms", self.book_facts[: self.word_ids.max(initial=-1) + 1]),
            self.cooccurrences(words.take(np.unique(a)).to_pylist(), periods),
        )
        columns = f"coalesce({measure}::float, 'nan') as score, coalesce(together_count, 0)"
        found = self.build.connection.sql(f"select {columns} from {scored} order by position")
        scores, counts = found.fetchnumpy().values()
        return np.asarray(scores), np.asarray(counts)

    def grid(self, measure: str, a: Array, b: Array) -> tuple[Array, Array]:
        """The scores of each term of `a` (rows) with each of `b`, and what breaks their ties."""
        if measure not in BIGRAM_MEASURES:
            scores = dense_scores(self.signals, self.scoring.only([measure]), a, b)[measure]
            return scores, np.zeros(scores.shape, np.int8)
        scores, counts = self.counted_scores(measure, np.repeat(a, len(b)), np.tile(b, len(a)))
        ties = counts if measure == "cooccurrence" else np.zeros_like(counts)
        return scores.reshape(len(a), len(b)), ties.reshape(len(a), len(b))

    def random_scores(self, measure: str) -> list[float]:
        """Kept once found: in an era they cost half a million pairs."""
        if measure not in self._random_scores:
            self._random_scores[measure] = self._find_random_scores(measure)
        return self._random_scores[measure]

    def _find_random_scores(self, measure: str) -> list[float]:
        if measure not in self.measures:
            return []
        if not self.era:
            query = f"select random_scores from measures where measure = {literal(measure)}"
            return self.build.row(query)["random_scores"]
        ids = np.arange(len(self.recipe.cohorts[0].words))
        if measure in BIGRAM_MEASURES:
            a, b = percentiles.random_pairs(ids)
            return percentiles.quantiles(self.counted_scores(measure, a, b)[0]).tolist()
        scoring, signals = self.scoring.only([measure]), self.signals
        if self._most_viewed.keys() >= set(scoring.signals):
            signals, ids = self._most_viewed, np.arange(len(self.recipe.most_viewed))
        elif "view_series" in scoring.signals:
            ids = ids[self.recipe.cohorts[0].rows["view_counts"].has]
        return percentiles.random_pair_quantiles(signals, scoring, ids).tolist()
