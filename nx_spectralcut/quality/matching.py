"""Which parts of two partitions correspond.

This is the Hungarian method by shortest paths. SciPy's resets an array of all parts for each part,
which takes minutes for a million; here a search touches only the parts that it meets.
"""

from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.threads import checkpoint

_ROWS_PER_CALL = 256
_FAR = 2**62


class _Matching(NamedTuple):
    """A row's and a column's prices add up to their gain or more, and exactly if matched."""

    starts: Array
    columns: Array
    gains: Array
    row_prices: Array
    column_prices: Array
    partners: Array  # Each row's column, or -1,
    owners: Array  # and each column's row.
    distances: Array  # Of each column in this search,
    sources: Array  # and the row that it was reached from.
    met: Array  # The columns that have a distance,
    queue: Array  # and those whose distance is final, nearest first.


def best_matching(labels: Array, others: Array) -> tuple[Array, Array]:
    """Labels, ascending, and a different partner for each, with the most nodes in common."""
    from scipy.sparse import csr_array

    return heaviest_matching(csr_array((np.ones(len(labels)), (labels, others))))


def heaviest_matching(overlaps: Any) -> tuple[Array, Array]:
    """Rows, ascending, and a different column for each, with the greatest sum of these counts."""
    from scipy.sparse import hstack, identity

    count, other_count = overlaps.shape
    # Each row gets a column of its own that stands for no partner, so every row can be matched.
    gains = hstack([overlaps, identity(count)], "csr")
    gains.data[gains.indices >= other_count] = 0
    width = other_count + count
    arrays = [
        *(gains.indptr, gains.indices, gains.data),
        *(np.maximum.reduceat(gains.data, gains.indptr[:-1]), np.zeros(width)),
        np.full(count, -1),
        *(np.full(width, value) for value in (-1, _FAR, 0, 0, 0)),
    ]
    state = _Matching._make(values.astype(np.int64) for values in arrays)
    for first in range(0, count, _ROWS_PER_CALL):
        checkpoint()
        _match_rows(state, first, min(first + _ROWS_PER_CALL, count))
    rows = np.flatnonzero(state.partners < other_count)
    return rows, state.partners[rows]


@subroutine
def _search(state: _Matching, newcomer: int) -> tuple[int, int]:
    """The nearest free column, and how many columns were met on the way. Dijkstra's method."""
    distances, row = state.distances, newcomer
    met = done = queued = reach = 0  # The columns queue[done:queued] are `reach` away.
    while True:
        for entry in range(state.starts[row], state.starts[row + 1]):
            column = state.columns[entry]
            slack = state.row_prices[row] + state.column_prices[column] - state.gains[entry]
            if distances[column] == _FAR:
                state.met[met] = column
                met += 1
            if reach + slack < distances[column]:
                distances[column], state.sources[column] = reach + slack, row
                if not slack:
                    if state.owners[column] < 0:
                        return column, met
                    state.queue[queued] = column
                    queued += 1
        if done == queued:
            # Distances are small whole numbers where there are many parts, so no heap is needed.
            further = _FAR
            for column in state.met[:met]:
                if reach < distances[column] < further:
                    further = distances[column]
            reach = further
            for column in state.met[:met]:
                if distances[column] == reach:
                    if state.owners[column] < 0:
                        return column, met
                    state.queue[queued] = column
                    queued += 1
        row = state.owners[state.queue[done]]
        done += 1


@kernel
def _match_rows(state: _Matching, first: int, stop: int) -> None:
    for newcomer in range(first, stop):
        column, met = _search(state, newcomer)
        length = state.distances[column]
        state.row_prices[newcomer] -= length
        for other in state.met[:met]:
            if state.distances[other] < length:
                state.column_prices[other] += length - state.distances[other]
                state.row_prices[state.owners[other]] -= length - state.distances[other]
            state.distances[other] = _FAR
        while column >= 0:
            row = state.sources[column]
            state.owners[column] = row
            state.partners[row], column = column, state.partners[row]
