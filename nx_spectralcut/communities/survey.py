"""The one computation from which every answer is picked: a graph's rungs, and its own scale.

Components of like size are studied together, the largest first, so that small ones change nothing
about the rest.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.ladder import descend
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.scales import Scale, choose
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.record import INDEX, Array, Indices


class Level(NamedTuple):
    grouping: Grouping
    resolution: float
    stability: float

    @property
    def k(self) -> int:
        return self.grouping[1]


class Survey(NamedTuple):
    scale: Scale
    levels: list[Level]  # Finest first. They need not nest.


def survey(
    components: Indices, sizes: Array, studies_on: Callable[[Array], Iterator[Study]], k: int | None
) -> Survey:
    """`studies_on` gives the ways to prepare some nodes' graph. The first obvious answer stands."""
    tiers, ladders, scales, shares, entries = list(_tiers(components, sizes)), [], [], [], 0
    for nodes in tiers:
        for study in studies_on(nodes):
            # Modularity divides the smaller components as it would in the presence of the larger.
            own_entries = study.graph.entry_count + 1
            share = own_entries / (entries + own_entries)
            ladder = descend(study, share)
            scale = choose(study, ladder, share, k)
            if scale.is_obvious and scale.grouping[1] > 1:
                break
        entries += own_entries
        ladders.append(ladder)
        scales.append(scale)
        shares.append(share)

    def joined(groupings: list[Grouping]) -> Grouping:
        labels, count = np.empty(len(components), INDEX), 0
        for nodes, (own, own_count) in zip(tiers, groupings, strict=True):
            labels[nodes], count = own + INDEX(count), count + own_count
        return labels, count

    def level(resolution: float, stability: float, first: Grouping) -> Level:
        others = zip(ladders[1:], shares[1:], strict=True)
        rest = [each.rungs[each.nearest(resolution * share)].grouping for each, share in others]
        return Level(joined([first, *rest]) if rest else first, resolution, stability)

    return Survey(
        scales[0]._replace(grouping=joined([scale.grouping for scale in scales])),
        [level(rung.resolution, rung.stability, rung.grouping) for rung in ladders[0].rungs],
    )


def _tiers(components: Indices, sizes: Array) -> Iterator[Array]:
    remaining = np.bincount(components, sizes)[components]
    while largest := remaining.max():
        # Beside a component of n nodes, one of under 2 sqrt(n) is small.
        nodes = np.flatnonzero(remaining >= min(2 * largest**0.5, largest))
        remaining[nodes] = 0
        yield nodes
