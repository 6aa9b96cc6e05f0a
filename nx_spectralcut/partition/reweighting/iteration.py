"""The SR-Algorithm: reweight, halve the step until the norm falls, and repeat."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.clustering import find_clusters
from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.coarsening.levels import is_huge
from nx_spectralcut.coarsening.moves import NO_ZONES
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices
from nx_spectralcut.partition.classical.centres import as_points
from nx_spectralcut.partition.classical.roundings import pivoted_qr
from nx_spectralcut.partition.conventions import exactly
from nx_spectralcut.partition.reweighting.schemes import Scheme, reweighting_factors
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs, lowest_eigenpairs

logger = logging.getLogger(__name__)

# Reweighting needs only the eigenvectors' shape; closer solves give no lower cuts.
_TOLERANCE = 0.05
# The graph has fallen apart once the norm is this share of the first,
_APART = 0.01
# or once rounding hides it.
_ZERO = 1e-14
# An edge that has kept less than this share of its weight is cut.
_SEVERED = 0.1
_MAX_STEPS = 25
_MAX_HALVINGS = 6
# Larger graphs are contracted along the edges that a step left strong, so later solves are small.
_CONTRACT_NODES, _CONTRACT_ENTRIES = 1000, 2**17
_NODES_PER_PART = 20
_GROWTH = 30.0


class State(NamedTuple):
    """One iterate. Both graphs have the same entries, and may be contractions of the user's."""

    original: Graph
    reweighted: Graph
    parents: Indices  # Where each of the user's nodes is in them.
    pairs: Eigenpairs
    step_size: float


def spectral_rounding_cut(
    graph: Graph,
    k: int,
    scheme: Scheme,
    rng: np.random.Generator,
    observe: Callable[[State, Parts], None] | None = None,
) -> Parts:
    """The lowest cut of any iterate, for a graph with fewer than `k` components.

    The last iterate is not always the best: it can overshoot, or cut off single nodes.
    """
    pairs = lowest_eigenpairs(graph, k, rng=rng, tolerance=_TOLERANCE)
    state: State | None = State(graph, graph, np.arange(graph.node_count, dtype=INDEX), pairs, 0.0)
    target = max(_APART * scheme.norm(pairs.values), _ZERO)
    del pairs
    best_cut, best_labels = np.inf, np.empty(0, INDEX)
    for step in range(_MAX_STEPS + 1):
        if state is None:
            break
        parts, norm = _pieces(state, k), scheme.norm(state.pairs.values)
        logger.debug("step %d: norm %.3g, MNCut %.6g", step, norm, cut := parts.mncut())
        report_step("reweighting")
        if observe:
            observe(state, parts)
        if cut < best_cut:
            best_cut, best_labels = cut, parts.labels.take(state.parents)
        state = (
            _step(state, k, scheme, target, rng) if norm > target and step < _MAX_STEPS else None
        )
    return measure(graph, best_labels, k)


def _step(
    state: State, k: int, scheme: Scheme, target: float, rng: np.random.Generator
) -> State | None:
    """The SR-Step. None if no step lowers the norm, as on expanders."""
    graph, (values, _, vectors) = state.reweighted, state.pairs
    tries = [(0.5**halvings, False) for halvings in range(_MAX_HALVINGS)]
    spare_nodes = graph.node_count - _NODES_PER_PART * k
    if spare_nodes > (0 if graph.entry_count > _CONTRACT_ENTRIES else _CONTRACT_NODES):
        # Contraction only raises eigenvalues, so a norm that falls with it falls without it.
        tries.insert(0, (1.0, True))
    for size, contracts in tries:
        original, parents, guesses = state.original, state.parents, vectors
        trial = _reweighted(state, scheme, size)
        if not trial.weights.all():  # Underflow: these edges are as weak as they can be.
            return None
        if contracts:
            clusters, levels = np.arange(graph.node_count, dtype=INDEX), 0
            # Two huge graphs and a hierarchy of one of them would take several times the input.
            while not levels or is_huge(trial):
                merged, count = find_clusters(trial, rng, NO_ZONES, _NODES_PER_PART * k, _GROWTH)
                if levels and count == trial.node_count:
                    break
                trial, clusters = contract(trial, merged, count), merged.take(clusters)
                levels += 1
            original = contract(original, clusters, count)
            if levels > 1:  # Their entries are the same, but came about in different orders.
                trial.matrix().sort_indices()
                original.matrix().sort_indices()
            parents, guesses = clusters.take(parents), np.empty((count, k))
            guesses[clusters] = vectors
        pairs = lowest_eigenpairs(
            trial, k, rng=rng, tolerance=_TOLERANCE, absolute_tolerance=target / 2, guesses=guesses
        )
        if scheme.norm(pairs.values) < scheme.norm(values):
            return State(original, trial, parents, pairs, size)
    return None


def _reweighted(state: State, scheme: Scheme, size: float) -> Graph:
    """After a step of this `size`. The factors become the weights in place, to save memory."""
    graph = state.reweighted
    weights = reweighting_factors(graph, state.pairs.values, state.pairs.vectors, scheme)
    weights *= size
    weights += 1 - size
    weights *= graph.weights
    return graph.reweighted(weights)


def _pieces(state: State, k: int) -> Parts:
    """Read `k` parts off an iterate, measured with the original weights.

    The eigenvectors tell them apart, and the severed edges show any further pieces, which are
    merged back by MNCut.
    """
    graph = state.reweighted
    if state.step_size:
        holds = graph.weights > _SEVERED * state.original.weights
        # A severed edge becomes a self-loop, which joins nothing.
        graph = graph._replace(neighbours=np.where(holds, graph.neighbours, graph.rows()))
    labels = pivoted_qr(as_points(state.pairs.vectors), k)
    return exactly(k, state.original, labels, connected_components(graph)[1])


def weight_shares(graph: Graph, state: State, previous: Floats) -> Floats:
    """The share of its weight that each entry of the user's `graph` has kept.

    Edges that have been contracted stay at their `previous` share.
    """
    shares = state.original._replace(weights=state.reweighted.weights / state.original.weights)
    ends = state.parents[graph.rows()], state.parents[graph.neighbours]
    return np.where(ends[0] == ends[1], previous, shares.matrix().sorted_indices()[ends].ravel())
