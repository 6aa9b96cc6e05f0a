"""The default choice of k: a wide eigengap, between parts that do not run into one another."""

import numpy as np

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import Array, Floats, Graph, Indices
from nx_spectralcut.spectrum.eigenpairs import lowest_eigenpairs

# A long path has no clusters, and yet overlaps less than a sheet, a cloud or a random graph: by
# 0.029 or more, wherever it is cut. A fifth less leaves room for the chance gaps in a sample.
_MOST_OVERLAP = 0.023
# Below this, parts are simply apart. Otherwise two components would hide the clusters in each.
_LEAST_OVERLAP = 1e-4
# An eigenvector that one step of the walk shrinks to less than this is gone.
_LEAST_PERSISTENCE = 1e-6
# Topics: a matrix with this share of all pairs, of which this many eigenvectors explain at most
# this share, and in which one step of the walk loses at least this much of any of them.
_FULL, _VECTORS, _MOST_EXPLAINED, _LEAST_LOSS = 1 / 4, 16, 3 / 4, 1 / 4
# Clouds and the chance use of words within one topic skew the leading vectors by up to 0.6.
_LEAST_SKEW, _SKEWED_VECTORS = 0.8, 3


def overlap(points: Array, labels: Indices, k: int) -> float:
    """How far the parts' points reach towards other parts, as a squared share of the way.

    Each part is judged against the part that it runs into most, on the line between their
    centres. The result is the root mean square over the parts.
    """
    sizes = np.bincount(labels, minlength=k)
    if sizes.min() < 2:
        return np.inf  # One node has no spread to measure.
    clouds = [points.take(nodes, axis=0) for nodes in members(labels, k)]
    centres = np.array([own.mean(axis=0, dtype=float) for own in clouds])
    reaches = np.empty((k, k))
    for part, own in enumerate(clouds):
        lines = centres - centres[part]
        squares = np.square(lines).sum(axis=1)
        squares[part] = 1.0
        if not squares.all():
            return np.inf
        advances = np.maximum((own - centres[part]) @ lines.T, 0.0)
        reaches[part] = np.einsum("ij,ij->j", advances, advances) / squares / squares
    # A variance from few nodes may be low by chance, so one standard error is added.
    reaches *= ((1 + np.sqrt(2 / (sizes - 1))) / (sizes - 1))[:, None]
    return float(np.sqrt(np.square((reaches + reaches.T).max(axis=1) / 2).mean()))


def separation(values: Floats, sizes: Array, overlap: float) -> float:
    """The score of parts with these `sizes`, given the lowest eigenvalues and their `overlap`.

    It is 0 for one part, and negative for parts that run into one another.
    """
    k = len(sizes)
    if k == 1:
        return 0.0
    if overlap > _MOST_OVERLAP:
        return _MOST_OVERLAP / overlap - 1
    # As odds, the eigenvalues near 1 of a matrix with heavy crosstalk are spread out again.
    ends = np.minimum(values[k - 1 : k + 1], 1 - _LEAST_PERSISTENCE)
    eigengap = np.ptp(ends / (1 - ends))
    shares = sizes / sizes.sum()
    # Beyond the first, and counted by entropy, so that splitting off a crumb adds little.
    parts = np.expm1(-shares @ np.log(shares))
    return float(eigengap * parts * np.log(_MOST_OVERLAP / max(overlap, _LEAST_OVERLAP)))


def has_topics(graph: Graph, rng: np.random.Generator) -> bool:
    """Whether a full matrix holds groups that overlap only because it is mostly noise.

    Documents share words by chance, so topics overlap as much as the slices of a cloud. But a
    cloud's similarities are smooth, or local, or symmetric about its centre. Topics are rays.
    """
    if graph.entry_count < _FULL * graph.node_count**2 or graph.node_count < 4 * _VECTORS:
        return False
    if not graph.degrees.all():
        return has_topics(graph.subgraph(np.flatnonzero(graph.degrees)), rng)
    graph = graph._replace(volumes=graph.degrees)  # A diagonal says nothing of the others.
    values, _, vectors = lowest_eigenpairs(graph, _VECTORS + 1, rng=rng, tolerance=1e-4)
    steps = graph.weights / graph.volumes[graph.rows()]
    total = steps @ (graph.weights / graph.volumes[graph.neighbours]) - 1
    if values[1] < _LEAST_LOSS or np.square(1 - values[1:]).sum() > _MOST_EXPLAINED * total:
        return False
    leading = vectors[:, 1 : _SKEWED_VECTORS + 1] * np.sqrt(graph.volumes.sum())
    moments = np.einsum("n,ni,nj,nk->ijk", graph.volumes / graph.volumes.sum(), *[leading] * 3)
    return bool(np.square(moments).sum() > _SKEWED_VECTORS * _LEAST_SKEW**2)
