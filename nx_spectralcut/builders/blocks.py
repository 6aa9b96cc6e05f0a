"""Meila and Xu's perfect similarity matrices."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.api.arguments import check_count
from nx_spectralcut.builders.checks import check_number, finite_array
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.memory import require_memory
from nx_spectralcut.runtime.seeds import as_generator

_BYTES_PER_PAIR = 25


def block_stochastic_matrix(
    sizes: Sequence[int],
    similarities: Any,
    *,
    spread: float = 1.0,
    noise: float = 0.0,
    seed: Any = 0,
) -> Floats:
    r"""A similarity matrix whose lowest cut is known: its blocks, with a `gap` of zero.

    All nodes of a block have the same chance of stepping into each block, however much the
    blocks overlap. Meila and Xu call such a matrix perfect. `noise` moves it away from that.

    Parameters
    ----------
    sizes : sequence of int
        The number of nodes in each block. Nodes are numbered block by block.
    similarities : array_like
        The mean entry for each pair of blocks. It must be symmetric, non-negative and positive
        definite; otherwise the blocks need not be the lowest cut.
    spread : float
        The ratio of the largest volume to the smallest within each block.
    noise : float
        The paper's epsilon: each pair of the n nodes gains ``noise / n`` times a uniform random
        number from 0 to 1.
    seed : int, random generator or None
        The same input and seed give the same matrix.

    Returns
    -------
    numpy.ndarray
        Symmetric, of shape (n, n).

    See Also
    --------
    gap : It is 0 for the blocks of such a matrix, if their eigenvalues lead.

    Notes
    -----
    A matrix is block stochastic if a random walk's chance of stepping into each block :math:`C`,
    :math:`\sum_{j \in C} S_{ij} / d_i`, is the same from every node :math:`i` of one block. It then
    has eigenvectors that are constant on the blocks [1]_.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering", 2003.

    Examples
    --------
    >>> from nx_spectralcut import block_stochastic_matrix, gap, multiway_ncut
    >>> S = block_stochastic_matrix([4, 3], [[3, 2], [2, 3]], spread=5)
    >>> labels = multiway_ncut(S, 2)
    >>> labels, round(gap(S, labels), 6)
    (array([0, 0, 0, 0, 1, 1, 1]), 0.0)
    """
    if np.ndim(sizes) != 1 or not len(sizes):
        raise nx.NetworkXError(f"sizes must list each block's number of nodes, not {sizes!r}")
    sizes = [check_count("a block's size", size, 1, MAX_COUNT) for size in sizes]
    means = _checked_similarities(similarities, len(sizes))
    spread, noise = check_number("spread", spread, 1), check_number("noise", noise, 0)
    count, rng = sum(sizes), as_generator(seed)
    require_memory(_BYTES_PER_PAIR * count**2, f"a matrix of {count:,} nodes", "use fewer")
    ramps = [rng.permutation(np.geomspace(1, spread, size)) for size in sizes]
    factors = np.concatenate([ramp / ramp.mean() for ramp in ramps])
    matrix = np.outer(factors, factors)
    matrix *= means.repeat(sizes, axis=0).repeat(sizes, axis=1)
    if noise:
        upper = np.triu(rng.uniform(0, noise / count, matrix.shape))
        matrix += upper
        matrix += np.triu(upper, 1).T
    return matrix


def _checked_similarities(similarities: Any, k: int) -> Floats:
    means = finite_array("similarities", similarities)
    if means.shape != (k, k):
        raise nx.NetworkXError(f"{k} blocks need similarities of shape {k, k}, not {means.shape}")
    if (means < 0).any() or not np.allclose(means, means.T, rtol=1e-12, atol=0):
        raise nx.NetworkXError("similarities must be symmetric, with no negative entry")
    if np.linalg.matrix_rank(means) < k or np.linalg.eigvalsh(means)[0] <= 0:
        raise nx.NetworkXError(
            "similarities must be positive definite, or the blocks need not be the lowest cut; "
            "raise its diagonal"
        )
    return (means + means.T) / 2
