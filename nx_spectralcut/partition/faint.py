"""Structure too faint for coarsening, which sees a few edges at a time, and fits their noise.

Eigenvectors average over the whole graph, and find it. They cost as much as several passes, so
they are computed only where independent passes give cuts that are high and have little in common.
"""

import networkx as nx
import numpy as np

from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition.classical.centres import as_points
from nx_spectralcut.partition.classical.kmeans import kmeans
from nx_spectralcut.partition.constraints import pin_homes
from nx_spectralcut.partition.refinement.cycle import refine_level
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.search import Reach
from nx_spectralcut.partition.refinement.splitting import fill_up
from nx_spectralcut.quality.agreement import kappa
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs

# Random labels have an MNCut of k - 1. Fitting noise gets no lower than this share of it, even at
# four edges to a node.
_HIGH = 0.25
_LITTLE_IN_COMMON = 0.35
# An answer whose largest part has this share of the volume says nothing about that part.
_FRINGE = 0.95
# In smaller graphs, local search sees all that there is.
_LEAST_ENTRIES = 2**12
# Fewer vectors than parts are a random projection of them all, which keeps the parts apart.
_MOST_VECTORS = 28
# k-means would take longer than everything else together.
_MOST_PARTS = 256
_TOLERANCE = 0.02
_STARTS = 3


def cut_kappa(graph: Graph, first: Parts, second: Parts, zones: Indices) -> float:
    """The `kappa` of two answers, whose overlay is `zones`."""
    suspects = first.outside + second.outside
    either = measure(graph, zones, int(zones.max()) + 1, suspects).cuts.sum()
    one, other, union = (
        np.array([first.cuts.sum(), second.cuts.sum(), either]) / first.volumes.sum()
    )
    return float(kappa(one, other, 2 * union - one - other))


def may_be_noise(graph: Graph, best: Parts, shared: float) -> bool:
    """Whether a lower cut may hide behind the `best` answer, given its agreement with the next."""
    if graph.entry_count < _LEAST_ENTRIES or best.k > _MOST_PARTS:
        return False
    is_fringe = best.volumes.max() > _FRINGE * best.volumes.sum()
    return best.mncut() > _HIGH * (best.k - 1) and bool(is_fringe or shared < _LITTLE_IN_COMMON)


def spectral_start(
    graph: Graph, k: int, goal: Goal, reach: Reach, rng: np.random.Generator
) -> Parts | None:
    """`k` parts from eigenvectors, regularised to overlook the fringe that the passes do see."""
    try:
        vectors = lowest_eigenpairs(
            graph,
            min(k, _MOST_VECTORS),
            rng=rng,
            tolerance=_TOLERANCE,
            regularization=float(graph.volumes.mean()),
        ).vectors
    except (nx.NetworkXError, nx.ExceededMaxIterations):
        return None  # They do not fit in memory, or do not converge. The passes' answer stands.
    labels = kmeans(as_points(vectors, unit_length=True), k, rng, _STARTS)
    labels = fill_up(graph, measure(graph, *compact(labels)), k).labels
    if len(pinned := np.flatnonzero(graph.pins)):
        labels[pinned] = pin_homes(labels[pinned], np.arange(len(pinned)), k)
    refine_level(graph, measure(graph, labels, k), goal, reach)
    return measure(graph, labels, k)
