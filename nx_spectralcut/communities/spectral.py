"""Communities from regularised eigenvectors, and how many of those stand out from noise.

The Bethe Hessian (r^2 - 1) I - r A + D has a negative eigenvalue for each community that can be
detected, where r^2 is the mean number of onward edges (Saade, Krzakala and Zdeborova, 2014). Those
are the eigenvalues above 1 / r of the transition matrix with r^2 - 1 added to every degree.
"""

import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.hubs import with_quiet_hubs
from nx_spectralcut.communities.network import Network, edge_unit
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.pieces import connected, pieces
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import Floats, Graph, row_sums
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.classical.centres import as_points
from nx_spectralcut.partition.classical.kmeans import kmeans
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs

# A random graph's top eigenvalue strays past the bulk's edge on the scale n^(-2/3).
_MARGIN = 0.5
_FIRST_COUNT = 6
# Past this many, eigenvectors cost more than they add: with so many communities, an edge inside
# one is strong evidence, and moves find them.
MOST_VECTORS = 54
_ROUGH, _FINE = 3e-2, 2e-3
_STARTS = 4
_SHIFT = 3.0


class Spectrum(NamedTuple):
    standing: int  # How many eigenvectors stand out. If that is all of them, there may be more.
    vectors: Floats


def leading_vectors(network: Network, least: int, most: int, rng: np.random.Generator) -> Spectrum:
    """The eigenvectors that stand out, up to `most`, and more than `least` if several do."""
    inner = support(network.graph._replace(volumes=np.diff(network.graph.starts).astype(float)))
    graph = with_quiet_hubs(inner.graph._replace(volumes=inner.graph.degrees))
    # With weights, the variance of an edge takes the place of its presence.
    unit = edge_unit(np.abs(graph.weights) if network.is_signed else graph.weights)
    variances = np.square(graph.weights / unit)
    totals = row_sums(graph.starts, variances)
    branching = max((totals @ totals - variances @ variances) / totals.sum(), 1.0 + _FINE)
    del variances
    edge = 1 - (1 + _MARGIN * graph.node_count ** (-2 / 3)) / math.sqrt(branching)

    added, most = (branching - 1) * unit, min(most, graph.node_count)
    count, guesses = min(_FIRST_COUNT, most), None
    while True:
        # Computed eigenvalues are never too low, so a rough solve can prove that all stand out.
        for tolerance in _ROUGH, _FINE:
            if network.is_signed:
                values, vectors = _signed_pairs(graph, count, added, tolerance, rng)
            else:
                values, _, vectors = lowest_eigenpairs(
                    graph,
                    count,
                    rng=rng,
                    tolerance=tolerance,
                    regularization=added,
                    guesses=guesses,
                )
            guesses = vectors
            if values[-1] < edge:
                break
        standing = int(np.count_nonzero(values < edge))
        if count == most or (standing < count and (standing < 2 or count > least)):
            return Spectrum(standing, inner.spread(vectors, 0.0))
        count = min(least + 1 if standing < count or count <= least else 3 * count, most)


def _signed_pairs(
    graph: Graph, count: int, added: float, tolerance: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The same for signed weights, with the constant vector in place of what chance explains."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    matrix, size = graph.matrix(), graph.node_count
    attraction = row_sums(graph.starts, np.maximum(graph.weights, 0.0))
    repulsion = row_sums(graph.starts, np.maximum(-graph.weights, 0.0))
    masses = attraction + repulsion + added
    roots = np.sqrt(masses)

    def multiply(vector: Floats) -> Floats:
        scaled = vector.ravel() / roots
        friends, enemies = (
            ends * (ends @ scaled) / (ends.sum() or 1.0) for ends in (attraction, repulsion)
        )
        # The shift keeps the operator regular where chance explains every edge.
        return (matrix @ scaled - friends + enemies) / roots + _SHIFT * vector.ravel()

    operator = LinearOperator((size, size), multiply, dtype=float)
    values, vectors = eigsh(
        operator, count - 1, which="LA", v0=rng.normal(size=size), tol=tolerance / _SHIFT
    )
    constant = np.full(size, masses.sum() ** -0.5)
    return np.append(0.0, 1 + _SHIFT - values[::-1]), np.column_stack(
        [constant, vectors[:, ::-1] / roots[:, None]]
    )


def regularised(study: Study, usual: Grouping, k: int | None, share: float) -> Grouping:
    """Communities from the eigenvectors with `share` of the mean degree added to every degree.

    Without `k`, they are as many as the `usual` ones, and must be likelier than those.
    """
    inner = support(study.graph)
    count = k or min(usual[1], MOST_VECTORS)
    if not 1 < count < inner.graph.node_count:
        return usual
    added = share * float(inner.graph.volumes.mean())
    pairs = lowest_eigenpairs(
        inner.graph, count, rng=study.rng, tolerance=_FINE, regularization=added
    )
    found = from_vectors(study, inner.spread(pairs.vectors, 0.0))
    if k:
        return pieces(study.graph, found[0])
    found = connected(study.network, found, study.rng)
    return max(usual, found, key=lambda each: study.judge(each).saved)


def from_vectors(study: Study, vectors: Floats) -> Grouping:
    """A community for each vector. The model is fitted twice, as k-means gives a rough start."""
    # A row's length only reflects its degree.
    rough = kmeans(as_points(vectors, unit_length=True), vectors.shape[1], study.rng, _STARTS)
    return study.propagated(study.propagated(compact(rough)), patience=2)
