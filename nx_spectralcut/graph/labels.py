"""Arrays that give each node the number of its group."""

from typing import Any

import numpy as np

from nx_spectralcut.graph.record import INDEX, Array, Floats, Indices, as_indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.threads import map_parallel

# NumPy first widens the indices, which for fewer costs less than a kernel's call or compilation.
MANY = 2**16


def compact(labels: Array) -> tuple[Indices, int]:
    """Integer labels numbered from 0 without gaps, in the same order, and how many there are."""
    if len(labels) and 0 <= labels.min() <= labels.max() < 4 * len(labels):
        labels = labels.astype(np.intp, copy=False)
        seen = np.zeros(int(labels.max()) + 1, INDEX)
        seen[labels] = 1
        np.cumsum(seen, out=seen)
        return (seen - INDEX(1)).take(labels), int(seen[-1])
    distinct, numbers = np.unique(labels, return_inverse=True)
    return numbers.astype(INDEX), len(distinct)


def looked_up(values: Indices, places: Indices) -> Indices:
    """``values[places]``, on threads."""
    if len(places) < MANY:
        return values.take(places)
    values, places = as_indices(values), as_indices(places)
    found, step = np.empty(len(places), INDEX), max(MANY, len(places) // 16)
    pieces = [slice(first, first + step) for first in range(0, len(places), step)]
    map_parallel(lambda piece: _look_up(values, places[piece], found[piece]), pieces)
    return found


def totals_by(labels: Array, values: Array, count: int) -> Floats:
    """The sum of the `values` of each label."""
    if len(labels) < MANY:
        return np.bincount(labels, values, count)  # type: ignore[return-value]
    _add_by(as_indices(labels), values, totals := np.zeros(count))
    return totals


def overlay(first: Array, second: Array) -> tuple[Indices, int]:
    """Labels that two nodes share only if they share both of theirs, and how many there are."""
    return compact(first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second)


def overlay_cells(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """For each pair of labels that some node has: the two labels, and how many nodes have them."""
    cells, count = overlay(first, second)
    examples = np.empty(count, np.intp)
    examples[cells] = np.arange(len(cells))
    return first[examples], second[examples], np.bincount(cells)


def indicators(labels: Array, count: int) -> Any:
    """The sparse matrix of nodes by groups that has a 1 for each node's own."""
    from scipy.sparse import csr_array

    rows = np.ones(len(labels)), labels.astype(np.int32), np.arange(len(labels) + 1, dtype=np.int32)
    return csr_array(rows, (len(labels), count))


def members(labels: Array, count: int) -> list[Array]:
    """The ascending nodes of each label."""
    # NumPy sorts 16-bit keys in linear time.
    order = np.argsort(labels.astype(np.uint16) if count <= 2**16 else labels, kind="stable")
    stops = np.cumsum(np.bincount(labels, minlength=count)).tolist()
    return [order[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


@kernel
def _look_up(values: Indices, places: Indices, found: Indices) -> None:
    for position in range(len(places)):
        found[position] = values[places[position]]


@kernel
def _add_by(labels: Indices, values: Array, totals: Floats) -> None:
    for node in range(len(labels)):
        totals[labels[node]] += values[node]
