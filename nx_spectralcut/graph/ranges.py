"""Many ranges of integers as one array."""

import numpy as np

from nx_spectralcut.graph.record import Array, Graph


def ranges(firsts: Array, lengths: Array) -> Array:
    """Each of `firsts` and the integers after it, `lengths` in all, joined end to end."""
    return np.arange(lengths.sum()) + np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths)


def row_entries(graph: Graph, nodes: Array) -> tuple[Array, Array]:
    """The entries of the rows of `nodes`, joined end to end, and each row's length."""
    firsts = graph.starts[nodes]
    lengths = (graph.starts[nodes + 1] - firsts).astype(np.intp)
    return ranges(firsts, lengths), lengths
