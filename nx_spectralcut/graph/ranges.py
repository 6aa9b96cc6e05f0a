"""Many ranges of integers as one array."""

import numpy as np

from nx_spectralcut.graph.record import Array


def ranges(firsts: Array, lengths: Array) -> Array:
    """Each of `firsts` and the integers after it, `lengths` in all, joined end to end."""
    return np.arange(lengths.sum()) + np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths)
