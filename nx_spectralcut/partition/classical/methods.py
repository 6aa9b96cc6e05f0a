"""The classical methods by name."""

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.partition.classical.bisection import recursive_bisection
from nx_spectralcut.partition.classical.roundings import ROUNDINGS
from nx_spectralcut.partition.conventions import exactly
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs

CLASSICAL_METHODS = (*ROUNDINGS, "shi-malik")

# Looser eigenvalues than this give measurably higher cuts.
_TOLERANCE = 1e-5
_STARTS = 10


def classical_cut(graph: Graph, k: int, method: str, rng: np.random.Generator) -> Parts:
    """The published method's answer, for a graph with fewer than `k` components."""
    if method == "shi-malik":
        return measure(graph, recursive_bisection(graph, k, _TOLERANCE, rng), k)
    rounding = ROUNDINGS[method]
    points = rounding.points(lowest_eigenpairs(graph, k, rng=rng, tolerance=_TOLERANCE).vectors)
    components = connected_components(graph)[1]
    runs = (rounding.cluster(points, k, rng, _STARTS) for _ in range(rounding.runs))
    return min((exactly(k, graph, labels, components) for labels in runs), key=Parts.mncut)
