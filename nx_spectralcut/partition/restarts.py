"""Small graphs, where many cheap starts beat a hierarchy, and take less to compile."""

from collections.abc import Iterator

import numpy as np

from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Graph, Indices
from nx_spectralcut.partition.refinement.cycle import refine_level
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import agglomerate
from nx_spectralcut.partition.refinement.search import Reach

MAX_NODES = 48

_REACH = Reach(rounds=4, patience=12, first_loss=1.0, total_loss=4.0, budget=0.0)
# The spread of the logarithm of each node's random factor.
_NOISE = 0.5
# What remains of an edge's weight where a given partition cuts it.
_ALREADY_CUT = 0.3


def restarts(
    graph: Graph,
    k: int,
    goal: Goal,
    rng: np.random.Generator,
    count: int,
    near: Indices | None = None,
) -> Iterator[Parts]:
    """`count` refined agglomerations under perturbed weights, which favour the partition `near`."""
    rows, neighbours = graph.rows(), graph.neighbours
    factors = rng.lognormal(sigma=_NOISE, size=(count, graph.node_count))
    trials = graph.weights * factors.take(rows, axis=1) * factors.take(neighbours, axis=1)
    if near is not None:
        trials *= np.where(near[rows] == near[neighbours], 1.0, _ALREADY_CUT)
    seen = set()
    for weights in trials:
        labels = agglomerate(graph.reweighted(weights), k, goal).labels
        if labels.tobytes() not in seen:
            seen.add(labels.tobytes())
            yield refined(graph, labels, k, goal)


def refined(graph: Graph, labels: Indices, k: int, goal: Goal) -> Parts:
    """After moves of single nodes. This changes `labels`."""
    refine_level(graph, measure(graph, labels, k), goal, _REACH)
    return measure(graph, labels, k)
