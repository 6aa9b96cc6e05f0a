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
from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, row_blocks
from nx_spectralcut.graph.rounds import dealt, sweep_blocks
from nx_spectralcut.graph.tally import Tally, empty_tally
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.threads import map_parallel

_SLOTS = 4
_UNLIKELY = 0.01
_SURE = 0.99
# The logarithm of the highest odds that a node is in none of its neighbours' communities.
_MOST_DOUBT = 3.0
_DOUBTFUL = 2**32 - 1
# A smaller change in a belief does not prompt the neighbours to renew theirs.
_NOTICEABLE = 0.02
# The mean change in a node's belief at which sweeps stop.
_SETTLED = 1e-3
# An odd number, so that the last is the neighbour's. More change little.
_TURNS = 3
# A tally takes a weight of zero for a label that it has not met.
_TRACE = 1e-300


class _Model(NamedTuple):
    contrasts: Floats  # Each community's density over that between communities, less 1.
    evidence: Floats  # The logarithm of that ratio.
    crowding: Floats  # What each unit of a community's volume costs a node, per unit of its own.
    shares: Floats  # Of the nodes,
    priors: Floats  # and their logarithms.
    usual_crowding: float  # The mean, over the nodes, of their community's whole crowding.
    unit: float  # The weight that counts as one edge.


class Beliefs(NamedTuple):
    labels: Indices  # For each node, its likeliest labels,
    chances: Floats  # and their probabilities, in falling order.
    certain: Indices  # Its label, if beyond doubt. A neighbour then reads nothing else.


class _Work(NamedTuple):
    """What one block of nodes needs to renew their beliefs."""

    published: Beliefs  # Other blocks' beliefs, as they were before this round.
    pending: Array  # Whether a neighbour's belief has changed since the node's own was renewed.
    woken: Array  # The same, if the neighbour is in another block.
    volumes: Floats  # Expected, and updated with each belief.
    inside: Floats  # The weight expected inside each community, added up.
    own: Floats  # One node's probabilities, by label,
    message: Floats  # and those of a neighbour, by slot.
    tally: Tally


def propagate(
    graph: Graph, grouping: Grouping, sample: EdgeSample, sweeps: int, *, learn: bool = False
) -> Beliefs:
    """Beliefs after at most `sweeps` from certainty in `grouping`. Pinned nodes stay certain.

    Hard labels overstate weak structure. To `learn` is to fit the model to the beliefs instead,
    after each sweep, which then has to visit every node.
    """
    graph, parts, sample = without_neutral_hubs(graph, grouping, sample)
    shape = graph.node_count, _SLOTS
    beliefs = Beliefs(np.zeros(shape, INDEX), np.zeros(shape, np.float32), parts.labels.copy())
    beliefs.labels[:, 0], beliefs.chances[:, 0] = parts.labels, 1.0
    if parts.k < 2 or not graph.entry_count:
        return beliefs
    model, volumes = _model(graph, parts, sample), parts.volumes.copy()
    rounds = _rounds(graph, parts.k)
    published = (
        Beliefs._make(np.empty_like(each) for each in beliefs) if len(rounds[0]) > 1 else beliefs
    )
    pending, woken = np.ones(graph.node_count, np.uint8), np.zeros(graph.node_count, np.uint8)

    def renew(block: Array) -> tuple[float, Floats, Floats]:
        scratch = np.zeros(parts.k), np.zeros(parts.k), np.zeros(_SLOTS), empty_tally(parts.k)
        work = _Work(published, pending, woken, volumes.copy(), *scratch)
        return _update(graph, model, beliefs, work, *block), work.volumes - volumes, work.inside

    def publish(blocks: list[Array]) -> None:
        if published is not beliefs:
            map_parallel(lambda block: _publish(beliefs, published, *block), blocks)

    publish([block for blocks in rounds for block in blocks])
    for _ in range(sweeps):
        change = inside = 0.0
        for blocks in rounds:
            for shift, growth, within in map_parallel(renew, blocks):
                change, inside = change + shift, inside + within.sum()
                volumes += growth
            publish(blocks)
            pending |= woken
            woken.fill(0)
        report_step("propagating")
        if change < _SETTLED * graph.node_count:
            break
        if learn:
            model = _model(graph, _weakened(parts, inside), sample)
            pending.fill(1)
    return beliefs


def _rounds(graph: Graph, k: int) -> list[list[Array]]:
    """The blocks of each round. Each has totals of its own, so many communities allow but one."""
    bounds, width = sweep_blocks(graph)
    if width == 1 or k * len(bounds) > graph.entry_count:
        return [[np.array(block)] for block in row_blocks(graph.starts, 1)]
    deals = dealt(len(bounds) - 1, width, np.random.default_rng(0))
    return [[bounds[block : block + 2] for block in blocks] for blocks in deals]


def _weakened(parts: Parts, inside: float) -> Parts:
    """The parts, each as much nearer to chance as leaves this weight `inside` them all.

    Only this strength is learnt. With sizes free too, one community would swallow the rest.
    """
    by_chance = parts.volumes**2 / parts.volumes.sum()
    surpluses = parts.volumes - parts.cuts - by_chance
    share = np.clip((inside - by_chance.sum()) / max(surpluses.sum(), _TRACE), 0.0, 1.0)
    return parts._replace(cuts=parts.volumes - by_chance - share * surpluses)


def _model(graph: Graph, parts: Parts, sample: EdgeSample) -> _Model:
    within, between, dispersion = fit(graph, parts, sample)
    shares, crowding = parts.sizes / parts.sizes.sum(), (within - between) / parts.volumes.sum()
    return _Model(
        within / between - 1,
        np.log(within / between),
        crowding,
        shares,
        np.log(np.maximum(shares, _TRACE)),
        float(shares @ (crowding * parts.volumes)),
        float(sample.weights.mean()) * dispersion,
    )


@subroutine
def _message(model: _Model, work: _Work, labels: Indices, chances: Floats, strength: float) -> int:
    """What a neighbour would believe without the node at hand. Return how many labels it lists.

    Messages are not stored. Each belief is the node's own message times the influence of the
    opposite one, so dividing in turn recovers both.
    """
    message, slots, unlisted, own_unlisted = work.message, 0, 1.0, 1.0
    while slots < _SLOTS and chances[slots] > 0.0:
        message[slots] = work.own[labels[slots]]
        unlisted -= chances[slots]
        own_unlisted -= message[slots]
        slots += 1
    scale = strength
    for turn in range(_TURNS):
        total = max(own_unlisted if turn & 1 else unlisted, 0.0)
        for slot in range(slots):
            belief = work.own[labels[slot]] if turn & 1 else chances[slot]
            message[slot] = belief / (1.0 + scale * model.contrasts[labels[slot]] * message[slot])
            total += message[slot]
        scale = strength / total
    for slot in range(slots):
        message[slot] /= total
    return slots


@subroutine
def _gather(
    graph: Graph, model: _Model, beliefs: Beliefs, work: _Work, node: int, first: int, stop: int
) -> int:
    """Tally the logarithm of the neighbours' evidence for each label, and return their count."""
    found, per_unit, tally = 0, 1.0 / model.unit, work.tally
    for entry in range(graph.starts[node], graph.starts[node + 1]):
        other, edges = graph.neighbours[entry], graph.weights[entry] * per_unit
        seen = beliefs if first <= other < stop else work.published
        label = seen.certain[other]
        if label != _DOUBTFUL:
            tally.labels[found] = label
            found += tally.weights[label] == 0.0
            tally.weights[label] += edges * model.evidence[label] + _TRACE
            work.inside[label] += graph.weights[entry] * work.own[label]
            continue
        labels = seen.labels[other]
        for slot in range(_message(model, work, labels, seen.chances[other], min(edges, 1.0))):
            label, chance = labels[slot], work.message[slot]
            tally.labels[found] = label
            found += tally.weights[label] == 0.0
            ratio = 1.0 + model.contrasts[label] * chance
            tally.weights[label] += edges * np.log(ratio) + _TRACE
            together = work.own[label] * chance * (1.0 + model.contrasts[label]) / ratio
            work.inside[label] += graph.weights[entry] * together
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
    graph: Graph, model: _Model, beliefs: Beliefs, work: _Work, first: int, stop: int
) -> float:
    """Renew each node's belief from its neighbours', and return the total change."""
    change, tally = 0.0, work.tally
    for node in range(first, stop):
        if not work.pending[node] or graph.pins[node] or not graph.degrees[node]:
            continue
        if graph.volumes[node] > graph.degrees[node] and graph.sizes[node] > 1:
            continue  # The model is of single nodes, not of clusters.
        work.pending[node] = 0
        labels, chances, volume = beliefs.labels[node], beliefs.chances[node], graph.volumes[node]
        for slot in range(_SLOTS):
            work.own[labels[slot]] += chances[slot]
            work.volumes[labels[slot]] -= chances[slot] * volume
        found, best = _gather(graph, model, beliefs, work, node, first, stop), -np.inf
        before, was = labels[0], chances[0]
        for slot in range(_SLOTS):
            work.own[labels[slot]] = chances[slot] = 0.0
        unmet = 1.0
        for i in range(found):
            label = tally.labels[i]
            crowding = model.crowding[label] * work.volumes[label] * (volume / model.unit)
            tally.weights[label] += model.priors[label] - crowding
            best = max(best, tally.weights[label])
            unmet -= model.shares[label]
        # The node may also be in a community that none of its neighbours is thought to be in.
        elsewhere = -model.usual_crowding * volume / model.unit - best
        total = max(unmet, 0.0) * np.exp(min(elsewhere, _MOST_DOUBT))
        for i in range(found):
            label = tally.labels[i]
            odds = np.exp(tally.weights[label] - best)
            tally.weights[label] = 0.0
            total += odds
            _keep_if_likely(labels, chances, label, odds)
        for slot in range(_SLOTS):
            chances[slot] /= total
            work.volumes[labels[slot]] += chances[slot] * volume
        beliefs.certain[node] = labels[0] if chances[0] > _SURE else _DOUBTFUL
        shift = abs(chances[0] - was) if labels[0] == before else 1.0
        change += shift
        if shift > _NOTICEABLE:
            for entry in range(graph.starts[node], graph.starts[node + 1]):
                other = graph.neighbours[entry]
                (work.pending if first <= other < stop else work.woken)[other] = 1
    return change


@kernel
def _publish(beliefs: Beliefs, published: Beliefs, first: int, stop: int) -> None:
    for node in range(np.uint32(first), np.uint32(stop)):
        published.certain[node] = beliefs.certain[node]
        for slot in range(_SLOTS):
            published.labels[node, slot] = beliefs.labels[node, slot]
            published.chances[node, slot] = beliefs.chances[node, slot]
