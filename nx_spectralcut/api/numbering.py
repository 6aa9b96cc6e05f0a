"""The numbers that communities get: by size, or those that they had before."""

import re

import numpy as np

from nx_spectralcut.adapters.other_nodes import Named
from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.terms import ArrayTerms
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import Array
from nx_spectralcut.quality.matching import best_matching

# A list of sets has a place for every number, so a higher one is taken as a mere name.
_HIGHEST = 2**24


def numbered(labels: Array, earlier: Named | None = None, last: Array | None = None) -> Array:
    """Largest first, and those of the `last` nodes last, except where an `earlier` one lives on."""
    ranks: Array = from_labels(labels, ArrayTerms(len(labels)))
    if last is not None and len(last):
        ranks[np.isin(ranks, ranks[last])] += len(labels)
        ranks = compact(ranks)[0].astype(np.int64)
    if earlier is None:
        return ranks
    old = np.array([_number(name) for name in earlier.names])
    is_known = earlier.labels >= 0
    heirs, ancestors = best_matching(ranks[is_known], earlier.labels[is_known])
    numbers = np.full(ranks.max() + 1, -1)
    numbers[heirs] = old[ancestors]
    numbers[numbers < 0] = old.max() + 1 + np.arange(np.count_nonzero(numbers < 0))
    return numbers[ranks]


def _number(name: object) -> int:
    """Files and AnnData hold numbers as text."""
    is_number = re.fullmatch("0|[1-9][0-9]{0,7}", text := str(name))
    return int(text) if is_number and int(text) <= _HIGHEST else -1
