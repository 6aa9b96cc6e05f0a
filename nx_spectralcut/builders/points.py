"""Similarity graphs of points."""

from typing import TYPE_CHECKING, Any

from nx_spectralcut.builders.cloud import connect
from nx_spectralcut.runtime.seeds import as_generator

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def graph_from_points(
    points: Any,
    *,
    n_neighbors: int | None = 10,
    scale: float | None = None,
    metric: str = "euclidean",
    approximate: bool = False,
    seed: Any = 0,
) -> "csr_array":
    """Join each point to its nearest neighbours, with weights that fall with distance.

    By default, points at distance ``d`` get the weight ``exp(-d**2 / (s_i * s_j))``, and at least
    1e-8, where a point's own scale ``s_i`` is the distance to its seventh neighbour (with over
    ten neighbours, to the one 70% of the way along them) [1]_.
    That needs no tuning, ignores the data's units, and suits clusters of different densities.

    Parameters
    ----------
    points : array_like or SciPy sparse matrix
        A row for each point. A flat array holds points on a line. Sparse rows are made dense.
    n_neighbors : int or None
        Two points are joined if either is among this many nearest to the other. None joins all
        pairs, which takes memory in proportion to the square of their number.
    scale : float, optional
        One width for all points: the weights are then ``exp(-d**2 / (2 * scale**2))``.
    metric : {"euclidean", "cosine", "correlation"}
        For the last two, ``d**2`` is ``2 * (1 - r)``, where ``r`` is the rows' cosine or their
        correlation. A row of zeros, or a constant row for correlation, has ``r = 0`` with all
        rows but those like it.
    approximate : bool
        Whether to settle for about 95% of the true neighbours, which is far quicker for 100,000
        points or more in many dimensions.
    seed : int, random generator or None
        Used if `approximate`. The same input and seed give the same graph.

    Returns
    -------
    scipy.sparse.csr_array
        Symmetric, with no self-loops.

    Raises
    ------
    NetworkXError
        If `scale` is so small that most points are left without an edge.

    See Also
    --------
    SpectralCut : Builds this graph and cuts it, as a scikit-learn estimator.
    select_k : Chooses the number of clusters in it.

    Notes
    -----
    Copies of a point count as one neighbour. Each is joined to the first of them with weight 1,
    and to that one's neighbours. So is a clump of near copies, which would otherwise have only
    one another as neighbours, and be the cheapest part to cut off.

    References
    ----------
    .. [1] L. Zelnik-Manor and P. Perona, "Self-Tuning Spectral Clustering", 2004.

    Examples
    --------
    >>> from nx_spectralcut import graph_from_points, multiway_ncut
    >>> points = [[0, 0], [0, 1], [1, 0], [1, 1], [8, 8], [8, 9], [9, 8]]
    >>> multiway_ncut(graph_from_points(points, n_neighbors=2), 2)
    array([0, 0, 0, 0, 1, 1, 1])

    The cosine compares directions, whatever the rows' lengths.

    >>> counts = [[9, 1], [80, 10], [700, 70], [800, 70], [1, 9], [10, 80], [70, 700]]
    >>> multiway_ncut(graph_from_points(counts, n_neighbors=2, metric="cosine"), 2)
    array([0, 0, 0, 0, 1, 1, 1])
    """
    rng = as_generator(seed) if approximate else None
    return connect(points, n_neighbors, scale, metric, rng)[0]
