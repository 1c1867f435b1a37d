"""The SQL reference, from a build's COMMENTs. Run this module to rewrite the page."""

import tempfile
from pathlib import Path

from tests.dumps import build
from tests.shared import ROOT
from wordtide.build.definitions import column_comments
from wordtide.measures import MEASURES
from wordtide.warehouse.comments import column_texts

PAGE = ROOT / "docs" / "sql-reference.md"
INTRODUCTION = """# SQL reference

Generated from the COMMENTs in the database. See [SQL recipes](sql.md) for examples, and
[Measures](measures.md) for the scores. The schema `wordtide/internal` is not for your queries.
"""
# Each macro's signature, and a call of it if it gives a table.
MACROS = {
    "pair": ("a, b", "'a', 'b'"),
    "related": ("word, k := 10, measure := 'relatedness', inflections := false", "'a'"),
    "cooccurrence": ("a, b, first_year, last_year, period", "'a', 'b', 1, 2, 1"),
    "pair_history": ("a, b, width := 50, step := 10, period := 5", "'a', 'b'"),
    "percentile": ("of_measure, score", None),
}
PUBLIC = "schema_name = 'main' and database_name = current_database() and not internal"


def column_table(columns):
    if set(MEASURES) <= {name for name, _, _ in columns}:
        each = ("a column for each measure", "number", "NULL where it is missing or not built")
        first, *others = MEASURES
        columns = [each if c[0] == first else c for c in columns if c[0] not in others]
    rows = [
        f"| {name if ' ' in name else f'`{name}`'} | {kind.lower()} | {text} |"
        for name, kind, text in columns
    ]
    return "\n".join(["| Column | Type | Meaning |", "|---|---|---|", *rows])


def reference(db):
    sections = [INTRODUCTION, "## Macros\n"]
    query = f"select function_name, (comment, parameters) from duckdb_functions() where {PUBLIC}"
    macros = dict(db.sql(query).fetchall())
    assert macros.keys() == MACROS.keys()
    for name, (signature, call) in MACROS.items():
        comment, parameters = macros[name]
        assert [part.split()[0] for part in signature.split(", ")] == parameters
        sections.append(f"### {name}\n\n`{name}({signature})`\n\n{comment}\n")
        if call:
            texts = column_comments() | column_texts(f"macros/{name}")
            described = db.sql(f"describe from {name}({call})").fetchall()
            sections.append(column_table([(c, kind, texts[c]) for c, kind, *_ in described]) + "\n")
    sections.append("## Tables and views\n")
    relations = db.sql(
        f"select table_name, comment from duckdb_tables() where {PUBLIC} union "
        f"select view_name, comment from duckdb_views() where {PUBLIC} order by 1"
    )
    for name, comment in relations.fetchall():
        query = f"select column_name, data_type, comment from duckdb_columns() where {PUBLIC}"
        columns = db.execute(f"{query} and table_name = ? order by column_index", [name]).fetchall()
        sections.append(f"### {name}\n\n{comment}\n\n{column_table(columns)}\n")
    return "\n".join(sections)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        PAGE.write_text(reference(build(Path(folder))), encoding="utf-8")
