"""A term as a user names it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    word: str
    title: str | None  # only where the file gives one
    typed: str
    senses: tuple[str, ...] = ()
