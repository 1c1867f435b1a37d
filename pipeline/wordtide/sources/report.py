"""What became of each file that was offered to ingest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from wordtide.text import counted

MAX_LISTED = 20


@dataclass
class IngestReport:
    staged: list[str] = field(default_factory=list)
    rejected_lines: int = 0
    unchanged: int = 0
    without_wiki: int = 0  # page view dumps that hold no line of the chosen wiki
    is_wiki_unknown: bool = False  # and nor does any other
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)  # on replacements, and on files passed over
    known_damage: dict[str, str] = field(default_factory=dict)  # met by an earlier run
    failures: dict[str, str] = field(default_factory=dict)  # name -> cause

    @property
    def failure_messages(self) -> list[str]:
        return [f"{name} {cause}" for name, cause in sorted(self.failures.items())]

    def messages(self) -> Iterator[str]:
        summary = f"Staged {counted(len(self.staged), 'dump')}; {self.unchanged:,} unchanged."
        if self.rejected_lines:
            summary += f" Rejected {counted(self.rejected_lines, 'malformed line')}: see `files`."
        yield summary
        if self.without_wiki:
            dumps = counted(self.without_wiki, "dump")
            yield f"No views of the chosen wiki are in {dumps}. See wiki, under [sources]."
        for reason, count in self.skipped.items():
            yield f"Skipped {counted(count, 'file')}: {reason}."
        yield from self.notes
        known = [f"{name} is still damaged: {cause}." for name, cause in self.known_damage.items()]
        for lines in (known, self.failure_messages):
            yield from lines[:MAX_LISTED]
            if len(lines) > MAX_LISTED:
                yield f"...and {len(lines) - MAX_LISTED:,} more."
