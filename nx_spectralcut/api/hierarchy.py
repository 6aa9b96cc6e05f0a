"""Communities at every scale."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.other_nodes import Named, to_partial_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.api.arguments import check_choice, check_count, read_constraints, solving
from nx_spectralcut.api.communities import warn_of_distances, warn_of_strays
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.numbering import numbered
from nx_spectralcut.communities.counts import with_leftovers
from nx_spectralcut.communities.detection import Request, answer, surveyed
from nx_spectralcut.communities.nesting import cut, nest
from nx_spectralcut.communities.study import EFFORTS
from nx_spectralcut.graph.labels import compact, overlay_cells
from nx_spectralcut.graph.record import Array, Floats, Graph
from nx_spectralcut.runtime.display import Tabular
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy(Tabular):
    """The result of `community_hierarchy`. It prints as a table of its levels.

    Attributes
    ----------
    levels : list
        Nested partitions in the graph's own terms, coarsest first.
    parents : list of dict
        For each level, the number that each of its communities has on the level above. The first
        is empty.
    resolutions : numpy.ndarray
        The resolution of modularity at about each level's scale, ascending.
    stability : numpy.ndarray
        How far independent runs find the same communities: the mean share that a node's two have
        in common, from near 0 for noise to 1.
    chosen : int
        The position of the level that `spectral_communities` gives.
    """

    resolutions: Floats
    stability: Floats
    chosen: int
    _labels: list[Array] = field(repr=False)
    _graph: Graph = field(repr=False)
    _terms: Terms = field(repr=False)

    @cached_property
    def levels(self) -> list[Any]:
        return [self._terms.partition(labels.copy()) for labels in self._labels]

    @cached_property
    def parents(self) -> list[dict[int, int]]:
        links = (overlay_cells(fine, coarse) for coarse, fine in pairwise(self._labels))
        return [{}, *(dict(zip(a.tolist(), b.tolist(), strict=True)) for a, b, _ in links)]

    def cut(self, k: int) -> Any:
        """Exactly `k` communities, which nest with every level and every other cut.

        That leaves aside components too small to be one of them. As in
        ``spectral_communities(G, k)``, those join the largest, with a `StrayNodesWarning`.
        """
        count = self._graph.node_count
        k = check_count("k", k, 1, count, " (the number of nodes)")
        levels = list(map(compact, self._labels))
        if k == levels[self.chosen][1]:
            return self.levels[self.chosen]
        with solving("cut", progress=False):
            labels, strays = with_leftovers(cut(self._graph, levels, k), k)
        warn_of_strays(len(strays), count, k)
        return self._terms.partition(numbered(labels))

    def to_array(self) -> Array:
        """Labels, with a row for each node and a column for each level."""
        return np.column_stack(self._labels)

    def to_dataframe(self) -> Any:
        """The same as a pandas table, indexed by node, with the columns ``level_0`` onwards."""
        columns = [f"level_{position}" for position in range(len(self._labels))]
        pandas = import_extra("pandas", "pandas")
        return pandas.DataFrame(self.to_array(), self._terms.to_index(), columns)

    def _table(self) -> tuple[str, dict[str, Any]]:
        positions, sizes = range(len(self._labels)), list(map(np.bincount, self._labels))
        return "", {
            "level": positions,
            "communities": list(map(np.count_nonzero, sizes)),
            "largest": list(map(np.max, sizes)),
            "resolution": [f"{value:.3g}" for value in self.resolutions],
            "stability": [f"{value:.2f}" for value in self.stability],
            "": ["chosen" * (position == self.chosen) for position in positions],
        }


@dispatchable
def community_hierarchy(
    G: Any,
    *,
    max_size: int | None = None,
    initial: Any = None,
    effort: str = "default",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Hierarchy:
    r"""Find nested communities at every scale, from a few to many.

    One level is the answer of `spectral_communities`. Coarser ones merge its communities, and finer
    ones divide them, at resolutions of modularity about :math:`\sqrt 2` apart [1]_.

    Parameters
    ----------
    G : graph
        Any kind that `spectral_communities` takes, signed and bipartite ones too.
    max_size : int, optional
        The most nodes in a community of the finest level. Each level below the chosen one then
        divides only the communities that are larger, and the finest is the answer of
        ``spectral_communities(G, max_size=max_size)``.
    initial : Hierarchy or partition, optional
        An earlier result, whose levels are continued with their numbers. A partition stands for
        the chosen level or, if it keeps `max_size`, for the finest.
    effort : {"fast", "default", "thorough"}
        ``"fast"`` does without the spectrum and belief propagation, but unlike
        `spectral_communities` still chooses a scale. ``"thorough"`` makes eight runs, not two.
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
    read_constraints(snapshot, None, None, max_size)
    given, start = _earlier_levels(initial, snapshot.terms, max_size)
    # One pass of "fast" would choose no scale.
    care = EFFORTS[effort]._replace(runs=max(EFFORTS[effort].runs, 2))
    request = Request(None, None, care, initial=given[start].labels if start in given else None)
    guides = [named.labels for position, named in given.items() if position > start]
    with solving("community_hierarchy", progress):
        warn_of_distances(snapshot)
        study, found = surveyed(snapshot.signed, snapshot.sides, request, rng)
        levels, chosen = nest(
            study, found, compact(answer(study, found, request).labels), max_size, guides
        )
    resolutions, stability = np.array([(each.resolution, each.stability) for each in levels]).T
    earlier: list[Named | None] = [None] * len(levels)
    if isinstance(initial, Hierarchy):
        # Levels come and go, so each continues the earlier one with most nearly its count.
        counts = np.log([len(named.names) for named in given.values()])
        earlier = [given[int(np.abs(counts - np.log(level.k)).argmin())] for level in levels]
    if given:
        earlier[chosen if start in given else -1] = given.get(start) or given[1]
    labels = [numbered(level.grouping[0], old) for level, old in zip(levels, earlier, strict=True)]
    return Hierarchy(resolutions, stability, chosen, labels, study.graph, snapshot.terms)


def _earlier_levels(
    initial: Any, terms: Terms, max_size: int | None
) -> tuple[dict[int, Named], int]:
    """The levels of `initial` by their positions, and the position of the chosen one."""
    if isinstance(initial, Hierarchy):
        return dict(
            enumerate(to_partial_labels(each, terms) for each in initial.levels)
        ), initial.chosen
    if initial is None:
        return {}, 0
    named = to_partial_labels(initial, terms)
    is_finest = max_size is not None and np.bincount(named.labels + 1)[1:].max() <= max_size
    return {int(is_finest): named}, 0
