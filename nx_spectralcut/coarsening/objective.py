"""What clusters are formed to raise: the weight inside them, less what chance would put there.

Modularity, its directed, bipartite and signed forms, and the constant Potts model differ only in
that expectation. In each it is a few products of two masses that the nodes carry.
"""

from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.graph.labels import totals_by
from nx_spectralcut.graph.record import Array, Floats, Indices
from nx_spectralcut.runtime.kernel import subroutine

_NO_MASSES = np.empty(0)


class Objective(NamedTuple):
    """Chance puts this weight between nodes, or clusters, of masses (a, b) and (c, d):

    ``first_price * a * c + cross_price * (a * d + b * c) + second_price * b * d``.
    """

    masses: Floats
    second_masses: Floats  # Empty where one mass is enough.
    first_price: float
    cross_price: float = 0.0
    second_price: float = 0.0

    def at(self, resolution: float) -> "Objective":
        """The same objective with every price multiplied by `resolution`."""
        first, cross, second = self[2:]
        return Objective(*self[:2], first * resolution, cross * resolution, second * resolution)

    def summed(self, labels: Indices, count: int) -> "Objective":
        """The same objective on `count` clusters."""
        first, second = totals_by(labels, self.masses, count), self.second_masses
        if len(second):
            second = totals_by(labels, second, count)
        return Objective(first, second, *self[2:])

    def of_nodes(self, nodes: Array) -> "Objective":
        second = self.second_masses[nodes] if len(self.second_masses) else _NO_MASSES
        return Objective(self.masses[nodes], second, *self[2:])

    def between(self, some: Any, others: Any) -> Floats:
        """The weight that chance puts between each of `some` nodes and its partner in `others`."""
        a, c = self.masses[some], self.masses[others]
        if not len(self.second_masses):
            return self.first_price * a * c
        b, d = self.second_masses[some], self.second_masses[others]
        crossed = self.cross_price * (a * d + b * c)
        return self.first_price * a * c + crossed + self.second_price * b * d

    def within(self) -> Floats:
        """The weight that chance puts inside each node, with each edge counted at both ends."""
        return self.between(slice(None), slice(None))


def one_mass(masses: Floats, price: float) -> Objective:
    """Modularity, if the masses are volumes; the constant Potts model, if they are sizes."""
    return Objective(masses, _NO_MASSES, float(price))


def modularity(volumes: Floats) -> Objective:
    return one_mass(volumes, 1 / (volumes.sum() or 1.0))


def two_way_modularity(leaving: Floats, arriving: Floats) -> Objective:
    """Chance joins ends that leave to ends that arrive: arcs, or two sides of a bipartite graph."""
    return Objective(leaving, arriving, 0.0, float(1 / (leaving.sum() or 1.0)))


def signed_modularity(attraction: Floats, repulsion: Floats) -> Objective:
    """The modularity of the positive weights, less that of the negative ones."""
    prices = 1 / (attraction.sum() or 1.0), 0.0, -1 / (repulsion.sum() or 1.0)
    return Objective(attraction, repulsion, *map(float, prices))


@subroutine
def unit_prices(objective: Objective, node: int) -> tuple[float, float]:
    """What chance puts between `node` and one unit of each mass."""
    mass = objective.masses[node]
    second = objective.second_masses[node] if len(objective.second_masses) else 0.0
    return (
        objective.first_price * mass + objective.cross_price * second,
        objective.cross_price * mass + objective.second_price * second,
    )
