"""The choice of k."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.api.arguments import check_choice, check_count, solving
from nx_spectralcut.api.communities import spectral_communities
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.spectra import remembered_eigenpairs
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Floats, Graph
from nx_spectralcut.graph.support import support
from nx_spectralcut.graph.thinning import thinned
from nx_spectralcut.partition.classical.roundings import ROUNDINGS
from nx_spectralcut.partition.conventions import with_isolated_nodes
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.selection import CRITERIA, best_position, sweep
from nx_spectralcut.partition.separation import has_topics
from nx_spectralcut.quality.certificate import BOUND_TOLERANCE
from nx_spectralcut.runtime.display import Tabular
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Tabular):
    """The result of `select_k`. It prints as a table, with the chosen row marked.

    Attributes
    ----------
    k : int
        The chosen number of parts.
    partition
        The partition into `k` parts.
    criterion : str
        The name of the criterion that chose it; ``"custom"`` for a function.
    ks : tuple of int
        Every k that was tried.
    criteria : dict
        Each criterion's name, and an array of its values at `ks`.
    lower_bounds : numpy.ndarray
        `mncut_lower_bound` at `ks`.
    """

    k: int
    partition: Any
    criterion: str
    ks: tuple[int, ...]
    criteria: dict[str, Floats]
    lower_bounds: Floats

    def best_k(self, criterion: str) -> int:
        """The k that any of the criteria chooses."""
        check_choice("criterion", criterion, self.criteria)
        return self.ks[best_position(self.ks, self.criteria, criterion)]

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each k and a column for each criterion."""
        pandas = import_extra("pandas", "pandas")
        return pandas.DataFrame(self.criteria, index=pandas.Index(self.ks, name="k"))

    def _table(self) -> tuple[str, dict[str, Any]]:
        marked = [f"* {k}" if k == self.k else k for k in self.ks]
        return self._title(), {"k": marked} | self.criteria

    def _title(self) -> str:
        return f"k = {self.k}, by {self.criterion}"


@dispatchable
def select_k(
    G: Any,
    k_max: int,
    *,
    k_min: int | None = None,
    criterion: str | Callable[[float, float], float] = "separation",
    method: str = "meila-shi",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Selection:
    r"""Partition `G` for each k from `k_min` to `k_max`, and choose the number of clusters.

    By default, the answer is the k with a wide eigengap whose parts lie well apart in the first
    k eigenvectors, or 1 if no parts do. Meila and Xu's eleven criteria [1]_ are computed too.
    One eigendecomposition serves every k.

    Parameters
    ----------
    G, weight
        As in `mncut`.
    k_max : int
        The most parts to try. Make it generous: clusters beyond it may pass for a continuum.
    k_min : int, optional
        The fewest. The default is 1 for ``"separation"``, and 2 for any other criterion.
    criterion : str or callable
        ``"separation"`` or ``"eigengap"``, which are maximised; ``"gap"``, ``"gap/bound"``,
        ``"gap/k"``, ``"gap/eigengap"``, ``"distortion"``, ``"distortion/k"``,
        ``"mean-distortion"``, ``"mean-distortion/k"``, ``"mncut"`` or ``"mncut/k"``, which are
        minimised; or a function of ``(mncut, gap)`` to minimise. All names but the first are the
        paper's, and choose among two or more parts.
    method : {"meila-shi", "ng-jordan-weiss", "yu-shi", "qr"}
        How eigenvectors become a partition. `refine_partition` can lower the chosen one's cut.
    seed, progress
        As in `multiway_ncut`.

    Returns
    -------
    Selection
        With ``k``, ``partition``, and every criterion's value at every k.

    See Also
    --------
    spectral_communities : Chooses k for social networks, whose lowest cuts only trim the fringe.
    SpectralCut : Applies this choice to points, with ``n_clusters="auto"``.
    certify_partition : Proves that a partition is near the best for its k.

    Notes
    -----
    On k true clusters the first k eigenvectors are nearly constant, so each part shrinks to a
    point. Slices of one cloud stay spread out, and touch. The overlap :math:`v` measures this: it
    is the mean squared share of the way that a part's nodes reach towards the next part. With
    :math:`v_0` a little under the overlap of a path's slices, and :math:`H` the entropy of the
    parts' sizes, the separation is

    .. math::

        \left(\frac{\lambda_{k+1}}{1 - \lambda_{k+1}} - \frac{\lambda_k}{1 - \lambda_k}\right)
        (e^H - 1) \log \frac{v_0}{v}

    if :math:`v \le v_0`, and the negative number :math:`v_0 / v - 1` if not. One part scores 0.

    In a full matrix that is mostly noise, such as the cosines of documents, even true topics
    overlap. If its eigenvectors show topics, `spectral_communities` gives them and their number.

    References
    ----------
    .. [1] M. Meila and L. Xu, "Multiway Cuts and Spectral Clustering", 2003.

    Examples
    --------
    >>> import networkx as nx
    >>> selection = nx.community.select_k(nx.ring_of_cliques(4, 8), 7)
    >>> selection.k, selection.best_k("mncut")
    (4, 2)
    >>> nx.community.select_k(nx.grid_2d_graph(20, 20), 7).k
    1
    """
    if not callable(criterion):
        check_choice("criterion", criterion, CRITERIA)
    check_choice("method", method, ROUNDINGS)
    snapshot = as_snapshot(G, weight)
    graph, why = support(snapshot.similarity).graph, " (the number of nodes that have an edge)"
    if k_min is None:
        k_min = 1 if criterion == "separation" else 2
    k_min = check_count("k_min", k_min, 1, graph.node_count, why)
    ks = range(k_min, check_count("k_max", k_max, k_min, graph.node_count, why) + 1)
    with solving("select_k", progress):
        count = min(ks.stop, graph.node_count)
        pairs = remembered_eigenpairs(snapshot, graph, count, seed, tolerance=BOUND_TOLERANCE)
        rng = as_generator(seed)
        found = sweep(graph, ks, pairs, ROUNDINGS[method], rng)
        is_blurred = criterion == "separation" and found.criteria[criterion].max() <= 0
        if is_blurred and ks[-1] > 1 and has_topics(graph, rng):
            found = sweep(graph, ks, pairs, ROUNDINGS[method], rng, _topics(graph, ks, rng))
    criteria, name = found.criteria, "custom" if callable(criterion) else criterion
    if callable(criterion):
        scores = map(criterion, criteria["mncut"].tolist(), criteria["gap"].tolist())
        criteria[name] = np.fromiter(scores, float)
        if np.isnan(criteria[name]).any():
            raise nx.NetworkXError(
                f"the criterion gave NaN at k={ks[np.isnan(criteria[name]).argmax()]}"
            )
    best = best_position(ks, criteria, name)
    labels = with_isolated_nodes(
        snapshot.similarity, ks[best], Goal(), lambda *_: found.labels[best]
    )
    partition = from_labels(labels, snapshot.terms)
    return Selection(ks[best], partition, name, tuple(ks), criteria, found.bounds)


def _topics(graph: Graph, ks: range, rng: np.random.Generator) -> Parts:
    matrix = thinned(graph).matrix()
    labels = spectral_communities(matrix, seed=rng)
    if labels.max() >= ks[-1]:
        labels = spectral_communities(matrix, ks[-1], seed=rng)
    return measure(graph, *compact(labels))
