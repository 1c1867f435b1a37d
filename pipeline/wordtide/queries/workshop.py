"""Working out what a build does not hold, in a temporary folder. The warehouse is only read."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term
from wordtide.scoring import cohort
from wordtide.scoring.cohort import BookSide, Cohort, Wanted
from wordtide.scoring.facts import read_facts
from wordtide.scoring.lexicon import Terms
from wordtide.scoring.recipe import Recipe
from wordtide.scoring.titles import article_of, chosen_title, is_plain, title_for, titles_of
from wordtide.system.progress import Progress
from wordtide.system.workers import Workers
from wordtide.warehouse import builds
from wordtide.warehouse.cluster import threads_for, working_memory
from wordtide.warehouse.derived import Derived, method_key
from wordtide.warehouse.folder import Warehouse, staged_path


class Workshop:
    def __init__(self, warehouse: Warehouse, build: Path) -> None:
        self.warehouse, self._build = warehouse, build
        self._record = builds.record_of(build)
        try:
            self.recipe = Recipe.load(build, self._record.get("format", 1))
        except (KeyError, TypeError, ValueError):
            raise self._outdated("This wordtide cannot read the build's models") from None
        self.places = {word: place for place, word in enumerate(self.recipe.words)}

    def derived_in(self, folder: Path) -> Derived:
        (scratch := folder / "scratch").mkdir()
        memory, threads = working_memory(self.warehouse), threads_for(self.warehouse)
        workers = Workers(ThreadPoolExecutor(threads), threads, memory // threads)
        resources = (workers, memory, threads, Progress(is_quiet=True))
        return Derived(folder / "derived", scratch, self.warehouse.root, *resources)

    def beyond_lexicon(self, terms: Iterable[Term]) -> dict[Term, Term]:
        """Those that are rare words, or mean another article than the lexicon has for their word.

        Each is given with its title.
        """
        basis, places = self.recipe.basis, self.places
        doubtful = [
            term
            for term in dict.fromkeys(terms)
            if term.word
            and (
                term.word not in places or (basis.views.days and (term.title or not is_plain(term)))
            )
        ]
        known = titles_of(basis.articles.titles, (term.word for term in doubtful))
        found = {}
        for term in doubtful:
            if term.word not in places:
                found[term] = replace(term, title=title_for(term, known, basis.language))
            elif title := chosen_title(term, known, basis.language):
                stored = (column[places[term.word]] for column in self._titles_and_articles)
                if {title, article_of(title, known.get(term.word, ()))}.isdisjoint(stored):
                    found[term] = replace(term, title=title)
        return found

    @cached_property
    def _titles_and_articles(self) -> list[list[str]]:
        facts = read_facts(each.views.facts for each in self.recipe.cohorts)
        return [facts[name].to_pylist() for name in ("title", "article")]

    def including(
        self, derived: Derived, terms: Iterable[Term]
    ) -> tuple[Recipe, Mapping[tuple[str, str | None], int]]:
        """The recipe with terms from `beyond_lexicon`, and their places by word and title.

        Each word has one place before any has a second.
        """
        self._check_current()
        recipe, basis = self.recipe, self.recipe.basis
        distinct = {(term.word, term.title): term for term in terms}
        rare: dict[str, Term] = {}
        for term in distinct.values():
            if term.word not in self.places:
                rare.setdefault(term.word, term)
        firsts = [rare[word] for word in sorted(rare)]
        seconds = [term for term in distinct.values() if rare.get(term.word) is not term]

        def add(terms: Terms, books: BookSide) -> Recipe:
            wanted = Wanted.of(derived, basis, terms)
            pieces = cohort.read_views(derived, basis, [wanted], [], is_kept=False)
            views = cohort.profile_views(derived, basis, wanted, pieces)
            return replace(recipe, cohorts=[*recipe.cohorts, Cohort(terms.words, books, views)])

        if firsts:
            added = Terms.of(firsts, basis.articles, basis.language)
            commonest = recipe.cohorts[0]
            recipe = add(
                added, cohort.profile_books(derived, basis, added, commonest, recipe.words)
            )
        if seconds:
            places = {word: place for place, word in enumerate(recipe.words)}
            ids = np.array([places[term.word] for term in seconds])
            added = Terms.of(seconds, basis.articles, basis.language)
            recipe = add(added, cohort.copied_books(derived, basis, recipe.cohorts, ids))
        numbered = enumerate(firsts + seconds, len(self.places))
        return recipe, {(term.word, term.title): place for place, term in numbered}

    def _check_current(self) -> None:
        """New terms are scored beside the build's own only by its own code, from its own data."""
        if self._record.get("method") != method_key():
            raise self._outdated(
                "Terms outside the lexicon are scored with the build's models, and another "
                "version of wordtide made those"
            )
        books, views = self.recipe.basis.books, self.recipe.basis.views
        served = [file for batch in views.batches() for file in batch.days_by_file]
        for file in (*books.unigrams.files, *books.bigrams.files, *served, *views.wiki.values()):
            if not staged_path(self.warehouse.root, file).exists():
                raise self._outdated(
                    f"Terms outside the lexicon are read from the staged data, and {file} has "
                    "changed since this build"
                )

    def _outdated(self, cause: str) -> WordtideError:
        command = builds.way_to_rebuild(self.warehouse, self._build)
        return WordtideError(f"{cause}. Run {command}, then ask again.")
