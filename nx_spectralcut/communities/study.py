"""One network under study: what every stage of the search for its communities shares."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.beliefs import propagate
from nx_spectralcut.communities.judge import Judge
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, settle
from nx_spectralcut.communities.stability import sample_edges
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import Graph

# Beliefs that lose more than this share of the modularity have drifted, not settled, as they do
# where the block model is untrue: in a hypercube, or under preferential attachment.
_MOST_LOSS = 0.03


class Effort(NamedTuple):
    runs: int  # Independent runs down the resolutions, or at one.
    cycles: int  # Rounds of Leiden's refinement on the answer.
    sweeps: int  # Of belief propagation, at most.


EFFORTS = {"fast": Effort(1, 0, 0), "default": Effort(2, 1, 4), "thorough": Effort(8, 3, 30)}


class Study(NamedTuple):
    network: Network
    judge: Judge
    effort: Effort
    rng: np.random.Generator
    full: Graph | None = None  # The graph as it was, if it has been thinned.

    @property
    def graph(self) -> Graph:
        """The positive weights, as the judge counts them."""
        return self.judge.layers[0].graph

    def propagated(self, grouping: Grouping, patience: int = 1) -> Grouping:
        """Each node in its most probable community, by belief propagation from `grouping`.

        That knows no signs, so in a signed network each node goes to its best camp instead.
        """
        labels, count = grouping
        if not self.effort.sweeps or count < 2:
            return grouping
        if self.network.is_signed:
            return settle(self.network.for_camps(), (labels.copy(), count), self.rng)
        graph = self.network.graph
        sweeps = patience * self.effort.sweeps
        return compact(
            propagate(graph, grouping, sample_edges(graph, self.rng), sweeps).labels[:, 0]
        )

    def likeliest(self, grouping: Grouping, patience: int = 1) -> Grouping:
        """The same, for a graph that the block model may not suit: then `grouping` itself."""
        found = self.propagated(grouping, patience)
        if self.network.is_signed:
            return max(grouping, found, key=lambda each: self.judge(each).saved)
        before, after = map(self.network.quality_of, (grouping, found))
        return found if after >= before - _MOST_LOSS * abs(before) else grouping
