"""Context: words that stand beside the same words, or beside each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordtide.kernels.vectors import Fit, Vectors, in_chunks, leading_axes, row_slices, unit

# Only the commonest words serve as contexts, which bounds the fit whatever the lexicon's size.
# On MEN dev, 50,000 do no better.
CONTEXT_WORDS = 30_000
# Nor does the fit grow with the bigrams. A word's own vector still draws on all of its own.
FITTED_BIGRAMS = 4_000_000
# Levy, Goldberg and Dagan 2015: keeps rare contexts from dominating.
SHARE_POWER = 0.75

# Chosen on MEN dev. 200 axes lose 0.011 in the blend, and 400 gain nothing.
AXES = 300
PARTNER_WEIGHT = 0.7
HALF_EVIDENCE = 20.0  # the summed association at which a vector has length 1/2
# Chosen on MEN dev with the bundled sample, and with a lexicon cut to MEN's own words.
WORDS_PER_AXIS = 20


def fit_context(bigrams: sparse.csr_array) -> Fit:
    """Fit to the counts of each reference word (row) followed by each other (column)."""
    weights, shares = _reference_association(bigrams)
    strengths, axes = leading_axes(weights, AXES, passes=2)
    # Every axis counts the same, except that a small lexicon supports only its strongest few: if
    # as many axes as words counted the same, all words would be at right angles.
    trusted = np.count_nonzero(shares) // WORDS_PER_AXIS
    ridge = strengths[trusted] if trusted < len(strengths) else 0
    axes /= np.sqrt(strengths + ridge + 1e-3).astype(np.float32)
    return {"shares": shares, "axes": axes, "partners": unit(weights @ axes)}


def embed_context(fit: Fit, before: sparse.csr_array, after: sparse.csr_array) -> Vectors:
    """A vector for each term, from counts of the reference words just before and after it.

    The length, below 1, says how much evidence there is: a word seen only after "the" has little.
    `refinement.refine` weighs by it and returns unit vectors.
    """
    before, after = sparse.csr_array(before), sparse.csr_array(after)
    known = slice(len(fit["shares"]))

    def embed(chunk: slice) -> NDArray[Any]:
        weights = _association(before[chunk][:, known], after[chunk][:, known], fit["shares"])
        # The first term likens coffee to tea; the second, its partners' own vectors, to cup.
        rows = unit(weights @ fit["axes"]) + PARTNER_WEIGHT * unit(weights @ fit["partners"])
        evidence = weights.sum(axis=1)[:, None]
        return unit(rows) * (evidence / (evidence + HALF_EVIDENCE))

    return in_chunks(embed, before.shape[0], fit["axes"].shape[1])


def _reference_association(bigrams: sparse.csr_array) -> tuple[sparse.csr_array, NDArray[Any]]:
    """The context words' association with one another, and each one's share of all contexts."""
    after = _commonest(sparse.csr_array(bigrams))
    before = after.T.tocsr()
    shares = (after.sum(axis=0) + after.sum(axis=1)).astype(np.float64) ** SHARE_POWER
    shares /= max(shares.sum(), 1)
    parts = [_association(before[chunk], after[chunk], shares) for chunk in row_slices(len(shares))]
    return sparse.vstack(parts or [after], format="csr"), shares


def _commonest(bigrams: sparse.csr_array) -> sparse.csr_array:
    """The context words' bigrams, less the rarest if there are more than a fit can use."""
    size = min(CONTEXT_WORDS, *bigrams.shape)
    counts = bigrams.data[: bigrams.indptr[size]]
    least = 0
    if len(counts) > FITTED_BIGRAMS:
        least = np.quantile(counts[:: len(counts) // 100_000 + 1], 1 - FITTED_BIGRAMS / len(counts))
    parts = [sparse.csr_array((0, size), dtype=np.float32)]
    for chunk in row_slices(size):
        parts.append(
            part := bigrams[chunk.start : min(chunk.stop, size)][:, :size].astype(np.float32)
        )
        part.data *= part.data >= least
        part.eliminate_zeros()
    return sparse.vstack(parts, format="csr")


def _association(
    before: sparse.csr_array, after: sparse.csr_array, shares: NDArray[Any]
) -> sparse.csr_array:
    """Positive pointwise mutual information of each row with each context, on either side."""
    weights = before.astype(np.float64) + after.astype(np.float64)
    weights.data *= shares[weights.indices] > 0
    weights.eliminate_zeros()
    totals = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    weights.data = np.maximum(np.log(weights.data / (totals * shares[weights.indices])), 0)
    weights.eliminate_zeros()
    return weights.astype(np.float32)
