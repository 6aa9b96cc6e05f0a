"""Hubs that reach every community alike. Their many edges are noise that could drown the rest."""

import numpy as np

from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.stability import EdgeSample
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Array, Floats, Graph

# A hub has more than this many times the mean number of edges.
_HUB = 10.0
# A hub that is less than half as loyal to its community as other nodes are is neutral.
_NEUTRAL = 0.5
# Neutral hubs with less than this share of the volume are left as they are.
_HARMLESS = 0.04
_QUIET = 1e-3


def with_quiet_hubs(graph: Graph) -> Graph:
    """Each hub's edges weakened until they vary no more than those of the least hub."""
    excess = _excess(graph)
    return _scaled(graph, np.maximum(excess, 1.0) ** -0.5) if excess.max() > 1 else graph


def without_neutral_hubs(
    graph: Graph, grouping: Grouping, sample: EdgeSample
) -> tuple[Graph, Parts, EdgeSample]:
    """What a block model should see: hubs that do not favour their community say nothing."""
    parts, is_hub = measure(graph, *grouping), _excess(graph) > 1
    if graph.degrees[is_hub].sum() <= _HARMLESS * graph.degrees.sum():
        return graph, parts, sample
    volumes = np.bincount(parts.labels, graph.volumes * ~is_hub, parts.k)
    loyalties = (
        graph.degrees - parts.outside - graph.degrees * (volumes / volumes.sum())[parts.labels]
    )
    usual = max(loyalties[~is_hub].sum() / volumes.sum(), 0.0)
    is_neutral = is_hub & (loyalties < _NEUTRAL * usual * graph.degrees)
    if graph.degrees[is_neutral].sum() < _HARMLESS * graph.degrees.sum():
        return graph, parts, sample
    factors = np.where(is_neutral, _QUIET, 1.0)
    graph, weights = _scaled(graph, factors), factors[sample.sources] * factors[sample.targets]
    return graph, measure(graph, *grouping), sample._replace(weights=weights * sample.weights)


def _excess(graph: Graph) -> Array:
    lengths = np.diff(graph.starts)
    mean = max(graph.entry_count, 1) / max(int(np.count_nonzero(lengths)), 1)
    return lengths / (_HUB * mean)


def _scaled(graph: Graph, factors: Floats) -> Graph:
    weights = factors.repeat(np.diff(graph.starts))
    weights *= factors.take(graph.neighbours)
    weights *= graph.weights
    return graph.reweighted(weights)
