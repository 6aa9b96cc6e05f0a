"""A graph together with the objective that its communities are to raise."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.objective import (
    Objective,
    modularity,
    one_mass,
    signed_modularity,
    two_way_modularity,
)
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import Array, Floats, Graph, Indices, from_rows, row_sums

# Weights level off from about this many times the mean.
_TEMPER_ABOVE = 2.0
# An edge this much lighter than the heaviest is no evidence; the floor keeps products in range.
_LIGHTEST = 1e-30


class Network(NamedTuple):
    graph: Graph
    objective: Objective
    total: float  # The positive weight, counted at both ends, that scales the objective to 1.
    is_signed: bool = False
    tolerance: float = 1e-3  # Sweeps of moves stop when one raises the quality by less.

    @property
    def sides(self) -> Array | None:
        return self.objective.second_masses > 0 if self.objective.cross_price else None

    def at(self, resolution: float) -> "Network":
        return Network(self.graph, self.objective.at(resolution), *self[2:])

    def contracted(self, labels: Indices, count: int) -> "Network":
        """The network of `count` clusters, on which every partition has the same quality."""
        coarse = contract(self.graph, labels, count)
        return Network(coarse, self.objective.summed(labels, count), *self[2:])

    def surpluses(self) -> Floats:
        """The weight inside each node, less what chance would put there."""
        return self.graph.volumes - self.graph.degrees - self.objective.within()

    def quality(self) -> float:
        """The objective's value, such as modularity, if each node is a community."""
        return float(self.surpluses().sum()) / self.total

    def quality_of(self, grouping: tuple[Indices, int]) -> float:
        """The same for any communities, given as labels and their count."""
        parts = measure(self.graph, *grouping)
        inside = parts.volumes.sum() - parts.cuts.sum()
        return float(inside - self.objective.summed(*grouping).within().sum()) / self.total

    def attraction(self) -> Graph:
        """The graph of the positive weights."""
        return self._of_one_sign(1.0) if self.is_signed else self.graph

    def repulsion(self) -> Graph:
        """The graph of the negative weights, made positive."""
        return self._of_one_sign(-1.0)

    def for_camps(self) -> "Network":
        """Signed modularity, which also credits a community with the negative edges it lacks.

        It suits a given number of camps. Left to choose, it would merge any that are not enemies.
        """
        if not self.is_signed:
            return self
        attraction = self.objective.masses
        objective = signed_modularity(attraction, np.maximum(attraction - self.graph.degrees, 0.0))
        return self._replace(objective=objective)

    def _of_one_sign(self, sign: float) -> Graph:
        matrix = (sign * self.graph.matrix()).maximum(0)
        matrix.eliminate_zeros()
        graph = from_rows(matrix.indptr, matrix.indices, matrix.data, None)
        return graph._replace(sizes=self.graph.sizes)


def as_network(graph: Graph, sides: Array | None, *, tempered: bool) -> Network:
    """A user's graph without its self-loops, under the modularity that suits its signs or sides.

    One very heavy edge says little more about communities than a heavy one, so `tempered` weights
    level off, as the chance that a Poisson count is above zero does.
    """
    graph, weights = graph._replace(volumes=graph.degrees), graph.weights
    lightest, heaviest = weights.min(initial=1.0), weights.max(initial=1.0)
    if lightest != heaviest:
        graph = graph.reweighted(
            in_range(weights, max(heaviest, -lightest), None, tempered=tempered)
        )
    if lightest < 0:
        # Chance is that of the positive edges, so a negative one only ever pushes its ends apart.
        volumes = row_sums(graph.starts, np.maximum(graph.weights, 0.0))
        return Network(graph, modularity(volumes), float(volumes.sum()) or 1.0, is_signed=True)
    return network_of(graph, sides)


def network_of(graph: Graph, sides: Array | None) -> Network:
    """Positive weights as they are, loops included, under Newman's or Barber's modularity."""
    volumes = graph.volumes
    if sides is None:
        return Network(graph, modularity(volumes), float(volumes.sum()) or 1.0)
    objective = two_way_modularity(volumes * ~sides, volumes * sides)
    return Network(graph, objective, float(volumes.sum()) or 1.0)


def in_range(weights: Floats, heaviest: float, mean: float | None, *, tempered: bool) -> Floats:
    """Some of a graph's weights, given the sizes of the `heaviest` and perhaps of the `mean`."""
    sizes = np.abs(weights)
    sizes /= heaviest
    if tempered:
        sizes /= _TEMPER_ABOVE * (sizes.mean() if mean is None else mean / heaviest)
        np.negative(np.expm1(np.negative(sizes, out=sizes), out=sizes), out=sizes)
    return np.copysign(np.maximum(sizes, _LIGHTEST, out=sizes), weights, out=sizes)


def edge_unit(weights: Floats) -> float:
    """The weight that counts as one edge, if sums of weights are to vary as counts do."""
    return float(weights @ weights / np.abs(weights).sum()) if len(weights) else 1.0


def by_zone(graph: Graph, zones: Indices) -> Network:
    """Each zone under the modularity that it would have if it were the whole graph."""
    inner = within(graph, zones)
    totals = np.bincount(zones, inner.volumes).clip(min=np.finfo(float).tiny)
    masses = inner.volumes / np.sqrt(totals)[zones]
    return Network(inner, one_mass(masses, 1.0), float(totals.sum()))


def within(graph: Graph, zones: Indices) -> Graph:
    """The graph without the edges between zones."""
    matrix = graph.matrix().copy()
    matrix.data[zones[graph.rows()] != zones[graph.neighbours]] = 0.0
    matrix.eliminate_zeros()
    inner = from_rows(matrix.indptr, matrix.indices, matrix.data, graph.loops)
    return inner._replace(sizes=graph.sizes)
