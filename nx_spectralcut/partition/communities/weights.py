"""How much an edge's weight says about communities."""

from collections.abc import Callable

import numpy as np

from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition.communities.model import nats_saved
from nx_spectralcut.quality.parts import Parts, measure

_TEMPER_ABOVE = 2.0
# An edge this light is no evidence beside the others; the floor keeps products in range.
_LIGHTEST = 1e-30
# Tempering dilutes weights that are a clean signal, and this power restores them.
_SHARPER = 2.0
# Weights are set aside only if that gains this many times what it loses under them.
_OVERRULE = 4.0
# In nats. A smaller gain would hardly move a node.
_WORTHWHILE = 10.0


def tempered(graph: Graph) -> Graph:
    """Weights far above the mean grow only as their logarithm, and self-loops are dropped.

    One very heavy edge says little more about communities than a heavy one, and a loop nothing.
    """
    scale = _TEMPER_ABOVE * graph.weights.mean() if graph.entry_count else 1.0
    weights = np.maximum(np.log1p(graph.weights / scale), _LIGHTEST)
    plain = graph._replace(volumes=graph.degrees)
    return plain.reweighted(weights / weights.max(initial=_LIGHTEST))


def reconsidered(graph: Graph, parts: Parts, settle: Callable[[Graph, Indices], Parts]) -> Parts:
    """`parts`, settled under sharper weights or under none, if those describe them better."""
    if parts.k < 2 or graph.pins.any() or not graph.entry_count or not np.ptp(graph.weights):
        return parts

    def saved(weighted: Graph, found: Parts) -> float:
        return nats_saved(weighted, measure(weighted, found.labels, found.k))

    sharper, plain = (graph.reweighted(graph.weights**power) for power in (_SHARPER, 0))
    before, under_sharper, under_plain = (saved(g, parts) for g in (graph, sharper, plain))
    if max(under_sharper, under_plain) < before + _WORTHWHILE:
        return parts
    if under_sharper > under_plain:
        return settle(sharper, parts.labels)
    settled = settle(plain, parts.labels)
    gain, loss = saved(plain, settled) - under_plain, before - saved(graph, settled)
    return settled if gain > _OVERRULE * max(loss, 0.0) else parts
