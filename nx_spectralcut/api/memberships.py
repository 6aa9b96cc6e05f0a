"""How sure, and how exclusive, each node's community is."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.partitions import to_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.api.arguments import solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.communities.memberships import memberships
from nx_spectralcut.runtime.seeds import as_generator


@dataclass(frozen=True, eq=False)
class Memberships:
    """The result of `community_memberships`.

    Attributes
    ----------
    probabilities : scipy.sparse.csr_array
        Nodes by parts. The parts are in the order given, with integer labels ascending. Each row
        sums to 1, or is empty for a node with no positive edge.
    nodes : sequence
        The node of each row.
    """

    probabilities: Any
    nodes: Sequence[Hashable] = field(repr=False)

    def cover(self, threshold: float = 0.2) -> list[set[Hashable]]:
        """For each part, the nodes that belong to it by at least `threshold`. Sets may overlap."""
        if not isinstance(threshold, Real) or not 0 < float(threshold) <= 1:
            raise nx.NetworkXError(f"threshold must be above 0 and at most 1, not {threshold!r}")
        members = (self.probabilities >= threshold).tocsc()
        nodes = list(map(self.nodes.__getitem__, members.indices.tolist()))
        return [set(nodes[first:stop]) for first, stop in pairwise(members.indptr.tolist())]


@dispatchable
def community_memberships(
    G: Any, parts: Any, *, weight: Any = "weight", seed: Any = 0, progress: bool = False
) -> Memberships:
    r"""The probability that each node belongs to each part of anyone's partition.

    A degree-corrected block model is fitted to `parts`, and belief propagation [1]_ gives

    .. math:: P(c_i = c) \propto n_c \, e^{-d_i h_c} \prod_j (1 + \kappa_c P_{j \to i}(c))^{A_{ij}}

    where :math:`n_c` is the part's size, :math:`\kappa_c` how much denser it is than the edges
    between parts, :math:`h_c` the weight that it expects of each unit of a member's degree beyond
    those, and :math:`P_{j \to i}` what a neighbour would believe without node :math:`i`.

    Parameters
    ----------
    G : graph
        Any kind that `SpectralGraph` takes. Only its positive weights count.
    parts : partition
        In any form that `mncut` takes.
    weight, seed, progress
        As in `spectral_communities`.

    Returns
    -------
    Memberships

    See Also
    --------
    describe_partition : Its table of nodes has each one's probability for its own part.

    Notes
    -----
    A node may also divide its edges evenly among up to four parts, and then belongs to each by
    that share. How many nodes do is fitted to the graph.

    The probabilities are calibrated where a block model describes the graph. In a mesh or a
    neighbour graph, read them only as a ranking of how central a node is to its part.

    References
    ----------
    .. [1] A. Decelle, F. Krzakala, C. Moore and L. Zdeborová, "Asymptotic analysis of the
       stochastic block model for modular networks and its algorithmic applications", Physical
       Review E 84, 066106, 2011.

    Examples
    --------
    >>> import networkx as nx
    >>> G = nx.compose(nx.complete_graph("abcdx"), nx.complete_graph("efghx"))
    >>> found = nx.community.community_memberships(G, [set("abcdx"), set("efgh")])
    >>> ["".join(sorted(part)) for part in found.cover()]
    ['abcdx', 'efghx']
    """
    snapshot, rng = as_snapshot(G, weight), as_generator(seed)
    labels = to_labels(parts, snapshot.terms)
    if not len(labels):
        raise nx.NetworkXError("the graph has no nodes")
    with solving("community_memberships", progress):
        return Memberships(memberships(snapshot.signed, labels, rng), snapshot.nodes)
