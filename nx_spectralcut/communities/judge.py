"""The one criterion for partitions: how much shorter they make the description of the edges.

The model is the degree-corrected block model with a density for each community and one between
them. Crumbs explain too few edges to pay for their names, and halves of a uniform block explain
none. Each community has its own term, so the best of several partitions can be pieced together.
"""

import logging
import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from nx_spectralcut.communities.network import Network, edge_unit, network_of
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.graph.labels import compact, totals_by
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Indices

logger = logging.getLogger(__name__)

_TINY = 1e-300
# Friendships are expected inside communities, and enmities between them.
_SIGNS = np.array([[1.0], [-1.0]])


class Counts(NamedTuple):
    """A column for each community, and a last one for what lies between them."""

    edges: Floats  # A row for each sign.
    expected: Floats  # By chance.
    pairs: Floats

    def surprise(self, direction: Floats | float = 1.0) -> Floats:
        """The log-likelihood ratio of each column, if it departs from chance in this `direction`.

        A pair has at most one edge, so a full block is strong evidence.
        """
        edges, expected, pairs = self
        scale = np.minimum(1.0, pairs / np.maximum(edges, expected + 1))
        edges, expected = edges * scale, np.maximum(expected * scale, _TINY)
        absent = rel_entr(np.maximum(pairs - edges, 0.0), np.maximum(pairs - expected, _TINY))
        is_wanted = (edges - expected) * direction * _SIGNS[: len(edges)] > 0
        return ((rel_entr(edges, expected) + absent) * is_wanted).sum(axis=0)


class Verdict(NamedTuple):
    """Lengths are in nats."""

    grouping: Grouping
    sizes: Array
    volumes: Floats
    counts: Counts
    costs: Floats  # Of naming each community's nodes, and its density.
    evidence: float  # The log-likelihood ratio over a random graph with the same degrees.
    saved: float  # That, less the costs. It is 0 for one community.

    @property
    def k(self) -> int:
        return self.grouping[1]

    @property
    def cuts_nothing(self) -> bool:
        return not self.counts.edges[0, -1]

    def logged(self, proposer: str) -> "Verdict":
        message = "%s proposes %d communities: evidence %.1f nats, of which %.1f are saved"
        logger.debug(message, proposer, self.k, self.evidence, self.saved)
        return self


class Judge(NamedTuple):
    layers: list[Network]  # The positive weights, and the negative ones if there are any.
    units: list[float]  # The weight that counts as one edge in each.

    def contracted(self, labels: Indices, count: int) -> "Judge":
        return Judge([layer.contracted(labels, count) for layer in self.layers], self.units)

    def __call__(self, grouping: Grouping) -> Verdict:
        measured = [measure(layer.graph, *grouping) for layer in self.layers]
        sizes = measured[0].sizes.astype(float)
        count, own_pairs = sizes.sum(), 1 - 1 / np.maximum(sizes, 1)
        edges, expected = np.empty((2, len(self.layers), len(sizes) + 1))
        for row, (layer, unit, parts) in enumerate(zip(*self, measured, strict=True)):
            within = layer.objective.summed(*grouping).within()
            edges[row] = np.append(parts.volumes - parts.cuts, parts.cuts.sum()) / (2 * unit)
            expected[row] = np.append(within * own_pairs, layer.total - within.sum()) / (2 * unit)
        pairs = np.append(sizes * (sizes - 1), count * count - sizes @ sizes) / 2
        counts = Counts(np.maximum(edges, 0.0), np.maximum(expected, 0.0), pairs)
        evidence = float(counts.surprise(np.append(np.ones(len(sizes)), -1.0)).sum())
        costs = math.log(count) / 2 - rel_entr(sizes, count)
        saved = evidence - float(costs.sum()) + math.log(count) / 2
        return Verdict(grouping, sizes, measured[0].volumes, counts, costs, evidence, saved)

    def mosaic(self, verdicts: list[Verdict]) -> Verdict:
        """The best of the partitions, or their best communities together, if those are better.

        From the coarsest on, a community takes its nodes if it saves more than they do so far.
        """
        best, graph = max(verdicts, key=attrgetter("saved")), self.layers[0].graph
        # One more edge keeps the density between communities finite.
        background = (best.counts.edges[:, -1:] + 1) / (best.counts.expected[:, -1:] + 1)
        labels, savings = np.zeros(graph.node_count, INDEX), np.full(graph.node_count, -np.inf)
        first = 0
        for verdict in sorted(verdicts, key=attrgetter("k")):
            own, counts = verdict.grouping[0], verdict.counts
            evidences = counts._replace(expected=background * counts.expected).surprise()[:-1]
            is_better = evidences - verdict.costs > totals_by(own, savings, verdict.k)
            if is_better.any():
                taken = np.flatnonzero(is_better.take(own))
                own = own.take(taken).astype(np.intp)
                labels[taken], first = own + first, first + verdict.k
                gains = (evidences / np.maximum(verdict.volumes, _TINY))[own] * graph.volumes[taken]
                savings[taken] = gains - (verdict.costs / verdict.sizes)[own] * graph.sizes[taken]
        return max(best, self(compact(labels)), key=attrgetter("saved"))


def judge_of(network: Network) -> Judge:
    """No edge counts as more than one, or a few heavy ones would pass for a community."""
    layers = [network]
    if network.is_signed:
        layers = [network_of(graph, None) for graph in (network.attraction(), network.repulsion())]
    for position, layer in enumerate(layers):
        weights = layer.graph.weights
        if weights.min(initial=np.inf) < weights.max(initial=0.0):
            graph = layer.graph.reweighted(np.minimum(weights, edge_unit(weights)))
            layers[position] = network_of(graph, layer.sides)
    return Judge(layers, [edge_unit(layer.graph.weights) for layer in layers])
