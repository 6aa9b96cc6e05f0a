"""The degree-corrected block model, fitted to a partition, as belief propagation needs it."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.stability import EdgeSample
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Floats, Graph

# Keeps densities finite when no edge crosses.
_TINY = 1e-9
_LEAST_DISPERSION = 1e-3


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


def _chance(graph: Graph, parts: Parts) -> tuple[Floats, Floats]:
    """Each part's share of the volume, and of the weight that chance puts on distinct nodes."""
    total = parts.volumes.sum()
    shares = parts.volumes / total
    loops = np.bincount(parts.labels, np.square(graph.volumes / total) / graph.sizes, parts.k)
    return shares, np.maximum(shares * shares - loops, 0.0)
