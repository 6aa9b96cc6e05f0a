"""The variation of information between two partitions."""

import numpy as np

from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.record import Indices


def variation_in_nats(first: Indices, second: Indices) -> float:
    """H(first | second) + H(second | first), as a sum of terms that are never negative."""
    if not len(first):
        return 0.0
    own, other, shared = overlay_cells(first, second)
    sizes = np.bincount(first)[own], np.bincount(second)[other]
    return float((shared * np.log(sizes[0] / shared * (sizes[1] / shared))).sum() / len(first))
