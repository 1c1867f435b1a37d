"""Scoring pairs under the measures that come from 2-gram counts."""

from dataclasses import dataclass

from wordtide.text import Sql
from wordtide.warehouse import sql

NO_PERIODS = "no year of the co-occurrence window has a total"
SCORES_MACRO = "macros/periods_seen"
SCORES_SQL = ("queries/bigram_scores", "queries/pair_counts", SCORES_MACRO)


@dataclass(frozen=True)
class Totals:
    """The denominators of the bigram measures."""

    periods: int
    all_matches: int

    def scored(self, counted: Sql) -> Sql:
        return sql.nested("queries/bigram_scores", pairs=counted, **vars(self))

    def scored_pairs(self, pairs: Sql, book_terms: Sql, cooccurrences: Sql) -> Sql:
        """A relation of word_a and word_b, with the bigram measures added."""
        relations = {"pairs": pairs, "book_terms": book_terms, "cooccurrences": cooccurrences}
        return self.scored(sql.nested("queries/pair_counts", **relations))
