"""The tables that describe a partition."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_spectralcut.adapters.partitions import to_named_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot, without_negative_edges
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.api.arguments import solving
from nx_spectralcut.api.composition import read_attributes, suggest_names, tabulate
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.communities.memberships import memberships
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.graph.record import Floats, Graph, Indices, row_sums
from nx_spectralcut.quality import cohesion
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator

_LEADING_MEMBERS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """The result of `describe_partition`, which defines the columns. It prints as its first table.

    Attributes
    ----------
    communities : pandas.DataFrame
        A row for each community, indexed by its label: ``size``, ``volume``, ``density``,
        ``conductance``, ``pieces`` and ``leading_members``; and ``name``, if attributes were given.
    nodes : pandas.DataFrame
        A row for each node, in the graph's order: ``community``, ``confidence`` and
        ``participation``.
    composition : pandas.DataFrame
        A row for each community and each category that it holds: ``community``, ``attribute``,
        ``value``, ``count``, ``share``, ``lift`` and ``p_value``.
    means : pandas.DataFrame
        A row for each community and each numeric attribute: ``community``, ``attribute``,
        ``count``, ``mean``, ``superiority`` and ``p_value``.
    names : dict
        A suggested name for each community, by its label. The plots take it as ``names``.
    """

    communities: Any
    nodes: Any
    composition: Any
    means: Any
    names: dict[Hashable, str]

    def __repr__(self) -> str:
        return repr(self.communities)

    def _repr_html_(self) -> str:
        return self.communities._repr_html_()


@dispatchable
def describe_partition(
    G: Any, parts: Any, *, attributes: Any = None, weight: Any = "weight", seed: Any = 0
) -> Description:
    r"""Describe each community and each node of a partition, in pandas tables.

    The partition may come from any tool. A community keeps the label that it has in `parts`, or
    its place there if `parts` is a list of sets. The table ``communities`` has these columns:

    ``size``, ``volume``
        The number of its nodes, and the sum of their weighted degrees.
    ``density``
        The share of its pairs of nodes that an edge joins, whatever its weight. In a bipartite
        graph, only pairs from opposite sides count.
    ``conductance``
        The weight that leaves it, over its volume or that of the other nodes, whichever is less.
        It is near 0 for a community that is well apart from the rest.
    ``pieces``
        The number of its connected components. A real community has one.
    ``leading_members``
        A tuple of the three nodes with the most weight inside it, heaviest first.

    The table ``nodes`` has these:

    ``community``
        The node's community.
    ``confidence``
        How exclusively its edges point to that community, as `community_memberships` gives it, or
        NaN if it has none. A hub that three communities share has a third. It takes the communities
        as given, so it does not say whether the node would move in another run: for that, see
        ``node_stability`` from `assess_communities`.
    ``participation``
        :math:`1 - \sum_C (d_{iC} / d_i)^2`, where node :math:`i` has the weight :math:`d_{iC}` to
        community :math:`C` and :math:`d_i` to all [1]_. It is 0 if all its neighbours are in one
        community, and nears 1 for a node that bridges many.

    With `attributes`, each community is compared with the other nodes, leaving out those whose
    value is missing. In ``composition``, ``share`` is the part of the community that has a value,
    ``lift`` is that over the value's share of all nodes, and ``p_value`` is from Fisher's exact
    test for an excess. In ``means``, ``superiority`` is the chance that a member's value exceeds
    another node's, and ``p_value`` is from the two-sided Mann-Whitney test, whose normal
    approximation is rough for a few nodes with many ties. Each p-value is multiplied by the number
    of tests behind its table, those of values that a community lacks included (Bonferroni).

    Parameters
    ----------
    G, parts, weight
        As in `mncut`, but weights may be negative.
    attributes : name, list of names, table, Series or dict, optional
        Node attributes of `G`, or columns of an AnnData's ``obs``; or a table with the nodes as
        its index or its column ``node``; or ``{attribute: {node: value}}``. Whole numbers may be
        codes or amounts, so they appear in both tables, unless their dtype is ``category``.
    seed : int, random generator or None
        As in `community_memberships`. Only ``confidence`` depends on it.

    Returns
    -------
    Description

    See Also
    --------
    assess_communities, community_memberships, mncut

    Notes
    -----
    This needs pandas, from the ``pandas`` extra. A ratio with nothing to divide by is 0. A
    self-loop counts once in a volume and in nothing else.

    A community is named by up to three significant values of one attribute that cover half of it;
    or else by a number that is significantly high or low; or else by its leading member.

    In a signed network the columns describe the positive edges, and ``communities`` gains the
    column ``conflict``: the share of the weight inside the community that is negative.

    References
    ----------
    .. [1] R. Guimerà and L. A. N. Amaral, "Functional cartography of complex metabolic
       networks", Nature 433, 2005.

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.karate_club_graph()
    >>> description = nx.community.describe_partition(G, dict(G.nodes(data="club")), weight=None)
    >>> description.communities.round(2)
               size  volume  density  conductance  pieces leading_members
    community
    Mr. Hi       17    81.0     0.26         0.15       1       (0, 1, 2)
    Officer      17    75.0     0.24         0.15       1    (33, 32, 31)
    >>> description.nodes.nlargest(2, "participation").index.tolist()
    [9, 30]
    >>> halves = nx.community.multiway_ncut(G, 2)
    >>> sorted(nx.community.describe_partition(G, halves, attributes="club").names.values())
    ['Mr. Hi', 'Officer']
    """
    import_extra("pandas", "pandas")
    snapshot = as_snapshot(G, weight)
    return describe(snapshot, parts, read_attributes(attributes, G, snapshot.terms), seed, str)


def describe(
    snapshot: SpectralGraph,
    parts: Any,
    columns: dict[Hashable, Any],
    seed: Any,
    name_of: Callable[[Hashable], str],
) -> Description:
    """`describe_partition`, given the attributes' `columns` and what to call each node."""
    import pandas

    labels, names = to_named_labels(parts, snapshot.terms)
    positive = without_negative_edges(snapshot)
    graph, inner = positive.similarity, cohesion.within_parts(positive.similarity, labels)
    index = Terms(names).to_index().rename("community")
    communities = pandas.DataFrame(_community_columns(positive, inner, labels, len(names)), index)
    if snapshot.matrix.negative:
        communities.insert(4, "conflict", _conflicts(snapshot.signed, labels))
    nodes = {
        "community": index.take(labels).array,
        "confidence": _confidences(snapshot.signed, labels, as_generator(seed)),
        "participation": cohesion.participations(graph, labels),
    }
    tables = tabulate(columns, labels)
    suggested = suggest_names(
        *tables, [name_of(first) for first, *_ in communities["leading_members"]]
    )
    if columns:
        communities.insert(0, "name", suggested)
    for table in tables:
        table["community"] = index.take(table["community"].to_numpy(int)).array
    return Description(
        communities,
        pandas.DataFrame(nodes, snapshot.terms.to_index()),
        *tables,
        dict(zip(names, suggested, strict=True)),
    )


def _community_columns(
    snapshot: SpectralGraph, inner: Graph, labels: Indices, k: int
) -> dict[str, Any]:
    graph, given, node = snapshot.similarity, snapshot.matrix.symmetric, snapshot.terms.nodes
    totals = measure(graph, labels, k)
    leaders = cohesion.leading_members(graph, inner, labels, _LEADING_MEMBERS)
    with np.errstate(over="ignore"):  # The ratios below come from rescaled weights.
        volumes = np.bincount(labels, row_sums(given.starts, given.weights))
    return {
        "size": totals.sizes,
        "volume": volumes,
        "density": cohesion.densities(inner, labels, snapshot.sides),
        "conductance": cohesion.conductances(totals.cuts, totals.volumes),
        "pieces": cohesion.piece_counts(inner, labels),
        "leading_members": [tuple(map(node.__getitem__, some)) for some in leaders],
    }


def _confidences(signed: Graph, labels: Indices, rng: np.random.Generator) -> Floats:
    if not len(labels):
        return np.empty(0)
    with solving("describe_partition", progress=False):
        beliefs = memberships(signed, labels, rng).tocoo()
    confidences, is_own = np.full(len(labels), np.nan), beliefs.col == labels[beliefs.row]
    confidences[beliefs.row] = 0.0
    confidences[beliefs.row[is_own]] = beliefs.data[is_own]
    return confidences


def _conflicts(signed: Graph, labels: Indices) -> Floats:
    inner = cohesion.within_parts(signed, labels)
    owners, k = labels.take(inner.rows()), int(labels.max()) + 1
    negative = np.bincount(owners, np.maximum(-inner.weights, 0.0), k)
    return cohesion.shares(negative, np.bincount(owners, np.abs(inner.weights), k))
