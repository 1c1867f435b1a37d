"""A build's model and lexicon, kept beside its database for questions that SQL cannot answer."""

from pathlib import Path
from typing import Any

import msgspec

from wordtide.embedded import EmbeddedTerms
from wordtide.model import Model
from wordtide.signals.senses import SenseRows
from wordtide.sources.catalogue import SOURCES, all_signals
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Rows, StoredRows, link_folder
from wordtide.warehouse.derived import key_of
from wordtide.warehouse.migrations import MIGRATIONS

_FILE = "model.json"
_ARRAYS = "arrays"


def method_key() -> str:
    """Changes with the code and the SQL by which a term is embedded."""
    return key_of(Model, SOURCES, all_signals(), list(map(sql.read, sql.names("derive"))))


def save(build: Path, derived: Path, model: Model, lexicon: EmbeddedTerms) -> str:
    """Returns the `method_key`. The derived folders are linked into the build, which outlives them.

    A path is written from the root of those links, or as it is if it names a staged file.
    """
    named = set()

    def encode(path: Path) -> str:
        if not path.is_absolute():
            return path.as_posix()
        named.add(path.relative_to(derived).parts[0])
        return f"/{path.relative_to(derived).as_posix()}"

    content = {"model": model, "lexicon": lexicon}
    (build / _FILE).write_bytes(msgspec.json.encode(content, enc_hook=encode))
    for name in named:
        link_folder(derived / name, build / _ARRAYS / name)
    return method_key()


def load(build: Path, format: int) -> tuple[Model, EmbeddedTerms, list[Path]]:
    """Also returns the staged files that the model reads. Raises ValueError or LookupError."""
    staged = []

    def decode(kind: type, found: Any) -> Any:
        if kind is Path:
            if found.startswith("/"):
                return build / _ARRAYS / found[1:]
            staged.append(Path(found))
            return Path(found)
        if kind is Rows:
            return convert(found, StoredRows if "folders" in found else SenseRows)
        return found  # a source, which has been converted

    def convert(found: Any, kind: Any) -> Any:
        return msgspec.convert(found, kind, dec_hook=decode)

    migration = MIGRATIONS.get(format)
    content = (
        migration.model(build) if migration else msgspec.json.decode((build / _FILE).read_bytes())
    )
    sources = content["model"]["sources"]
    sources |= {name: convert(found, SOURCES[name]) for name, found in sources.items()}
    return convert(content["model"], Model), convert(content["lexicon"], EmbeddedTerms), staged
