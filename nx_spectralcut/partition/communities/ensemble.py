"""Communities by agglomeration: several clusterings by modularity, put to a vote."""

import math
from functools import partial

import numpy as np

from nx_spectralcut.coarsening.levels import coarsen, map_runs
from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Graph, Indices
from nx_spectralcut.partition.communities.model import fit, modularity_goal
from nx_spectralcut.partition.refinement.cycle import Style, uncoarsen
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import merge_down, pack
from nx_spectralcut.partition.refinement.search import Reach
from nx_spectralcut.quality.information import variation_in_nats

# Only moves that gain: a search for the very best modularity would fit noise.
GREEDY = Style(3.0, Reach(rounds=0, patience=0, first_loss=0.0, total_loss=0.0, budget=0.0))
# Each run starts from at least this many clusters for each community. Variety helps the vote.
_FINENESS = (1.5, 2, 3, 4) * 3
_VOTERS = 6
# Runs are compared on about this many nodes.
_COMPARED_NODES = 20_000


def clusters(graph: Graph, resolution: float, rng: np.random.Generator, fewest: int = 1) -> Parts:
    """Coarsen until modularity at `resolution` peaks, or down to about `fewest` clusters."""
    least = resolution / float(graph.volumes.sum())
    hierarchy = coarsen(
        graph, fewest, rng, growth=GREEDY.growth, least_resolution=least, first_sweeps=2
    )
    coarsest = hierarchy.coarsest
    parts = measure(coarsest, np.arange(coarsest.node_count, dtype=INDEX), coarsest.node_count)
    return uncoarsen(
        hierarchy, parts, modularity_goal(graph, resolution or fit(parts).resolution), GREEDY
    )


def vote_at_resolution(graph: Graph, resolution: float, rng: np.random.Generator) -> Indices:
    runs = map_runs(graph, partial(clusters, graph), [resolution] * _VOTERS, rng)
    return _vote(graph, [parts.labels for parts in runs])


def vote_on_k(graph: Graph, k: int, limits: Goal, rng: np.random.Generator) -> Indices:
    """Labels of at most `k` communities."""
    goal = modularity_goal(graph, 1.0, limits)

    def run(fineness: float, own_rng: np.random.Generator) -> Indices:
        fine = clusters(graph, 0.0, own_rng, math.ceil(fineness * k))
        return pack(graph, merge_down(graph, fine, goal, k), goal, k).labels

    return _vote(graph, map_runs(graph, run, _FINENESS, rng))


def _vote(graph: Graph, runs: list[Indices]) -> Indices:
    """Each node's commonest label, once every run's are matched to the most typical run's."""
    samples = [run[:: 1 + len(run) // _COMPARED_NODES] for run in runs]
    distances = np.zeros((len(runs), len(runs)))
    for i, j in zip(*np.triu_indices(len(runs), 1), strict=True):
        distances[i, j] = distances[j, i] = variation_in_nats(samples[i], samples[j])
    typical = runs[distances.sum(axis=1).argmin()]
    ballots = np.array([typical, *(_matched(run, typical) for run in runs)])
    agreement = np.zeros(ballots.shape, np.uint8)
    for ballot in ballots[1:]:
        agreement += ballots == ballot
    winners = np.take_along_axis(ballots, agreement.argmax(axis=0)[None], axis=0)[0]
    return np.where(graph.pins, typical, winners)


def _matched(labels: Indices, target: Indices) -> Indices:
    """`labels`, each renamed to the label of `target` that it overlaps most."""
    own, other, sizes = overlay_cells(labels, target)
    order = np.lexsort((-sizes, own))
    largest = order[np.flatnonzero(np.diff(own[order].astype(np.int64), prepend=-1))]
    names = np.zeros(labels.max() + 1, INDEX)
    names[own[largest]] = other[largest]
    return names.take(labels)
