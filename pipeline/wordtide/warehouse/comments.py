"""The comment at the top of a SQL file, as COMMENTs in the database.

Its first lines describe the table, view or macro. Lines of the form `name: text` describe columns;
sql/columns.sql holds those that several files share.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

from wordtide.text import identifier, quoted
from wordtide.warehouse import sql

_CREATE = re.compile(r"^create (?:or replace )?(table|view|macro) ([$\w.]+)", re.MULTILINE)


@dataclass(frozen=True)
class Header:
    summary: str
    columns: dict[str, str]


def header_of(file: str) -> Header:
    lines = takewhile(lambda line: line.startswith("--"), sql.read(file).splitlines())
    text = "\n".join(line.removeprefix("--") for line in lines)
    summary, *rest = (" ".join(part.split()) for part in re.split(r"\n (\w+): ", text))
    return Header(summary, dict(zip(rest[::2], rest[1::2], strict=True)))


def defined_in(file: str) -> tuple[str, str]:
    """The kind and the name of what a file creates."""
    found = _CREATE.search(sql.read(file))
    assert found, f"sql/{file}.sql creates nothing"
    is_table_macro = re.search(r"\sas table$", sql.read(file), re.MULTILINE)
    kind = "macro table" if is_table_macro else found[1]
    return kind, found[2].replace("$internal", sql.INTERNAL)


def column_texts(file: str) -> dict[str, str]:
    return header_of("columns").columns | header_of(file).columns


def comment_on(connection: sql.Connection, file: str, more: Mapping[str, str]) -> None:
    """`more` describes the columns that the file is filled in with."""
    kind, name = defined_in(file)
    statements = [f"comment on {kind} {name} is {quoted(header_of(file).summary)}"]
    if kind in ("table", "view"):
        texts = {**more, **column_texts(file)}
        statements += [
            f"comment on column {name}.{identifier(column)} is {quoted(texts[column])}"
            for column in connection.sql(f"from {name}").columns
            if column in texts
        ]
    connection.execute("; ".join(statements))
