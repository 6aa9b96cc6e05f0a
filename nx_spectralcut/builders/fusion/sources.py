"""Layers and features as one graph, in which each counts for what it tells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nx_spectralcut.api.communities import spectral_communities
from nx_spectralcut.builders.fusion.directions import likeness_graph, shared_directions
from nx_spectralcut.builders.fusion.holdout import cross_validate, edges_of, predicted
from nx_spectralcut.builders.fusion.reduction import reduced
from nx_spectralcut.graph.record import Array, Floats

# Fewer tested edges cannot speak against one layer among others, or against all of them.
_FEWEST_IN_LAYER, _FEWEST_IN_ALL = 40, 100
# Nearest neighbours predict one another about this well even among random points.
_SKILL_OF_NOISE = 0.1


def fused(
    layers: Sequence[Any],
    blocks: Sequence[Any] | None,
    given: Floats | None,
    rng: np.random.Generator,
) -> tuple[Any, Floats]:
    """The sum of the sources, and the share of it that each has: the layers, then the features."""
    graphs = [_with_unit_total(layer) for layer in layers]
    weights = _layer_weights(graphs, rng) if given is None else given[: len(layers)]
    if blocks is not None:
        edges, components = _blend(graphs, weights), reduced(blocks, layers[0].shape[0], rng)
        points, explained, is_sure = shared_directions(_positive(edges), components, rng)
        # Features that the edges say little about may be noise, or the edges may be.
        if given is not None:
            weights = given
        elif not is_sure and components.size and _give_way(edges, components, explained, rng):
            points, weights = components, np.append(0 * weights, 1.0)
        else:
            # The ratio of signal to noise, up to parity with the edges.
            odds = explained / max(1 - explained, explained)
            weights = np.append(weights, odds * weights.sum())
        graphs.append(
            _with_unit_total(likeness_graph(points if weights[-1] else points[:, :0], rng))
        )
    weights = weights * [graph.nnz > 0 for graph in graphs]
    shares = weights / (weights.sum() or 1.0)
    return _blend(graphs, shares), shares


def _layer_weights(layers: Sequence[Any], rng: np.random.Generator) -> Floats:
    """Layers count alike, unless one is noise and another is not."""
    # The edges of a layer that reaches few nodes would otherwise outweigh all others there.
    reached = np.array([np.count_nonzero(np.diff(layer.indptr)) for layer in layers])
    weights = np.minimum(2 * reached / reached.max(initial=1), 1.0)
    if np.count_nonzero(weights) < 2:
        return weights
    together = cross_validate(layers, rng)
    tells = np.array(
        [
            found.is_significant or cross_validate([layer], rng)[0].is_significant
            for layer, found in zip(layers, together, strict=True)
        ]
    )
    is_untested = np.array([found.tested < _FEWEST_IN_LAYER for found in together])
    return weights * (tells | is_untested) if tells.any() else weights


def _give_way(edges: Any, components: Array, explained: float, rng: np.random.Generator) -> bool:
    """Whether the edges are noise, or are faint and cut across clearer groups in the features."""
    own = cross_validate([edges], rng)[0]
    if own.tested < _FEWEST_IN_ALL:
        return not edges.nnz
    if not explained:
        return not own.is_significant
    # Each of a node's edges is a noisy reading of its community, and their signals add up.
    signals = own.skill**2 * np.diff(np.unique(edges.indptr))
    if np.mean(signals / (1 + signals)) >= explained:
        return False
    alike = likeness_graph(components, rng)
    clarity = cross_validate([alike], rng)[0].skill
    followed = predicted(edges_of(edges), spectral_communities(alike)).skill
    return clarity > max(own.skill + _SKILL_OF_NOISE, 2 * followed)


def _with_unit_total(graph: Any) -> Any:
    sizes = np.abs(graph.data)
    return graph / sizes.max() / (sizes / sizes.max()).sum() if graph.nnz else graph


def _blend(graphs: Sequence[Any], weights: Floats) -> Any:
    terms = [weight * graph for weight, graph in zip(weights, graphs, strict=True) if weight]
    return sum(terms[1:], terms[0]) if terms else type(graphs[0])(graphs[0].shape)


def _positive(graph: Any) -> Any:
    return graph.maximum(0) if (graph.data < 0).any() else graph
