"""The driver: a network's levels, the one that deserves to be chosen, and its refinement."""

import logging
from functools import reduce
from typing import NamedTuple

import numpy as np

from nx_spectralcut.communities.ladder import (
    FINE_RESOLUTION,
    NO_MODULARITY,
    Level,
    grown,
    ladder,
    retrace,
)
from nx_spectralcut.communities.model import Description
from nx_spectralcut.communities.passes import Grouping, climb, improve
from nx_spectralcut.communities.spectral import (
    Spectrum,
    cluster_rows,
    leading_vectors,
    regularised_vectors,
)
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import compact, overlay
from nx_spectralcut.graph.record import INDEX, Floats, Indices
from nx_spectralcut.quality.information import adjusted_mutual_information

logger = logging.getLogger(__name__)

# Runs on a random graph agree less than this, in adjusted mutual information.
_REPRODUCIBLE = 0.78
# In nats: odds of 20 to 1. Only in a tiny graph does that decide anything.
_BENEFIT_OF_DOUBT = 3.0
# Runs this stable have nothing left to find.
_AGREED = 0.98
# With few nodes of each community, a sample would understate the agreement.
_COMPARED_NODES, _COMPARED_EACH = 2**14, 32
# Past this many, eigenvectors cost more than they add: with so many communities, an edge inside
# one is strong evidence, and moves find them.
MOST_VECTORS = 54
_MOST_ROUNDS = 3
# A finer level is preferred if it has nearly the modularity, and leaves far less of the weights'
# variance unexplained. Only dense blocks do that.
_NEARLY, _FAR_LESS = 0.75, 0.75


class Scales(NamedTuple):
    levels: list[Level]  # Finest first.
    best: int  # The position of the level with most merit.
    spectrum: Spectrum | None  # Only if that level may be noise.
    is_supported: bool  # Whether the level is better than no division, if it is no more than that.


def find_scales(
    study: Study,
    k: int | None = None,
    *,
    finest: float = FINE_RESOLUTION,
    regularization: float | None = None,
) -> Scales:
    """The ladder, down to `k` communities at least, and the spectrum if the ladder fits noise."""
    network, runs = study.network, max(study.effort.runs, 2)
    levels = ladder(network, study.sample, study.rng, runs=runs, finest=finest, fewest=k)
    best, description = _best_level(study, levels)
    logger.debug("resolution %.3g: %d communities, %s", *levels[best][0:3:2], description)
    spectrum = None
    if regularization is not None or (
        study.effort.sweeps and _is_doubtful(study, levels, best, description)
    ):
        spectrum = _spectrum(study, levels[best], k, regularization)
        if spectrum.standing == spectrum.vectors.shape[1]:
            # There are more communities than vectors, so the moves have to find them after all.
            levels[best] = grown(network, levels[best], study.rng)
            description = study.describe(levels[best].grouping)
    is_settled = levels[best].stability > _AGREED and levels[best].k >= (k or 0)
    if description.is_ample and not is_settled and retrace(network, levels, best, study.rng):
        best, description = _best_level(study, levels)
    return Scales(levels, best, spectrum, description.saved > -_BENEFIT_OF_DOUBT)


def _is_doubtful(study: Study, levels: list[Level], best: int, description: Description) -> bool:
    # No belief propagation follows on a signed network, to undo what the moves made of noise.
    return study.network.is_signed or not (
        description.is_ample or _is_reproducible(study, levels, best)
    )


def _spectrum(study: Study, level: Level, k: int | None, regularization: float | None) -> Spectrum:
    most = min(MOST_VECTORS, max(2 * level.k, k or 0) + 1)
    spectrum = leading_vectors(study.network, k if k and k < most else 0, most, study.rng)
    standing, count = spectrum.standing, spectrum.vectors.shape[1]
    logger.debug("%d of %d eigenvectors stand out", standing, count)
    if regularization is None:
        return spectrum
    return Spectrum(standing, regularised_vectors(study.graph, count, regularization, study.rng))


def _best_level(study: Study, levels: list[Level]) -> tuple[int, Description]:
    merits = np.array([level.merit for level in levels])
    # Among equal levels, the middle one is furthest from any resolution that would change it.
    tied = np.flatnonzero(merits == merits.max())
    best = int(tied[len(tied) // 2]) if merits.max() > NO_MODULARITY else len(levels) - 1
    description = study.describe(levels[best].grouping)
    # Modularity hardly notices small dense blocks, but the block model does.
    for position in reversed(range(best)):
        if levels[position].k > levels[best].k:
            if levels[position].modularity < _NEARLY * levels[best].modularity:
                break
            finer = study.describe(levels[position].grouping)
            if not finer.is_ample or finer.dispersion > _FAR_LESS * description.dispersion:
                break
            best, description = position, finer
    return best, description


def chosen(study: Study, scales: Scales) -> tuple[Grouping, float]:
    """The communities of the right scale, not yet connected, and a resolution that suits them."""
    level, spectrum = scales.levels[scales.best], scales.spectrum
    if spectrum and spectrum.standing < 2 and not scales.is_supported:
        return (np.zeros(len(level.labels), INDEX), 1), 0.0
    labels, count = refined(study, scales.levels, scales.best)
    level = level._replace(labels=labels, k=count)
    if spectrum and 2 <= spectrum.standing < spectrum.vectors.shape[1]:
        found = from_vectors(study, spectrum.vectors[:, : spectrum.standing])
        if outdoes(study, found, level):
            return found, 0.0
    return level.grouping, level.resolution


def from_vectors(study: Study, vectors: Floats) -> Grouping:
    """A community for each vector. The model is fitted twice, as k-means gives a rough start."""
    return study.propagated(study.propagated(cluster_rows(vectors, study.rng)), patience=2)


def outdoes(study: Study, spectral: Grouping, level: Level) -> bool:
    """Whether it describes the graph better, with as much modularity as the level has stably."""
    keeps_modularity = study.network.for_camps().quality_of(spectral) > level.stable_modularity
    return (
        keeps_modularity and study.describe(spectral).saved > study.describe(level.grouping).saved
    )


def refined(study: Study, levels: list[Level], position: int) -> Grouping:
    """A level, with the benefit of its neighbours' runs, and then of belief propagation."""
    level, reach = levels[position], max(study.effort.runs // 2, 1)
    network, rng = study.network.at(level.resolution), study.rng
    nearby = levels[max(position - reach, 0) : position + reach + 1]
    grouping = improve(network, level.grouping, rng, shared_cores([each.labels for each in nearby]))
    for _ in range(study.effort.cycles):
        grouping = improve(network, grouping, rng)
    for _ in range(_MOST_ROUNDS):
        labels, count = grouping = study.likeliest(grouping)
        # Once noise is gone, clusters that were fragments of one community show it.
        merged, remaining = climb(network.contracted(labels, count), rng)
        if remaining == count:
            break
        grouping = merged.take(labels), remaining
    return grouping


def shared_cores(partitions: list[Indices]) -> Indices:
    """The groups of nodes that every partition keeps together."""
    return reduce(lambda first, second: overlay(first, second)[0], partitions)


def _is_reproducible(study: Study, levels: list[Level], position: int) -> bool:
    """Whether other runs put the nodes alike, as in a mesh, even if they cut other edges."""
    linked = np.flatnonzero(study.graph.degrees)
    compared = max(_COMPARED_NODES, _COMPARED_EACH * levels[position].k)
    nodes, apart = linked[:: 1 + len(linked) // compared], max(study.effort.runs // 2, 1)
    own = compact(levels[position].labels[nodes])[0]
    others = (at for at in (position - apart, position + apart) if 0 <= at < len(levels))
    agreements = [adjusted_mutual_information(own, levels[at].labels[nodes]) for at in others]
    return float(np.mean(agreements)) >= _REPRODUCIBLE
