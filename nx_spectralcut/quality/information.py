"""The variation of information between two partitions."""

import numpy as np

from nx_spectralcut.graph.labels import overlay
from nx_spectralcut.graph.record import Indices


def variation_in_nats(first: Indices, second: Indices) -> float:
    """H(first | second) + H(second | first), as a sum of terms that are never negative."""
    if not len(first):
        return 0.0
    cells, count = overlay(first, second)
    examples = np.empty(count, np.intp)
    examples[cells] = np.arange(len(cells))
    shared = np.bincount(cells)
    sizes = np.bincount(first)[first[examples]], np.bincount(second)[second[examples]]
    return float((shared * np.log(sizes[0] / shared * (sizes[1] / shared))).sum() / len(first))
