"""The reweighting functions and their norms. Equation numbers are Tolliver and Miller's.

Each gives an edge (u, v) a ratio r of the eigenvectors' size f(u)^2 + f(v)^2 to their step
(f(u) - f(v))^2, and multiplies its weight by r^2 / (1 + r^2). Steps are always divided by an
eigenvalue, as in equation 4.9: otherwise r is about 1 / lambda everywhere, and no weight moves.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Floats, Graph, row_blocks
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.threads import map_parallel

# An edge is weakened by at most this factor in a step, so that the graph stays connected.
_LEAST_FACTOR = 1e-4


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
    factors = np.empty(graph.entry_count)
    sizes = np.einsum("ij,ij->i", vectors, vectors)
    vectors = np.ascontiguousarray(vectors)
    map_parallel(
        lambda block: _factors(graph, vectors, sizes, scales, scheme.factored, factors, *block),
        row_blocks(graph.starts),
    )
    return np.maximum(factors, _LEAST_FACTOR, out=factors)


@kernel
def _factors(
    graph: Graph,
    vectors: Floats,
    sizes: Floats,
    scales: Floats,
    factored: bool,
    factors: Floats,
    first: int,
    stop: int,
) -> None:
    for node in range(first, stop):
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            other = graph.neighbours[entry]
            here, there = vectors[node], vectors[other]
            total = 0.0
            if factored:
                for i in range(len(scales)):
                    step = scales[i] * (here[i] - there[i]) * (here[i] - there[i])
                    ratio = (here[i] * here[i] + there[i] * there[i]) / step
                    total += ratio * ratio
            else:
                for i in range(len(scales)):
                    total += scales[i] * (here[i] - there[i]) * (here[i] - there[i])
                ratio = (sizes[node] + sizes[other]) / total
                total = ratio * ratio
            # No step at all makes the ratio infinite or undefined; such an edge is left alone.
            factors[entry] = total / (1.0 + total) if total < np.inf else 1.0
