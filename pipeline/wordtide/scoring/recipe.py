"""A build's arrays and models, kept beside its database for the queries that SQL cannot answer."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wordtide.kernels.metrics import Metric
from wordtide.measures import BIGRAM_MEASURES
from wordtide.scoring.articles import Articles
from wordtide.scoring.bigrams import Periods
from wordtide.scoring.cohort import Basis, BookSide, Cohort, ViewSide, joined_rows
from wordtide.scoring.embeddings import BookModels
from wordtide.scoring.formulas import Scoring
from wordtide.scoring.partners import Totals
from wordtide.scoring.sources import Books, Views
from wordtide.warehouse.arrays import Rows, link_folder

_FILE = "recipe.json"
_ARRAYS = "arrays"


@dataclass(frozen=True)
class Recipe:
    basis: Basis
    cohorts: list[Cohort]  # the commonest words first
    scoring: Scoring
    measures: list[str]
    weights: list[float]  # TWSR's, for books and views
    most_viewed: Rows  # the daily counts of the articles that stand for all articles

    @property
    def words(self) -> list[str]:
        return [word for cohort in self.cohorts for word in cohort.words]

    @cached_property
    def rows(self) -> dict[str, Rows]:
        return joined_rows(*(cohort.rows for cohort in self.cohorts))

    @property
    def bigram_measures(self) -> list[str]:
        return [measure for measure in self.measures if measure in BIGRAM_MEASURES]

    @property
    def default_measure(self) -> str:
        """relatedness, or else the first in the catalogue that has stored neighbours."""
        stored = [measure for measure in self.measures if measure != "twsr_senses"]
        return (stored or self.measures or ["relatedness"])[0]

    @property
    def totals(self) -> Totals:
        return Totals(len(self.basis.periods.periods), sum(self.basis.books.axis.totals))

    def save(self, build: Path, derived: Path) -> None:
        """The derived folders that this names are linked into the build, so it outlives them."""
        named = set()

        def plain(value: Any) -> Any:
            if isinstance(value, Path):
                named.add(value.relative_to(derived).parts[0])
                return {"path": value.relative_to(derived).as_posix()}
            return {name: getattr(value, name) for name in value.__dataclass_fields__}

        (build / _FILE).write_text(json.dumps(self, default=plain))
        for name in named:
            link_folder(derived / name, build / _ARRAYS / name)

    @classmethod
    def load(cls, build: Path, format: int) -> "Recipe":
        def restored(found: dict[str, Any]) -> Any:
            if found.keys() == {"path"}:
                return build / _ARRAYS / found["path"]
            return Rows(tuple(found["folders"])) if found.keys() == {"folders"} else found

        found = json.loads((build / _FILE).read_bytes(), object_hook=restored)
        basis = found["basis"]
        if format == 1:
            _migrate_format_1(basis)
        basis |= {
            "books": Books.from_json(basis["books"]),
            "views": Views.from_json(basis["views"]),
            "periods": Periods(**basis["periods"]),
            "metric": Metric(**basis["metric"]),
            "articles": Articles(**basis["articles"]),
            "book_models": basis["book_models"] and BookModels(**basis["book_models"]),
        }
        cohorts = [
            Cohort(cohort["words"], BookSide(**cohort["books"]), ViewSide(**cohort["views"]))
            for cohort in found["cohorts"]
        ]
        scoring = Scoring.from_json(found["scoring"])
        return cls(**found | {"basis": Basis(**basis), "cohorts": cohorts, "scoring": scoring})


def _migrate_format_1(basis: dict[str, Any]) -> None:
    """Its lexicon still answers as it did. Other terms wait for the next build."""
    basis["articles"]["titles"] = None
    basis["books"]["language"] = basis["books"]["language"] or ""
    days = basis["views"]["days"]
    basis["views"] |= {"wiki_code": "en", "upper_cased": []}
    # It left out all mobile views if one day lacked them, and judged a day by its total.
    used = [day for day in days if day["is_in_window"] and not day["reason"]]
    has_mobile = all(day["has_mobile"] for day in used or days)
    for day in days:
        day["mobile"] *= has_mobile
        day["views"] = day["traffic"] = day.pop("desktop") + day["mobile"]
