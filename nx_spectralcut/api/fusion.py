"""One graph from several layers and the nodes' features."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.features import read_features
from nx_spectralcut.adapters.snapshot import (
    SpectralGraph,
    as_snapshot,
    snapshot_from_rows,
    with_shares,
)
from nx_spectralcut.adapters.union import extended, united
from nx_spectralcut.api.arguments import solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.builders.checks import finite_array
from nx_spectralcut.builders.fusion.holdout import Edges, edges_of
from nx_spectralcut.builders.fusion.sources import fused
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.graph.thinning import thinned
from nx_spectralcut.graph.validation import Rows
from nx_spectralcut.runtime.seeds import as_generator


@dispatchable
def fuse(
    *layers: Any,
    features: Any = None,
    weights: Sequence[float] | None = None,
    weight: Any = "weight",
) -> SpectralGraph:
    r"""Combine layers of edges, and what is known about the nodes, into one graph.

    Layers are scaled to equal totals and added, but for any that is noise. Features become
    their principal components :math:`Z`. The leading eigenvectors of :math:`Z^T W Z`, where
    :math:`W` is the normalised adjacency matrix, are the directions that neighbours share. Each
    node is joined to the 15 nearest in those. The new edges count by how well a node's neighbours
    predict its features: not at all if no better than shuffled ones, and at most as much as the
    layers together.

    Parameters
    ----------
    *layers : graph
        One or more, of any kind that `SpectralGraph` takes. Nodes are matched by name, and need not
        be in every layer. Self-loops are ignored.
    features : array, sparse matrix, table, dict, or names, optional
        An array has a row for each node, in the graph's order. A table is indexed by node, or has
        a column ``"node"``; rows of other nodes are ignored. Names are those of the first layer's
        node attributes, or keys of an AnnData's ``obsm``. A column may hold numbers, vectors,
        categories, lists of tags, or text. NaN and None are missing values.
    weights : sequence of float, optional
        How much each layer counts, and then the features. Give them where sources tell different
        stories, all true, and you want one of them.
    weight : hashable or None
        The edge attribute that holds the weights, in every layer.

    Returns
    -------
    SpectralGraph
        On all the layers' nodes. Functions answer for it in the terms of the first layer. Its
        ``shares`` is a tuple in the order of `weights`, which adds up to 1.

    Raises
    ------
    NetworkXError
        If a node has no row of features, a value is infinite, or a layer shares no node.

    See Also
    --------
    track_communities : For layers that follow one another in time.
    graph_from_points : For features without edges.

    Examples
    --------
    Who sits next to whom says little here, but friendships and interests agree.

    >>> import networkx as nx
    >>> friends = nx.planted_partition_graph(3, 60, 0.2, 0.03, seed=1)
    >>> seats = nx.gnm_random_graph(180, 900, seed=2)
    >>> interests = {node: ["chess", "rowing", "jazz"][node // 60] for node in friends}
    >>> S = nx.community.fuse(friends, seats, features=interests)
    >>> [round(share, 1) for share in S.shares]
    [0.5, 0.0, 0.5]
    >>> [len(part) for part in nx.community.spectral_communities(S)]
    [60, 60, 60]
    """
    if not layers:
        raise nx.NetworkXError("fuse needs a graph; for features alone, call graph_from_points")
    snapshots = [as_snapshot(layer, weight) for layer in layers]
    terms, places = snapshots[0].terms, [np.arange(len(snapshots[0]))]
    if len(layers) > 1:
        nodes, places = united([snapshot.terms for snapshot in snapshots])
        _check_overlap(snapshots, places)
        terms = extended(terms, nodes)
    size = len(terms.nodes)
    blocks = None if features is None else read_features(features, layers[0], terms)
    given = None if weights is None else _checked(weights, len(layers), features is not None)
    with solving("fuse", False):
        graphs = [_placed(*pair, size) for pair in zip(snapshots, places, strict=True)]
        graph, shares = fused(graphs, blocks, given, as_generator(0))
    # An average edge weighs 1.
    rows = Rows(graph.indptr, graph.indices, graph.data * graph.nnz)
    sides = snapshots[0].sides if size == len(snapshots[0]) else None
    return with_shares(snapshot_from_rows(rows, terms, weight, sides=sides), tuple(shares.tolist()))


def _placed(snapshot: SpectralGraph, places: Array, size: int) -> Any:
    graph = snapshot.signed if snapshot.matrix.negative else thinned(snapshot.signed)
    if np.array_equal(places, np.arange(size)):
        return graph.matrix()
    sources, targets, weights = edges_of(graph.matrix())
    return Edges(places[sources], places[targets], weights).matrix(size)


def _check_overlap(snapshots: Sequence[SpectralGraph], places: Sequence[Array]) -> None:
    """Mostly, one layer's ids were read as numbers and another's as text."""
    filled = [number for number, own in enumerate(places) if len(own)]
    appearances = np.bincount(np.concatenate(places))
    for number in reversed(filled if len(filled) > 1 else []):
        if appearances[places[number]].max() == 1:
            examples = ", ".join(repr(snapshots[at].terms.by_name.nodes[0]) for at in filled)
            raise nx.NetworkXError(
                f"layer {number + 1} shares no node with the others; they start with {examples}"
            )


def _checked(weights: Any, layer_count: int, has_features: bool) -> Floats:
    given = finite_array("weights", weights)
    if given.shape != (layer_count + has_features,) or given.min() < 0 or not given.any():
        sources = "each layer, and then one for the features" if has_features else "each layer"
        raise nx.NetworkXError(
            f"weights needs a number for {sources}, none negative and not all 0, not {weights!r}"
        )
    return given / given.max()
