"""Which parts of two partitions correspond."""

import numpy as np

from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.record import Array


def best_matching(labels: Array, others: Array) -> tuple[Array, Array]:
    """Labels, ascending, and a different partner for each, with the most nodes in common."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    own, other, shared = overlay_cells(labels, others)
    count, other_count = int(own.max()) + 1, int(other.max()) + 1
    # The solver matches every row, so each gets a column of its own that stands for no partner.
    rows = np.append(own, np.arange(count)).astype(np.int32)
    columns = np.append(other, other_count + np.arange(count)).astype(np.int32)
    gains = csr_array((np.append(shared + 1.0, np.ones(count)), (rows, columns)))
    rows, columns = min_weight_full_bipartite_matching(gains, maximize=True)
    return rows[columns < other_count], columns[columns < other_count]
