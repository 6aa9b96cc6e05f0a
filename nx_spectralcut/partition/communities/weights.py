"""How much an edge's weight says about communities."""

from collections.abc import Callable

import numpy as np

from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition.communities.model import nats_saved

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


def nats_saved_at_best(graph: Graph, parts: Parts) -> float:
    """With the weights or without. Noisy weights by themselves favour many tiny communities."""
    saved = nats_saved(graph, parts)
    return max(saved, _nats_under(_raised(graph, 0), parts)) if _is_weighted(graph) else saved


def reconsidered(graph: Graph, parts: Parts, settle: Callable[[Graph, Indices], Parts]) -> Parts:
    """`parts`, settled under sharper weights or under none, if those describe them better."""
    if parts.k < 2 or graph.pins.any() or not _is_weighted(graph):
        return parts
    sharper, plain = _raised(graph, _SHARPER), _raised(graph, 0)
    before, under_sharper, under_plain = (_nats_under(g, parts) for g in (graph, sharper, plain))
    if max(under_sharper, under_plain) < before + _WORTHWHILE:
        return parts
    if under_sharper > under_plain:
        return settle(sharper, parts.labels)
    settled = settle(plain, parts.labels)
    gain, loss = _nats_under(plain, settled) - under_plain, before - _nats_under(graph, settled)
    return settled if gain > _OVERRULE * max(loss, 0.0) else parts


def _is_weighted(graph: Graph) -> bool:
    return bool(graph.entry_count and np.ptp(graph.weights))


def _raised(graph: Graph, power: float) -> Graph:
    return graph.reweighted(graph.weights**power)


def _nats_under(graph: Graph, parts: Parts) -> float:
    return nats_saved(graph, measure(graph, parts.labels, parts.k))
