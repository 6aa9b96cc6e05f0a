"""From a user's request to communities: prepare the graph, survey it, and meet the demands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import map_runs
from nx_spectralcut.communities.counts import with_count, with_leftovers
from nx_spectralcut.communities.demands import meeting
from nx_spectralcut.communities.judge import Judge, judge_of
from nx_spectralcut.communities.network import Network, as_network, network_of
from nx_spectralcut.communities.passes import Grouping, climb, improve
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.scales import Scale, shared_cores
from nx_spectralcut.communities.spectral import regularised
from nx_spectralcut.communities.study import Effort, Study
from nx_spectralcut.communities.survey import Survey, survey
from nx_spectralcut.communities.updating import is_same, updated
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import Array, Graph, Indices
from nx_spectralcut.graph.thinning import bridged, thinned
from nx_spectralcut.partition.constraints import Constraints

# With this share of its pairs, a network may be a matrix of similarities under a threshold.
_DENSE = 1 / 8


class Request(NamedTuple):
    """At most one of `k` and `resolution` is given."""

    k: int | None
    resolution: float | None
    effort: Effort
    constraints: Constraints = Constraints()
    regularization: float | None = None
    initial: Array | None = None  # Each node's earlier community, or -1.
    # For a graph of clusters, whose weights are prepared and whose loops count: one edge's weight.
    edge_weight: float | None = None

    @property
    def plain_resolution(self) -> float | None:
        """The resolution, if the request is for modularity itself."""
        is_one_pass = self.k is None and self.resolution is None and self.effort.runs == 1
        return 1.0 if is_one_pass else self.resolution


class Communities(NamedTuple):
    labels: Indices
    strays: Array  # The nodes of components that `k` or `min_size` leaves without a community.
    resolution: float = 1.0  # One that suits the communities.


def find_communities(
    graph: Graph, sides: Array | None, request: Request, rng: np.random.Generator
) -> Communities:
    request.constraints.feasible_counts(int(graph.sizes.sum()), request.k)
    if (resolution := request.plain_resolution) is None:
        return answer(*surveyed(graph, sides, request, rng), request)
    network = _network(graph, sides, request)
    grouping = best_of_runs(network.at(resolution), request.effort, rng)
    if request.initial is None and not request.constraints.apply:
        return Communities(grouping[0], np.empty(0, np.intp), resolution)
    study = Study(network, judge_of(network), request.effort, rng)
    return answer(study, Survey(Scale(grouping, resolution, 0.0), []), request)


def surveyed(
    graph: Graph, sides: Array | None, request: Request, rng: np.random.Generator
) -> tuple[Study, Survey]:
    """The study of the whole graph, and all that is known before any demand is heard."""

    def study_of(graph: Graph, sides: Array | None) -> Study:
        network, unit = _network(graph, sides, request), request.edge_weight
        return Study(network, Judge([network], [unit]) if unit else judge_of(network), effort, rng)

    def studies_on(nodes: Array) -> Iterator[Study]:
        own = None if sides is None else sides[nodes]
        part = graph if len(nodes) == graph.node_count else graph.subgraph(nodes)
        if sparse is not graph and (thin := thinned(part)) is not part:
            yield study_of(thin, own)._replace(full=part)
            return
        # Thinning leaves each node about 2 sqrt(n) edges at most, so fewer need none.
        is_dense = part.entry_count / len(nodes) > max(_DENSE * len(nodes), 2 * len(nodes) ** 0.5)
        if is_dense and not request.edge_weight and (thin := thinned(part, _DENSE)) is not part:
            yield study_of(thin, own)._replace(full=part)
        yield whole if part is graph else study_of(part, own)

    sparse, effort = graph if request.edge_weight else thinned(graph), request.effort
    whole = study_of(graph if sparse is graph else bridged(sparse, graph), sides)
    return whole, survey(connected_components(graph)[1], graph.sizes, studies_on, request.k)


def answer(study: Study, found: Survey, request: Request) -> Communities:
    """The communities of a survey, as the request wants them."""
    k, scale, initial = request.k, found.scale, request.initial

    def meeting_demands(grouping: Grouping, guide: Array | None = None) -> Communities:
        labels, strays = grouping[0], np.empty(0, np.intp)
        if k is not None and grouping[1] != k:
            labels, strays = with_leftovers(with_count(study, k, grouping, found), k)
        if request.constraints.apply:
            labels, strays = meeting(study, labels, strays, request.constraints, k, guide)
        return Communities(labels, strays, scale.resolution)

    grouping = scale.grouping
    if request.regularization is not None:
        grouping = regularised(study, grouping, k, request.regularization)
    fresh = meeting_demands(grouping)
    if initial is None or is_same(initial, fresh.labels):
        return fresh
    # Where the answer is obvious, an earlier one can only add its mistakes.
    if not scale.is_obvious or k not in (None, grouping[1]):
        grouping = updated(study, initial, k, request.plain_resolution) or compact(fresh.labels)
        if k is not None and grouping[1] > k:
            found = Survey(scale._replace(is_faint=False), [])  # Only merges continue it.
    return meeting_demands(grouping, initial)


def best_of_runs(network: Network, effort: Effort, rng: np.random.Generator) -> Grouping:
    """Raise the objective in independent runs, then move the cores that they all share."""
    runs = map_runs(network.graph, lambda _, own: climb(network, own), range(effort.runs), rng)
    grouping = runs[0]
    if effort.runs > 1:
        best = max(runs, key=network.quality_of)
        grouping = improve(network, best, rng, shared_cores([labels for labels, _ in runs]))
    for _ in range(effort.cycles):
        grouping = improve(network, grouping, rng)
    return connected(network, grouping, rng)


def _network(graph: Graph, sides: Array | None, request: Request) -> Network:
    if request.edge_weight:
        return network_of(graph, None)
    return as_network(graph, sides, tempered=request.plain_resolution is None)
