"""A window of years or days, as people type it."""

import re
from dataclasses import dataclass
from datetime import date

from wordtide.errors import UsageError

# Two years or dates, or text such as "1900-1950".
Span = str | tuple[int, int] | tuple[date, date] | tuple[str, str]
_POINT = r"(\d{4}-\d\d-\d\d|\d{1,4})"
_SPAN = re.compile(rf"\s*{_POINT}\s*(?:[-–—:/, ]|\.\.\.?|to)\s*{_POINT}\s*")


@dataclass(frozen=True)
class Era:
    """Both ends are inclusive. A source without a window takes no part in the era."""

    years: tuple[int, int] | None = None
    days: tuple[date, date] | None = None

    def __post_init__(self) -> None:
        for span in filter(None, (self.years, self.days)):
            if not span[0] < span[1]:  # type: ignore[operator]
                raise UsageError(f"An era must end after it starts, not {span[0]} to {span[1]}.")

    def __bool__(self) -> bool:
        return bool(self.years or self.days)

    def __str__(self) -> str:
        spans = filter(None, (self.years, self.days))
        return " and ".join(f"{first} to {last}" for first, last in spans)

    def as_days(self) -> tuple[date, date] | None:
        """The days that lie in both of its windows."""
        if not self.years:
            return self.days
        first, last = self.days or (date.min, date.max)
        return max(first, date(max(self.years[0], 1), 1, 1)), min(last, date(self.years[1], 12, 31))

    @classmethod
    def of(cls, years: Span | None, days: Span | None) -> "Era":
        return cls(
            year_span(_text(years)) if years else None, day_span(_text(days)) if days else None
        )

    @classmethod
    def parse(cls, span: Span) -> "Era":
        """Years or days, whichever the span holds."""
        return cls.of(None, span) if _text(span).count("-") > 1 else cls.of(span, None)


def _text(span: Span) -> str:
    return span if isinstance(span, str) else "..".join(map(str, span))


def year_span(text: str) -> tuple[int, int]:
    found = _SPAN.fullmatch(text)
    if not found or "-" in found[1] + found[2] or int(found[1]) >= int(found[2]):
        raise UsageError(
            f'"{text[:60]}" is not a span of years. Write the first and a later last, as 1900-1950.'
        )
    return int(found[1]), int(found[2])


def day_span(text: str) -> tuple[date, date]:
    found = _SPAN.fullmatch(text)
    try:
        first, last = map(date.fromisoformat, found.groups() if found else ("", ""))
    except ValueError:
        advice = "Write it as 2020-01-01..2020-06-30."
        raise UsageError(f'"{text[:60]}" is not a span of days. {advice}') from None
    return first, last
