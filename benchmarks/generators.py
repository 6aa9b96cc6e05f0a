"""Generated graphs, as SciPy matrices. Those with planted communities come with their labels."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree


def from_edges(node_count, sources, targets):
    """An unweighted graph without self-loops."""
    keep = sources != targets
    ends = sources[keep].astype(np.int32), targets[keep].astype(np.int32)
    arcs = sparse.coo_array((np.ones(keep.sum(), bool), ends), (node_count, node_count)).tocsr()
    return (arcs + arcs.T).astype(float)


def largest_component(A):
    """The graph on the largest component, and its nodes."""
    labels = sparse.csgraph.connected_components(A, directed=False)[1]
    nodes = np.flatnonzero(labels == np.bincount(labels).argmax())
    return (A if len(nodes) == A.shape[0] else A[nodes][:, nodes].sorted_indices()), nodes


def with_weights(A, draw):
    """The same edges, with weights from ``draw(sources, targets)``."""
    upper = sparse.triu(A).tocoo()
    upper.data = draw(upper.row, upper.col)
    return sparse.csr_array(upper + upper.T)


def planted(sizes, degree, mixing, rng, skew=2.5, bipartite=False):
    """A degree-corrected planted partition, with its nodes shuffled.

    A share `mixing` of the edges ignores the blocks. Expected degrees follow a power law of
    exponent `skew`, or are all equal if that is None.
    """
    labels = np.repeat(np.arange(len(sizes)), sizes)
    count = len(labels)
    appeal = (
        np.ones(count) if skew is None else (rng.pareto(skew - 1, count) + 1).clip(max=count**0.4)
    )
    edges = int(degree * count / 2)
    sides = rng.random(count) < 0.4 if bipartite else np.ones(count, bool)
    sources = rng.choice(count, edges, p=appeal * sides / (appeal * sides).sum())
    ladder = np.concatenate([[0], np.cumsum(appeal * ~sides if bipartite else appeal)])
    bounds = ladder[np.concatenate([[0], np.cumsum(sizes)])]
    draws = rng.random(edges)
    inside = bounds[labels[sources]] + draws * np.diff(bounds)[labels[sources]]
    draws = np.where(rng.random(edges) < mixing, draws * ladder[-1], inside)
    targets = (np.searchsorted(ladder, draws, side="right") - 1).clip(max=count - 1)
    names = rng.permutation(count)
    return from_edges(count, names[sources], names[targets]), labels[np.argsort(names)]


def lfr(count, mixing, seed):
    """NetworkX's LFR benchmark: mean degree about 20, communities of 20 to 150 nodes."""
    G = nx.LFR_benchmark_graph(
        count,
        2.5,
        1.5,
        mixing,
        min_degree=10,
        max_degree=50,
        min_community=20,
        max_community=150,
        seed=seed,
    )
    labels = np.array([min(G.nodes[node]["community"]) for node in range(count)])
    return from_edges(count, *np.array(G.edges).T), np.unique(labels, return_inverse=True)[1]


def geometric(count, degree, rng):
    """Random points in a square, in rough spatial order, joined when close."""
    points = rng.random((count, 2))
    points = points[np.lexsort((points[:, 0], (points[:, 1] * count**0.5 / 8).astype(int)))]
    pairs = KDTree(points).query_pairs(np.sqrt(degree / np.pi / count), output_type="ndarray")
    return from_edges(count, *pairs.T)


def nearest_neighbours(points, neighbours):
    found = KDTree(points).query(points, neighbours + 1)[1]
    return from_edges(len(points), np.repeat(np.arange(len(points)), neighbours + 1), found.ravel())


def blobs(count, clusters, dimension, spread, rng):
    labels = rng.integers(clusters, size=count)
    centres = rng.normal(size=(clusters, dimension))
    return centres[labels] + spread * rng.normal(size=(count, dimension)), labels


def grid(*sides):
    numbers = np.arange(np.prod(sides)).reshape(sides)
    ends = [
        np.concatenate([np.delete(numbers, end, axis).ravel() for axis in range(len(sides))])
        for end in (0, -1)
    ]
    return from_edges(numbers.size, *ends)


def tree(count, rng):
    children = np.arange(1, count)
    return from_edges(count, children, (rng.random(count - 1) * children).astype(int))
