"""The staged shards of one n, with the spellings in them folded into words."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pyarrow as pa

from wordtide.terms.words import DOTTED_I, FINAL_SIGMA, fold, variants
from wordtide.text import Sql
from wordtide.warehouse.columns import strings
from wordtide.warehouse.derived import Derived, Work, step, value_in
from wordtide.warehouse.manifest import Manifest
from wordtide.warehouse.sql import Query

# The English shard counts, by release and n. Names before 2020 do not say how many there are.
SHARD_COUNTS = {2009: {1: 10, 2: 100}, 2012: {1: 39, 2: 724}}
_FOLDED_SQL = {1: "derive/folded_unigrams", 2: "derive/folded_bigrams"}
_FOLDED_ROWS = "rows.parquet"


@dataclass(frozen=True)
class Shards:
    n: int
    files: list[Path]
    names: list[str]
    expected: int
    is_by_prefix: bool
    # Staged tokens are in lower case only. These folders hold the rows that folding changes.
    folded: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, manifest: Manifest, n: int, derived: Derived | None = None) -> Self:
        """With `derived`, the rows are folded. That needs no dump, whatever the rules become."""
        if not (receipts := manifest.of_kind(f"{n}grams")):
            return cls(n, [], [], 1, False)
        files, names = (
            list(map(manifest.name_of, receipts)),
            [receipt.facts["shard"] for receipt in receipts],
        )
        release, expected = receipts[0].facts["release"], receipts[0].facts["shards"]
        folders = derived.map(_folded, [(file, n) for file in files]) if derived else []
        folded = list(filter(value_in, folders))
        return cls(n, files, names, expected or SHARD_COUNTS[release][n], release == 2012, folded)

    @property
    def parquets(self) -> list[Path]:
        """A word's rows are all in these. An unfolded token's are too, but it is no word."""
        return [*self.files, *(folder / _FOLDED_ROWS for folder in self.folded)]

    def unfolded_tokens(self) -> list[str]:
        return sorted({token for folder in self.folded for token in value_in(folder)})

    def cover(self, word: str) -> bool:
        """Whether every n-gram that starts with `word`, in any letter case, is loaded."""
        if len(self.names) >= self.expected:
            return True
        start = word[: self.n].ljust(self.n)
        if not self.is_by_prefix or not start.isascii() or not start[0].isalnum():
            return False
        prefix = start[0] if start[0].isdigit() else re.sub("[^a-z]", "_", start)
        return prefix in self.names

    def shortfall(self) -> str:
        if not self.names:
            return f"no {self.n}-grams are loaded"
        return f"only {len(self.names)} of {self.expected} {self.n}-gram shards are loaded"


@step("Folding spellings", "derive/unfolded_tokens", *_FOLDED_SQL.values())
def _folded(work: Work, file: Path, n: int) -> list[str]:
    """Returns the tokens that folding changes."""
    columns = Sql("[word]" if n == 1 else "[first_word, second_word]")
    # Every composed token that folding changes matches this, and only a few others do.
    unfolded = f"[{''.join(variants())}]|{DOTTED_I}|{FINAL_SIGMA}"
    query = Query("derive/unfolded_tokens", staged=file, tokens=columns, unfolded=unfolded)
    with work.run(query) as rows:
        found = ((token, fold(token)) for (token,) in sorted(rows.fetchall()))
    if changed := {token: word for token, word in found if word != token}:
        table = pa.table({"token": strings([*changed]), "word": strings([*changed.values()])})
        work.save(Query(_FOLDED_SQL[n], staged=file, folded=table), _FOLDED_ROWS)
    return list(changed)
