"""What one question draws on: the lexicon, any rarer terms that it names, and perhaps an era.

What the build does not hold is worked out in a temporary folder. The warehouse is only read.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordtide.build import storage
from wordtide.embedded import EmbeddedTerms
from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.model import Model
from wordtide.queries.published import Published
from wordtide.sources.pageviews.views import Views
from wordtide.system.progress import Progress
from wordtide.terms.term import Term
from wordtide.warehouse import builds, sql
from wordtide.warehouse.arrays import Array
from wordtide.warehouse.columns import strings
from wordtide.warehouse.derived import Derived
from wordtide.warehouse.folder import staged_path
from wordtide.warehouse.resources import thread_workers, threads_for, working_memory

# Over fewer, some of 50,000 unrelated words will correlate with any one at 0.8.
FEW_POINTS = 20


class _Loaded(NamedTuple):
    model: Model
    lexicon: EmbeddedTerms
    staged: list[Path]
    places: dict[str, int]
    connection: sql.Connection  # with today's macros, whatever the build's own are


class Scope:
    def __init__(
        self,
        build: Published,
        terms: Iterable[Term] = (),
        era: Era = Era(),
        measure: str | None = None,
    ) -> None:
        """`measure` says that no other will be asked for, which may spare an era's fit."""
        self.build, self.era = build, era
        build.loaded = build.loaded or self._load()
        self.model, self.terms, self._staged, self.places, self.connection = _Loaded(*build.loaded)
        self._added = self._add([term for term in dict.fromkeys(terms) if term.word])
        self.left_out: list[str] = []  # the measures that the era lacks
        if era:
            built, self.model = self.model.measures, self.model.within(self.derived, era, measure)
            self.terms = self.model.embed(self.derived, self.terms.counts)
            self.left_out = [] if measure else [m for m in built if m not in self.model.measures]

    def _load(self) -> _Loaded:
        try:
            model, lexicon, staged = storage.load(
                self.build.folder, self.build.about["format_version"]
            )
        except (FileNotFoundError, LookupError, ValueError, msgspec.MsgspecError):
            raise self._outdated("This wordtide cannot read the build's models") from None
        places = {word: place for place, word in enumerate(lexicon.words)}
        memory, threads = working_memory(self.build.warehouse), threads_for(self.build.warehouse)
        return _Loaded(model, lexicon, staged, places, sql.connect(memory, threads, ""))

    @cached_property
    def derived(self) -> Derived:
        warehouse, self._folder = self.build.warehouse, self.build.temporary_folder()
        workers = thread_workers(warehouse)
        return Derived.of(warehouse, workers, Progress(is_quiet=True), self._folder.path)

    def _add(self, terms: list[Term]) -> dict[Term, int]:
        """Embed the rare words, and those that mean another article than the lexicon has.

        Returns their places. Each word has one place before any has a second.
        """
        model, titles = self.model, dict[Term, str]()
        for name, source in model.sources.items():
            titles |= source.titles(terms, self.places, self.terms.counts[name])
        beyond = [term for term in terms if term in titles or term.word not in self.places]
        if not beyond:
            return {}
        self._check_current()
        distinct = {(t.word, titles.get(t)): replace(t, title=titles.get(t)) for t in beyond}
        rare = {t.word: t for t in reversed(distinct.values()) if t.word not in self.places}
        firsts = [rare[word] for word in sorted(rare)]
        seconds = [term for term in distinct.values() if rare.get(term.word) is not term]
        if firsts:
            (counts,) = model.count(self.derived, [firsts], self.terms.words)
            self.terms += model.embed(self.derived, counts)
        if seconds:
            by_title = (source for source in model.sources.values() if source.is_by_title)
            counts = {s.name: s.count(self.derived, [seconds], [])[0] for s in by_title}
            self.terms = self.terms.with_titles(model.embed(self.derived, counts))
        places = {(t.word, t.title): at for at, t in enumerate(firsts + seconds, len(self.places))}
        return {term: places[term.word, titles.get(term)] for term in beyond}

    def _check_current(self) -> None:
        """New terms are scored beside the build's own only by its own code, from its own data."""
        if self.build.record.get("method") != storage.method_key():
            raise self._outdated(
                "Terms outside the lexicon are scored with the build's models, and another "
                "version of wordtide made those"
            )
        for file in self._staged:
            if not staged_path(self.build.warehouse.root, file).exists():
                raise self._outdated(
                    f"Terms outside the lexicon are read from the staged data, and {file} has "
                    "changed since this build"
                )

    def _outdated(self, cause: str) -> WordtideError:
        command = builds.way_to_rebuild(self.build.warehouse, self.build.folder)
        return WordtideError(f"{cause}. Run {command}, then ask again.")

    @cached_property
    def words(self) -> pa.Array:
        """A word comes again for each further article that it is given."""
        return strings(self.terms.words)

    def ids(self, terms: Iterable[Term]) -> Array:
        """The places among `words` of terms that the scope was given; -1 for an empty one."""
        places, added = self.places, self._added
        return np.array([added[t] if t in added else places.get(t.word, -1) for t in terms], int)

    def distinct_ids(self, terms: Sequence[Term]) -> Array:
        """`ids`, in order, with each word once unless its spellings name different articles.

        No terms stand for the whole lexicon.
        """
        if not terms:
            return np.arange(len(self.places))
        first: dict[tuple[str, str | None], int] = {}
        ids = self.ids(terms)
        for at, article in zip(ids.tolist(), self.articles(ids), strict=True):
            first.setdefault((self.terms.words[at], article), at)
        return np.array(list(first.values()), int)

    def articles(self, ids: Array) -> list[str | None]:
        """Those that have views."""
        facts = self.terms.counts[Views.name].facts.select(["article", "has_views"]).take(ids)
        return pc.if_else(facts["has_views"], facts["article"], None).to_pylist()

    @property
    def caution(self) -> str | None:
        """What to say of an era that holds few points."""
        for timeline in self.model.timelines.values() if self.era else ():
            if (count := len(timeline.used_points)) < FEW_POINTS:
                few = f"{count} {timeline.noun}"
                return f"{self.era} holds only {few}, so close scores are mostly chance"
        return None
