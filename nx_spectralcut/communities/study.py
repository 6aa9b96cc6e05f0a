"""One network under study: what every stage of the search for its communities shares."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.beliefs import propagate
from nx_spectralcut.communities.hubs import without_neutral_hubs
from nx_spectralcut.communities.model import Description, avoidance, describe
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, settle
from nx_spectralcut.communities.stability import EdgeSample, sample_edges
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import Graph

# Beliefs that lose more than this share of the modularity have drifted, not settled: the block
# model does not describe a mesh or a path.
_MOST_LOSS = 0.03


class Effort(NamedTuple):
    runs: int  # Independent runs down the resolutions, or at one.
    cycles: int  # Rounds of Leiden's refinement on the answer.
    sweeps: int  # Of belief propagation, at most.


EFFORTS = {"fast": Effort(1, 0, 0), "default": Effort(2, 1, 4), "thorough": Effort(8, 3, 30)}


class Study(NamedTuple):
    network: Network
    graph: Graph  # Its positive weights.
    sample: EdgeSample  # Of those.
    effort: Effort
    rng: np.random.Generator

    def modularity(self, grouping: Grouping) -> float:
        return self.network.quality_of(grouping)

    def describe(self, grouping: Grouping) -> Description:
        """With the weights or without, as a few heavy edges can hide the evidence of the rest."""
        graph, sample = self.graph, self.sample
        found = describe(*without_neutral_hubs(graph, grouping, sample))
        if not found.is_ample and len(sample.weights) and np.ptp(sample.weights):
            graph = graph.reweighted(np.ones(graph.entry_count))
            sample = sample._replace(weights=np.ones(len(sample.weights)))
            found = max(found, describe(*without_neutral_hubs(graph, grouping, sample)))
        if self.network.is_signed:
            enmities = self.network.repulsion()
            found = found._replace(
                evidence=found.evidence + avoidance(enmities, measure(enmities, *grouping))
            )
        return found

    def propagated(self, grouping: Grouping, patience: int = 1) -> Grouping:
        """Each node in its most probable community, by belief propagation from `grouping`.

        That knows no signs, so in a signed network each node goes to its best camp instead.
        """
        labels, count = grouping
        if not self.effort.sweeps or count < 2:
            return grouping
        if self.network.is_signed:
            return settle(self.network.for_camps(), (labels.copy(), count), self.rng)
        beliefs = propagate(self.graph, grouping, self.sample, patience * self.effort.sweeps)
        return compact(beliefs.labels[:, 0])

    def likeliest(self, grouping: Grouping, patience: int = 1) -> Grouping:
        """The same, for a graph that the block model may not suit: then `grouping` itself."""
        found = grouping if self.network.is_signed else self.propagated(grouping, patience)
        if np.array_equal(found[0], grouping[0]):
            return grouping
        before = self.modularity(grouping)
        return found if self.modularity(found) >= before - _MOST_LOSS * abs(before) else grouping


def study_of(network: Network, effort: Effort, rng: np.random.Generator) -> Study:
    graph = network.attraction()
    return Study(network, graph, sample_edges(graph, rng), effort, rng)
