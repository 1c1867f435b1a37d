"""Keeping users' text as text in a terminal, a spreadsheet and a query; and sizes for people."""

import re
from datetime import date
from pathlib import PurePath

from rich import filesize

# Control characters, and those that reorder the line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_TEXT = re.compile("[\ud800-\udfff]")
# A spreadsheet runs a cell that starts like a formula. A signed number, such as -5%, is harmless.
FORMULA = r"^\s*[=+@-]|^[\t\r]"
_FORMULA = re.compile(FORMULA)
_NUMBER = re.compile(
    r"-|[+-][$€£]?(?=[.,]?[0-9])[0-9]*([.,'’ \xa0\u202f][0-9]{3})*([.,][0-9]*)?"
    r"([eE][+-]?[0-9]+)?([ \xa0\u202f]?[%$€£])?"
)


def is_text(text: str) -> bool:
    """False if it holds bytes that were not UTF-8, as an argument or a file's name can."""
    return text.isascii() or not _NOT_TEXT.search(text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shown(text: str) -> str:
    """For a message: in quotes, short, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def spreadsheet_safe(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


class Sql(str):
    """Text that is SQL already."""


def identifier(name: str) -> Sql:
    return Sql('"' + name.replace('"', '""') + '"')


def quoted(text: str) -> Sql:
    """For the places where SQL takes a string, and no expression."""
    return Sql("'" + text.encode(errors="replace").decode().replace("'", "''") + "'")


def literal(value: object) -> Sql:
    """A value as SQL. Views and macros take no bound parameters, so all SQL is filled this way."""
    match value:
        case Sql():
            return value
        case None:
            return Sql("null")
        case bool() | int():
            return Sql(f"({value})" if value < 0 else value)
        case float():
            return Sql(f"({value:.17e})")
        case date():
            return Sql(f"date '{value}'")
        case str() | PurePath():
            return Sql("(" + quoted(str(value)).replace("\0", "' || chr(0) || '") + ")")
        case list() | tuple():
            return Sql("[" + ", ".join(map(literal, value)) + "]")
    raise TypeError(f"no SQL form for {type(value)}")


def size_text(size: float) -> str:
    return filesize.decimal(round(size))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
