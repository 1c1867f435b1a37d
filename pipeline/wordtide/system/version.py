"""Telling whether stored results come from the code that is running."""

import hashlib
import unicodedata
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


@cache
def code_version() -> str:
    """Changes with wordtide's own code, and with the libraries that say what a word is."""
    import Stemmer

    files = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.tsv")])
    libraries = f"{unicodedata.unidata_version} {Stemmer.version()}".encode()
    return hashlib.sha256(b"".join([libraries, *map(Path.read_bytes, files)])).hexdigest()


@cache
def reader_version() -> str:
    """Changes with whatever could find a dump damaged."""
    from importlib.metadata import version

    return " ".join([code_version()[:12], *map(version, ("isal", "indexed_bzip2"))])
