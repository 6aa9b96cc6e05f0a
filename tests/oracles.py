"""Slow, obvious versions of what the package computes, and graphs to try them on."""

import random
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import sparse

import nx_spectralcut as sc

CLASSICAL = ["meila-shi", "ng-jordan-weiss", "yu-shi", "qr", "shi-malik"]
SCHEMES = ["offset", "fractional-average", "inverse-fractional", "factored"]
CUTTERS = {
    "rounding": sc.spectral_rounding,
    **{effort: partial(sc.multiway_ncut, effort=effort) for effort in ("fast", "default")},
    **{method: partial(sc.multiway_ncut, method=method) for method in CLASSICAL},
}
UNREFINED = {
    **{name: partial(sc.spectral_rounding, scheme=name, refine=False) for name in SCHEMES},
    **{f"raw-{name}": partial(sc.multiway_ncut, method=name, refine=False) for name in CLASSICAL},
}
PARTITIONERS = CUTTERS | {"communities": sc.spectral_communities}
EVERY_METHOD = PARTITIONERS | UNREFINED

allow_fringe = pytest.mark.filterwarnings(
    "ignore::nx_spectralcut.FringeCutWarning", "ignore::nx_spectralcut.StrayNodesWarning"
)
allow_strays = pytest.mark.filterwarnings("ignore::nx_spectralcut.StrayNodesWarning")


def each(methods):
    return pytest.mark.parametrize("method", methods.values(), ids=methods)


def similarity(G):
    S = nx.to_numpy_array(G)
    return S + S.T if G.is_directed() else S


def labels_of(G, parts):
    where = {node: label for label, part in enumerate(parts) for node in part}
    return np.array([where[node] for node in G])


def mncut(S, labels):
    """In exact arithmetic, so that any weights will do."""
    total = Fraction(0)
    for label in set(labels):
        inside = labels == label
        volume = sum(map(Fraction, S[inside][S[inside] > 0]))
        crossing = S[inside][:, ~inside]
        total += sum(map(Fraction, crossing[crossing > 0])) / volume if volume else 0
    return float(total)


def eigenvalues(S, added=0.0):
    S = S[S.any(axis=1)][:, S.any(axis=1)]
    roots = np.sqrt(S.sum(axis=1) + added)
    return np.linalg.eigvalsh(np.eye(len(S)) - S / roots / roots[:, None])


def all_partitions(count, k):
    """Every labelling of `count` nodes with exactly `k` parts, as the rows of an array."""
    rows = [[0]]
    for _ in range(count - 1):
        rows = [[*row, label] for row in rows for label in range(min(max(row) + 2, k))]
    return np.array([row for row in rows if max(row) == k - 1])


def all_mncuts(S, partitions):
    indicators = np.eye(partitions.max() + 1)[partitions]
    inside = np.einsum("pik,ij,pjk->pk", indicators, S, indicators, optimize=True)
    return (1 - inside / (S.sum(axis=1) @ indicators)).sum(axis=1)


def assert_partition(G, parts, k):
    assert len(parts) == k
    assert all(parts)
    assert nx.community.is_partition(G, parts)
    assert list(map(len, parts)) == sorted(map(len, parts), reverse=True)


def as_sets(parts):
    return set(map(frozenset, parts))


def chained_cliques(count, size, weight=1):
    G = nx.caveman_graph(count, size)
    G.add_edges_from((i * size - 1, i * size) for i in range(1, count))
    nx.set_edge_attributes(G, weight, "weight")
    return G


def blocks(count, size):
    return as_sets(range(i * size, (i + 1) * size) for i in range(count))


def planted(sizes, inside, anywhere, seed=0):
    """A matrix whose nodes have about so many edges inside their block and to anywhere."""
    rng, sizes = np.random.default_rng(seed), np.array(sizes)
    truth, count = np.repeat(np.arange(len(sizes)), sizes), sizes.sum()
    sources = rng.integers(count, size=int(count * inside / 2))
    targets = (np.cumsum(sizes) - sizes)[truth[sources]] + rng.integers(sizes[truth[sources]])
    ends = np.hstack([[sources, targets], rng.integers(count, size=(2, int(count * anywhere / 2)))])
    ends = ends[:, ends[0] != ends[1]]
    arcs = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (count, count))
    return sparse.csr_array((arcs + arcs.T) > 0).astype(float), truth


def assert_connected(A, labels):
    """Each community of a matrix is in one piece."""
    edges = sparse.coo_array(A)
    inside = (labels[edges.row] == labels[edges.col]) & (edges.data > 0)
    # SciPy 1.11's graph routines take only 32-bit indices.
    ends = edges.row[inside].astype(np.int32), edges.col[inside].astype(np.int32)
    kept = sparse.coo_array((edges.data[inside], ends), A.shape)
    assert sparse.csgraph.connected_components(kept, directed=False)[0] == len(set(labels))


def weighted(G, weight):
    G, draw = G.copy(), random.Random(0)
    nx.set_edge_attributes(G, {edge: weight(draw) for edge in G.edges}, "weight")
    return G


ORDINARY_WEIGHTS = st.integers(0, 3) | st.floats(0.01, 100)
EXTREME_WEIGHTS = st.integers(-300, 300).map(lambda exponent: 10.0**exponent)


@st.composite
def graphs(draw, most=24, weights=ORDINARY_WEIGHTS):
    """Any of the four classes, with loops, parallel edges, components and isolated nodes."""
    G = nx.empty_graph(
        draw(st.integers(1, most)),
        draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])),
    )
    nodes, count = st.integers(0, len(G) - 1), draw(st.integers(0, 3 * len(G)))
    edges = st.lists(st.tuples(nodes, nodes, weights), min_size=count, max_size=count)
    G.add_weighted_edges_from(draw(edges))
    return G


@st.composite
def graphs_with_k(draw, **options):
    G = draw(graphs(**options))
    return G, draw(st.integers(1, len(G)))


@st.composite
def graphs_with_labels(draw, **options):
    G = draw(graphs(**options))
    labels = draw(st.lists(st.integers(0, 4), min_size=len(G), max_size=len(G)))
    return G, np.array(labels)
