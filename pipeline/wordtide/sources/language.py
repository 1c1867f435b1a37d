"""A warehouse's one language and wiki: from the settings, or else from its data."""

from collections.abc import Iterable

from wordtide.errors import WordtideError
from wordtide.settings import Sources
from wordtide.sources.dump import Dump
from wordtide.sources.ngrams.names import NgramDump
from wordtide.terms.corpora import CORPORA
from wordtide.terms.words import Language
from wordtide.warehouse.manifest import Manifest


def language_of(sources: Sources, manifest: Manifest, offered: Iterable[Dump] = ()) -> Language:
    """`offered` are dumps that may be staged next. Refuses settings that contradict the staged."""
    if manifest.is_sample:
        return Language()
    for key in ("corpus", "release"):
        held, chosen = manifest.fact(key), getattr(sources, key)
        if held and chosen not in (None, held):
            raise WordtideError(
                f"This warehouse holds {key} {held}, but {chosen} is chosen. "
                f"Set {key} back under [sources] in settings.toml, or use another warehouse."
            )
    corpora = {dump.corpus for dump in offered if isinstance(dump, NgramDump)}
    only = corpora.pop() if len(corpora) == 1 else ""  # of two, neither will be staged
    corpus = sources.corpus or manifest.fact("corpus") or only
    held = manifest.wiki
    code = sources.language or CORPORA.get(corpus) or sources.wiki or held or "en"
    wiki = sources.wiki or code
    if held not in (None, wiki):
        cause = "" if sources.wiki or sources.language else f" to match the {corpus} books"
        raise WordtideError(
            f"This warehouse holds wiki {held}, but {wiki} is chosen{cause}.\n"
            f'To keep it, set wiki = "{held}" under [sources] in settings.toml. '
            "Or use another warehouse, or forget that wiki's dumps."
        )
    return Language("en" if code == "simple" else code, wiki)
