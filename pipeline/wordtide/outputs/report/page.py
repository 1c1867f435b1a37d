"""Gathering a build's facts, and writing them into one page with its styles and scripts."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from string import Template

from wordtide.inputs.layout import Layout
from wordtide.outputs.report.packing import Record, script_json
from wordtide.outputs.report.scores import scores_of
from wordtide.outputs.report.series import series_of
from wordtide.outputs.report.terms import Choice, choose_terms
from wordtide.outputs.saving import checked_target, saving
from wordtide.queries.published import Published
from wordtide.text import size_text
from wordtide.warehouse import sql

ASSETS = Path(__file__).parent / "assets"
# They share one scope, in this order.
_WIDGETS = ("dom", "data", "search", "chart", "heat_map", "calendar")
SCRIPTS = (*_WIDGETS, "explorer", "sources", "accuracy", "main")
FILES_WITH_SAMPLES = 50


def write_report(
    build: Published,
    path: Path,
    choice: Choice,
    ratings: Sequence[Path] = (),
    layout: Layout | None = None,
) -> list[str]:
    """Returns what to tell the user."""
    target = checked_target(path, (".html", ".htm"), build.warehouse)
    terms = choose_terms(build, choice)
    content = {
        "build": build.row("from build"),
        "accuracy": _accuracy(build, ratings, layout or Layout()),
        "coverage": _coverage(build),
        "explorer": terms
        and {
            "vocabulary": terms.vocabulary,
            "note": terms.note,
            "terms": {name: [row[name] for row in terms.rows] for name in terms.rows[0]},
            **scores_of(build, terms),
            **series_of(build, terms),
        },
    }
    with saving(target) as draft:
        draft.write_bytes(_page(content).encode())
    notes = filter(None, (terms.note if terms else None, build.about["note"]))
    return [f"Wrote {path} ({size_text(target.stat().st_size)}).", *notes]


def _coverage(build: Published) -> Record:
    days = "select day, source, hours, is_usable, reason, is_in_window from days order by day"
    return {
        "years": build.records("select year, is_in_window from years order by year"),
        "shards": build.records("from shards order by n"),
        "days": build.answer(days).rows,
        "kinds": build.records(sql.filled("report/file_kinds")),
        "rejects": build.records(
            "select name, lines, rejected, rejected_samples from files where rejected > 0 "
            f"order by rejected desc, name limit {FILES_WITH_SAMPLES}",
        ),
        "unbuilt": build.records("select measure, reason from measures where not is_built"),
    }


def _accuracy(build: Published, ratings: Sequence[Path], layout: Layout) -> list[Record]:
    if not ratings:
        return []
    from wordtide.era import Era
    from wordtide.evaluation.benchmarks import agreement_rows, score_benchmarks

    benchmarks = score_benchmarks(build, ratings, layout, [], Era())
    return [{"name": each.name, "rows": list(agreement_rows(each))} for each in benchmarks]


def _page(content: Record) -> str:
    def asset(name: str) -> str:
        return (ASSETS / name).read_text(encoding="utf-8")

    style, script = asset("page.css"), "\n".join(asset(f"{name}.js") for name in SCRIPTS)
    # The browser then runs nothing but these two, and fetches nothing at all.
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    parts = {"policy": policy, "style": style, "script": script, "content": script_json(content)}
    return Template(asset("page.html")).substitute(parts)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
