"""From the staged data and the vocabularies to a recipe: the lexicon, its vectors and formulas."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from wordtide.errors import WordtideError
from wordtide.inputs.vocabulary import Term
from wordtide.kernels.metrics import Metric
from wordtide.measures import MEASURES
from wordtide.scoring import cohort, embeddings
from wordtide.scoring.articles import articles_of
from wordtide.scoring.bigrams import Periods
from wordtide.scoring.books import commonest_words
from wordtide.scoring.cohort import Basis, Cohort, Wanted
from wordtide.scoring.facts import why_no_books, why_no_views
from wordtide.scoring.folding import with_folded
from wordtide.scoring.formulas import EMBEDDINGS, Scoring, embedding_formulas, twsr_formulas
from wordtide.scoring.lexicon import Terms, article_terms, split_lexicon
from wordtide.scoring.partners import NO_PERIODS
from wordtide.scoring.recipe import Recipe
from wordtide.scoring.sources import Books, Views
from wordtide.settings import Settings
from wordtide.terms.words import Language
from wordtide.warehouse.arrays import Rows
from wordtide.warehouse.derived import Derived

# The signals that each measure uses. Books and context are refined together.
_SIGNALS = {
    "relatedness": EMBEDDINGS,
    "comovement_books": ("books", "context"),
    "comovement_views": ("views",),
    "context": ("books", "context"),
}


def why_not(books: Books, views: Views, periods: Periods, has_senses: bool) -> dict[str, str]:
    """For each measure that the loaded data do not allow, the reason."""
    no_books, no_views = why_no_books(books), why_no_views(views)
    no_words = None if books.unigrams.files else books.unigrams.shortfall()
    no_bigrams = None if books.bigrams.files else books.bigrams.shortfall()
    no_periods = None if periods.periods else NO_PERIODS
    no_counts = no_bigrams or no_words or (None if books.axis.years else no_books)
    no_senses = None if has_senses else "no page dump is loaded, and no vocabulary lists senses"
    reasons = {
        "comovement_books": no_books or no_words,
        "comovement_views": no_views,
        "context": no_bigrams or no_words,
        "twsr_books": no_books,
        "twsr_views": no_views,
        "twsr_mean": no_books or no_views,
        "twsr": no_books or no_views,
        "twsr_senses": no_views or no_senses,
        "cooccurrence": no_bigrams or no_periods,
        **dict.fromkeys(("jaccard", "dice", "overlap", "pmi"), no_counts),
    }
    if reasons["comovement_books"] and reasons["context"] and no_views:
        reasons["relatedness"] = f"{reasons['comovement_books']}, and {no_views}"
    return {measure: reason for measure, reason in reasons.items() if reason}


def choose_basis(
    derived: Derived,
    books: Books,
    views: Views,
    settings: Settings,
    named: Mapping[str, Term],
    check_room: Callable[[int], None],
) -> tuple[Basis, list[str], dict[str, str]]:
    """The basis before any fit, the measures to build, and why the others cannot be.

    `check_room` gets the number of measures before any data are read.
    """
    periods = Periods.of(settings.cooccurrence, books.axis)
    has_senses = "page" in views.wiki or any(term.senses for term in named.values())
    impossible = why_not(books, views, periods, has_senses)
    for measure in settings.score.measures or ():
        if measure in impossible:
            raise WordtideError(
                f"score.measures asks for {measure}, but {impossible[measure]}. "
                "Ingest what it needs, or take it out of settings.toml."
            )
    measures = [m for m in settings.score.measures or MEASURES if m not in impossible]
    check_room(len(measures))
    # Both series are always prepared: `pair` gives their distances, and says which are flat.
    wanted = {"book_series", "view_series", *(s for m in measures for s in _SIGNALS.get(m, ()))}
    wanted |= {"sense_series"} if "twsr_senses" in measures else set()
    providers = {
        "book_series": "twsr_books",
        "view_series": "twsr_views",
        "sense_series": "twsr_senses",
        "books": "comovement_books",
        "context": "context",
        "views": "comovement_views",
    }
    signals = [s for s, measure in providers.items() if s in wanted and measure not in impossible]
    metric = Metric(settings.twsr.metric, settings.twsr.p, settings.twsr.band)
    language, size = Language(books.language, views.wiki_code), settings.lexicon.size
    articles = articles_of(derived, views, language, size, not books.unigrams.files)
    books = with_folded(derived, books)
    return Basis(books, views, periods, metric, signals, articles), measures, impossible


def choose_lexicon(
    derived: Derived, basis: Basis, size: int, named: Mapping[str, Term]
) -> tuple[Terms, Terms]:
    if basis.books.unigrams.files:
        commonest = [Term(word, None, word) for word in commonest_words(derived, basis.books, size)]
    else:
        commonest = article_terms(basis.articles.most_viewed(2 * size), size, basis.language)
    cohorts = split_lexicon(commonest, named)
    first, second = (Terms.of(terms, basis.articles, basis.language) for terms in cohorts)
    return first, second


def profile_lexicon(
    derived: Derived,
    basis: Basis,
    lexicon: tuple[Terms, Terms],
    measures: list[str],
    settings: Settings,
) -> tuple[Recipe, dict[str, Rows]]:
    """The recipe, and the rows of the most viewed articles, which stand for all articles."""
    from wordtide.kernels.comovement import VIEWS_REFERENCE_SIZE

    commonest, others = lexicon
    basis, commonest_books = cohort.fit_books(derived, basis, commonest)

    wanted = [Wanted.of(derived, basis, terms) for terms in lexicon]
    most_viewed = basis.articles.most_viewed(VIEWS_REFERENCE_SIZE)
    pieces = cohort.read_views(derived, basis, wanted, most_viewed)
    series = cohort.daily_series(derived, basis, pieces, most_viewed)
    reference = cohort.view_rows(derived, basis, series)
    if "views" in basis.signals:
        fit = derived.get(embeddings.comovement_model, series)
        basis, reference["views"] = replace(basis, views_model=fit), Rows((fit / "vectors",))

    views = [cohort.profile_views(derived, basis, each, pieces) for each in wanted]
    cohorts = [Cohort(commonest.words, commonest_books, views[0])]
    if others.words:
        books = cohort.profile_books(derived, basis, others, cohorts[0], commonest.words)
        cohorts.append(Cohort(others.words, books, views[1]))

    rows = cohorts[0].rows | reference
    calibrations = embeddings.calibrations_of(
        derived, {s: rows[s] for s in EMBEDDINGS if s in rows}
    )
    weights = [settings.twsr.books_weight, settings.twsr.views_weight]
    points = {signal: rows[signal].width for signal in basis.signals}
    formulas = embedding_formulas(calibrations) | twsr_formulas(basis.metric, points, *weights)
    scoring = Scoring(basis.metric, formulas).only(measures)
    return Recipe(basis, cohorts, scoring, measures, weights, series.counts), reference
