"""A sequence of ever smaller graphs."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.basins import find_basins
from nx_spectralcut.coarsening.clustering import find_clusters
from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.moves import NO_ZONES
from nx_spectralcut.graph.labels import MANY, looked_up
from nx_spectralcut.graph.record import INDEX, Graph, Indices, as_indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.seeds import paired
from nx_spectralcut.runtime.threads import Item, Result, map_parallel, map_serial

# Where there are few triangles, the first levels have nearly as many edges as the graph itself,
# and work on them gains little. A level is kept only if it has shrunk to this share, or is cheap.
_SHRINKAGE, _CHEAP_ENTRIES = 0.8, 2**20
# No level but the finest is kept with more entries than this (0.8 GB).
HUGE_ENTRIES = 2**26
# On smaller graphs, threads would only wait for the interpreter.
_PARALLEL_ENTRIES = 2**13
# Haste saves under a millisecond on a level with fewer entries.
_UNHURRIED_ENTRIES = 2**15
# Longer rows have enough neighbours in common for local moves to see the structure.
_SHORT_ROW = 16
# One sweep over a dense graph can merge it down to a few clusters, and mix its groups on the way.
# Modularity at this resolution stops short of them.
_FIRST_RESOLUTION = 3.0
# Bounds the loop. A graph of 2^31 nodes needs about 25 levels.
_MAX_LEVELS = 100


class Coarsening(NamedTuple):
    kept: dict[int, Graph]  # By level. The finest, which is 0, and the coarsest are always here.
    parents: list[Indices]  # parents[i] maps the nodes of level i to those of level i + 1.

    @property
    def coarsest(self) -> Graph:
        return self.kept[len(self.parents)]

    def ancestors(self, fine: int, coarse: int) -> Indices:
        """Map the nodes of one level to those of a coarser one."""
        return reduce(looked_up, self.parents[fine:coarse][::-1])

    def restrict(self, labels: Indices) -> Indices:
        """Carry labels that no cluster straddles from the finest graph to the coarsest."""
        if not self.parents:
            return labels.copy()
        return restrict(labels, self.ancestors(0, len(self.parents)), self.coarsest.node_count)


def restrict(labels: Indices, parents: Indices, count: int) -> Indices:
    """The label of each of `count` clusters: that of its last node, if they do not share one."""
    coarse = np.empty(count, INDEX)
    if len(parents) < MANY:
        coarse[parents] = labels
    else:
        _restrict(as_indices(labels), as_indices(parents), coarse)
    return coarse


@kernel
def _restrict(labels: Indices, parents: Indices, coarse: Indices) -> None:
    for node in range(len(parents)):
        coarse[parents[node]] = labels[node]


def coarsen(
    graph: Graph,
    size: int,
    rng: np.random.Generator,
    *,
    zones: Indices = NO_ZONES,
    growth: float,
    hasty: bool = False,
) -> Coarsening:
    """Contract clusters until between `size` and twice as many nodes remain, or none can merge.

    No cluster spans two `zones`. Single edges say little, so a second sweep over the finest graph
    costs more than it gains. A `hasty` hierarchy spends still less on its large levels.
    """
    hierarchy, most_kept = Coarsening({}, []), float(graph.entry_count)
    for level in range(_MAX_LEVELS):
        # Whole components that have shrunk to one node do not count.
        finished = graph.node_count - int(np.count_nonzero(graph.degrees))
        if graph.node_count - finished <= 2 * size:
            break
        fewest, count = size + finished, 0
        is_hurried = hasty and graph.entry_count > _UNHURRIED_ENTRIES
        if is_hurried and not level and _has_short_rows(graph):
            clusters, count = find_basins(graph, rng, zones)
        if not fewest <= count < graph.node_count:
            sweeps = 2 if level and not is_hurried else 1
            least = _FIRST_RESOLUTION / graph.volumes.sum() if is_hurried and not level else 0.0
            clusters, count = find_clusters(graph, rng, zones, fewest, growth, least, sweeps)
        if count == graph.node_count:
            break
        if graph.entry_count <= most_kept:
            hierarchy.kept[level] = graph
            most_kept = min(max(_SHRINKAGE * graph.entry_count, _CHEAP_ENTRIES), HUGE_ENTRIES)
        graph = contract(graph, clusters, count)
        if len(zones):
            zones = restrict(zones, clusters, count)
        hierarchy.parents.append(clusters)
        report_step("coarsening")
    hierarchy.kept[len(hierarchy.parents)] = graph
    return hierarchy


def _has_short_rows(graph: Graph) -> bool:
    """Whether the typical entry lies in a short row. Even a few hubs make that false."""
    lengths = np.diff(graph.starts)
    return bool(np.einsum("i,i", lengths, lengths, dtype=float) <= _SHORT_ROW * graph.entry_count)


def is_huge(graph: Graph) -> bool:
    """Whether memory allows only one hierarchy of this graph at a time."""
    return graph.entry_count > HUGE_ENTRIES


def map_runs(
    graph: Graph,
    run: Callable[[Item, np.random.Generator], Result],
    settings: Sequence[Item],
    rng: np.random.Generator,
) -> list[Result]:
    """`run` for each setting, where each builds a hierarchy: side by side, if memory allows."""
    is_parallel = graph.entry_count > _PARALLEL_ENTRIES and not is_huge(graph)
    mapper = map_parallel if is_parallel else map_serial
    return mapper(lambda task: run(*task), paired(rng, settings))
