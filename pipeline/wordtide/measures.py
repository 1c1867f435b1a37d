"""The measures. Every table, macro, command and page takes them from here."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from wordtide.kernels.formulas import Formula, Scale, blend, cosine, twsr, weighted_twsr

COMPOSED_NOTE = "a phrase is scored from its words"
# What the books offer beside their signals: when two words stood side by side, and how often.
BIGRAM_PERIODS, BIGRAM_MATCHES = "bigram_periods", "bigram_matches"


@dataclass(frozen=True)
class Measure:
    name: str
    description: str
    # All that both terms must have. None stands for any of the signals that have a say in a blend.
    signals: tuple[str, ...] | None
    # Of the signals' distances, or SQL over the columns of macros/bigram_scores.
    formula: Callable[[Mapping[str, Scale]], list[Formula]] | str
    range: tuple[float, float]
    search: str = ""  # measures with the same one find their neighbours in one pass
    sql_type: str = "float"

    @property
    def is_counted(self) -> bool:
        """Whether it comes from 2-gram counts, and not from vectors."""
        return isinstance(self.formula, str)

    @property
    def zero_is_unseen(self) -> bool:
        return self.is_counted and self.range[0] == 0

    @property
    def is_by_period(self) -> bool:
        """Such a measure works in an era. Its many ties go by matches, and 0 is a real score."""
        return self.signals == (BIGRAM_PERIODS,)


_BOTH_SERIES = ("book_series", "view_series")
_TABLE = [
    Measure(
        "relatedness",
        "Blend of the co-movement and context signals that both words have",
        None, blend, (-1, 1),
    ),
    Measure(
        "comovement_books",
        "Cosine of the words' year-to-year wobble in books, -1 to 1",
        ("books",), cosine, (-1, 1),
    ),
    Measure(
        "comovement_views",
        "Cosine of the articles' day-to-day wobble in page views, -1 to 1",
        ("views",), cosine, (-1, 1),
    ),
    Measure(
        "context",
        "Cosine of the company that the words keep in 2-grams, -1 to 1",
        ("context",), cosine, (-1, 1),
    ),
    # It is searched alone, so that new views leave it untouched.
    Measure("twsr_books", "TWSR from the yearly series, 0 to 10", ("book_series",), twsr, (0, 10)),
    Measure(
        "twsr_views",
        "TWSR from the daily series, 0 to 10",
        ("view_series",), twsr, (0, 10), search="daily",
    ),
    Measure(
        "twsr_mean",
        "TWSR from the mean of the two distances, 0 to 10",
        _BOTH_SERIES, twsr, (0, 10), search="daily",
    ),
    Measure(
        "twsr",
        "TWSR from the weighted mean of the two distances, 0 to 10",
        _BOTH_SERIES, weighted_twsr, (0, 10), search="daily",
    ),
    Measure(
        "twsr_senses",
        "TWSR from the daily series of the closest pair of senses, 0 to 10",
        ("sense_series",), twsr, (0, 10),
    ),
    Measure(
        "cooccurrence",
        "Share of periods in which the words were printed side by side, 0 to 1",
        (BIGRAM_PERIODS,), "periods_seen / all_periods", (0, 1), sql_type="double",
    ),
    # "a b a" holds the pair twice, so it can outnumber the rarer word: hence the caps.
    Measure(
        "jaccard",
        "Matches side by side over matches of either word, 0 to 1",
        (BIGRAM_MATCHES,), "shared / greatest(either - shared, shared)", (0, 1),
    ),
    Measure(
        "dice",
        "Twice the matches side by side over the sum of the words' matches, 0 to 1",
        (BIGRAM_MATCHES,), "2 * shared / greatest(either, 2 * shared)", (0, 1),
    ),
    Measure(
        "overlap",
        "Matches side by side over the rarer word's matches, 0 to 1",
        (BIGRAM_MATCHES,), "shared / greatest(rarer, shared)", (0, 1),
    ),
    Measure(
        "pmi",
        "Pointwise mutual information in bits; NULL if never seen side by side",
        (BIGRAM_MATCHES,), "log2(nullif(shared, 0) / expected)", (-math.inf, math.inf),
    ),
]  # fmt: skip
MEASURES = {measure.name: measure for measure in _TABLE}
