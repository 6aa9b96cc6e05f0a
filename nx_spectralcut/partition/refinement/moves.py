"""The exact effect of moving one node to another part."""

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.graph.tally import Tally, tally_neighbours
from nx_spectralcut.partition.refinement.goal import Limits, size_penalty
from nx_spectralcut.runtime.kernel import subroutine

# A part with less than this share of a node's volume would be rounding error once the node left.
_SMALLEST_SHARE = 1e-10


@subroutine
def move_gain(graph: Graph, parts: Parts, node: int, target: int, to_target: float) -> float:
    """The fall in MNCut if `node`, with weight `to_target` into part `target`, moved there."""
    own, degree, volume = parts.labels[node], graph.degrees[node], graph.volumes[node]
    remainder = parts.volumes[own] - volume
    if min(remainder, parts.volumes[target]) <= _SMALLEST_SHARE * volume or graph.pins[node]:
        return -np.inf
    own_cut = parts.cuts[own] + degree - 2.0 * parts.outside[node]
    target_cut = parts.cuts[target] + degree - 2.0 * to_target
    return (
        parts.cuts[own] / parts.volumes[own]
        - own_cut / remainder
        + parts.cuts[target] / parts.volumes[target]
        - target_cut / (parts.volumes[target] + volume)
    )


@subroutine
def size_relief(graph: Graph, parts: Parts, limits: Limits, node: int, target: int) -> int:
    """How much closer to their limits the sizes would come; negative if a part would empty."""
    own, size = parts.labels[node], graph.sizes[node]
    own_size, target_size = parts.sizes[own], parts.sizes[target]
    if own_size == size:
        return -1
    return (
        size_penalty(limits, own, own_size)
        - size_penalty(limits, own, own_size - size)
        + size_penalty(limits, target, target_size)
        - size_penalty(limits, target, target_size + size)
    )


@subroutine
def best_move(
    graph: Graph, parts: Parts, limits: Limits, node: int, tally: Tally
) -> tuple[float, int]:
    """The gain and target of `node`'s best move that the limits allow. The gain is -inf if none."""
    best_gain, best = -np.inf, parts.labels[node]
    for slot in range(tally_neighbours(graph, node, parts.labels, tally, 0)):
        target = tally.labels[slot]
        if target != parts.labels[node]:
            gain = move_gain(graph, parts, node, target, tally.weights[target])
            if gain > best_gain and size_relief(graph, parts, limits, node, target) >= 0:
                best_gain, best = gain, target
        tally.weights[target] = 0.0
    return best_gain, best


@subroutine
def apply_move(graph: Graph, parts: Parts, node: int, target: int) -> None:
    own, outside = parts.labels[node], 0.0
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        other, weight = graph.neighbours[entry], graph.weights[entry]
        part = parts.labels[other]
        parts.outside[other] += weight * (int(part == own) - int(part == target))
        outside += weight * (part != target)
    parts.cuts[own] += graph.degrees[node] - 2.0 * parts.outside[node]
    parts.cuts[target] += 2.0 * outside - graph.degrees[node]
    parts.volumes[own] -= graph.volumes[node]
    parts.volumes[target] += graph.volumes[node]
    parts.sizes[own] -= graph.sizes[node]
    parts.sizes[target] += graph.sizes[node]
    parts.labels[node], parts.outside[node] = target, outside
