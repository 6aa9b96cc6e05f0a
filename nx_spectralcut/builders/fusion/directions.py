"""The directions of the features that neighbours share, and the graph of nodes alike in them."""

import math
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.builders.neighbours import nearest_neighbours
from nx_spectralcut.graph.record import Array

_DIRECTIONS, _NEIGHBOURS = 32, 15
# Agreement must beat that of shuffled rows by this many standard errors.
_SIGNIFICANT = 3.0
# Each of _DIRECTIONS gets noise up to this share of the first one's variance. In fewer dimensions
# the nearest nodes form chains, whose every stretch would pass for a community.
_LEAST_VARIANCE = 0.01
_HEIGHT = 4.0  # In units of that noise.
# Any near node serves as well as the nearest, so large searches need find only this share.
_RECALL = 0.5


class Shared(NamedTuple):
    points: Array  # The nodes in the shared directions.
    explained: float  # The share of the first one's variance that a node's neighbours predict.
    is_sure: bool  # Whether the directions owe more to the edges than to chance.


class _Fit(NamedTuple):
    points: Array
    agreement: float  # The correlation of the first direction between an edge's two ends,
    explained: float  # and its squared correlation between a node and its neighbours' mean.


def shared_directions(graph: Any, components: Array, rng: np.random.Generator) -> Shared:
    """The leading eigenvectors of Z^T W Z, measured against those of a shuffled Z.

    W is the regularised, normalised `graph`. Z is the `components`, half whitened: a weak one
    can then lead if neighbours share it, but not by chance alone.
    """
    if not graph.nnz or not components.size:
        return Shared(components, 0.0, False)
    degrees = graph.sum(axis=1)
    scales = 1 / np.sqrt(degrees + degrees.mean())
    walk = graph.copy()
    walk.data *= scales.repeat(np.diff(walk.indptr)) * scales[walk.indices]
    error = math.sqrt(2 * walk.data @ walk.data) / walk.data.sum()
    walk.data = walk.data.astype(np.float32)
    columns = components / np.einsum("ij,ij->j", components, components) ** 0.25
    chance = _fit(walk, rng.permutation(columns))
    found = _fit(walk, columns)
    if found.agreement <= max(chance.agreement, 0.0) + _SIGNIFICANT * error:
        return Shared(components, 0.0, False)
    explained = max(found.explained - chance.explained, 0.0) / max(1 - chance.explained, 1e-6)
    return Shared(found.points, explained, found.agreement > 2 * chance.agreement)


def _fit(walk: Any, columns: Array) -> _Fit:
    """This uses `columns` up."""
    volumes = walk.sum(axis=1)
    columns -= volumes @ columns / volumes.sum()
    around = walk @ columns
    values, vectors = np.linalg.eigh(columns.T @ around)
    values, vectors = values[::-1][:_DIRECTIONS].clip(0), vectors[:, ::-1][:, :_DIRECTIONS]
    own, theirs = columns @ vectors[:, 0], around @ vectors[:, 0]
    if not values[0] or not (variance := float(volumes @ own**2)):
        return _Fit(columns, 0.0, 0.0)
    their_variance = float(np.sum(theirs[volumes > 0] ** 2 / volumes[volumes > 0]))
    agreement = float(values[0]) / variance
    around += columns
    points = around @ (vectors * np.sqrt(values / values[0]))
    return _Fit(points, agreement, agreement * float(values[0]) / their_variance)


def likeness_graph(points: Array, rng: np.random.Generator) -> Any:
    """Each node joined to those nearest in direction. One at the origin has no edge."""
    from scipy.sparse import csr_array

    size = len(points)
    nodes = np.flatnonzero(points.any(axis=1)).astype(np.int32)
    count = min(_NEIGHBOURS, math.isqrt(len(nodes)), len(nodes) - 1)
    if count < 1:
        return csr_array((size, size))
    points = np.pad(
        points[nodes].astype(float), [(0, 0), (0, max(_DIRECTIONS - points.shape[1], 0))]
    )
    variances = np.einsum("ij,ij->j", points, points)[:_DIRECTIONS] / len(nodes)
    noise = np.sqrt((_LEAST_VARIANCE * variances.max() - variances).clip(0))
    points[:, :_DIRECTIONS] += noise * rng.standard_normal((len(nodes), _DIRECTIONS))
    # Seen from a height, points that have few dimensions differ in length too.
    points = np.column_stack([points, np.full(len(nodes), _HEIGHT * np.linalg.norm(noise))])
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    nearest = nodes[nearest_neighbours(points, count, rng, _RECALL).rows.ravel()]
    arcs = csr_array((np.ones(len(nearest)), (nodes.repeat(count), nearest)), (size, size))
    return arcs + arcs.T
