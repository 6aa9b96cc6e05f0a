"""The degree-corrected planted partition: one density within communities, another between."""

import math
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.partition.refinement.goal import Goal

# Keeps the densities finite when no edge crosses, or one part is everything.
_TINY_SHARE = 1e-9


class Fit(NamedTuple):
    """Shares of the graph's volume."""

    inside: float  # On edges within parts,
    by_chance: float  # and what chance would put there.

    @property
    def modularity(self) -> float:
        return self.inside - self.by_chance

    @property
    def densities(self) -> tuple[float, float]:
        """Within and between parts, relative to chance."""
        return self.inside / self.by_chance, (1 - self.inside) / (1 - self.by_chance)

    @property
    def resolution(self) -> float:
        """Where modularity is this model's likelihood (Newman, 2016)."""
        within, between = self.densities
        return (within - between) / math.log(within / between) if within > 1.01 * between else 1.0


def fit(parts: Parts) -> Fit:
    total = parts.volumes.sum()
    shares = 1 - parts.cuts.sum() / total, np.square(parts.volumes / total).sum()
    return Fit(*np.clip(shares, _TINY_SHARE, 1 - _TINY_SHARE).tolist())


def modularity_goal(graph: Graph, resolution: float, limits: Goal | None = None) -> Goal:
    return (limits or Goal())._replace(
        resolution=resolution, total_volume=float(graph.volumes.sum())
    )


def edge_unit(graph: Graph) -> float:
    """The weight that counts as one edge, if sums of weights are to vary as counts do."""
    return float(graph.weights / graph.weights.sum() @ graph.weights)


def nats_saved(graph: Graph, parts: Parts) -> float:
    """How much shorter the parts make a description of the graph, their own cost included."""
    model, edges = fit(parts), graph.degrees.sum() / 2 / edge_unit(graph)
    within, between = model.densities
    likelihood = edges * (model.inside * math.log(within) + (1 - model.inside) * math.log(between))
    count = parts.sizes.sum()
    # A pair has one edge at most, which makes a dense community rarer than counts would suggest.
    pairs, all_pairs = parts.sizes * (parts.sizes - 1) / 2, count * (count - 1) / 2
    linked = (parts.volumes - parts.cuts) / graph.volumes.sum() * graph.entry_count / 2
    crossing = graph.entry_count / 2 - linked.sum()
    likelihood += _saturation(linked, pairs) + _saturation(crossing, all_pairs - pairs.sum())
    likelihood -= _saturation(graph.entry_count / 2, all_pairs)
    labels = parts.sizes @ np.log(count / parts.sizes)
    return float(likelihood - labels - (parts.k - 1) / 2 * math.log(count))


def _saturation(edges: Any, pairs: Any) -> float:
    """The log-likelihood of `edges` among `pairs` as coin flips, less that as Poisson counts."""
    edges = np.minimum(edges, pairs)
    absent = pairs - edges
    return float(
        np.sum(edges + absent * np.log(np.maximum(absent / np.maximum(pairs, 1), _TINY_SHARE)))
    )


def dispersion(graph: Graph, parts: Parts) -> float:
    """Pearson's chi-squared per pair of parts, for the weights between them: 1 under the model."""
    between = contract(graph, parts.labels, parts.k)
    if parts.k < 2 or not between.entry_count:
        return 0.0
    shares, crossing = parts.volumes / parts.volumes.sum(), between.weights.sum()
    chances = shares[between.rows()] * shares[between.neighbours] / (1 - fit(parts).by_chance)
    with np.errstate(divide="ignore", over="ignore"):
        excess = (np.square(between.weights / crossing) / chances).sum() - 1
    return float(excess * crossing / edge_unit(graph) / (parts.k * (parts.k - 1)))
