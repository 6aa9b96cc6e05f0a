"""The communities of each time, found in its own edges and those of the times around it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.api.communities import spectral_communities
from nx_spectralcut.builders.fusion.holdout import Edges, Prediction, edges_of, predicted
from nx_spectralcut.graph.labels import compact, indicators, overlay_cells
from nx_spectralcut.graph.record import Array, Floats, Graph
from nx_spectralcut.runtime.seeds import paired
from nx_spectralcut.runtime.threads import map_parallel

# Times that would count less than this are left out, so that work grows linearly with them.
_FAINTEST = 0.05
_MEMORIES = 0.0, 0.15, 0.3, 0.5, 0.7, 0.85
# Memories are compared on this share of the edges of a few times, or of more if they are small.
_HELD_SHARE, _FEWEST_TIMES, _ENOUGH_EDGES = 0.1, 3, 3000
# A longer memory blurs changes, so it must predict this much better.
_LEAST_GAIN = 0.01
# Shares of the edges that chance would put between groups, and how many it takes to tell.
_APART, _MIXED, _FEWEST_EXPECTED = 0.5, 0.75, 15
_SIGNIFICANT = 3.0


class Moment(NamedTuple):
    nodes: Array  # Those that are present, by their numbers over all times,
    edges: Edges  # which the edges use too.


def as_moment(graph: Graph, nodes: Array) -> Moment:
    """Weights in any units become comparable, and a tie that recurs outweighs one long burst."""
    sources, targets, weights = edges_of(graph.matrix())
    sizes = np.abs(weights)
    if len(sizes):
        sizes /= sizes.max()
        sizes = np.log1p(sizes / sizes.mean())
    return Moment(nodes, Edges(nodes[sources], nodes[targets], np.copysign(sizes, weights)))


def choose_memory(moments: Sequence[Moment], rng: np.random.Generator) -> float:
    """The memory whose communities best predict edges that were held out."""
    times = [time for time, moment in enumerate(moments) if len(moment.edges.weights)]
    if len(times) < 2:
        return 0.0
    usual = _HELD_SHARE * np.mean([len(moments[time].edges.weights) for time in times])
    tests = []
    for time in rng.permutation(times)[: max(_FEWEST_TIMES, math.ceil(_ENOUGH_EDGES / usual))]:
        edges = moments[time].edges
        is_held = rng.random(len(edges.weights)) < _HELD_SHARE
        tests.append((int(time), edges.take(~is_held), edges.take(is_held)))

    def skill(memory: float) -> float:
        def test(task: tuple[int, Edges, Edges]) -> Prediction:
            time, rest, held = task
            nodes, graph = _window(moments, time, memory, rest)
            labels = spectral_communities(graph, effort="fast")
            ends = nodes.searchsorted(held.sources), nodes.searchsorted(held.targets)
            return predicted(Edges(*ends, held.weights), labels)

        return Prediction(*np.sum(map_parallel(test, tests), axis=0)).skill

    skills = np.array([skill(memory) for memory in _MEMORIES])
    return _MEMORIES[int(np.argmax(skills >= skills.max() - _LEAST_GAIN))]


def communities_in_time(
    moments: Sequence[Moment], memory: float, rng: np.random.Generator
) -> list[Array]:
    """For each time, labels of its nodes. They bear no relation to other times' labels."""

    def solve(task: tuple[int, np.random.Generator]) -> Array:
        time, own_rng = task
        nodes, graph = _window(moments, time, memory, moments[time].edges)
        labels = spectral_communities(graph, seed=own_rng)
        return compact(labels[nodes.searchsorted(moments[time].nodes)])[0].astype(np.intp)

    found = map_parallel(solve, paired(rng, range(len(moments))))
    # Memory blurs the time of a merge or split, so each time's own edges have the last word.
    times = list(range(len(moments))) if memory else []
    for time in times:
        found[time] = _joined(moments[time], found[time])
    for order in times, times[::-1]:
        for beside, time in pairwise(order):
            groups = _labels_of(moments[time].nodes, moments[beside].nodes, found[beside])
            found[time] = _kept_apart(moments, time, memory, found[time], groups)
    return found


def _window(moments: Sequence[Moment], time: int, memory: float, own: Edges) -> tuple[Array, Any]:
    """The ascending nodes and the graph of a time's `own` edges and the faded ones around."""
    reach = 0
    while reach < len(moments) and memory ** (reach + 1) >= _FAINTEST:
        reach += 1
    others = range(max(time - reach, 0), min(time + reach + 1, len(moments)))
    parts = [own if other == time else moments[other].edges for other in others]
    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    weights *= np.repeat(memory ** np.abs(np.array(others) - time), [len(p.weights) for p in parts])
    # Nodes that are only away still tie others together. Those that are gone, or yet to come,
    # would keep a community alive that is not there.
    past, future = (
        np.concatenate([moments[other].nodes for other in side])
        for side in (range(others.start, time + 1), range(time, others.stop))
    )
    nodes = np.intersect1d(past, future)
    places = np.full(max(past.max(initial=0), future.max(initial=0)) + 1, -1, np.int32)
    places[nodes] = np.arange(len(nodes))
    edges = Edges(places[sources], places[targets], weights)
    return nodes, edges.take((edges.sources >= 0) & (edges.targets >= 0)).matrix(len(nodes))


def _labels_of(nodes: Array, labelled: Array, labels: Array) -> Array:
    """The labels of some nodes, among others. Those that have none get -1."""
    found = np.full(len(nodes), -1)
    _, here, there = np.intersect1d(nodes, labelled, assume_unique=True, return_indices=True)
    found[here] = labels[there]
    return found


def _joined(moment: Moment, labels: Array) -> Array:
    """Join the pairs of communities that this time's edges clearly mix."""
    from scipy.sparse.csgraph import connected_components

    first, second = _at_ends(moment, labels)
    count = labels.max(initial=0) + 1
    links = (
        Edges(
            first.astype(np.int32),
            second.astype(np.int32),
            (moment.edges.weights > 0).astype(float),
        )
        .matrix(count)
        .tocoo()
    )
    one, other = (links.diagonal()[ends] + links.data for ends in (links.row, links.col))
    expected = one * other / (one + other).clip(1)
    apart = _APART * expected
    links.data *= links.data > np.maximum(_MIXED * expected, apart + _SIGNIFICANT * np.sqrt(apart))
    links.eliminate_zeros()
    return compact(connected_components(links, directed=False)[1][labels])[0].astype(np.intp)


def _at_ends(moment: Moment, labels: Array) -> list[Array]:
    order = moment.nodes.argsort()
    return [labels[order[moment.nodes.searchsorted(e, sorter=order)]] for e in moment.edges[:2]]


def _kept_apart(
    moments: Sequence[Moment], time: int, memory: float, labels: Array, groups: Array
) -> Array:
    """Divide each community into those `groups` of its nodes that this time's edges keep apart."""
    nodes, edges = moments[time]
    homes, mixing = _mixing(moments[time], groups, labels)
    groups = np.where(homes[groups] == labels, groups, -1)
    if not (is_apart := mixing < _APART).any():
        return labels
    # The other nodes of such a community join the piece that they are most tied to.
    pieces, count = compact(np.where(is_apart[groups], labels.max() + 1 + groups, labels))
    divided = np.flatnonzero(np.isin(labels, homes[is_apart]))
    everyone, graph = _window(moments, time, memory, edges)
    rows = everyone.searchsorted(nodes[divided])
    ties = graph[rows][:, rows].tocoo()
    voters, voted = divided[ties.col], divided[ties.row]
    ties.data *= (labels[voters] == labels[voted]) & (groups[voters] >= 0)
    votes = ties.tocsr().maximum(0) @ indicators(pieces[divided], count)
    is_moved = (groups[divided] < 0) & (votes.sum(axis=1) > 0)
    pieces[divided[is_moved]] = np.ravel(votes.argmax(axis=1))[is_moved]
    return compact(pieces)[0].astype(np.intp)


def _mixing(moment: Moment, fine: Array, coarse: Array) -> tuple[Array, Floats]:
    """Each `fine` group's home, the `coarse` one that holds most of it, and how it mixes there.

    That is its edges to the home's other groups, over what chance would give, or NaN if they are
    too few to tell. A label may be -1 for none, so both arrays have a last place for that.
    """
    is_known = (fine >= 0) & (coarse >= 0)
    own, holders, sizes = overlay_cells(fine[is_known], coarse[is_known])
    is_most = 2 * sizes > np.bincount(own, sizes)[own]
    homes = np.full(fine.max(initial=-1) + 2, -1)
    homes[own[is_most]] = holders[is_most]
    at_home = np.where(is_known & (homes[fine] == coarse), fine, -1)

    first, second = _at_ends(moment, at_home)
    is_inside = (first >= 0) & (homes[first] == homes[second]) & (moment.edges.weights > 0)
    ends = np.append(first[is_inside], second[is_inside])
    volumes = np.bincount(ends, minlength=len(homes))
    cuts = np.bincount(ends, np.tile((first != second)[is_inside], 2), len(homes))
    expected = volumes * (1 - volumes / np.bincount(homes + 1, volumes)[homes + 1].clip(1))
    return homes, cuts / np.where(expected >= _FEWEST_EXPECTED, expected, np.nan)
