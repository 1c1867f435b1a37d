"""wordtide from Python. Each method returns a polars frame.

from wordtide import Wordtide

tide = Wordtide("warehouse")
tide.related("gold")
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

import polars as pl

from wordtide.era import Era, Span
from wordtide.errors import UsageError, WordtideWarning
from wordtide.inputs.layout import Layout
from wordtide.inputs.pairs import named_for_terms, read_pairs
from wordtide.inputs.series import read_series
from wordtide.queries import drift, following, match, related, series
from wordtide.queries.pairs import Pairs, only_measures, with_scores
from wordtide.queries.published import Published, query_errors
from wordtide.queries.scope import Scope
from wordtide.queries.term_lists import TermList, laid_out, terms_of
from wordtide.warehouse.builds import current_build

__all__ = ["Layout", "Wordtide"]

_NEIGHBOURS = {"rank": pl.Int64, "neighbour": pl.String, "score": pl.Float64}


class Wordtide:
    """A warehouse, open for reading. Each call uses the build that is published at that time.

    `years` and `days` are inclusive windows, as (1900, 1950) or "1900-1950".
    """

    def __init__(self, warehouse: Path | str | None = None) -> None:
        self._build = Published(warehouse)

    @property
    def build(self) -> Published:
        if current_build(self._build.warehouse) != self._build.folder:
            self._build = Published(self._build.warehouse.root)
        return self._build

    def related(
        self,
        word: str,
        k: int = 10,
        measure: str | None = None,
        *,
        inflections: bool = False,
        one_per_stem: bool = False,
        among: TermList | None = None,
        layout: Layout | None = None,
        years: Span | None = None,
        days: Span | None = None,
    ) -> pl.DataFrame:
        """The k most related terms. `among` is a list of terms, a file or a vocabulary's name."""
        era = Era.of(years, days)
        among = None if among is None else laid_out(among, layout)
        found = related.related(self.build, word, k, measure, inflections, one_per_stem, among, era)
        if found.note:
            warnings.warn(f"{word}: {found.note}", WordtideWarning, stacklevel=2)
        return pl.DataFrame(found.rows, {**_NEIGHBOURS, "percentile": pl.Float64}, orient="row")

    def pair(
        self, a: str, b: str, *, years: Span | None = None, days: Span | None = None
    ) -> pl.DataFrame:
        """One row, with every measure and the reason for any that is missing."""
        return Pairs.of(self.build, [a], [b], Era.of(years, days)).scored()

    def pairs(
        self,
        pairs: pl.DataFrame | Iterable[tuple[str, str]] | Path | str,
        *,
        measures: Sequence[str] | None = None,
        layout: Layout | None = None,
        years: Span | None = None,
        days: Span | None = None,
    ) -> pl.DataFrame:
        """The rows of a file, frame or list, in order, with the scores added.

        A frame's terms are in columns named like word_a and word_b, or in its only two of text.
        """
        if isinstance(pairs, Path | str):
            file = read_pairs(Path(pairs), self._in_language(layout))
            frame, names = file.frame, [file.first, file.second]
        else:
            frame = _as_frame(pairs)
            names = _term_columns(frame)
        firsts, seconds = (frame[name].cast(pl.String).fill_null("").to_list() for name in names)
        chosen = list(dict.fromkeys(map(self.build.measure_named, _listed(measures or ()))))
        scored = Pairs.of(self.build, firsts, seconds, Era.of(years, days)).scored()
        return with_scores(frame, only_measures(scored, chosen, self.build) if chosen else scored)

    def series(
        self,
        *words: str | Sequence[str],
        by: Literal["year", "day"] = "year",
        years: Span | None = None,
        days: Span | None = None,
    ) -> pl.DataFrame:
        """The terms' counts and z-scores within the window. A term never seen has no rows."""
        if by not in ("year", "day"):
            raise UsageError(f'by is "year" or "day", not {by}.')
        terms = terms_of(self.build, [w for each in words for w in _listed(each)])
        scope, unit = Scope(self.build, terms), "day" if days else by
        era = Era.of(years, days)
        era = Era(days=era.as_days()) if unit == "day" else era
        ids, found = scope.distinct_ids(terms), series.series_by(scope, unit, era)
        rows = series.series_rows(found, ids, scope.words.take(ids).to_pylist())
        if unit == "day":
            return rows.select("word", "day", pl.col("count").alias("views"), "z")
        return rows.drop("point").rename({"count": "match_count"})

    def following(
        self,
        file: Path | str,
        k: int = 10,
        *,
        among: TermList | None = None,
        layout: Layout | None = None,
        other_layout: Layout | None = None,
        source: str | None = None,
        years: Span | None = None,
        days: Span | None = None,
    ) -> pl.DataFrame:
        """The k terms whose series best follow the one in a file. `other_layout` is `among`'s."""
        layout, era = self._in_language(layout), Era.of(years, days)
        among = None if among is None else laid_out(among, other_layout, is_other=True)
        own = read_series(Path(file), layout)
        return following.following(self.build, own, k, among, era, source, layout.dated)

    def match(
        self,
        terms: TermList,
        others: TermList,
        k: int = 3,
        measure: str | None = None,
        *,
        layout: Layout | None = None,
        other_layout: Layout | None = None,
    ) -> pl.DataFrame:
        """Each term's k best matches among `others`, and one score for the two lists."""
        lists = laid_out(terms, layout), laid_out(others, other_layout, is_other=True)
        return match.match(self.build, *lists, k, measure)

    def drift(
        self,
        word: str,
        before: Span,
        after: Span,
        k: int = 10,
        measure: str | None = None,
        *,
        among: TermList | None = None,
        layout: Layout | None = None,
    ) -> pl.DataFrame:
        """The neighbours lost, kept and gained between two eras, such as "1900-1950"."""
        among = None if among is None else laid_out(among, layout)
        return drift.drift(self.build, word, Era.parse(before), Era.parse(after), k, measure, among)

    def sql(self, query: str, parameters: Sequence[object] | None = None) -> pl.DataFrame:
        """Run a read-only query. `parameters` fill its question marks."""
        with query_errors():
            result = self.build.spilling.sql(query, params=parameters)
            return pl.DataFrame() if result is None else result.pl()

    def _in_language(self, layout: Layout | None) -> Layout:
        return replace(layout or Layout(), language=self.build.language.code)

    def close(self) -> None:
        self._build.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def _listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words


def _as_frame(pairs: pl.DataFrame | Iterable[tuple[str, str]]) -> pl.DataFrame:
    if isinstance(pairs, pl.DataFrame):
        return pairs
    if hasattr(pairs, "columns") or isinstance(pairs, dict):  # pandas, Arrow, or plain columns
        return pl.DataFrame(pairs)
    return pl.DataFrame(list(pairs), {"word_a": pl.String, "word_b": pl.String}, orient="row")


def _term_columns(frame: pl.DataFrame) -> list[str]:
    texts = [name for name, kind in frame.schema.items() if kind in (pl.String, pl.Categorical)]
    names = named_for_terms(frame.columns) or texts
    if len(names) != 2:
        raise UsageError("Name the frame's two columns of terms word_a and word_b.")
    return names
