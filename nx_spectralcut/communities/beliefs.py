"""Belief propagation in a degree-corrected block model with a density for each community.

A node's label becomes its most probable one, which is more often right than its label in the
most probable partition. Each node keeps only its few likeliest labels, so the cost does not grow
with the number of communities.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.hubs import without_neutral_hubs
from nx_spectralcut.communities.model import fit
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.stability import EdgeSample
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, row_blocks
from nx_spectralcut.graph.tally import Tally, empty_tally
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.threads import checkpoint

_SLOTS = 4
_UNLIKELY = 0.01
_DOUBTFUL = 2**32 - 1
# A smaller change in a belief does not prompt the neighbours to renew theirs.
_NOTICEABLE = 0.02
# The mean change in a node's belief at which sweeps stop.
_SETTLED = 1e-3
# Messages are not stored, so a node's influence on a neighbour is estimated from its belief. That
# overstates it, as the belief includes the neighbour's own evidence.
_ECHO = 0.7
# A tally takes a weight of zero for a label that it has not met.
_TRACE = 1e-300


class _Model(NamedTuple):
    contrasts: Floats  # Each community's density over that between communities, less 1.
    evidence: Floats  # The logarithm of that ratio.
    crowding: Floats  # What each unit of a community's volume costs a node, per unit of its own.
    priors: Floats  # The logarithm of each community's size.
    volumes: Floats  # Expected, and updated with each belief.
    unit: float  # The weight that counts as one edge.


class Beliefs(NamedTuple):
    labels: Indices  # For each node, its likeliest labels,
    chances: Floats  # and their probabilities, in falling order.
    certain: Indices  # Its label, if beyond doubt. A neighbour then reads nothing else.
    pending: Array  # Whether a neighbour's belief has changed since the node's own was renewed.
    own: Floats  # Scratch: one node's probabilities, by label.


def propagate(graph: Graph, grouping: Grouping, sample: EdgeSample, sweeps: int) -> Beliefs:
    """Beliefs after at most `sweeps` from certainty in `grouping`. Pinned nodes stay certain."""
    parts, shape = measure(graph, *grouping), (graph.node_count, _SLOTS)
    beliefs = Beliefs(
        np.zeros(shape, INDEX),
        np.zeros(shape, np.float32),
        parts.labels.copy(),
        np.ones(graph.node_count, np.uint8),
        np.zeros(parts.k),
    )
    beliefs.labels[:, 0], beliefs.chances[:, 0] = parts.labels, 1.0
    if parts.k < 2 or not graph.entry_count:
        return beliefs
    if (quieter := without_neutral_hubs(graph, parts)) is not graph:
        graph, parts = quieter, measure(quieter, *grouping)
    within, between, dispersion = fit(graph, parts, sample)
    model = _Model(
        within / between - 1,
        np.log(within / between),
        (within - between) / parts.volumes.sum(),
        np.log(parts.sizes),
        parts.volumes.copy(),
        float(sample.weights.mean()) * dispersion,
    )
    tally = empty_tally(parts.k)
    for _ in range(sweeps):
        change = 0.0
        for first, stop in row_blocks(graph.starts):
            checkpoint()
            change += _update(graph, model, beliefs, tally, first, stop)
        report_step("propagating")
        if change < _SETTLED * graph.node_count:
            break
    return beliefs


@subroutine
def _gather(graph: Graph, model: _Model, beliefs: Beliefs, node: int, tally: Tally) -> int:
    """Tally the logarithm of the neighbours' evidence for each label, and return their count."""
    found, per_unit = 0, 1.0 / model.unit
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        other, edges = graph.neighbours[entry], graph.weights[entry] * per_unit
        label = beliefs.certain[other]
        if label != _DOUBTFUL:
            tally.labels[found] = label
            found += tally.weights[label] == 0.0
            tally.weights[label] += edges * model.evidence[label] + _TRACE
            continue
        labels, chances = beliefs.labels[other], beliefs.chances[other]
        echo = _ECHO * min(edges, 1.0)
        # What the neighbour would believe without this node's own influence on it.
        total, unlisted, slots = 0.0, 1.0, 0
        while slots < _SLOTS and chances[slots] > 0.0:
            influence = 1.0 + echo * model.contrasts[labels[slots]] * beliefs.own[labels[slots]]
            total += chances[slots] / influence
            unlisted -= chances[slots]
            slots += 1
        total += max(unlisted, 0.0)
        for slot in range(slots):
            label = labels[slot]
            influence = 1.0 + echo * model.contrasts[label] * beliefs.own[label]
            chance = chances[slot] / (influence * total)
            tally.labels[found] = label
            found += tally.weights[label] == 0.0
            tally.weights[label] += edges * np.log1p(model.contrasts[label] * chance) + _TRACE
    return found


@subroutine
def _keep_if_likely(labels: Indices, chances: Floats, label: int, odds: float) -> None:
    slot = _SLOTS - 1
    if odds > _UNLIKELY and odds > chances[slot]:
        while slot and odds > chances[slot - 1]:
            labels[slot], chances[slot] = labels[slot - 1], chances[slot - 1]
            slot -= 1
        labels[slot], chances[slot] = label, odds


@kernel
def _update(
    graph: Graph, model: _Model, beliefs: Beliefs, tally: Tally, first: int, stop: int
) -> float:
    """Renew each node's belief from its neighbours', and return the total change."""
    change = 0.0
    for node in range(first, stop):
        if not beliefs.pending[node] or graph.pins[node] or not graph.degrees[node]:
            continue
        beliefs.pending[node] = 0
        labels, chances, volume = beliefs.labels[node], beliefs.chances[node], graph.volumes[node]
        for slot in range(_SLOTS):
            beliefs.own[labels[slot]] += chances[slot]
            model.volumes[labels[slot]] -= chances[slot] * volume
        found, best = _gather(graph, model, beliefs, node, tally), -np.inf
        before, was = labels[0], chances[0]
        for slot in range(_SLOTS):
            beliefs.own[labels[slot]] = chances[slot] = 0.0
        for i in range(found):
            label = tally.labels[i]
            crowding = model.crowding[label] * model.volumes[label] * (volume / model.unit)
            tally.weights[label] += model.priors[label] - crowding
            best = max(best, tally.weights[label])
        total = 0.0
        for i in range(found):
            label = tally.labels[i]
            odds = np.exp(tally.weights[label] - best)
            tally.weights[label] = 0.0
            total += odds
            _keep_if_likely(labels, chances, label, odds)
        for slot in range(_SLOTS):
            chances[slot] /= total
            model.volumes[labels[slot]] += chances[slot] * volume
        beliefs.certain[node] = _DOUBTFUL if chances[1] else labels[0]
        shift = abs(chances[0] - was) if labels[0] == before else 1.0
        change += shift
        if shift > _NOTICEABLE:
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                beliefs.pending[graph.neighbours[entry]] = 1
    return change
