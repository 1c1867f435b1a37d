"""The release, and telling whether stored results come from the code that is running."""

import hashlib
import re
import sys
import time
import unicodedata
from functools import cache
from pathlib import Path

from wordtide.errors import WordtideError

__version__ = "0.1.0"
PACKAGE = Path(__file__).resolve().parents[1]
_STARTED = time.time()
_IMPORT = re.compile(rb"from wordtide([\w.]*) import (\([^)]*|.*)")


@cache
def version_of(*files: Path) -> str:
    """Changes with these modules, and with what they import of wordtide, however indirectly."""
    reached, waiting = set(files), list(files)
    while waiting:
        new = _read(waiting.pop())[1] - reached
        reached |= new
        waiting += new
    return hashlib.sha256(b"".join(sorted(_read(file)[0] for file in reached))).hexdigest()


@cache
def version_behind(code: object) -> str:
    """`version_of` a function's or a class's module. Outside the package, of its whole folder."""
    if not (name := getattr(sys.modules[code.__module__], "__file__", None)):
        return str(time.time_ns())  # a notebook's cell, which is new each time that it is run
    file = Path(name).resolve()
    return (
        version_of(file) if file.is_relative_to(PACKAGE) else version_of(*file.parent.glob("*.py"))
    )


def refuse_changed_code() -> None:
    """Versions are read from the files, so what older code computed would pass for the new's."""
    if any(_STARTED < file.stat().st_mtime <= time.time() for file in _modules().values()):
        raise WordtideError("wordtide was changed while it ran. Nothing is lost; run it again.")


def code_version() -> str:
    return version_of(*_modules().values())


@cache
def reader_version() -> str:
    """Changes with whatever could find a dump damaged."""
    from importlib.metadata import version

    code = version_of(PACKAGE / "ingest" / "task.py")
    return " ".join([code[:12], *map(version, ("isal", "indexed_bzip2"))])


@cache
def _modules() -> dict[str, Path]:
    """By what follows `wordtide` in their names."""
    start = len(str(PACKAGE))
    files = {str(file)[start:-3].replace("/", "."): file for file in PACKAGE.rglob("*.py")}
    return {name.removesuffix(".__init__"): file for name, file in files.items()}


@cache
def _read(file: Path) -> tuple[bytes, set[Path]]:
    """A module's digest, and the files that it imports or reads."""
    text = file.read_bytes()
    used = set(file.parent.glob("*.tsv")) if b'.tsv")' in text else set()
    for module, names in _IMPORT.findall(text):
        for dotted in (module, *(b"%s.%s" % (module, name) for name in re.findall(rb"\w+", names))):
            if path := _modules().get(dotted.decode()):
                used.add(path)
    # These two say what a word is.
    if b"\nimport unicodedata" in text:
        text += unicodedata.unidata_version.encode()
    if b"\nimport Stemmer" in text:
        import Stemmer

        text += Stemmer.version().encode()
    return hashlib.sha256(text).digest(), used
