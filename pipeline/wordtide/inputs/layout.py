"""What the user says about a file. Whatever is left out is worked out from the file."""

from dataclasses import dataclass

from wordtide.errors import UsageError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " ", "\\t": "\t"}
DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}


@dataclass(frozen=True)
class Layout:
    """Each field is the option of the same name. docs/input-files.md says what they settle."""

    separator: str | None = None  # a name in SEPARATORS, or one character
    header: bool | None = None
    columns: tuple[str, ...] | None = None  # names, or numbers from 1
    day_first: bool | None = None
    decimal: str | None = None  # a name in DECIMALS
    encoding: str | None = None
    sheet: str | None = None
    entity: tuple[str, ...] | None = None
    missing_code: tuple[str, ...] | None = None
    dated: str | None = None
    language: str = "en"  # no option: the warehouse's, which tells a file's Windows code page

    def __post_init__(self) -> None:
        for name in ("columns", "entity", "missing_code"):  # one alone need not be in a tuple
            if isinstance(given := getattr(self, name), str):
                object.__setattr__(self, name, (given,))
        if self.mark is not None and (len(self.mark) != 1 or self.mark in '"\r\n'):
            raise UsageError("--separator takes comma, tab, semicolon, space or one character.")
        if self.decimal not in (None, *DECIMALS):
            raise UsageError("--decimal takes point or comma.")
        if self.dated not in (None, "start", "end"):
            raise UsageError("--dated takes start or end.")

    @property
    def mark(self) -> str | None:
        """The separator as a character."""
        return self.separator and SEPARATORS.get(self.separator.lower(), self.separator)
