"""Checks of the arguments that the builders share."""

import math
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.graph.record import Floats

_SAMPLED_ROWS = 200
# Noise has eigenvalues of both signs alike. This many times more on one side is structure.
_LOPSIDED = 1.5


def check_number(name: str, value: Any, low: float, high: float = math.inf) -> float:
    """`value` as a float, if it is finite and from `low` to `high`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and low <= value <= high):
        span = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise nx.NetworkXError(f"{name} must be a finite number {span}, not {value!r}")
    return float(value)


def check_positive(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise nx.NetworkXError(f"{name} must be a finite number above 0, not {value!r}")
    return float(value)


def finite_array(name: str, values: Any) -> Floats:
    """`values` as an array of floats. An entry that is NaN or infinite is named in the error."""
    try:
        array = np.asarray(values)
        array = array.astype(float, casting="unsafe" if array.dtype == object else "same_kind")
    except (TypeError, ValueError) as error:
        raise nx.NetworkXError(f"{name} must be an array of real numbers: {error}") from None
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise nx.NetworkXError(f"{name}{place} is {array[tuple(place)]}; all must be finite")
    return array


def looks_like_distances(matrix: Any) -> bool:
    """Whether a sparse matrix is mostly full, and lowest between rows that are alike.

    Less its rows' and columns' means, a matrix of distances is near a negated Gram matrix, so its
    strong eigenvalues are negative. Those of similarities are positive.
    """
    size = matrix.shape[0]
    if matrix.shape[1] != size:
        return False
    chosen = np.random.default_rng(0).permutation(size)[:_SAMPLED_ROWS]
    sample = matrix[chosen][:, chosen].toarray()
    normalise(sample)
    # A bipartite graph has negative eigenvalues too, but is at most half full.
    if sample.diagonal().max() > 1e-6 or 2 * np.count_nonzero(sample) <= sample.size:
        return False
    sample += sample.T
    # The diagonal's zeros would make any matrix look negative, so they get their expected values.
    means = sample.sum(axis=1) / (len(sample) - 1)
    np.fill_diagonal(sample, 2 * means - means.mean())
    sample -= sample.mean(axis=0)
    sample -= sample.mean(axis=1, keepdims=True)
    lowest, *_, highest = np.linalg.eigvalsh(sample)
    return bool(-lowest > _LOPSIDED * highest + 1e-9)


def normalise(array: Floats) -> int:
    """Scale `array` in place to at most 1 in size, so that no square overflows or underflows.

    The divisor is a power of two, which loses no digits. Returns its exponent.
    """
    exponent = math.frexp(max(array.max(), -array.min()))[1]
    np.ldexp(array, -exponent, out=array)
    return exponent
