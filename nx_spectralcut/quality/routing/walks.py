"""New paths, cut from walks that keep to one direction in an embedding.

A walk starts at an edge and climbs away from both its ends, as a current would flow. It costs
its length, where a tree of shortest paths would cost a whole region.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.quality.routing.embedding import Coordinates, inner_product
from nx_spectralcut.quality.routing.paths import Forest, NumberedEdges, empty_forest
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.lanes import WIDTH

# Work is counted in entries read. A step costs as much as this many more.
_WORK_PER_STEP = 4
# A long walk gives more paths, so that their ends are spread over the graph.
_LEAST_PATHS, _STOPS_PER_PATH = 2, 32
# Each path is the best value for its price among this many.
_CANDIDATES = 4
# Random numbers are used in a cycle. Walks that share some still start at different edges.
_MOST_DRAWS = 2**16


class Terrain(NamedTuple):
    graph: Graph
    edges: NumberedEdges
    prices: Floats  # By edge.
    appeals: Floats  # By entry: the odds of a step are its appeal times its rise.
    compass: Coordinates  # Gives the walks their direction.
    worth: Coordinates  # A path is worth the squared distance between its ends here.


class Walked(NamedTuple):
    forest: Forest
    first_edges: Indices  # For each path: the edge that its walk began at,
    shares: Floats  # and 1 over the number of paths from that walk.


class _Walker(NamedTuple):
    draws: Floats
    drawn: Array  # One number: how many draws were used.
    odds: Floats  # Running totals over the entries of one node.
    costs: Floats  # For each stop, the price of reaching it from its root.
    scratch: Array


def walk(terrain: Terrain, first_edges: Indices, work: int, rng: np.random.Generator) -> Walked:
    """Walk from each of `first_edges` in turn, until the `work` is done."""
    graph = terrain.graph
    # The last walk may overrun the work. The pages that are never written cost nothing.
    most_stops = work // _WORK_PER_STEP + 2 * graph.node_count
    most_paths = _LEAST_PATHS * len(first_edges) + most_stops // _STOPS_PER_PATH
    forest = empty_forest(most_stops, most_paths)
    walked = Walked(forest, np.empty(most_paths, INDEX), np.empty(most_paths))
    walker = _Walker(
        rng.random(min(work, _MOST_DRAWS)),
        np.zeros(1, np.int64),
        np.empty(graph.node_count),
        np.empty(most_stops),
        np.empty((1, WIDTH), np.float32),
    )
    stop_count, path_count = _walk(terrain, first_edges, work, walker, walked)
    forest, written = forest._replace(nodes=forest.nodes[:stop_count]), slice(path_count)
    return Walked(forest.only(written), walked.first_edges[written], walked.shares[written])


@subroutine
def _draw(walker: _Walker) -> float:
    walker.drawn[0] = walker.drawn[0] + 1 if walker.drawn[0] + 1 < len(walker.draws) else 0
    return walker.draws[walker.drawn[0]]


@subroutine
def _climb(
    terrain: Terrain, walker: _Walker, forest: Forest, stop: int, behind: int
) -> tuple[int, int]:
    """Go on from `stop`, away from the node `behind`. Return the next free stop and the work."""
    graph, start, work = terrain.graph, forest.nodes[stop], 0
    # Every step rises, so only rounding could bring a climb back to a node.
    for _ in range(len(graph.volumes) - 1):
        node, total = forest.nodes[stop], 0.0
        first = np.int64(graph.starts[node])
        for entry in range(first, graph.starts[node + 1]):
            neighbour = graph.neighbours[entry]
            rise = inner_product(terrain.compass, behind, start, node, neighbour, walker.scratch)
            total += max(rise, 0.0) * terrain.appeals[entry]
            walker.odds[entry - first] = total
        work += _WORK_PER_STEP + graph.starts[node + 1] - first
        wanted, chosen = _draw(walker) * total, 0
        if not wanted < total:
            break
        while walker.odds[chosen] <= wanted:
            chosen += 1
        edge = terrain.edges.of_entries[first + chosen]
        forest.nodes[stop + 1], forest.edges[stop + 1] = graph.neighbours[first + chosen], edge
        forest.parents[stop + 1] = stop
        walker.costs[stop + 1] = walker.costs[stop] + terrain.prices[edge]
        stop += 1
    return stop + 1, work


@subroutine
def _choose_ends(
    terrain: Terrain, walker: _Walker, forest: Forest, root: int, middle: int, end: int
) -> tuple[int, int]:
    """A stop from `root` up to `middle`, and one from there up to `end`."""
    best, best_ratio = (root, middle), 0.0
    for _ in range(_CANDIDATES):
        source = root + int(_draw(walker) * (middle - root))
        target = middle + int(_draw(walker) * (end - middle))
        one, other = forest.nodes[source], forest.nodes[target]
        worth = inner_product(terrain.worth, one, other, one, other, walker.scratch)
        ratio = worth / (walker.costs[source] + walker.costs[target])
        if ratio > best_ratio:
            best, best_ratio = (source, target), ratio
    return best


@kernel
def _walk(
    terrain: Terrain, first_edges: Indices, work: int, walker: _Walker, walked: Walked
) -> tuple[int, int]:
    """Return the numbers of stops and paths written."""
    forest, end, path_count = walked.forest, 0, 0
    for edge in first_edges:
        root = middle = end
        tail, head = terrain.edges.tails[edge], terrain.edges.heads[edge]
        for side in range(2):
            middle = end
            forest.nodes[end] = head if side else tail
            forest.parents[end], forest.edges[end] = root, edge
            walker.costs[end] = side * terrain.prices[edge]
            end, done = _climb(terrain, walker, forest, end, tail if side else head)
            work -= done
        count = _LEAST_PATHS + (end - root) // _STOPS_PER_PATH
        for _ in range(count):
            source, target = _choose_ends(terrain, walker, forest, root, middle, end)
            forest.sources[path_count], forest.targets[path_count] = source, target
            walked.first_edges[path_count], walked.shares[path_count] = edge, 1 / count
            path_count += 1
        if work <= 0:
            break
    return end, path_count
