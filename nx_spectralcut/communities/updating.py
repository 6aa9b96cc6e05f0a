"""Communities that continue an earlier partition of a network that has since changed.

The earlier partition sets the scale. Communities merge only if they would well above that scale,
and split only if they would well below it, so that small changes leave them as they were.
"""

import math

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.ladder import merging_resolution
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, climb, settle
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import compact, overlay
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import Array, Indices

# A node leaves its earlier community only for one that gains this share of its weight there.
_INERTIA = 0.25
# A community splits only if that gains this share of the weight that chance puts inside it.
_WORTHWHILE = 0.05
_MARGIN = 2.0
_TINY = 1e-9


def is_same(initial: Array, labels: Indices) -> bool:
    if initial.min() < 0:
        return False
    return overlay(initial, labels)[1] == compact(initial)[1] == compact(labels)[1]


def with_newcomers(network: Network, initial: Array, rng: np.random.Generator) -> Grouping:
    """Nodes labelled -1 join their neighbours' communities, or form their own."""
    is_new = initial < 0
    labels, count = compact(np.where(is_new, initial.max() + np.cumsum(is_new), initial))
    coarse = network.contracted(labels, count)
    coarse.graph.pins[:] = 0
    coarse.graph.pins[labels[~is_new]] = 1
    joined, count = climb(coarse, rng)
    return joined.take(labels), count


def updated(
    study: Study, initial: Array, k: int | None, resolution: float | None
) -> Grouping | None:
    """Connected communities. None if `initial` cuts no edge, and so sets no scale.

    If there are `k` already, merges and splits are accepted only if they leave as many.
    """
    network, rng = study.network, study.rng
    labels, count = grouping = with_newcomers(network, initial, rng)
    coarse = network.contracted(labels, count)
    if not study.graph.entry_count or not coarse.graph.entry_count:
        return None
    if resolution is None:
        within, between, resolution = _densities(study, grouping)
        high = max(resolution, min(_MARGIN * merging_resolution(coarse), within / _MARGIN))
        low = min(_MARGIN * between, math.sqrt(between * resolution))
    else:
        high, low = resolution * (1 + _INERTIA), resolution * (1 - _INERTIA)
    joined, remaining = climb(coarse.at(high), rng)
    merged = joined.take(labels), remaining
    # A division may only fit noise.
    changed = max(
        merged, _divided(network.at(low), merged, rng), key=lambda each: study.judge(each).saved
    )
    labels, count = changed if k is None or changed[1] == k else grouping
    moved = settle(network.at(resolution), (labels.copy(), count), rng, inertia=2 * _INERTIA)
    return connected(network.at(resolution), moved, rng)


def _divided(network: Network, grouping: Grouping, rng: np.random.Generator) -> Grouping:
    """Divide the communities that gain clearly by it."""
    labels, count = grouping
    fine, fine_count = climb(network, rng, labels)
    if fine_count == count:
        return grouping
    before, after = network.contracted(labels, count), network.contracted(fine, fine_count)
    gains = np.bincount(restrict(labels, fine, fine_count), after.surpluses(), count)
    splits = gains - before.surpluses() > _WORTHWHILE * before.objective.within()
    return (
        compact(np.where(splits[labels], fine + np.int64(count), labels))
        if splits.any()
        else grouping
    )


def _densities(study: Study, grouping: Grouping) -> tuple[float, float, float]:
    """Within and between communities, relative to chance, and the resolution that they imply.

    There, modularity is the likelihood of a block model with those densities (Newman, 2016).
    """
    parts = measure(study.graph, *grouping)
    total = parts.volumes.sum()
    shares = 1 - parts.cuts.sum() / total, np.square(parts.volumes / total).sum()
    inside, by_chance = np.clip(shares, _TINY, 1 - _TINY).tolist()
    within, between = inside / by_chance, (1 - inside) / (1 - by_chance)
    if within < 1.01 * between:
        return 1.0, 1.0, 1.0
    return within, between, (within - between) / math.log(within / between)
