"""The sources. Their order is that of the reasons and signals in an answer."""

from collections.abc import Mapping

from wordtide.measures import Measure
from wordtide.signals.senses import Senses
from wordtide.signals.signal import Signal
from wordtide.sources.ngrams.books import Books
from wordtide.sources.pageviews.views import Views
from wordtide.sources.source import Source

SOURCES: dict[str, type[Source]] = {source.name: source for source in (Books, Views)}


def all_signals() -> dict[str, Signal]:
    return {signal.name: signal for source in SOURCES.values() for signal in source.signals}


def signals_of(measure: Measure) -> list[Signal]:
    """Those that it may draw on. A measure from 2-gram counts has none."""
    signals = all_signals()
    if measure.signals is None:
        return [signal for signal in signals.values() if signal.say]
    return [] if measure.is_counted else [signals[name] for name in measure.signals]


def is_by_sense(measure: Measure) -> bool:
    """Such a measure has no one vector for a term."""
    return any(isinstance(signal, Senses) for signal in signals_of(measure))


def why_impossible(measure: Measure, sources: Mapping[str, Source]) -> str | None:
    lacks = {name: why for source in sources.values() for name, why in source.lacks().items()}
    if measure.signals is not None:
        return next(filter(None, map(lacks.get, measure.signals)), None)
    first: dict[str, str] = {}  # each source's first reason
    for signal in signals_of(measure):
        if not (reason := lacks[signal.name]):
            return None
        first.setdefault(signal.source, reason)
    return ", and ".join(first.values())
