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
    constraints: Constraints = Constraints()
    regularization: float | None = None
    initial: Array | None = None  # Each node's earlier community, or -1.

    @property
    def plain_resolution(self) -> float | None:
        """The resolution, if the request is for modularity itself."""
        is_one_pass = self.k is None and self.resolution is None and self.effort.runs == 1
        return 1.0 if is_one_pass else self.resolution


class Communities(NamedTuple):
    labels: Indices
    left_over: int  # Nodes that joined a community of another component, to keep to `k`.


def find_communities(
    graph: Graph, sides: Array | None, request: Request, rng: np.random.Generator
) -> Communities:
    k, _, effort, constraints, regularization, initial = request
    constraints.feasible_counts(graph.node_count, k)
    resolution = request.plain_resolution
    study = study_of(as_network(graph, sides, tempered=resolution is None), effort, rng)
    start = None if initial is None else with_newcomers(study, initial)
    if k is None:
        grouping, resolution = without_count(study, resolution, start, regularization)
        found = Communities(connected(study.network.at(resolution), grouping, rng)[0], 0)
    else:
        start = start and updated(study, start, k)
        found = with_leftovers(with_count(study, k, start, regularization), k)
    if not constraints.apply:
        return found
    labels = meeting(study, found.labels, constraints, keep_count=k is not None)
    return found._replace(labels=labels)


def with_leftovers(labels: Indices, k: int) -> Communities:
    """The nodes that are labelled `k` join the largest community."""
    if left_over := int(np.count_nonzero(labels == k)):
        labels[labels == k] = np.bincount(labels)[:k].argmax()
    return Communities(labels, left_over)


def without_count(
    study: Study, resolution: float | None, start: Grouping | None, regularization: float | None
) -> tuple[Grouping, float]:
    """The communities, not yet connected, and a resolution that suits them."""
    network, rng, count = study.network, study.rng, study.graph.node_count
    if not study.graph.entry_count:
        return (np.arange(count, dtype=INDEX), count), 1.0
    if resolution is not None and start:
        return updated_at(network.at(resolution), start, rng), resolution
    if resolution is not None:
        return best_of_runs(network.at(resolution), study.effort, rng), resolution
    if start and (continued := updated(study, start)):
        return continued, 1.0
    return chosen(study, find_scales(study, regularization=regularization))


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
