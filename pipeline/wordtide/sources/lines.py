"""Accounting for every line of a dump, and the limits past which a file is refused."""

from dataclasses import dataclass, field

from wordtide.errors import DamagedDump

# Real files reject a few lines in a million.
MAX_REJECTED_SHARE = 0.05
# A short excerpt may reject this many lines whatever their share, if any other line is sound.
REJECTED_ALLOWANCE = 20
# Bad lines come in bursts, so a file is given up early only when most of a long stretch is bad.
EARLY_REJECTED_LINES = 100_000
EARLY_REJECTED_SHARE = 0.5
MAX_SAMPLES = 5
SAMPLE_BYTES = 120


@dataclass
class LineCounts:
    """Lines kept, filtered (by design) and rejected (malformed), with samples of the last."""

    kept: int = 0
    filtered: int = 0
    rejected: int = 0
    samples: list[str] = field(default_factory=list)
    # Counted apart from the three fates, so that a line which met none of them shows.
    lines: int = 0

    def sample(self, line: bytes) -> None:
        """Keep the start of a line already counted as rejected, in a form safe to print."""
        if len(self.samples) < MAX_SAMPLES:
            line = line.rstrip(b"\r\n")
            text = line[:SAMPLE_BYTES].decode(errors="backslashreplace")
            shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
            self.samples.append(shown + ("..." if len(line) > SAMPLE_BYTES else ""))

    def check(self, finished: bool = True) -> None:
        """Raise DamagedDump if too many lines are rejected.

        Call it after each block with `finished=False`, so that a huge file of the wrong kind is
        refused quickly, and once more at the end.
        """
        if finished:
            limit = max(REJECTED_ALLOWANCE, MAX_REJECTED_SHARE * self.lines)
            is_damaged = self.rejected > limit or 0 < self.rejected == self.lines
        else:
            is_damaged = self.rejected > max(
                EARLY_REJECTED_LINES, EARLY_REJECTED_SHARE * self.lines
            )
        if is_damaged:
            raise DamagedDump(
                f"{self.rejected:,} of its {'' if finished else 'first '}{self.lines:,} lines are "
                f"malformed (the limit is {MAX_REJECTED_SHARE:.0%})"
                + (f", such as: {self.samples[0]}" if self.samples else "")
            )
