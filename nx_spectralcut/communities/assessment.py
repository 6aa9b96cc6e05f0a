"""Whether a division beats those of random graphs, and how much of it survives resampling."""

import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import map_runs
from nx_spectralcut.communities.detection import Request, find_communities
from nx_spectralcut.communities.network import Network, as_network
from nx_spectralcut.communities.passes import Grouping, climb, settle
from nx_spectralcut.communities.rewiring import rewired, wiring_of, with_shuffled_weights
from nx_spectralcut.communities.study import EFFORTS
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import compact, overlay_cells
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.graph.thinning import thinned
from nx_spectralcut.quality.matching import best_matching
from nx_spectralcut.runtime.progress import report_step

# Each weight's factor has this shape, and so varies as it would if a tenth of the edges were
# dropped. Dropping them would also cut nodes loose, which says nothing about their communities.
_GAMMA_SHAPE = 9.0
# Numbers of communities within this ratio are of one scale.
_SAME_SCALE = 1.25
_ROUNDING = 1e-9


class Significance(NamedTuple):
    p_value: float
    modularity: float
    random_modularities: Floats


def significance(
    graph: Graph, sides: Array | None, grouping: Grouping, samples: int, rng: np.random.Generator
) -> Significance:
    """Compare the modularity of `grouping` with that of like divisions of rewired graphs."""
    if not graph.entry_count:
        return Significance(1.0, 0.0, np.zeros(samples))
    graph = _ranked(graph)
    network = as_network(graph, sides, tempered=False)
    modularity = network.quality_of(grouping)
    # Modularity grows with the number of parts, among which crumbs should not count.
    volumes = np.bincount(grouping[0], network.attraction().degrees)
    count = math.ceil(volumes.sum() ** 2 / (volumes @ volumes or 1.0) - _ROUNDING) or 1
    # The user's graph and each random one are equally many swaps from `centre`. So if the user's
    # is random too, nothing tells it from the others, however few the swaps (Besag and Clifford).
    centre = rewired(wiring_of(graph, sides), rng)

    def divide(is_random: bool, rng: np.random.Generator) -> float:
        report_step("rewiring")
        if not is_random:
            return _modularity_in(network, count, rng)
        random = with_shuffled_weights(graph, rewired(centre, rng), rng)
        return _modularity_in(as_network(random, sides, tempered=False), count, rng)

    own, *others = map_runs(graph, divide, [False] + [True] * samples, rng)
    # A harder search than the random graphs had must earn no credit.
    return Significance(
        _chance_of(min(modularity, own), np.array(others)), modularity, np.array(others)
    )


def _ranked(graph: Graph) -> Graph:
    """Ranks for weights. Shuffled, a few very heavy edges would each make a fine community."""
    _, order, counts = np.unique(np.abs(graph.weights), return_inverse=True, return_counts=True)
    return graph.reweighted(np.copysign((np.cumsum(counts) - counts / 2)[order], graph.weights))


def _modularity_in(network: Network, most: int, rng: np.random.Generator) -> float:
    """What one quick search reaches with at most so many communities."""
    labels, count = climb(network, rng)
    if count > most:
        coarse = network.contracted(labels, count)
        dealt = np.empty(count, INDEX)
        dealt[np.argsort(-coarse.graph.volumes, kind="stable")] = np.arange(count) % most
        merged, count = settle(coarse, (dealt, most), rng)
        labels, count = settle(network, (merged.take(labels), count), rng)
    return network.quality_of((labels, count))


def _chance_of(value: float, others: Floats) -> float:
    """The chance that one more draw from the source of `others` reaches `value`."""
    from scipy.special import stdtr

    count, spread = len(others), others.std(ddof=1)
    if spread < _ROUNDING:  # Too few graphs have these degrees for a bell curve.
        return 1 / (count + 1) if value > others.max() + _ROUNDING else 1.0
    return float(stdtr(count - 1, (others.mean() - value) / (spread * math.sqrt(1 + 1 / count))))


def stabilities(
    graph: Graph,
    sides: Array | None,
    labels: Indices,
    own: Indices,
    samples: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Each community's mean Jaccard index with its match, and how often each node is in that.

    `own` is what the method finds unprompted.
    """
    graph = thinned(graph)  # Noise would drown the small differences that a full matrix has.
    # No resampling joins components, so one that is not divided has no border to move.
    components = connected_components(graph)[1]
    nodes = np.flatnonzero(np.bincount(overlay_cells(components, labels)[0])[components] > 1)
    sizes, stays = np.bincount(labels), np.ones(len(labels))
    if not len(nodes):
        return np.ones(len(sizes)), stays
    graph, sides = graph.subgraph(nodes), None if sides is None else sides[nodes]
    labels, wiring = labels[nodes], wiring_of(graph, sides)
    at_rest = sizes - np.bincount(labels, minlength=len(sizes))
    # Where the method chose this scale, it chooses again: to force a number would hide the
    # communities that other runs merge or split.
    k, own_k = compact(labels)[1], compact(own[nodes])[1]
    is_own = max(k, own_k) < _SAME_SCALE * min(k, own_k)
    request = Request(None if is_own else k, None, EFFORTS["default"])

    def resample(_: int, rng: np.random.Generator) -> tuple[Floats, Array]:
        report_step("resampling")
        factors = rng.gamma(_GAMMA_SHAPE, 1 / _GAMMA_SHAPE, graph.entry_count // 2)
        resampled = graph.reweighted(graph.weights * wiring.on_both_entries(factors))
        found = find_communities(resampled, sides, request, rng).labels
        matched, matches = best_matching(labels, found)
        partners, their_sizes = np.full(len(sizes), -1), np.zeros(len(sizes))
        partners[matched], their_sizes[matched] = matches, np.bincount(found)[matches]
        has_stayed = found == partners[labels]
        shared = np.bincount(labels, has_stayed, len(sizes))
        return (shared + at_rest) / (sizes + their_sizes - shared), has_stayed

    overlaps, have_stayed = zip(*map_runs(graph, resample, range(samples), rng), strict=True)
    stays[nodes] = np.mean(have_stayed, axis=0)
    return np.mean(overlaps, axis=0), stays
