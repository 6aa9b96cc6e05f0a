"""Users' demands on a partition: nodes that are fixed together or apart, and sizes of parts."""

from collections.abc import Callable
from typing import NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.graph.labels import compact, overlay_cells
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.partition.refinement.goal import Goal

_NOTHING = np.empty(0, np.intp)


class Constraints(NamedTuple):
    goal: Goal = Goal()
    fixed_nodes: Array = _NOTHING
    fixed_groups: Array = _NOTHING  # Numbered from 0.

    @property
    def apply(self) -> bool:
        return self.goal.limits_sizes or len(self.fixed_nodes) > 0

    @property
    def group_sizes(self) -> Array:
        return np.bincount(self.fixed_groups)

    def allow(self, parts: Parts) -> bool:
        pairs = np.unique(self.fixed_groups * parts.k + parts.labels[self.fixed_nodes])
        keeps_fixed = len(pairs) == len(self.group_sizes) == len(np.unique(pairs % parts.k))
        return keeps_fixed and not self.goal.excess(parts)

    def feasible_counts(self, node_count: int, k: int | None = None) -> range:
        """The numbers of parts that can meet the constraints. Raises if none can, or `k` cannot."""
        low, high, groups = self.goal.min_size, self.goal.max_size, self.group_sizes
        if low > high:
            raise nx.NetworkXError(f"min_size={low} is more than max_size={high}")
        if groups.max(initial=0) > high:
            raise nx.NetworkXError(
                f"{groups.max()} nodes are fixed to one label, which is more than max_size={high}"
            )
        surplus = int(np.maximum(groups - low, 0).sum())
        fewest = max(len(groups), -(-node_count // high))
        most = (node_count - surplus) // low
        count = fewest if k is None else k
        if count < len(groups):
            raise nx.NetworkXError(f"fixed has {len(groups)} labels, which is more than k={k}")
        if count < fewest:
            raise nx.NetworkXError(f"{k} parts of max_size={high} cannot hold {node_count} nodes")
        if count > most:
            also = ", with the fixed nodes together," if surplus else ""
            raise nx.NetworkXError(
                f"{count} parts of min_size={low}{also} need {count * low + surplus} nodes, "
                f"and the graph has {node_count}"
            )
        return range(fewest, most + 1)

    def solve(self, graph: Graph, method: Callable[[Graph, Indices], Indices]) -> Indices:
        """Run `method` on the graph in which each fixed group is one pinned node.

        It also receives the node that each of the whole graph's has become.
        """
        parents = np.arange(graph.node_count, dtype=INDEX)
        if not len(self.fixed_nodes):
            return method(graph, parents)
        parents[self.fixed_nodes] = graph.node_count + self.fixed_groups
        parents, count = compact(parents)
        merged = contract(graph, parents, count)
        merged.pins[parents[self.fixed_nodes]] = 1
        return method(merged, parents).take(parents)


def pin_homes(labels: Indices, groups: Array, k: int) -> list[int]:
    """A different part for each fixed group: where it has most nodes, if that part is free."""
    cell_groups, cell_parts, counts = overlay_cells(groups, labels)
    homes: dict[int, int] = {}
    free = set(range(k))
    order = np.argsort(-counts, kind="stable")
    for group, part in zip(cell_groups[order].tolist(), cell_parts[order].tolist(), strict=True):
        if group not in homes and part in free:
            homes[group] = part
            free.remove(part)
    return [
        homes[group] if group in homes else free.pop() for group in range(len(set(cell_groups)))
    ]
