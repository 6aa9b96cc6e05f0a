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
from nx_spectralcut.communities.study import Effort, Study, study_of
from nx_spectralcut.communities.updating import updated, updated_at, with_newcomers
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.partition.constraints import Constraints


class Request(NamedTuple):
    """At most one of `k` and `resolution` is given."""

    k: int | None
    resolution: float | None
    effort: Effort
    constraints: Constraints
    regularization: float | None
    initial: Array | None = None  # Each node's earlier community, or -1.


class Communities(NamedTuple):
    labels: Indices
    left_over: int  # Nodes that joined a community of another component, to keep to `k`.


def find_communities(
    graph: Graph, sides: Array | None, request: Request, rng: np.random.Generator
) -> Communities:
    k, resolution, effort, constraints, _, initial = request
    constraints.feasible_counts(graph.node_count, k)
    if k is None and resolution is None and effort.runs == 1:
        resolution = 1.0
    # Whoever names a resolution asks for modularity itself.
    study = study_of(as_network(graph, sides, tempered=resolution is None), effort, rng)
    start = None if initial is None else with_newcomers(study, initial)
    left_over = 0
    if k is None:
        labels = _without_count(study, resolution, start, request.regularization)
    else:
        labels = with_count(study, k, start and updated(study, start, k), request.regularization)
        if left_over := int(np.count_nonzero(labels == k)):
            labels[labels == k] = np.bincount(labels)[:k].argmax()
    if constraints.apply:
        labels = meeting(study, labels, constraints, keep_count=k is not None)
    return Communities(labels, left_over)


def _without_count(
    study: Study, resolution: float | None, start: Grouping | None, regularization: float | None
) -> Indices:
    network, rng = study.network, study.rng
    if not study.graph.entry_count:
        return np.arange(study.graph.node_count, dtype=INDEX)
    if resolution is not None and start:
        grouping = updated_at(network.at(resolution), start, rng)
    elif resolution is not None:
        grouping = best_of_runs(network.at(resolution), study.effort, rng)
    elif start and (continued := updated(study, start)):
        grouping, resolution = continued, 1.0
    else:
        grouping, resolution = chosen(study, find_scales(study, regularization=regularization))
    return connected(network.at(resolution), grouping, rng)[0]


def best_of_runs(network: Network, effort: Effort, rng: np.random.Generator) -> Grouping:
    """Raise the objective in independent runs, then move the cores that they all share."""
    if effort.runs == 1:
        return climb(network, rng)
    runs = map_runs(network.graph, lambda _, own: climb(network, own), range(effort.runs), rng)
    best = max(runs, key=network.quality_of)
    grouping = improve(network, best, rng, shared_cores([labels for labels, _ in runs]))
    for _ in range(effort.cycles):
        grouping = improve(network, grouping, rng)
    return grouping
