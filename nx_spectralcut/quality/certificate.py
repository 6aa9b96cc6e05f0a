"""What the spectrum proves about a partition. The page on bounds has the derivation."""

import math
import sys
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Floats, Graph
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs

# The eigenvalues' relative error in a bound: just inside the documented 1e-6.
BOUND_TOLERANCE = 9e-7
# A certificate asks for double precision, and multiplies the estimated errors by a margin.
CERTIFICATE_TOLERANCE = 1e-8
_ERROR_MARGIN = 10.0
_EIGENVALUE_ROUNDING = 1e-13
# Covers rounding in the sums over edges and nodes, and in the vectors' orthogonality.
_ROUNDING = 1e-10
# A cut or a distance of 0 is a claim, so neither may round to it.
_TINY = sys.float_info.min


@dataclass(frozen=True)
class Certificate:
    """The result of `certify_partition`. It prints as a plain statement of what is proved.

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
        this share of the graph's volume. It is 0 if this is the only optimum, and None if
        nothing can be proved.
    """

    mncut: float
    lower_bound: float
    gap: float
    eigengap: float
    max_distance: float | None

    @property
    def ratio(self) -> float:
        """``mncut / lower_bound``: the cut is at most this many times the best possible."""
        if self.lower_bound > 0:
            return self.mncut / self.lower_bound
        return math.inf if self.mncut else 1.0

    def __str__(self) -> str:
        if self.max_distance == 0:
            return "This cut is the best possible, and no other partition is as good."
        if self.ratio == 1:
            return "This cut is the best possible."
        if self.ratio == math.inf:
            return "Nothing is proved about this cut: the lower bound is 0."
        claim = f"This cut is at most {_rounded_up(self.ratio, 3)} times the best possible."
        if self.max_distance is None:
            return claim
        share = _rounded_up(100 * self.max_distance, 2)
        return f"{claim} Any partition as good differs from it on at most {share}% of the volume."


def safe_values(pairs: Eigenpairs) -> tuple[Floats, Floats]:
    """A number below each eigenvalue, and one above it."""
    errors = _ERROR_MARGIN * pairs.errors + _EIGENVALUE_ROUNDING
    return np.maximum(pairs.values - errors, 0.0), pairs.values + errors


def certify(graph: Graph, parts: Parts, pairs: Eigenpairs) -> Certificate:
    """`pairs` are the lowest k + 1, or all. Every node and part must have volume.

    They may be those of any graph with no higher cuts than `graph`, under `graph`'s volumes.
    """
    k, cut = parts.k, max(parts.mncut(), _TINY * bool(parts.cuts.any()))
    lower, upper = safe_values(pairs)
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
        distance = _distance_in_volume(graph, parts, spread)
    return Certificate(cut, bound, cut - bound, eigengap, distance)


def strengthened(certificate: Certificate, other: Certificate) -> Certificate:
    """With the higher bound and the lower distance of two certificates for one partition."""
    bound = max(certificate.lower_bound, other.lower_bound)
    distances = {certificate.max_distance, other.max_distance}
    distance = min((share for share in distances if share is not None), default=None)
    return replace(certificate, lower_bound=bound, gap=other.mncut - bound, max_distance=distance)


def _distance_in_volume(graph: Graph, parts: Parts, spread: float) -> float | None:
    """The most that a partition Q can differ from P, if k - trace(P Q) is at most `spread`."""
    if spread >= 1:
        return None
    second, largest = np.sort(parts.volumes)[-2:].tolist()
    moved = spread / (1 - spread) * second / (1 + second / largest) * (1 + _ROUNDING)
    if moved < graph.volumes.min():
        return 0.0
    share = max(moved / float(parts.volumes.sum()), _TINY)
    # Any two partitions agree on 1 / k of the volume.
    return share if share < 1 - 1 / parts.k else None


def _distance_to_vectors(graph: Graph, parts: Parts, pairs: Eigenpairs) -> float:
    """k - trace(P V), for the projectors on the parts' indicators and on the computed vectors."""
    roots, shared = np.sqrt(parts.volumes), 0.0
    for vector in pairs.vectors.T[: parts.k]:
        shared += np.square(np.bincount(parts.labels, graph.volumes * vector) / roots).sum()
    return max(parts.k - shared, 0.0) + _ROUNDING * parts.k


def _rounded_up(value: float, digits: int) -> str:
    """Rounding to the nearest could claim more than is proved."""
    return f"{float(Context(digits, ROUND_CEILING).create_decimal(repr(value))):g}"
