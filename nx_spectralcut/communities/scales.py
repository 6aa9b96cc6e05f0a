"""The choice among the proposals, when the number of communities is not given.

The judge decides wherever independent runs bear it out. A real network has structure at every
scale, of which no block model is true. There the judge wavers, and prefers too fine a scale, so
modularity's own answer stands.
"""

import logging
from functools import reduce
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.judge import Judge, Verdict
from nx_spectralcut.communities.ladder import Ladder, Rung
from nx_spectralcut.communities.network import as_network, by_zone
from nx_spectralcut.communities.passes import Grouping, climb, improve
from nx_spectralcut.communities.pieces import connected
from nx_spectralcut.communities.spectral import MOST_VECTORS, from_vectors, leading_vectors
from nx_spectralcut.communities.stability import agreement
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.labels import overlay
from nx_spectralcut.graph.record import INDEX, Indices
from nx_spectralcut.graph.rounds import is_large
from nx_spectralcut.runtime.threads import map_parallel, map_serial

logger = logging.getLogger(__name__)

# Runs that agree this well have found the same answer, but for a few nodes. So have runs that
# differ by only this share of what they differ by on modularity's answer.
_AGREED, _SLIPS = 0.97, 0.1
# Runs agree less than this on a random graph, and on the parts of one block among others.
_REPRODUCIBLE = 0.6
# Agreement varies by less than this factor between the scales of a real network.
CLEARLY = 1.4
# Merging true blocks adds less than this to the modularity. Merging parts of a whole adds more.
_NEARLY = 0.94
# Refinement never divides the number of communities by this much.
_FAR = 3
# The best division of a random graph has evidence for less than this share of its cost.
_NOISE = 0.75
# Refinement goes on while it adds this share of the evidence.
_WORTHWHILE, _MOST_CYCLES = 0.05, 8


class Scale(NamedTuple):
    grouping: Grouping  # Every community is connected.
    resolution: float  # One that suits them.
    stability: float
    is_faint: bool = False  # Whether moves of nodes found no more than they would in noise.

    @property
    def is_obvious(self) -> bool:
        return self.stability >= _AGREED


def choose(study: Study, ladder: Ladder, resolution: float, k: int | None) -> Scale:
    """Modularity's answer at this `resolution`, unless another is clearly better founded.

    A `k` changes no choice, but spares refining an answer that is far too fine to be used.
    """
    usual = ladder.rungs[ladder.nearest(resolution)]
    likeliest = max(ladder.rungs, key=attrgetter("verdict.saved"))
    judged, stability = _judged(study, ladder)
    logger.debug("runs agree to %.2f on the judge, %.2f on modularity", stability, usual.stability)
    is_agreed = judged.k > 1 and stability >= min(_AGREED, 1 - _SLIPS * (1 - usual.stability))
    # Without cycles, no test tells a random graph from a path or a tree.
    has_cycles = study.graph.entry_count > 2 * study.graph.node_count
    is_unfounded = has_cycles and usual.verdict.saved <= 0
    is_noise = is_unfounded and usual.stability < _REPRODUCIBLE

    # In a small network the judge lacks evidence for true communities too, but runs find those.
    is_arbitrary = is_unfounded or usual.stability < _REPRODUCIBLE or study.full is not None

    def keeps_modularity() -> bool:
        return study.network.quality_of(judged.grouping) > _NEARLY * usual.modularity

    plateau = _plateau(ladder, usual, judged.k if is_agreed else 1)
    if plateau and (
        _overlooks(study, judged, plateau.grouping)
        if is_agreed
        else plateau.modularity > abs(usual.modularity) * usual.stability
    ):
        found = Scale(plateau.grouping, plateau.resolution, 1.0)
    elif is_noise and study.full is not None:
        # Nearest neighbours close triangles, which would pass for faint communities.
        found = Scale(judged.grouping if stability >= _AGREED else _whole(study), 0.0, stability)
    elif is_noise and study.effort.sweeps:
        found = Scale(
            _faint(study, ladder, resolution) or judged.grouping, 0.0, usual.stability, True
        )
    elif not is_agreed and (apart := _separate_clouds(study, usual)):
        found = Scale(apart, 0.0, 1.0)
    elif is_agreed and (is_arbitrary or judged.k >= usual.verdict.k or keeps_modularity()):
        found = Scale(judged.grouping, likeliest.resolution, stability)
    elif stability >= CLEARLY * usual.stability and keeps_modularity():
        grown = _grown(study, likeliest.verdict, max(resolution, likeliest.resolution))
        found = Scale(study.judge.mosaic([judged, grown]).grouping, likeliest.resolution, stability)
    elif k and _FAR * k < usual.verdict.k:
        return Scale(usual.grouping, resolution, usual.stability)
    else:
        found = Scale(recombined(study, ladder, resolution), resolution, usual.stability)
    network = study.network.at(found.resolution)
    return found._replace(grouping=connected(network, study.likeliest(found.grouping), study.rng))


def _whole(study: Study) -> Grouping:
    return np.zeros(study.graph.node_count, INDEX), 1


def _judged(study: Study, ladder: Ladder) -> tuple[Verdict, float]:
    """The best that the judge makes of any run, and how far it makes the same of the others."""
    whole = study.judge(_whole(study))
    proposals = [[whole, *(rung.verdict for rung in run)] for run in ladder.runs]
    mosaics = (map_parallel if is_large(study.graph) else map_serial)(study.judge.mosaic, proposals)
    *others, best = sorted(mosaics, key=attrgetter("saved"))
    stability = np.mean([agreement(best.grouping, other.grouping) for other in others])
    return best.logged("the judge's mosaic"), float(stability)


def _overlooks(study: Study, judged: Verdict, finer: Grouping) -> bool:
    """Whether the judge joins communities that have more evidence than the parts of noise would.

    One density between all communities cannot describe some that are closer than others.
    """
    zones = judged.grouping[0]
    parts = Judge([by_zone(study.graph, zones)], study.judge.units[:1])(overlay(zones, finer[0]))
    return parts.evidence > _NOISE * (parts.costs.sum() - judged.costs.sum())


def _plateau(ladder: Ladder, usual: Rung, fewest: int) -> Rung | None:
    """Stars, triangles and separate clouds of points are no blocks, but every run finds them.

    A bottleneck is found as surely, so a coarser rung counts only if it cuts no edge.
    """
    sure = (
        rung
        for rung in ladder.rungs
        if rung.stability == 1
        and np.bincount(rung.grouping[0]).min() > 1
        and rung.verdict.k > max(fewest, usual.verdict.k * (not rung.verdict.cuts_nothing))
    )
    return max(sure, key=attrgetter("modularity"), default=None)


def _separate_clouds(study: Study, usual: Rung) -> Grouping | None:
    """The pieces that thinning leaves, if the full matrix prefers them to patches of them."""
    if study.full is None:
        return None
    count, labels = connected_components(study.graph)
    modularity = as_network(study.full, None, tempered=False).quality_of
    is_preferred = count > 1 and modularity((labels, count)) > modularity(usual.grouping)
    return (labels, count) if is_preferred else None


def _faint(study: Study, ladder: Ladder, resolution: float) -> Grouping | None:
    """Eigenvectors average over the whole graph, so they tell faint communities from none."""
    best = max(ladder.rungs, key=attrgetter("modularity"))
    most = min(MOST_VECTORS, 2 * ladder.rungs[ladder.nearest(resolution)].verdict.k + 1)
    standing, vectors = leading_vectors(study.network, 0, most, study.rng)
    logger.debug("%d of %d eigenvectors stand out", standing, vectors.shape[1])
    if standing < 2:
        return None
    spectral = study.judge(from_vectors(study, vectors[:, :standing])).logged("the spectrum")
    if standing == vectors.shape[1]:
        # The vectors have not counted the communities, but may still be the better start.
        start = spectral if spectral.saved > max(best.verdict.saved, 0) else best.verdict
        return _grown(study, start, max(resolution, best.resolution)).grouping
    grown = _grown(study, best.verdict, max(resolution, best.resolution))
    # A description that saves nothing may fit noise, which the eigenvectors do not.
    return (grown if grown.saved > max(spectral.saved, 0) else spectral).grouping


def _grown(study: Study, best: Verdict, resolution: float) -> Verdict:
    """Faint communities grow out of noise late, when some have fused. So form them again."""
    network = study.network.at(resolution)
    for _ in range(_MOST_CYCLES):
        # At half the resolution, a community comes apart where it has fused, and seldom in noise.
        divided = climb(by_zone(study.graph, best.grouping[0]).at(0.5), study.rng)
        mosaic = study.judge.mosaic([best, study.judge(divided)])
        grouping = improve(network, mosaic.grouping, study.rng)
        before, best = best, study.judge(study.likeliest(grouping)).logged("refinement")
        if best.saved < before.saved + _WORTHWHILE * before.evidence:
            break
    return max(before, best, key=attrgetter("saved"))


def recombined(study: Study, ladder: Ladder, resolution: float) -> Grouping:
    """A rung, with the benefit of its neighbours' runs."""
    position, reach = ladder.nearest(resolution), len(ladder.runs) // 2
    network, rng = study.network.at(resolution), study.rng
    nearby = ladder.rungs[max(position - reach, 0) : position + reach + 1]
    cores = shared_cores([rung.grouping[0] for rung in nearby])
    grouping = improve(network, ladder.rungs[position].grouping, rng, cores)
    for _ in range(study.effort.cycles):
        grouping = improve(network, grouping, rng)
    return grouping


def shared_cores(partitions: list[Indices]) -> Indices:
    """The groups of nodes that every partition keeps together."""
    return reduce(lambda first, second: overlay(first, second)[0], partitions)
