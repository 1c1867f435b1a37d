"""wordtide: words that rise and fall together are related."""

from importlib import import_module
from typing import TYPE_CHECKING

from wordtide.errors import WordtideError, WordtideWarning
from wordtide.system.version import __version__

if TYPE_CHECKING:
    from wordtide.api import Layout, Wordtide

__all__ = ["Layout", "Wordtide", "WordtideError", "WordtideWarning", "__version__"]


def __getattr__(name: str) -> object:
    """The API is loaded on first use, as most commands need none of its libraries."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("wordtide.api"), name)
