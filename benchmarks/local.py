"""`local_community` beside NetworKit's local methods: agreement with known groups, and time."""

from functools import partial

import numpy as np
from scipy import sparse

from benchmarks import generators
from benchmarks.data import overlapping
from benchmarks.tables import header, row
from benchmarks.timing import best_time
from nx_spectralcut import SpectralGraph, local_community

# Only the even-numbered communities of these two networks were seen while the method was designed.
DESIGNED_ON = "fb-ego-0", "com-amazon-1000"
UNSEEN = "fb-ego-1912"
SMALLEST_GROUP = 3
SOURCES_PER_GROUP = 20


def methods(A):
    """Each method as a function of one source, on a graph that is already converted."""
    import networkit as nk

    edges, G = sparse.triu(A, 1).tocoo(), nk.Graph(A.shape[0])
    for source, target in zip(edges.row.tolist(), edges.col.tolist(), strict=True):
        G.addEdge(source, target)
    peers = {
        "LocalTightnessExpansion": nk.scd.LocalTightnessExpansion,
        "TCE": nk.scd.TCE,
        "LFMLocal": nk.scd.LFMLocal,
        "GCE": lambda G: nk.scd.GCE(G, "M"),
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


def compare_agreement(folder):
    networks = {name: overlapping(folder, name) for name in (*DESIGNED_ON, UNSEEN)}
    calls = {name: methods(A) for name, (A, _) in networks.items()}
    set_aside = dict.fromkeys(DESIGNED_ON, slice(1, None, 2)) | {UNSEEN: slice(None)}
    seen = dict.fromkeys(DESIGNED_ON, slice(0, None, 2))
    for title, shares in ("F1, set aside", set_aside), ("F1, seen in design", seen):
        header(title, "Groups", *calls[UNSEEN])
        table = []
        for name, share in shares.items():
            groups = [group for group in networks[name][1][share] if len(group) >= SMALLEST_GROUP]
            sources = draw_sources(groups, SOURCES_PER_GROUP)
            table.append([mean_f1(answers(find, sources), groups) for find in calls[name].values()])
            row(name, len(groups), *(f"{score:.3f}" for score in table[-1]))
        row("Mean", "", *(f"{score:.3f}" for score in np.mean(table, axis=0)))


def timed_graphs(folder):
    for name in (*DESIGNED_ON, UNSEEN):
        yield name, *overlapping(folder, name)
    rng = np.random.default_rng(1)
    for count in 20, 10_000:
        A, labels = generators.planted([50] * count, 16, 0.2, rng, skew=None)
        yield f"{count:,} blocks of 50", A, [np.flatnonzero(labels == block) for block in range(20)]
    A, labels = generators.planted([5000] * 8, 12, 0.1, rng, skew=None)
    yield "8 sparse blocks of 5,000", A, [np.flatnonzero(labels == block) for block in range(8)]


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
