"""Comparing two partitions."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.covers import shared_covers
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.quality.information import (
    adjusted_mutual_information,
    adjusted_rand,
    overlapping_nmi,
    variation_in_nats,
)
from nx_spectralcut.quality.matching import heaviest_matching
from nx_spectralcut.runtime.display import Tabular


@dataclass(frozen=True, repr=False)
class Comparison(Tabular):
    """The result of `compare_partitions`, over the nodes that both partitions have.

    Attributes
    ----------
    variation_of_information : float
        In bits. It is 0 for equal partitions.
    adjusted_rand, adjusted_mutual_information : float
        1 for equal partitions, and about 0 for unrelated ones. These three are NaN if groups
        overlap.
    shared : int
        The number of nodes compared.
    matching : dict
        For parts of `b`, the part of `a` that each continues. A part is named by its label, or
        by its place in a list of sets. One that continues none is left out.
    overlapping_nmi : float
        From 0 to 1, which is for equal groups. They may overlap.
    """

    variation_of_information: float
    adjusted_rand: float
    adjusted_mutual_information: float
    shared: int
    matching: dict[Hashable, Hashable]
    overlapping_nmi: float

    def _table(self) -> tuple[str, dict[str, Any]]:
        scores = {name: value for name, value in vars(self).items() if name != "matching"}
        return "", {"measure": scores, "value": scores.values()}


@dispatchable
def compare_partitions(a: Any, b: Any) -> Comparison:
    r"""Score how far two partitions agree, and match their parts.

    The adjusted scores are :math:`(s - E[s]) / (\max s - E[s])`, where chance shuffles the nodes
    and keeps the sizes of the parts. For the Rand index [1]_, :math:`s` counts the pairs of nodes
    that both put together. For the mutual information [2]_, the maximum is the mean of the two
    entropies, as in scikit-learn. The overlapping normalized mutual information [3]_ is divided by
    the greater entropy, and is not adjusted for chance.

    Parameters
    ----------
    a, b : partition
        In any form that `mncut` takes. Sets may overlap, as those of `Memberships.cover` do. Nodes
        that only one has are ignored, and so are those whose label is None or NaN; -1 is a label
        like any other. An array of labels speaks of the nodes 0, 1, 2 and so on.

    Returns
    -------
    Comparison

    Raises
    ------
    NetworkXError
        If they share no node.

    See Also
    --------
    spectral_communities : Its `initial` argument continues an earlier partition.

    Notes
    -----
    The matching is one to one, and keeps as many nodes as possible in matched parts. When a part
    splits, its largest piece therefore inherits its name.

    References
    ----------
    .. [1] L. Hubert and P. Arabie, "Comparing partitions", Journal of Classification 2, 1985.
    .. [2] N. X. Vinh, J. Epps and J. Bailey, "Information theoretic measures for clusterings
       comparison", Journal of Machine Learning Research 11, 2010.
    .. [3] A. F. McDaid, D. Greene and N. Hurley, "Normalized mutual information to evaluate
       overlapping community finding algorithms", arXiv:1110.2515, 2011.

    Examples
    --------
    >>> import networkx as nx
    >>> before = {"a": "red", "b": "red", "c": "blue", "d": "blue", "gone": "red"}
    >>> found = nx.community.compare_partitions(before, [{"c", "d", "new"}, {"a", "b"}])
    >>> found.shared, found.adjusted_rand, found.matching
    (4, 1.0, {0: 'blue', 1: 'red'})
    """
    first, second = shared_covers(a, b)
    if not (count := first.members.shape[0]):
        raise nx.NetworkXError("the two partitions have no node in common")
    variation = rand = information = math.nan
    if first.members.nnz == second.members.nnz == count:
        labels, others = compact(first.members.indices)[0], compact(second.members.indices)[0]
        variation = variation_in_nats(labels, others) / math.log(2)
        rand = adjusted_rand(labels, others)
        information = adjusted_mutual_information(labels, others)
    matches = zip(*heaviest_matching(second.members.T @ first.members), strict=True)
    matching = {second.names[part]: first.names[partner] for part, partner in matches}
    nmi = overlapping_nmi(first.members, second.members)
    return Comparison(variation, rand, information, count, matching, nmi)
