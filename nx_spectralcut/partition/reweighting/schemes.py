"""The reweighting functions and their norms. Equation numbers are Tolliver and Miller's.

Each gives an edge (u, v) a ratio r of the eigenvectors' size f(u)^2 + f(v)^2 to their step
(f(u) - f(v))^2, and multiplies its weight by r^2 / (1 + r^2). Steps are always divided by an
eigenvalue, as in equation 4.9: otherwise r is about 1 / lambda everywhere, and no weight moves.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Floats, Graph
from nx_spectralcut.runtime.memory import require_more_memory
from nx_spectralcut.runtime.threads import map_parallel

# An edge is weakened by at most this factor in a step, so that the graph stays connected.
_LEAST_FACTOR = 1e-4
# Few enough to stay in cache.
_VALUES_PER_TASK = 2**17


class Scheme(NamedTuple):
    vectors: slice  # Which of the k lowest eigenvectors count. The first is constant.
    own_eigenvalues: bool  # Whether each step is divided by its own eigenvalue, or by the k-th.
    factored: bool  # Whether each vector has a ratio of its own, or their terms are pooled.
    norm: Callable[[Floats], float]  # Of the k lowest eigenvalues; zero once there are k pieces.


SCHEMES = {
    # 4.28. The constant vector adds exactly the offset 2 / vol(G).
    "offset": Scheme(slice(0, None), own_eigenvalues=False, factored=False, norm=np.max),
    # 4.9
    "fractional-average": Scheme(
        slice(1, None), own_eigenvalues=True, factored=False, norm=np.mean
    ),
    # 4.23
    "inverse-fractional": Scheme(
        slice(-1, None), own_eigenvalues=False, factored=False, norm=np.max
    ),
    # 4.40
    "factored": Scheme(slice(1, None), own_eigenvalues=False, factored=True, norm=np.sum),
}


def reweighting_factors(graph: Graph, values: Floats, vectors: Floats, scheme: Scheme) -> Floats:
    """The factor in (0, 1] for each entry of `graph`."""
    vectors = vectors[:, scheme.vectors]
    count = vectors.shape[1]
    divisors = values[scheme.vectors] if scheme.own_eigenvalues else np.full(count, values[-1])
    # Eigenvalues that are already zero have no step left to divide.
    scales = 1 / np.maximum(divisors, _LEAST_FACTOR * values[-1])
    require_more_memory(
        12 * graph.entry_count, f"reweighting {graph.entry_count // 2:,} edges", "use multiway_ncut"
    )
    factors, rows = np.empty(graph.entry_count), graph.rows()
    vectors, step = np.ascontiguousarray(vectors), _VALUES_PER_TASK // count + 1
    lengths = np.einsum("ij,ij->i", vectors, vectors)

    def fill(first: int) -> None:
        entries = slice(first, first + step)
        ends = rows[entries], graph.neighbours[entries]
        here, there = (vectors.take(end, axis=0) for end in ends)
        with np.errstate(all="ignore"):
            steps = np.square(here - there)
            if scheme.factored:
                squared_ratios = np.square((here**2 + there**2) / (steps * scales)).sum(axis=1)
            else:
                squared_ratios = np.square(
                    (lengths.take(ends[0]) + lengths.take(ends[1])) / (steps @ scales)
                )
            # No step at all makes a ratio infinite or undefined; such an edge is left alone.
            factors[entries] = np.fmin(squared_ratios / (1 + squared_ratios), 1.0)

    map_parallel(fill, range(0, graph.entry_count, step))
    return np.maximum(factors, _LEAST_FACTOR, out=factors)
