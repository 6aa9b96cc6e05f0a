"""Communities at every scale."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.adapters.terms import ArrayTerms, Terms
from nx_spectralcut.api.arguments import check_choice, check_count, solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.communities.ladder import Level
from nx_spectralcut.communities.nesting import cut, nest
from nx_spectralcut.communities.network import as_network
from nx_spectralcut.communities.study import EFFORTS, study_of
from nx_spectralcut.graph.record import Array, Floats, Graph
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy:
    """The result of `community_hierarchy`. It prints as a table of its levels.

    Attributes
    ----------
    levels : list
        Nested partitions in the graph's own terms, coarsest first.
    resolutions : numpy.ndarray
        The resolution of modularity at which each level was found.
    stability : numpy.ndarray
        How far independent runs at neighbouring resolutions cut the same edges: from 0, no more
        than by chance, to 1.
    chosen : int
        The position of the level at the scale that `spectral_communities` would choose.
    """

    resolutions: Floats
    stability: Floats
    chosen: int
    _levels: list[Level] = field(repr=False)
    _graph: Graph = field(repr=False)
    _terms: Terms = field(repr=False)

    @cached_property
    def levels(self) -> list[Any]:
        return [from_labels(level.labels, self._terms) for level in self._levels]

    def cut(self, k: int) -> Any:
        """Exactly `k` communities, which nest with every level and every other cut.

        In a graph with many components, those are the coarsest division, so a small `k` only
        sets some apart. ``spectral_communities(G, k)`` divides the large ones instead.
        """
        k = check_count("k", k, 1, self._graph.node_count, " (the number of nodes)")
        with solving("cut", progress=False):
            return from_labels(cut(self._graph, self._levels, k), self._terms)

    def to_array(self) -> Array:
        """Labels, with a row for each node and a column for each level. 0 is the largest part."""
        rows = ArrayTerms(self._graph.node_count)
        return np.column_stack([from_labels(level.labels, rows) for level in self._levels])

    def to_dataframe(self) -> Any:
        """The same as a pandas table, indexed by node, with the columns ``level_0`` onwards."""
        columns = [f"level_{position}" for position in range(len(self._levels))]
        pandas = import_extra("pandas", "pandas")
        return pandas.DataFrame(self.to_array(), self._terms.to_index(), columns)

    def __repr__(self) -> str:
        lines = ["level  communities  largest  resolution  stability"]
        for position, level in enumerate(self._levels):
            sizes = f"{level.k:11,}  {np.bincount(level.labels).max():7,}"
            scale = f"{level.resolution:10.3g}  {level.stability:9.2f}"
            lines.append(f"{position:5}  {sizes}  {scale}{'  chosen' * (position == self.chosen)}")
        return "\n".join(lines)


@dispatchable
def community_hierarchy(
    G: Any,
    *,
    effort: str = "default",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Hierarchy:
    r"""Find nested communities at every scale, from a few to many.

    The levels are those among which `spectral_communities` chooses: partitions of high modularity
    at resolutions :math:`\gamma` about :math:`\sqrt 2` apart [1]_. Coarser ones merge the
    communities of the chosen level, and finer ones divide them.

    Parameters
    ----------
    G : graph
        Any kind that `spectral_communities` takes, signed and bipartite ones too.
    effort : {"fast", "default", "thorough"}
        ``"fast"`` consults neither the spectrum nor the block model. ``"thorough"`` makes eight
        runs instead of two.
    weight, seed, progress
        As in `spectral_communities`.

    Returns
    -------
    Hierarchy
        At most 20 levels. Every community is connected.

    See Also
    --------
    spectral_communities : One scale.
    nx_spectralcut.plot.hierarchy : A picture of the levels.

    Notes
    -----
    Every graph has levels, even a random one. Those with a stability near 1 are scales at which
    the network really is organised.

    References
    ----------
    .. [1] J. Reichardt and S. Bornholdt, "Statistical mechanics of community detection",
       Physical Review E 74, 016110, 2006.

    Examples
    --------
    >>> import networkx as nx
    >>> found = nx.community.community_hierarchy(nx.ring_of_cliques(8, 5))
    >>> len(found.levels[found.chosen]), float(found.stability[found.chosen])
    (8, 1.0)
    >>> len(found.cut(3))
    3
    """
    check_choice("effort", effort, EFFORTS)
    snapshot, rng = as_snapshot(G, weight), as_generator(seed)
    if not len(snapshot):
        raise nx.NetworkXError("the graph has no nodes")
    with solving("community_hierarchy", progress):
        network = as_network(snapshot.signed, snapshot.sides, tempered=True)
        study = study_of(network, EFFORTS[effort], rng)
        levels, chosen = nest(study)
    resolutions, stability = np.array([(each.resolution, each.stability) for each in levels]).T
    return Hierarchy(resolutions, stability, chosen, levels, study.graph, snapshot.terms)
