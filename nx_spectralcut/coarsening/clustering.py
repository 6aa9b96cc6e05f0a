"""One level of coarsening: small, dense clusters, found by local moves on modularity.

Matching would stall on hubs, whose leaves cannot pair up; here they all join at once.
"""

import numpy as np

from nx_spectralcut.coarsening.moves import singletons
from nx_spectralcut.coarsening.objective import one_mass
from nx_spectralcut.coarsening.proposals import is_strong
from nx_spectralcut.coarsening.sweeps import proposer_here, swept
from nx_spectralcut.graph.record import Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel

_SAMPLED_NODES = 128


def find_clusters(
    graph: Graph,
    rng: np.random.Generator,
    zones: Indices,
    fewest: int,
    growth: float,
    least_resolution: float = 0.0,
    sweeps: int = 2,
) -> tuple[Indices, int]:
    """Each node's cluster, and their number, which is at least `fewest`.

    No cluster spans two `zones` or holds two pins. A larger `growth` gives larger clusters,
    but none forms that would lower modularity at `least_resolution`, which is per unit of volume.
    A second sweep lets nodes correct a choice that they made among singletons.
    """
    price = max(merging_price(graph, zones, graph.volumes) / growth, least_resolution)
    objective = one_mass(graph.volumes, price)
    clusters = singletons(graph, objective, zones, graph.degrees)
    proposer, spare = proposer_here(graph, objective, clusters, rng), graph.node_count - fewest
    return swept(graph, objective, clusters, proposer, most=sweeps, spare=max(spare, 0)).numbered()


def merging_price(graph: Graph, zones: Indices, volumes: Floats) -> float:
    """The price below which most nodes can merge, whatever the weights are.

    `volumes` are by the neighbours' numbers.
    """
    affinities = np.empty(min(graph.node_count, _SAMPLED_NODES))
    found = _best_affinities(graph, zones, volumes, affinities)
    if not found:
        return 0.0
    affinities[:found].sort()
    return float(affinities[found // 2])


@kernel
def _best_affinities(graph: Graph, zones: Indices, volumes: Floats, affinities: Floats) -> int:
    """For evenly spaced nodes that can merge, the highest resolution at which it would."""
    found = 0
    for position in range(len(affinities)):
        node = position * len(graph.volumes) // len(affinities)
        best = 0.0
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            affinity = graph.weights[entry] / graph.volumes[node] / volumes[other]
            shares_zone = len(zones) == 0 or zones[other] == zones[node]
            if affinity > best and shares_zone and is_strong(graph, node, graph.weights[entry]):
                best = affinity
        affinities[found] = best
        found += best > 0.0
    return found
