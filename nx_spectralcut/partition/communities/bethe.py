"""Regularised eigenvectors, and how many of them stand out from a random graph's.

The Bethe Hessian (r^2 - 1) I - r A + D has a negative eigenvalue for each community that can be
detected, where r^2 is the mean number of onward edges (Saade, Krzakala and Zdeborova, 2014). Those
are the eigenvalues above 1 / r of the transition matrix with r^2 - 1 added to every degree.
"""

import math

import numpy as np

from nx_spectralcut.graph.record import Floats, Graph, Indices, row_sums
from nx_spectralcut.partition.classical.centres import as_points
from nx_spectralcut.partition.classical.kmeans import kmeans
from nx_spectralcut.partition.communities.model import edge_unit
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs

# A random graph's top eigenvalue strays past the bulk's edge on the scale n^(-2/3).
_MARGIN = 0.5
_FIRST_COUNT = 13
_TOLERANCES = 3e-2, 1e-3
_STARTS = 4


def informative_vectors(
    graph: Graph, most: int, rng: np.random.Generator, least: int
) -> tuple[int, Floats] | None:
    """How many eigenvectors stand out, and at least `least` vectors. None if over `most` do."""
    # With weights, the variance of an edge takes the place of its presence.
    unit = edge_unit(graph)
    variances = np.square(graph.weights / unit)
    totals = row_sums(graph.starts, variances)
    branching = max((totals @ totals - variances @ variances) / totals.sum(), 1.0)
    added = (branching - 1) * unit
    edge = 1 - (1 + _MARGIN * graph.node_count ** (-2 / 3)) / math.sqrt(branching)

    guesses = None
    for count in sorted({min(max(_FIRST_COUNT, least + 1), most + 1), most + 1}):
        # Computed eigenvalues are never too low, so a rough solve can prove that all stand out.
        for tolerance in _TOLERANCES:
            values, _, vectors = lowest_eigenpairs(
                graph,
                min(count, graph.node_count),
                rng=rng,
                tolerance=tolerance,
                regularization=added,
                guesses=guesses,
            )
            guesses = vectors
            if values[-1] < edge:
                break
        else:
            standing = int(np.count_nonzero(values < edge))
            return standing, vectors[:, : max(standing, least)]
    return None


def regularised_vectors(graph: Graph, k: int, share: float, rng: np.random.Generator) -> Floats:
    """The `k` leading eigenvectors with `share` of the mean degree added to every degree."""
    added = share * float(graph.volumes.mean())
    return lowest_eigenpairs(
        graph, k, rng=rng, tolerance=_TOLERANCES[-1], regularization=added
    ).vectors


def cluster_rows(vectors: Floats, rng: np.random.Generator) -> Indices:
    """A cluster for each vector. Rows get unit length, as their length only reflects degree."""
    return kmeans(as_points(vectors, unit_length=True), vectors.shape[1], rng, _STARTS)
