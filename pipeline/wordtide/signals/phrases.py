"""A phrase without embeddings of its own gets the weighted mean of its words'."""

import re

import numpy as np

from wordtide.kernels.vectors import nonzero, unit
from wordtide.signals.counts import Series
from wordtide.warehouse.arrays import Rows, StoredRows
from wordtide.warehouse.derived import Work, step

# A word with this share of all counts weighs half as much as a rare one.
HALF_WEIGHT_SHARE = 1e-3
# A phrase seen at fewer points has only spikes to move with, and its words say more.
MIN_PHRASE_POINTS = 10

# Some terms' words, series and embeddings.
Embedded = tuple[list[str], Series, dict[str, Rows]]


def words_in(term: str) -> list[str]:
    """The words of a phrase or a hyphenated term, without their punctuation. Empty for one word."""
    words = [re.sub(r"'s\W*$|^\W+|\W+$", "", word) for word in re.split(r"[ -]", term)]
    return [word for word in words if word] if " " in term or "-" in term else []


@step("Composing phrases")
def composed(work: Work, terms: Embedded, known: Embedded) -> list[str]:
    """`known` holds the words of all the terms. Returns the terms that were composed."""
    (phrases, series, own), (words, word_series, word_vectors) = terms, known
    place_of, timeline = {word: place for place, word in enumerate(words)}, series.timeline
    vectors = {signal: rows.take(np.arange(len(phrases))) for signal, rows in own.items()}
    seen = [(series.counts.take(run) > 0)[:, timeline.used].sum(1) for run in series.counts.runs()]
    has_own = np.any([rows.has for rows in own.values()], axis=0)
    has_own &= np.concatenate(seen) >= min(MIN_PHRASE_POINTS, timeline.used.sum() / 2)
    found = []
    for at in np.flatnonzero(~has_own):
        if (ids := np.array([place_of[word] for word in words_in(phrases[at])], int)).size:
            shares = word_series.sums(ids) / max(1, timeline.used_exposures.sum())
            weights = HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + shares)
            for signal, rows in word_vectors.items():
                vectors[signal][at] = 0
                if rows.has[ids].all():
                    vectors[signal][at] = unit(weights[None] @ rows.take(ids))[0]
                    found.append(phrases[at])
    for signal, filled in vectors.items():
        StoredRows.write(work.out / signal, [nonzero(filled)])
    return found
