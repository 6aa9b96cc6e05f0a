"""Measures of how far two partitions, or two covers, of the same nodes agree."""

from typing import Any

import numpy as np

from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.ranges import ranges
from nx_spectralcut.graph.record import Array, Indices

# Overlaps further than this many standard deviations from their mean are too rare to count.
_DEVIATIONS = 8
_ROUNDING = 1e-12


def variation_in_nats(first: Indices, second: Indices) -> float:
    """H(first | second) + H(second | first), as a sum of terms that are never negative."""
    if not len(first):
        return 0.0
    own, other, shared = overlay_cells(first, second)
    sizes = np.bincount(first)[own], np.bincount(second)[other]
    return float((shared * np.log(sizes[0] / shared * (sizes[1] / shared))).sum() / len(first))


def adjusted_mutual_information(first: Indices, second: Indices) -> float:
    """1 for equal partitions, and 0 on average for unrelated ones with parts of these sizes."""
    sizes, other_sizes = np.bincount(first), np.bincount(second)
    if not (variation := variation_in_nats(first, second)):
        return 1.0
    entropies = _entropy(sizes) + _entropy(other_sizes)
    by_chance = entropies - 2 * _expected_mutual_information(sizes, other_sizes)
    return float(1 - variation / by_chance) if by_chance > _ROUNDING else 0.0


def adjusted_rand(first: Indices, second: Indices) -> float:
    """The same scale, for the pairs of nodes that share a part in only one partition."""
    groups = np.bincount(first), np.bincount(second), overlay_cells(first, second)[2]
    own, other, both = (int(sizes @ (sizes - 1)) for sizes in groups)
    pairs, differing = len(first) * (len(first) - 1), own + other - 2 * both
    return 1 - differing * pairs / ((own + other) * pairs - 2 * own * other) if differing else 1.0


def overlapping_nmi(first: Any, second: Any) -> float:
    """McDaid, Greene and Hurley's measure, for sparse matrices of nodes by groups.

    Each group is a yes-or-no variable, credited with what its best partner tells of it.
    """
    from scipy.special import entr

    count, covers = first.shape[0], (first, second)
    shares = [cover.sum(axis=0) / count for cover in covers]
    entropies = [entr(share) + entr(1 - share) for share in shares]
    overlaps = (first.T @ second).tocoo()
    pairs = [(overlaps.row, overlaps.col)]
    # Two groups with no node in common count as partners only if together they hold over half.
    for large in np.flatnonzero(shares[0] > 0.25):
        pairs.append((np.full(len(shares[1]), large), np.arange(len(shares[1]))))
    for large in np.flatnonzero(shares[1] > 0.25):
        pairs.append((np.arange(len(shares[0])), np.full(len(shares[0]), large)))
    own, other = np.concatenate(pairs, axis=1)
    both = np.asarray(overlaps.tocsr()[own, other]).ravel() / count
    only_own, only_other = shares[0][own] - both, shares[1][other] - both
    alike = entr(both) + entr(np.maximum(1 - both - only_own - only_other, 0.0))
    unlike = entr(only_own) + entr(only_other)
    told = (entropies[0][own] + entropies[1][other] - alike - unlike) * (alike >= unlike)
    best = np.zeros(len(shares[0])), np.zeros(len(shares[1]))
    np.maximum.at(best[0], own, told)
    np.maximum.at(best[1], other, told)
    most = max(entropy.sum() for entropy in entropies)
    return min(float((best[0].sum() + best[1].sum()) / 2 / most), 1.0) if most else 1.0


def _entropy(sizes: Array) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-shares @ np.log(shares))


def _expected_mutual_information(sizes: Array, other_sizes: Array) -> float:
    """Each overlap is hypergeometric. Parts of equal size share one sum over its likely values."""
    from scipy.special import gammaln

    count, total = int(sizes.sum()), 0.0
    log_factorials = gammaln(np.arange(1, count + 2))

    def log_choose(whole: Array | int, part: Array | int) -> Array:
        return log_factorials[whole] - log_factorials[part] - log_factorials[whole - part]

    others, other_repeats = np.unique(other_sizes[other_sizes > 0], return_counts=True)
    for size, repeats in zip(*np.unique(sizes[sizes > 0], return_counts=True), strict=True):
        means = size * others / count
        reach = _DEVIATIONS * (np.sqrt(means) + 2)
        lows = np.maximum(np.maximum(size + others - count, means - reach), 1).astype(np.int64)
        lengths = np.minimum(np.minimum(size, others), means + reach).astype(np.int64) - lows + 1
        shared, partners = ranges(lows, lengths), others.repeat(lengths)
        ways = log_choose(size, shared) + log_choose(count - size, partners - shared)
        chances = np.exp(ways - log_choose(count, partners)) * other_repeats.repeat(lengths)
        total += repeats * (chances @ (shared / count * np.log(shared / means.repeat(lengths))))
    return total
