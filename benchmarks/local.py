"""`local_community` beside NetworKit's local methods: agreement with known groups, and time."""

from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse

from benchmarks import generators
from benchmarks.data import labels, overlapping, whole_graph
from benchmarks.tables import header, row
from benchmarks.timing import best_time
from nx_spectralcut import SpectralGraph, local_community

# The design saw only the even-numbered groups of the first two networks, and other topics.
SET_ASIDE = {
    "fb-ego-0": slice(1, None, 2),
    "com-amazon-1000": slice(1, None, 2),
    "fb-ego-1912": slice(None),
}
LABELLED = "primary-school", "fb-caltech", "coil-20", "cora-ml"
SMALLEST_GROUP = 3
SOURCES_PER_GROUP = 10


def methods(A):
    """Each method as a function of one source, on a graph that is already converted."""
    import networkit as nk

    edges = sparse.triu(A, 1).tocoo()
    G = nk.Graph(A.shape[0], weighted=bool(np.ptp(edges.data)))
    for edge in zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True):
        G.addEdge(*edge)
    peers = {
        "LocalTightnessExpansion": nk.scd.LocalTightnessExpansion,
        "TCE": nk.scd.TCE,
        "PageRankNibble": lambda G: nk.scd.PageRankNibble(G, 0.1, 1e-4),
    }
    calls = {name: make(G).expandOneCommunity for name, make in peers.items()}
    return {"local_community": partial(local_community, SpectralGraph(A)), **calls}


def draw_sources(groups, count):
    rng = np.random.default_rng(1)
    return [rng.permutation(group)[:count].tolist() for group in groups]


def answers(find, sources):
    return [[find(source) for source in some] for some in sources]


def mean_f1(found, groups):
    """The mean over the groups, of the mean over each one's sources."""

    def f1(answer, group):
        return 2 * np.isin(list(answer), group).sum() / (len(answer) + len(group))

    pairs = zip(found, groups, strict=True)
    return np.mean([np.mean([f1(answer, group) for answer in some]) for some, group in pairs])


def topics(make, rng):
    """Twelve sparse graphs of 20 to 89 nodes, with a random link for every eight nodes."""
    sizes = rng.integers(20, 90, 12).tolist()
    G = nx.disjoint_union_all([make(size, seed=rng) for size in sizes])
    ends = np.vstack([G.edges, rng.integers(len(G), size=(len(G) // 8, 2))])
    return generators.from_edges(len(G), *ends.T), np.split(range(len(G)), np.cumsum(sizes)[:-1])


def scored_graphs(folder):
    for name, share in SET_ASIDE.items():
        A, groups = overlapping(folder, name)
        yield name, A, groups[share]
    for name in LABELLED:
        A, known = whole_graph(folder, name), labels(folder, name)
        groups = [np.flatnonzero(known == group) for group in range(known.max() + 1)]
        yield name, (A + A.T) / 2, groups
    rng = np.random.default_rng(20)
    for title, make in {
        "Topics with twigs": partial(nx.dual_barabasi_albert_graph, m1=1, m2=3, p=0.6),
        "Topics with triangles": partial(nx.powerlaw_cluster_graph, m=2, p=0.5),
    }.items():
        graphs = [topics(make, rng) for _ in range(5)]
        firsts = np.cumsum([0] + [A.shape[0] for A, _ in graphs])
        groups = [group + firsts[i] for i, (_, some) in enumerate(graphs) for group in some]
        yield title, sparse.block_diag([A for A, _ in graphs], "csr"), groups


def compare_agreement(folder):
    table = []
    for name, A, groups in scored_graphs(folder):
        calls, groups = methods(A), [group for group in groups if len(group) >= SMALLEST_GROUP]
        if not table:
            header("F1", "Groups", *calls)
        sources = draw_sources(groups, SOURCES_PER_GROUP)
        table.append([mean_f1(answers(find, sources), groups) for find in calls.values()])
        row(name, len(groups), *(f"{score:.3f}" for score in table[-1]))
    row("Mean", "", *(f"{score:.3f}" for score in np.mean(table, axis=0)))


def timed_graphs(folder):
    for name in SET_ASIDE:
        yield name, *overlapping(folder, name)
    rng = np.random.default_rng(1)
    for count in 20, 10_000:
        A, blocks = generators.planted([50] * count, 16, 0.2, rng, skew=None)
        yield f"{count:,} blocks of 50", A, [np.flatnonzero(blocks == block) for block in range(20)]
    A, blocks = generators.planted([5000] * 8, 12, 0.1, rng, skew=None)
    yield "8 sparse blocks of 5,000", A, [np.flatnonzero(blocks == block) for block in range(8)]


def compare_times(folder):
    names = "local_community", "LocalTightnessExpansion", "TCE"
    header("Graph", "Edges", *(f"{name}: ms, nodes, F1" for name in names))
    for title, A, groups in timed_graphs(folder):
        groups = [group for group in groups if len(group) >= SMALLEST_GROUP][:100]
        calls, sources, cells = methods(A), draw_sources(groups, 3), []
        calls["local_community"](0)  # Compiles.
        for name in names:
            seconds, found = best_time(partial(answers, calls[name], sources))
            sizes = [len(answer) for some in found for answer in some]
            milliseconds, score = 1000 * seconds / len(sizes), mean_f1(found, groups)
            cells.append(f"{milliseconds:.2f}, {np.mean(sizes):.0f}, {score:.2f}")
        row(title, f"{A.nnz // 2:,}", *cells)


def run(options):
    compare_agreement(options.data)
    compare_times(options.data)
