"""Rows that repeat a point, exactly or nearly.

Copies would be one another's only neighbours, and every repeated value a cluster of its own.
"""

import numpy as np

from nx_spectralcut.builders.neighbours import Neighbours, nearest_neighbours
from nx_spectralcut.graph.record import Array, Floats

# A point is crowded if its neighbours are within this share of the usual distance.
_CROWDED = 0.25
# Where most points are near copies, the usual distance is theirs. It is therefore taken to be at
# least this share of that in a sample too sparse to hold many copies.
_SPARSE_SAMPLE, _SPARSE_SHARE = 64, 1e-3
# A clump's width, times its size, is below this many usual distances: the more points it has,
# the tighter it must be to pass for one point and not for a dense cluster.
_CLUMP_ROOM = 6.0


def exact_originals(points: Floats) -> Array:
    """For each row, the first that equals it."""
    originals = np.arange(len(points))
    _, values, repeats = np.unique(points[:, 0], return_inverse=True, return_counts=True)
    if len(suspects := np.flatnonzero(repeats[values] > 1)):
        # Rows compare quickly as bytes. Adding zero turns -0.0 into 0.0.
        keys = (points[suspects] + 0.0).view(f"V{points[0].nbytes}").ravel()
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        originals[suspects] = suspects[firsts[which]]
    return originals


def near_originals(points: Floats, near: Neighbours, width: float | None) -> Array:
    """For each row, the first of its clump: a tiny group that holds all its members' neighbours.

    Points that a kernel of this `width` tells apart are no copies.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, count = np.arange(len(points), dtype=np.int32), near.rows.shape[1]
    if count + 1 >= len(points):
        return rows
    sample = points[np.random.default_rng(0).permutation(len(points))[:_SPARSE_SAMPLE]]
    sparse = nearest_neighbours(sample, min(count, len(sample) - 1)).squares[:, -1]
    spacings = np.sqrt(near.squares[:, -1])
    usual = max(np.median(spacings), _SPARSE_SHARE * np.median(np.sqrt(sparse)))
    usual = usual if width is None else min(usual, width)
    is_crowded = spacings < _CROWDED * usual
    if not is_crowded.any():
        return rows
    ends = rows[is_crowded].repeat(count), near.rows[is_crowded].ravel()
    links = coo_array((np.ones(len(ends[0]), bool), ends), shape=(len(points),) * 2)
    groups = connected_components(links, directed=False)[1]
    # Ordinary points beside a clump are crowded too, so it is measured from its tightest member.
    crowded = rows[is_crowded][spacings[is_crowded].argsort(kind="stable")]
    _, tightest, own = np.unique(groups[crowded], return_index=True, return_inverse=True)
    cores, sizes = crowded[tightest[own]], np.bincount(own)[own]
    offsets = np.linalg.norm(points[crowded] - points[cores], axis=1)
    is_inside = np.zeros(len(points), bool)
    is_inside[crowded] = offsets <= np.minimum(_CLUMP_ROOM * usual / sizes, spacings[cores] * sizes)
    is_open = np.bincount(groups, is_inside & ~is_inside[near.rows].all(axis=1)) > 0
    copies = rows[is_inside & ~is_open[groups]]
    _, firsts, clumps = np.unique(groups[copies], return_index=True, return_inverse=True)
    rows[copies] = copies[firsts[clumps]]
    return rows


def distinct(originals: Array) -> tuple[Array, Array]:
    """The rows that are their own originals, and the place of each row's original among them."""
    is_first = originals == np.arange(len(originals))
    places = np.cumsum(is_first, dtype=np.int32) - np.int32(1)
    return np.flatnonzero(is_first).astype(np.int32), places[originals]
