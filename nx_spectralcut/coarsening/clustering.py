"""One level of coarsening: small, dense clusters, found by local moves on modularity.

Matching would stall on hubs, whose leaves cannot pair up; here they all join at once.
"""

import numpy as np

from nx_spectralcut.coarsening.moves import (
    is_strong,
    move_nodes,
    renumber,
    singletons,
    visiting_order,
)
from nx_spectralcut.coarsening.objective import one_mass
from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices, row_blocks
from nx_spectralcut.graph.tally import Tally
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.seeds import paired
from nx_spectralcut.runtime.threads import checkpoint, map_parallel

_SAMPLED_NODES = 128
_ENTRIES_PER_CALL = 2**23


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
    node_count = graph.node_count
    price = max(merging_price(graph, zones, graph.volumes) / growth, least_resolution)
    objective = one_mass(graph.volumes, price)
    clusters = singletons(objective, zones, graph.degrees)
    tallied = np.zeros(node_count)

    def sweep(nodes: Indices, spare: int) -> int:
        tally = Tally(tallied, np.empty(node_count + 1, INDEX))
        step = node_count // (1 + graph.entry_count // _ENTRIES_PER_CALL) + 1
        for first in [*range(0, len(nodes), step)] * sweeps:
            checkpoint()
            some = nodes[first : first + step]
            spare, _ = move_nodes(graph, objective, some, spare, clusters, tally)
        return spare

    def sweep_interior(task: tuple[tuple[int, int], np.random.Generator]) -> tuple[Indices, int]:
        (first, stop), own_rng = task
        nodes, border = visiting_order(first, stop, own_rng), np.empty(stop - first, INDEX)
        inside = _set_border_aside(graph, first, stop, nodes, border)
        share = (node_count - fewest) * inside // node_count
        return border[: len(nodes) - inside], share - sweep(nodes[:inside], share)

    blocks = row_blocks(graph.starts)
    if len(blocks) == 1:
        sweep(visiting_order(0, node_count, rng), node_count - fewest)
    else:
        # Nodes whose neighbours all lie in their own block cannot disturb another block's.
        done = map_parallel(sweep_interior, paired(rng, blocks))
        borders, merges = zip(*done, strict=True)
        sweep(np.concatenate(borders), node_count - fewest - sum(merges))
    return clusters.labels, renumber(clusters)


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
def _set_border_aside(graph: Graph, first: int, stop: int, nodes: Indices, border: Indices) -> int:
    """Move the nodes with a neighbour outside the range to `border`. Return how many remain."""
    inside = 0
    for position in range(len(nodes)):
        node = nodes[position]
        entry, end = graph.starts[node] + 0, graph.starts[node + 1]
        while entry < end and first <= graph.neighbours[entry] < stop:
            entry += 1
        nodes[inside] = border[position - inside] = node
        inside += entry == end
    return inside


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
