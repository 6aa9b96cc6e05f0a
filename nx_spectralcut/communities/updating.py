"""Communities that continue an earlier partition of a network that has since changed.

The earlier partition sets the scale. Communities merge only if they would well above that scale,
and split only if they would well below it, so that small changes leave them as they were.
"""

import math

import numpy as np

from nx_spectralcut.coarsening.levels import restrict
from nx_spectralcut.communities.beliefs import propagate
from nx_spectralcut.communities.ladder import merging_resolution
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, climb, settle
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import Array

# A node leaves its earlier community only for one that is this probable or, where there is no
# block model, that gains this share of its weight.
_CONVINCING, _INERTIA = 0.9, 0.25
# A community splits only if that gains this share of the weight that chance puts inside it.
_WORTHWHILE = 0.05
_MARGIN = 2.0
_SWEEPS = 3
_TINY = 1e-9


def with_newcomers(study: Study, initial: Array) -> Grouping:
    """Nodes labelled -1 join their neighbours' communities, or form their own."""
    is_new = initial < 0
    labels, count = compact(np.where(is_new, initial.max() + np.cumsum(is_new), initial))
    if not is_new.any():
        return labels, count
    coarse = study.network.contracted(labels, count)
    coarse.graph.pins[labels[~is_new]] = 1
    joined, count = climb(coarse, study.rng)
    return joined.take(labels), count


def updated(study: Study, grouping: Grouping, k: int | None = None) -> Grouping | None:
    """The communities, not yet connected. None if `grouping` cuts no edge, and so sets no scale.

    If there are `k` already, merges and splits are accepted only if they leave as many.
    """
    network, rng, (labels, count) = study.network, study.rng, grouping
    coarse = network.contracted(labels, count)
    if not study.graph.entry_count or not coarse.graph.entry_count:
        return None
    within, between, fitted = _densities(study, grouping)
    apart = min(_MARGIN * merging_resolution(coarse), within / _MARGIN)
    joined, remaining = climb(coarse.at(max(fitted, apart)), rng)
    changed = joined.take(labels), remaining
    divided = _divided(
        network.at(min(_MARGIN * between, math.sqrt(between * fitted))), changed, rng
    )
    if divided is not changed:  # It may only fit noise.
        changed = max(changed, divided, key=lambda each: study.describe(each).saved)
    labels, count = grouping if count == k != changed[1] else changed
    if network.is_signed:
        return settle(network, (labels.copy(), count), rng, inertia=_INERTIA)
    beliefs = propagate(study.graph, (labels, count), study.sample, _SWEEPS)
    return compact(np.where(beliefs.chances[:, 0] > _CONVINCING, beliefs.labels[:, 0], labels))


def updated_at(network: Network, grouping: Grouping, rng: np.random.Generator) -> Grouping:
    """The same for the network's own resolution, where the objective decides."""
    joined, count = climb(network.contracted(*grouping).at(1 + _INERTIA), rng)
    divided = _divided(network.at(1 - _INERTIA), (joined.take(grouping[0]), count), rng)
    return settle(network, divided, rng, inertia=_INERTIA)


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
