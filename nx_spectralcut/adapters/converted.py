"""What every converter returns: a graph's edges or its rows, not yet validated."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import Rows


class Edges(NamedTuple):
    terms: Terms
    sources: Array  # Positions in the nodes.
    targets: Array
    weights: Any  # Floats, or values that are still to be checked.
    directed: bool = False
    sides: Array | None = None


class Adjacency(NamedTuple):
    terms: Terms
    rows: Rows
    directed: bool = False
    sides: Array | None = None
    is_matrix: bool = True  # Then the rows may be the user's own arrays, and keep their weights.


def two_sides(marks: Iterable[Any]) -> Array | None:
    """Whether each node has the second of exactly two marks: 1 if they are 0 and 1."""
    marks = list(marks)
    try:
        kinds = list(dict.fromkeys(marks))
    except TypeError:  # The attribute has some other use.
        return None
    if len(kinds) != 2 or None in kinds:
        return None
    second = {1} if set(kinds) == {0, 1} else {kinds[1]}
    return np.fromiter(map(second.__contains__, marks), bool, len(marks))


def asymmetry(sources: Array, targets: Array, weights: Array) -> tuple[float, float, Array]:
    """A sum that is 0 if some rows give every edge both ways, its scale, and their loops."""
    low, high = (end(sources, targets).astype(np.uint32) for end in (np.minimum, np.maximum))
    hashes = ((low * np.uint32(0x9E3779B1)) ^ high) * np.uint32(0x85EBCA6B) / 2**32
    with np.errstate(all="ignore"):
        signed = np.where(sources < targets, hashes, -hashes) * (sources != targets) * weights
        return float(signed.sum()), float(np.abs(signed).sum()), sources[sources == targets]


def loop_factor(asymmetries: Sequence[tuple[float, float, Array]]) -> float:
    """2 for a list that doubles each edge by giving it both ways, but gives a loop only once."""
    sums, scales, loops = zip(*asymmetries, strict=True)
    is_doubled = abs(sum(sums)) < 1e-12 * sum(scales)
    return 2.0 if is_doubled and (np.bincount(np.concatenate(loops)) % 2).any() else 1.0
