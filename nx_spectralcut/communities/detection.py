"""From a user's request to communities: prepare the network, pick a scale, meet the demands."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import map_runs
from nx_spectralcut.communities.counts import with_count
from nx_spectralcut.communities.demands import meeting
from nx_spectralcut.communities.network import Network, as_network
from nx_spectralcut.communities.passes import Grouping, climb, improve
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.scales import chosen, find_scales, shared_cores
from nx_spectralcut.communities.study import Effort, study_of
from nx_spectralcut.graph.record import Array, Graph, Indices
from nx_spectralcut.partition.constraints import Constraints


class Request(NamedTuple):
    """At most one of `k` and `resolution` is given."""

    k: int | None
    resolution: float | None
    effort: Effort
    constraints: Constraints
    regularization: float | None


class Communities(NamedTuple):
    labels: Indices
    left_over: int  # Nodes that joined a community of another component, to keep to `k`.


def find_communities(
    graph: Graph, sides: Array | None, request: Request, rng: np.random.Generator
) -> Communities:
    k, resolution, effort, constraints, regularization = request
    constraints.feasible_counts(graph.node_count, k)
    if k is None and resolution is None and effort.runs == 1:
        resolution = 1.0
    # Whoever names a resolution asks for modularity itself.
    network = as_network(graph, sides, tempered=resolution is None)
    study, left_over = study_of(network, effort, rng), 0
    if k is not None:
        labels = with_count(study, k, regularization)
        if left_over := int(np.count_nonzero(labels == k)):
            labels[labels == k] = np.bincount(labels)[:k].argmax()
    elif not study.graph.entry_count:
        labels = np.arange(graph.node_count, dtype=graph.neighbours.dtype)
    else:
        if resolution is None:
            grouping, resolution = chosen(study, find_scales(study, regularization=regularization))
        else:
            grouping = best_of_runs(network.at(resolution), effort, rng)
        labels, _ = connected(network.at(resolution), grouping, rng)
    if constraints.apply:
        labels = meeting(study, labels, constraints, keep_count=k is not None)
    return Communities(labels, left_over)


def best_of_runs(network: Network, effort: Effort, rng: np.random.Generator) -> Grouping:
    """Raise the objective in independent runs, then move the cores that they all share."""
    if effort.runs == 1:
        return climb(network, rng)
    runs = map_runs(network.graph, lambda _, own: climb(network, own), range(effort.runs), rng)
    best = max(runs, key=network.quality_of)
    grouping = improve(network, best, rng, shared_cores([labels for labels, _ in runs]))
    for _ in range(effort.cycles + 1):
        grouping = improve(network, grouping, rng)
    return grouping
