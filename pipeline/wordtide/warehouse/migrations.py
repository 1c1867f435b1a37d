"""Reading what earlier formats stored.

A migration brings one format to the next as it is read, so nothing that a user holds is rewritten,
and a read-only copy opens too. Staged Parquet is read as it is. To add a format: raise
FORMAT_VERSION, add a `Migration`, and keep a small warehouse of the old format among the tests.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from wordtide.terms.wikis import wiki_named

Json = dict[str, Any]


class Migration(NamedTuple):
    receipt: Callable[[Json], Json]  # must leave a later format's as it is: they carry no version
    model: Callable[[Path], Json]  # from a build's folder, in today's shape
    views: str  # the file in sql/ that shows its database's internal tables in today's shape


def receipt_of(found: Json) -> Json:
    for migration in MIGRATIONS.values():
        found = migration.receipt(found)
    return found


def _receipt_1(found: Json) -> Json:
    """It did not count lines apart from their fates, and took a wiki's code as it was typed."""
    for dump in found["dumps"]:
        dump.setdefault("lines", dump["kept"] + dump["filtered"] + dump["rejected"])
    if "wiki" in (facts := found["facts"]):
        facts["wiki"] = wiki_named(facts["wiki"])
    # So views in which it found nothing may have been read under a wrong code, and count for none.
    is_empty = not any(dump["kept"] for dump in found["dumps"])
    if found["kind"] == "views" and "capitals" not in facts and is_empty:
        facts["wiki"] = ""
    return found


def _model_1(build: Path) -> Json:
    """Enough for the lexicon and for eras. Its fits are left out, so other terms must wait."""
    from wordtide.warehouse.columns import read_table

    def with_paths(found: Json) -> Any:
        return f"/{found['path']}" if found.keys() == {"path"} else found

    old = json.loads((build / "recipe.json").read_bytes(), object_hook=with_paths)
    basis, cohorts = old["basis"], old["cohorts"]
    books, views, periods = basis["books"], basis["views"], basis["periods"]

    def rows(side: str, name: str, count: int | None = None) -> Json:
        return {"folders": [f for c in cohorts[:count] for f in c[side]["rows"][name]["folders"]]}

    def counts(side: str, name: str, count: int | None = None) -> Json:
        sides = [cohort[side] for cohort in cohorts[:count]]
        return {
            "words": [word for cohort in cohorts[:count] for word in cohort["words"]],
            "rows": rows(side, name, count),
            "fact_files": [each["facts"] for each in sides],
            "bigrams": [file for each in sides for file in each.get("bigrams", ())],
            "cooccurrences": [each["cooccurrences"] for each in sides if side == "books"],
        }

    # It left out all mobile views if one day lacked them, and judged a day by its total.
    used = [day for day in views["days"] if day["is_in_window"] and not day["reason"]]
    has_mobile = all(day["has_mobile"] for day in used or views["days"])
    for day in views["days"]:
        day["mobile"] *= has_mobile
        day["receipts"] = day["units"]
        day["views"] = day["traffic"] = day["desktop"] + day["mobile"]
    language, has_senses = books["language"] or "", "sense_series" in basis["signals"]
    books |= {
        "totals": list(zip(books["axis"]["years"], books["axis"]["totals"], strict=True)),
        "window": books["axis"]["window"],
        "cooccurrence": [periods["first_year"], periods["last_year"], periods["period"]],
        "language": language,
    }
    views |= {"files": {}, "language": {}, "knows_senses": has_senses, "finds_senses": has_senses}
    views["articles"] = basis["articles"] | {"tables": {}, "titles": None}

    sides = {name: side for side in ("books", "views") for name in cohorts[0][side]["rows"]}
    vectors = {name: rows(sides[name], name) for name in basis["signals"]}
    if has_senses:
        folders = vectors["sense_series"].pop("folders")
        vectors["sense_series"]["sense_folders"] = [f.removesuffix("/series") for f in folders]
    lexicon = {"books": counts("books", "book_counts"), "views": counts("views", "view_counts")}
    facts = read_table(*(build / f"arrays{file}" for file in lexicon["books"]["fact_files"]))
    composed = facts.filter(facts["is_composed"])["word"].to_pylist()
    is_embedding = {"books", "context", "views"}.__contains__
    metrics = {s: {"name": "dot"} if is_embedding(s) else basis["metric"] for s in vectors}
    model = {
        "sources": {"books": books, "views": views},
        "measures": old["measures"],
        "language": language,
        "metric": basis["metric"],
        "weights": dict(zip(("books", "views"), old["weights"], strict=True)),
        "references": {
            "books": counts("books", "book_counts", 1),
            "views": {"words": [], "rows": old["most_viewed"]},
        },
        "scoring": {"metrics": metrics, "formulas": old["scoring"]["formulas"]},
    }
    return {
        "model": model,
        "lexicon": {"counts": lexicon, "vectors": vectors, "composed": composed},
    }


# By the format that they read.
MIGRATIONS = {1: Migration(_receipt_1, _model_1, "migrations/1")}
