"""What is known about a file before it is read: the user's options, and its kind."""

from collections.abc import Callable
from dataclasses import dataclass

from wordtide.errors import UsageError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " ", "\\t": "\t"}
DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
# The separator, the header and each column's kind are judged from this many rows.
SAMPLE_ROWS = 300


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. Whatever is None is worked out from the file."""

    separator: str | None = None  # a name in SEPARATORS, or one character
    header: bool | None = None
    columns: tuple[str, ...] | None = None  # names, or numbers from 1
    day_first: bool | None = None
    decimal: str | None = None  # a name in DECIMALS

    def __post_init__(self) -> None:
        character = self.separator_character
        if character is not None and (len(character) != 1 or character in '"\r\n'):
            raise UsageError("--separator takes comma, tab, semicolon, space or one character.")
        if self.decimal is not None and self.decimal not in DECIMALS:
            raise UsageError("--decimal takes point or comma.")

    @property
    def separator_character(self) -> str | None:
        return self.separator and SEPARATORS.get(self.separator.lower(), self.separator)

    @property
    def decimal_marks(self) -> str:
        """The marks that the file's numbers may have."""
        return DECIMALS[self.decimal] if self.decimal else ".,"


@dataclass(frozen=True)
class Kind:
    """What tells one kind of file's rows from the lines around them."""

    holds: str  # for messages: "pairs"
    needs: tuple[str, ...]  # what --columns names, in order
    is_data: Callable[[list[str]], bool]
    is_header: Callable[[list[str]], bool]  # true only where the names leave no doubt
    is_all_text: bool = False  # so that any line could be data
