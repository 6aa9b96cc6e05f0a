"""Hubs that reach every community alike. Their many edges are noise that could drown the rest."""

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Array, Floats, Graph

# A hub has more than this many times the mean number of edges.
_HUB = 10.0
# A hub that is less than half as loyal to its community as other nodes are is neutral.
_NEUTRAL = 0.5
_QUIET = 1e-3


def with_quiet_hubs(graph: Graph) -> Graph:
    """Each hub's edges weakened until they vary no more than those of the least hub."""
    excess = _excess(graph)
    return _scaled(graph, np.maximum(excess, 1.0) ** -0.5) if excess.max() > 1 else graph


def without_neutral_hubs(graph: Graph, parts: Parts) -> Graph:
    """The graph in which the edges of hubs that do not favour their community say nothing."""
    is_hub = _excess(graph) > 1
    if not is_hub.any():
        return graph
    volumes = np.bincount(parts.labels, graph.volumes * ~is_hub, parts.k)
    loyalties = (
        graph.degrees - parts.outside - graph.degrees * (volumes / volumes.sum())[parts.labels]
    )
    usual = max(loyalties[~is_hub].sum() / volumes.sum(), 0.0)
    is_neutral = is_hub & (loyalties < _NEUTRAL * usual * graph.degrees)
    return _scaled(graph, np.where(is_neutral, _QUIET, 1.0)) if is_neutral.any() else graph


def _excess(graph: Graph) -> Array:
    mean = graph.entry_count / np.count_nonzero(graph.degrees)
    return np.diff(graph.starts) / (_HUB * mean)


def _scaled(graph: Graph, factors: Floats) -> Graph:
    weights = factors.repeat(np.diff(graph.starts))
    weights *= factors.take(graph.neighbours)
    weights *= graph.weights
    return graph.reweighted(weights)
