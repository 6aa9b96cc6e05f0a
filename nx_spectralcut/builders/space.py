"""Coordinates in which each metric is the Euclidean distance, and no square overflows."""

import math
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.api.arguments import check_choice
from nx_spectralcut.builders.checks import finite_array
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.runtime.memory import require_memory

_METRICS = "euclidean", "cosine", "correlation"
_BYTES_PER_COORDINATE = 32
# In units of a typical row. Anything further out is as much of an outlier, and squares stay finite.
_FARTHEST = 2.0**200


class Space(NamedTuple):
    metric: str
    exponent: int  # Coordinates are divided by this power of two, which loses no digits.

    def place(self, points: Any) -> Floats:
        """The coordinates of more points."""
        return _rescaled(_as_rows(points, self.metric), self.exponent)


def fit_space(points: Any, metric: str) -> tuple[Space, Floats]:
    """A space whose unit is about the size of a typical row, and the points' coordinates in it."""
    check_choice("metric", metric, _METRICS)
    rows = _as_rows(points, metric)
    sizes = np.abs(rows[:: 1 + len(rows) // 1000]).max(axis=1)
    sizes = np.sort(sizes[sizes > 0])
    typical = sizes[(len(sizes) - 1) // 2] if len(sizes) else np.abs(rows).max()
    exponent = math.frexp(typical)[1]
    return Space(metric, exponent), _rescaled(rows, exponent)


def _rescaled(rows: Floats, exponent: int) -> Floats:
    with np.errstate(under="ignore", over="ignore"):
        return np.clip(np.ldexp(rows, -exponent, out=rows), -_FARTHEST, _FARTHEST, out=rows)


def _as_rows(points: Any, metric: str) -> Floats:
    from scipy.sparse import issparse

    if issparse(points):
        size = _BYTES_PER_COORDINATE * math.prod(points.shape)
        require_memory(size, f"dense points of shape {points.shape}", "reduce their dimension")
        points = points.toarray()
    rows = finite_array("points", points)
    if rows.ndim not in (1, 2) or not rows.size:
        raise nx.NetworkXError(
            f"points must have shape (count, dimensions), with neither zero, not {rows.shape}"
        )
    rows = np.ascontiguousarray(rows.reshape(len(rows), -1))
    return rows if metric == "euclidean" else _directions(rows, centred=metric == "correlation")


def _directions(rows: Floats, *, centred: bool) -> Floats:
    """Rows of length 1. Those with no direction get one at right angles to all the others.

    Left at the origin, they would be nearer to most points than those are to each other.
    """
    sizes = np.abs(rows).max(axis=1, keepdims=True)
    with np.errstate(under="ignore"):
        rows /= np.where(sizes > 0, sizes, 1.0)
        if centred:
            rows -= rows.mean(axis=1, keepdims=True)
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        rows /= np.where(lengths > 0, lengths, 1.0)
    return np.hstack([rows, lengths == 0])
