"""Whether communities are real, and how firm each is."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import to_labels, to_named_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.api.arguments import check_count, solving
from nx_spectralcut.api.communities import spectral_communities
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.communities.assessment import significance, stabilities
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.display import Tabular
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator, as_integer

SIGNIFICANT = 0.05
STABLE = 0.75
_MOST_SAMPLES = 10_000
_LISTED = 10


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Tabular):
    """The result of `assess_communities`. It prints as plain statements.

    Attributes
    ----------
    p_value : float
        The chance that a random graph with the same degrees and shuffled weights divides as well.
    modularity : float
        Of the partition, with each weight replaced by its rank.
    random_modularities : numpy.ndarray
        What each random graph reached.
    stability : pandas.Series
        For each community, its mean Jaccard index with its match in the resampled graphs. From
        0.75 up it is stable, and below 0.5 it has dissolved.
    node_stability : pandas.Series
        For each node, the share of resampled graphs in which it is in its community's match.
    """

    p_value: float
    modularity: float
    random_modularities: Floats
    stability: Any
    node_stability: Any
    _sizes: Array
    _has_border: Array  # Whether an edge leaves each community.
    _is_weighted: bool
    _is_divided: bool  # Isolated nodes aside.

    def statements(self) -> list[str]:
        """The findings, in words."""
        if not self._is_divided:
            return ["The network is not divided, so there is nothing to test."]
        verdict = "clearer" if self.p_value <= SIGNIFICANT else "no clearer"
        chance = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.2g}"
        ranked = ", by the ranks of the weights," if self._is_weighted else ""
        found = [
            f"The division is {verdict} than chance would make it ({chance}). Its modularity"
            f"{ranked} is {self.modularity:.2f}, and random networks with the same degrees reach "
            f"{self.random_modularities.mean():.2f}."
        ]
        sizes = self._sizes[self._has_border]
        if apart := len(self._sizes) - len(sizes):
            found.append(f"{apart:,} of the {len(self._sizes):,} communities touch no other.")
        if len(sizes):
            is_stable = self.stability.to_numpy()[self._has_border] >= STABLE
            moving = [(self.node_stability < share).sum() / sizes.sum() for share in (1, 0.5)]
            found += [
                f"When the edges are resampled, {is_stable.sum():,} of the {'other ' * bool(apart)}"
                f"{len(sizes):,} communities hold together.",
                f"{1 - moving[0]:.0%} of the nodes of those {len(sizes):,} stay in their community "
                f"every time, and {moving[1]:.0%} leave it more often than not.",
            ]
        return found

    def _table(self) -> tuple[str, dict[str, Any]]:
        largest = np.argsort(-self._sizes, kind="stable")[:_LISTED]
        listed = self.stability.iloc[largest].round(2)
        title = "community" if len(listed) == len(self._sizes) else "largest communities"
        columns = {title: map(str, listed.index), "size": self._sizes[largest], "stability": listed}
        return "\n".join(self.statements()), columns


@dispatchable
def assess_communities(
    G: Any,
    parts: Any = None,
    *,
    samples: int = 12,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Assessment:
    r"""Test whether communities are real, and find which of them, and which nodes, are firm.

    Even a random graph has divisions of high modularity [1]_. So the edges are swapped at random,
    keeping every degree, the weights are shuffled, and each such graph is divided into as many
    sizeable parts. The p-value is that of Student's :math:`t` for one more such graph reaching the
    modularity of `parts`, or that of the same search on `G` if this is lower. Weights count by
    their ranks, since a few very heavy edges would give any random graph a high modularity.

    For stability, each weight is multiplied by a random factor of mean 1 and deviation 1/3, and
    `spectral_communities` runs again. It is told the number of `parts`, unless it would choose
    about as many. Its communities are matched with them as in `compare_partitions` [2]_. A
    component that `parts` leaves whole is stable.

    Parameters
    ----------
    G, weight, seed, progress
        As in `spectral_communities`, but not a Dask table.
    parts : partition, optional
        From any tool, in any form that `mncut` takes. The default is what `spectral_communities`
        finds with this seed.
    samples : int
        The number of random graphs, and of resampled ones. Time grows in proportion.

    Returns
    -------
    Assessment

    See Also
    --------
    describe_partition : What each community holds.
    community_memberships : Which community each node's own edges point to.

    Notes
    -----
    This needs pandas, from the ``pandas`` extra. A bipartite graph is compared with bipartite ones.

    A low p-value rules out chance, not every other cause: a mesh, a neighbour graph or a matrix
    of correlations beats rewired graphs without having groups. Stability shows which borders hold.

    References
    ----------
    .. [1] R. Guimerà, M. Sales-Pardo and L. A. N. Amaral, "Modularity from fluctuations in random
       graphs and complex networks", Physical Review E 70, 025101, 2004.
    .. [2] C. Hennig, "Cluster-wise assessment of cluster stability", Computational Statistics and
       Data Analysis 52, 2007.

    Examples
    --------
    >>> import networkx as nx
    >>> found = nx.community.assess_communities(nx.ring_of_cliques(4, 8))
    >>> found.p_value < 0.001, found.stability.tolist()
    (True, [1.0, 1.0, 1.0, 1.0])
    >>> noise = nx.gnm_random_graph(200, 600, seed=0)
    >>> parts = nx.community.louvain_communities(noise, seed=0)
    >>> print(nx.community.assess_communities(noise, parts))
    The division is no clearer than chance would make it ...
    """
    pandas = import_extra("pandas", "pandas")
    samples = check_count("samples", samples, 2, _MOST_SAMPLES)
    snapshot, seed = as_snapshot(G, weight), as_integer(seed)
    if not len(snapshot):
        raise nx.NetworkXError("the graph has no nodes")
    given = None if parts is None else to_named_labels(parts, snapshot.terms)
    own = spectral_communities(snapshot, seed=seed, progress=progress)
    labels, names = given or to_named_labels(own, snapshot.terms)
    graph, sides, rng = snapshot.signed, snapshot.sides, as_generator(seed)
    with solving("assess_communities", progress):
        test = significance(graph, sides, (labels, len(names)), samples, rng)
        of_parts, of_nodes = stabilities(
            graph, sides, labels, to_labels(own, snapshot.terms), samples, rng
        )
    return Assessment(
        *test,
        pandas.Series(of_parts, Terms(names).to_index().rename("community"), name="stability"),
        pandas.Series(of_nodes, snapshot.terms.to_index(), name="stability"),
        np.bincount(labels),
        measure(graph._replace(weights=np.abs(graph.weights)), labels, len(names)).cuts > 0,
        bool((graph.weights != graph.weights[:1]).any()),
        len(np.unique(labels[np.diff(graph.starts) > 0])) > 1,
    )
