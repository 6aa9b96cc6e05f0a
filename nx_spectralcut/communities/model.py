"""The degree-corrected block model, fitted to a partition: what it says of edges and of chance."""

import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.stability import EdgeSample
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Floats, Graph

# Keeps densities finite when no edge crosses, and the evidence finite when the fit is perfect.
_TINY = 1e-9
_LEAST_DISPERSION = 1e-3
# The best division of a random graph yields evidence for about 0.7 of its own cost. With this
# much, little of a partition can be noise.
_AMPLE_EVIDENCE = 1.25


class BlockModel(NamedTuple):
    """Two nodes expect a weight of density * volume * volume / total volume."""

    within: Floats  # Each community's density,
    between: float  # and that between any two.
    dispersion: float  # The weights' variance about the model, over what random counts would have.


def fit(graph: Graph, parts: Parts, sample: EdgeSample) -> BlockModel:
    """`graph` has no self-loops and no negative weights, and `sample` is of its edges."""
    total, unit = parts.volumes.sum(), graph.degrees.sum() / graph.entry_count
    shares, own_pairs = _chance(graph, parts)
    # One more edge, spread as chance would, keeps the densities finite.
    between = (parts.cuts.sum() + unit) / total / max(1 - shares @ shares, _TINY)
    imagined = unit / total * shares + _TINY**4
    inside = (parts.volumes - parts.cuts) / total
    within = np.maximum((inside + imagined) / (own_pairs + imagined), between)

    sources, targets, weights = sample
    densities = np.where(sample.crossing(parts.labels), between, within[parts.labels[sources]])
    expected = densities * graph.volumes[sources] * (graph.volumes[targets] / total)
    # A dense block leaves little to chance: a clique's edges do not vary at all.
    dispersion = 1 - weights @ np.minimum(expected, weights) / (weights @ weights)
    return BlockModel(within, float(between), max(float(dispersion), _LEAST_DISPERSION))


def edge_unit(weights: Floats) -> float:
    """The weight that counts as one edge, if sums of weights are to vary as counts do."""
    return float(weights / weights.sum() @ weights)


class Description(NamedTuple):
    """In nats."""

    evidence: float  # How much shorter a partition makes the description of the edges,
    cost: float  # and the length of its own.
    dispersion: float  # That of its block model.

    @property
    def saved(self) -> float:
        return self.evidence - self.cost

    @property
    def is_ample(self) -> bool:
        return self.evidence >= _AMPLE_EVIDENCE * self.cost > 0


def describe(graph: Graph, parts: Parts, sample: EdgeSample) -> Description:
    if not graph.entry_count:
        return Description(0.0, 0.0, 1.0)
    return describe_counts(
        graph, parts, edge_unit(sample.weights), fit(graph, parts, sample).dispersion
    )


def describe_counts(
    graph: Graph, parts: Parts, unit: float, dispersion: float = 1.0
) -> Description:
    """The same, given the weight that counts as one edge."""
    evidence = max(_surprise(graph, parts), 0.0) / (unit * dispersion)
    sizes = parts.sizes[parts.volumes > 0]
    count = sizes.sum()
    cost = sizes @ np.log(count / sizes) + (len(sizes) - 1) / 2 * math.log(count)
    return Description(evidence, float(cost), dispersion)


def avoidance(graph: Graph, parts: Parts) -> float:
    """The evidence, in nats, that the edges of `graph` shun the inside of the parts."""
    return max(-_surprise(graph, parts), 0.0) / edge_unit(graph.weights)


def _surprise(graph: Graph, parts: Parts) -> float:
    """The log-likelihood ratio of the weight inside the parts; negative if it is below chance."""
    total = parts.volumes.sum()
    shares, own_pairs = _chance(graph, parts)
    by_chance = own_pairs.sum() / max(1 - shares @ shares + own_pairs.sum(), _TINY)
    inside, by_chance = np.clip([1 - parts.cuts.sum() / total, by_chance], _TINY, 1 - _TINY)
    divergence = inside * math.log(inside / by_chance)
    divergence += (1 - inside) * math.log((1 - inside) / (1 - by_chance))
    return math.copysign(total / 2 * divergence, inside - by_chance)


def _chance(graph: Graph, parts: Parts) -> tuple[Floats, Floats]:
    """Each part's share of the volume, and of the weight that chance puts on distinct nodes."""
    total = parts.volumes.sum()
    shares = parts.volumes / total
    loops = np.bincount(parts.labels, np.square(graph.volumes / total) / graph.sizes, parts.k)
    return shares, np.maximum(shares * shares - loops, 0.0)
