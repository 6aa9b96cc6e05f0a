"""What the spectrum proves about a partition. The methods page has the derivation."""

import math
from dataclasses import dataclass

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs

# The eigenvalues' relative error in a bound: just inside the documented 1e-6.
BOUND_TOLERANCE = 9e-7
# A certificate asks for double precision, and multiplies the estimated errors by a margin.
CERTIFICATE_TOLERANCE = 1e-8
_ERROR_MARGIN = 10.0
_EIGENVALUE_ROUNDING = 1e-13
# Covers rounding in the sums over edges and nodes, and in the vectors' orthogonality.
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Certificate:
    """The result of `certify_partition`.

    Attributes
    ----------
    mncut : float
        The partition's MNCut.
    lower_bound : float
        No partition with as many parts has a lower MNCut.
    gap : float
        ``mncut - lower_bound``: the most by which any partition can be better.
    eigengap : float
        The normalized Laplacian's eigenvalue k + 1 less its eigenvalue k; 0 if it has only k.
    max_distance : float or None
        Every partition with as many parts and an MNCut as low agrees with this one on all but
        this share of the graph's volume. None if nothing can be proved.
    """

    mncut: float
    lower_bound: float
    gap: float
    eigengap: float
    max_distance: float | None


def certify(graph: Graph, parts: Parts, pairs: Eigenpairs) -> Certificate:
    """`pairs` are the lowest k + 1, or all. Every node and part must have volume."""
    k, cut = parts.k, parts.mncut()
    errors = _ERROR_MARGIN * pairs.errors + _EIGENVALUE_ROUNDING
    lower, upper = np.maximum(pairs.values - errors, 0.0), pairs.values + errors
    bound = min(float(lower[:k].sum()), cut)
    if len(lower) == k:
        return Certificate(cut, bound, cut - bound, 0.0, 0.0)
    eigengap, distance = max(float(lower[k] - upper[k - 1]), 0.0), None
    if k == 1:
        distance = 0.0
    elif eigengap > 0:
        # Each of these bounds k - trace(P U), for a projector P and the eigenspace's U.
        any_as_good = (cut * (1 + _ROUNDING) - bound) / eigengap
        computed = float((upper - lower)[:k].sum()) / eigengap
        this = (math.sqrt(_distance_to_vectors(graph, parts, pairs)) + math.sqrt(computed)) ** 2
        spread = (math.sqrt(min(this, any_as_good)) + math.sqrt(any_as_good)) ** 2
        if spread < 0.5:
            largest_share = float(parts.volumes.max() / parts.volumes.sum())
            distance = spread * largest_share / (2 * (1 - spread))
    return Certificate(cut, bound, cut - bound, eigengap, distance)


def _distance_to_vectors(graph: Graph, parts: Parts, pairs: Eigenpairs) -> float:
    """k - trace(P V), for the projectors on the parts' indicators and on the computed vectors."""
    roots, shared = np.sqrt(parts.volumes), 0.0
    for vector in pairs.vectors.T[: parts.k]:
        shared += np.square(np.bincount(parts.labels, graph.volumes * vector) / roots).sum()
    return max(parts.k - shared, 0.0) + _ROUNDING * parts.k
