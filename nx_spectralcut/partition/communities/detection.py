"""Communities of a graph without stray components, with k given or chosen."""

import logging
from functools import partial

import numpy as np

from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices
from nx_spectralcut.partition.communities.beliefs import propagate
from nx_spectralcut.partition.communities.bethe import (
    cluster_rows,
    informative_vectors,
    regularised_vectors,
)
from nx_spectralcut.partition.communities.diffusion import diffuse
from nx_spectralcut.partition.communities.ensemble import clusters, vote_at_resolution, vote_on_k
from nx_spectralcut.partition.communities.model import dispersion, fit, nats_saved
from nx_spectralcut.partition.communities.weights import nats_saved_at_best, reconsidered
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.splitting import fill_up

logger = logging.getLogger(__name__)

# Past this many, eigenvectors cost more than they add.
_MOST_VECTORS = 33
# Generated block models score 1 to 3; nested communities score far more.
_FLAT_DISPERSION = 3.0
_MOST_REFITS = 3
# A resolution that rises by less than this factor gives the same communities again.
_WORTH_REFITTING = 1.2
# The share of the weight that well-separated communities hold inside.
_WELL_SEPARATED = 2 / 3
# In nats: odds of 20 to 1. Only in a tiny graph does that decide anything.
_BENEFIT_OF_DOUBT = 3.0


def given_k(
    graph: Graph, k: int, limits: Goal, regularization: float | None, rng: np.random.Generator
) -> Parts:
    """Exactly `k` communities."""
    vectors = _spectral_start(graph, k, regularization, rng)
    labels = vote_on_k(graph, k, limits, rng) if vectors is None else cluster_rows(vectors, rng)
    parts = reconsidered(graph, _smoothed(graph, labels), _smoothed)
    return fill_up(graph, _parts(graph, parts.labels), k)


def choosing_k(graph: Graph, regularization: float | None, rng: np.random.Generator) -> Indices:
    """The communities of a connected graph: one, if it looks random."""
    return reconsidered(graph, _best_scale(graph, regularization, rng), _settled).labels


def _best_scale(graph: Graph, regularization: float | None, rng: np.random.Generator) -> Parts:
    plain, spectral = clusters(graph, 1.0, rng), None
    if found := informative_vectors(graph, _MOST_VECTORS, rng, least=2):
        standing, vectors = found
        if regularization is not None:
            vectors = regularised_vectors(graph, vectors.shape[1], regularization, rng)
        spectral = _settled(graph, cluster_rows(vectors, rng))
        if standing < 2:
            # The spectral test is asymptotic, and too strict for a few dozen nodes.
            spectral = max(spectral, plain, key=partial(nats_saved, graph))
            if nats_saved(graph, spectral) < -_BENEFIT_OF_DOUBT:
                return _parts(graph, np.zeros(graph.node_count, INDEX))

    fitted, finest = _at_fitted_resolutions(graph, fit(plain).resolution, rng)
    logger.debug(
        "k: %d by modularity, %d fitted, %s spectral", plain.k, finest.k, spectral and spectral.k
    )
    if spectral is not None:
        finest = max(
            spectral, finest, _settled(graph, plain.labels), key=partial(nats_saved_at_best, graph)
        )
    # In a sparse graph, modularity fits noise, and then describes far less.
    is_noise = finest is spectral and 2 * nats_saved(graph, plain) < nats_saved(graph, finest)
    if is_noise or dispersion(graph, finest) <= _FLAT_DISPERSION or _is_stable(graph, finest, rng):
        return finest
    # Communities are nested, and no one scale is right. Take modularity's, if it separates well.
    if fit(plain).inside < _WELL_SEPARATED:
        return fitted
    return _settled(graph, diffuse(graph, _parts(graph, vote_at_resolution(graph, 1.0, rng))))


def _spectral_start(
    graph: Graph, k: int, regularization: float | None, rng: np.random.Generator
) -> Floats | None:
    """`k` eigenvectors, unless the graph has finer structure, or pins, which they would ignore."""
    if graph.pins.any() or not graph.entry_count:
        return None
    if regularization is not None:
        return regularised_vectors(graph, k, regularization, rng)
    found = informative_vectors(graph, k, rng, least=k) if k <= _MOST_VECTORS else None
    return found[1] if found else None


def _is_stable(graph: Graph, parts: Parts, rng: np.random.Generator) -> bool:
    """Whether twice the fitted resolution finds no further community, as among cliques."""
    return clusters(graph, 2 * fit(parts).resolution, rng).k == parts.k


def _at_fitted_resolutions(
    graph: Graph, resolution: float, rng: np.random.Generator
) -> tuple[Parts, Parts]:
    """The communities at `resolution`, and after refitting it while that describes them better.

    Many small communities take several rounds to emerge from modularity's resolution limit.
    """
    first = best = _settled(graph, clusters(graph, resolution, rng).labels)
    for refit in range(_MOST_REFITS):
        is_nested = refit and dispersion(graph, best) > _FLAT_DISPERSION
        if is_nested or fit(best).resolution < _WORTH_REFITTING * resolution:
            break
        resolution = fit(best).resolution
        finer = _settled(graph, clusters(graph, resolution, rng).labels)
        if nats_saved(graph, finer) <= nats_saved(graph, best):
            break
        best = finer
    return first, best


def _parts(graph: Graph, labels: Indices) -> Parts:
    return measure(graph, *compact(labels))


def _settled(graph: Graph, labels: Indices) -> Parts:
    """After two rounds of fitting the block model and propagating beliefs."""
    for _ in range(2):
        labels = propagate(graph, _parts(graph, labels))
    return _parts(graph, labels)


def _smoothed(graph: Graph, labels: Indices) -> Parts:
    """As many communities, after two rounds of diffusing and propagating."""
    for step in diffuse, propagate, diffuse, propagate:
        labels = _keeping_all(labels, step(graph, _parts(graph, labels)))
    return _parts(graph, labels)


def _keeping_all(before: Indices, after: Indices) -> Indices:
    """`after`, but with the nodes of any community that has vanished put back."""
    before = compact(before)[0]
    has_vanished = np.bincount(after, minlength=before.max() + 1) == 0
    return np.where(has_vanished[before], before, after)
