"""Belief propagation in a degree-corrected block model with a density for each community.

A node's label becomes its most probable one, which is more often right than its label in the
most probable partition. Each node keeps only its few likeliest labels, so the cost does not grow
with the number of communities.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices, row_blocks
from nx_spectralcut.graph.tally import Tally, empty_tally
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.threads import checkpoint

_SLOTS = 4
_UNLIKELY = 0.01
_MOST_SWEEPS = 10
# The mean change in a node's belief at which sweeps stop.
_SETTLED = 1e-3
# Messages are not stored, so a node's influence on a neighbour is estimated from its belief. That
# overstates it, as the belief includes the neighbour's own evidence.
_ECHO = 0.7
# A tally takes a weight of zero for a label that it has not met.
_TRACE = 1e-300


class _Model(NamedTuple):
    contrasts: Floats  # Each community's density over that between communities, less 1.
    crowding: Floats  # What each unit of a community's volume costs a node, per unit of its own.
    priors: Floats  # The logarithm of each community's size.
    volumes: Floats  # Expected, and updated with each belief.
    unit: float  # The weight that counts as one edge.


class _Beliefs(NamedTuple):
    labels: Indices  # For each node, its likeliest labels,
    chances: Floats  # and their probabilities, in falling order.
    own: Floats  # Scratch: one node's probabilities, by label.


def propagate(graph: Graph, parts: Parts) -> Indices:
    """The likeliest labels, starting from `parts`. Some may go unused."""
    if parts.k < 2 or not graph.entry_count:
        return parts.labels
    total, unit = parts.volumes.sum(), float(graph.weights.mean())
    shares = parts.volumes / total
    # One more edge within and between communities keeps the densities finite.
    between = (parts.cuts.sum() + unit) / total / max(1 - shares @ shares, 1e-9)
    within = np.maximum((parts.volumes - parts.cuts + unit) / parts.volumes / shares, between)
    model = _Model(
        within / between - 1,
        (within - between) / total,
        np.log(parts.sizes),
        parts.volumes.copy(),
        unit,
    )
    shape = graph.node_count, _SLOTS
    beliefs = _Beliefs(np.zeros(shape, INDEX), np.zeros(shape, np.float32), np.zeros(parts.k))
    beliefs.labels[:, 0], beliefs.chances[:, 0] = parts.labels, 1.0
    tally = empty_tally(parts.k)
    for _ in range(_MOST_SWEEPS):
        change = 0.0
        for first, stop in row_blocks(graph.starts):
            checkpoint()
            change += _update(graph, model, beliefs, tally, first, stop)
        report_step("propagating")
        if change < _SETTLED * graph.node_count:
            break
    return beliefs.labels[:, 0].copy()


@subroutine
def _gather(graph: Graph, model: _Model, beliefs: _Beliefs, node: int, tally: Tally) -> int:
    """Tally the logarithm of the neighbours' evidence for each label, and return their count."""
    found = 0
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        other, edges = graph.neighbours[entry], graph.weights[entry] / model.unit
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
            chance = chances[slot] / influence / total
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
    graph: Graph, model: _Model, beliefs: _Beliefs, tally: Tally, first: int, stop: int
) -> float:
    """Renew each node's belief from its neighbours', and return the total change."""
    change = 0.0
    for node in range(first, stop):
        if graph.starts[node] == graph.starts[node + 1] or graph.pins[node]:
            continue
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
        change += abs(chances[0] - was) if labels[0] == before else 1.0
    return change
