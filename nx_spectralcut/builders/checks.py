"""Checks of the arguments that the builders share."""

import math
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.graph.record import Floats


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


def normalise(array: Floats) -> int:
    """Scale `array` in place to at most 1 in size, so that no square overflows or underflows.

    The divisor is a power of two, which loses no digits. Returns its exponent.
    """
    exponent = math.frexp(max(array.max(), -array.min()))[1]
    np.ldexp(array, -exponent, out=array)
    return exponent
