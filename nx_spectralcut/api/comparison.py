"""Comparing two partitions."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.other_nodes import on_shared_nodes
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.graph.labels import compact
from nx_spectralcut.quality.information import (
    adjusted_mutual_information,
    adjusted_rand,
    variation_in_nats,
)
from nx_spectralcut.quality.matching import best_matching


@dataclass(frozen=True)
class Comparison:
    """The result of `compare_partitions`, over the nodes that both partitions have.

    Attributes
    ----------
    variation_of_information : float
        In bits. It is 0 for equal partitions.
    adjusted_rand, adjusted_mutual_information : float
        1 for equal partitions, and about 0 for unrelated ones.
    shared : int
        The number of nodes compared.
    matching : dict
        For parts of `b`, the part of `a` that each continues. A part is named by its label, or
        by its place in a list of sets. One that continues none is left out.
    """

    variation_of_information: float
    adjusted_rand: float
    adjusted_mutual_information: float
    shared: int
    matching: dict[Hashable, Hashable] = field(repr=False)


@dispatchable
def compare_partitions(a: Any, b: Any) -> Comparison:
    r"""Score how far two partitions agree, and match their parts.

    The adjusted scores are :math:`(s - E[s]) / (\max s - E[s])`, where chance shuffles the nodes
    and keeps the sizes of the parts. For the Rand index [1]_, :math:`s` counts the pairs of nodes
    that both put together. For the mutual information [2]_, the maximum is the mean of the two
    entropies, as in scikit-learn.

    Parameters
    ----------
    a, b : partition
        In any form that `mncut` takes. Nodes that only one has are ignored. An array of labels
        speaks of the nodes 0, 1, 2 and so on.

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

    Examples
    --------
    >>> import networkx as nx
    >>> before = {"a": "red", "b": "red", "c": "blue", "d": "blue", "gone": "red"}
    >>> found = nx.community.compare_partitions(before, [{"c", "d", "new"}, {"a", "b"}])
    >>> found.shared, found.adjusted_rand, found.matching
    (4, 1.0, {0: 'blue', 1: 'red'})
    """
    first, second = on_shared_nodes(a, b)
    if not len(first.labels):
        raise nx.NetworkXError("the two partitions have no node in common")
    labels, others = compact(first.labels)[0], compact(second.labels)[0]
    matches = zip(*best_matching(second.labels, first.labels), strict=True)
    return Comparison(
        variation_in_nats(labels, others) / math.log(2),
        adjusted_rand(labels, others),
        adjusted_mutual_information(labels, others),
        len(labels),
        {second.names[part]: first.names[partner] for part, partner in matches},
    )
