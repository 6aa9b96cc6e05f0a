"""Features, layers and time, beside what an expert would assemble from scikit-learn and Leiden."""

import random
import sys
from functools import partial

import igraph
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

import nx_spectralcut as sc
from benchmarks.data import find
from benchmarks.tables import header, row
from benchmarks.timing import best_time, peak_gigabytes, timed

# The networks that no choice in the method has seen come second.
ATTRIBUTED = (
    ["acm", "amazon-photo", "blogcatalog", "cora", "fb-reed", "osmfish-cortex", "webkb-wisconsin"],
    ["coauthor-cs", "cora-ml", "dblp"],
)
LAYERED = (
    ["acm-metapaths", "congress-twitter", "lazega", "mfeat-digits"],
    ["bbc-segments", "dblp-metapaths"],
)
SEEDS = range(3)


def matrix(path):
    if path.suffix == ".npy":
        return np.load(path).astype(float)
    return sparse.csr_array(sparse.load_npz(path)).astype(float)


def attributed(folder, name):
    path = find(folder, f"{name}.features.np?")
    A, truth = matrix(path.with_name(f"{name}.npz")), np.load(path.with_name(f"{name}.labels.npy"))
    return A, matrix(path), truth


def agreement(truth, labels, score=adjusted_mutual_info_score):
    return score(truth[truth >= 0], np.asarray(labels)[truth >= 0])


def ours(S, truth, is_k_given=False, score=adjusted_mutual_info_score):
    k = len(set(truth[truth >= 0])) if is_k_given else None
    return np.mean([agreement(truth, sc.spectral_communities(S, k, seed=s), score) for s in SEEDS])


def as_igraph(A):
    edges = sparse.triu(A, 1).tocoo()
    graph = igraph.Graph(A.shape[0], np.column_stack([edges.row, edges.col]))
    graph.es["weight"] = edges.data
    return graph


def leiden(A, seed=0):
    random.seed(seed)
    return as_igraph(A).community_leiden("modularity", "weight", n_iterations=2).membership


def leiden_score(A, truth):
    return np.mean([agreement(truth, leiden(A, seed)) for seed in SEEDS])


def with_neighbours(A, X):
    """The edges, and the reduced features' 15 cosine neighbours, in equal totals."""
    from sklearn import decomposition, feature_extraction, neighbors, preprocessing

    if sparse.issparse(X):
        X = feature_extraction.text.TfidfTransformer().fit_transform(X)
    else:
        X = preprocessing.scale(X)
    if X.shape[1] > 64:
        X = decomposition.TruncatedSVD(64, random_state=0).fit_transform(X)
    # Between rows of length 1 the Euclidean search finds the same, and is quicker.
    near = neighbors.kneighbors_graph(preprocessing.normalize(X).astype(np.float32), 15, n_jobs=-1)
    return A / A.sum() + sparse.csr_array(near + near.T) / (2 * near.sum())


def print_scores(titles, groups, scores):
    header("Network", *titles)
    everything = []
    for names, title in zip(
        groups, ["**Mean, used in design**", "**Mean, set aside**"], strict=True
    ):
        for name in names:
            everything.append(scores(name))
            row(name, *everything[-1].round(3))
        row(title, *np.mean(everything[-len(names) :], axis=0).round(3))
    row("**Mean of all**", *np.mean(everything, axis=0).round(3))


def features(options):
    def scores(name):
        A, X, truth = attributed(options.data, name)
        shuffled = X[np.random.default_rng(0).permutation(len(truth))]
        S, peers = sc.fuse(A, features=X), (A, with_neighbours(A, X))
        return np.array([
            *(leiden_score(graph, truth) for graph in peers),
            ours(S, truth),
            ours(S, truth, True),
            ours(S, truth, True, normalized_mutual_info_score),
            S.shares[1],
            ours(A, truth) - ours(sc.fuse(A, features=shuffled), truth),
        ])  # fmt: skip

    titles = "Leiden", "Leiden with neighbours", "`fuse`", "k given", "NMI, k given"
    print_scores([*titles, "Features' share", "Cost of shuffled features"], ATTRIBUTED, scores)


def feature_times(options):
    header("Network", "Seconds", "scikit-learn and Leiden", "Ratio")
    for name in "blogcatalog", "amazon-photo", "coauthor-cs":
        A, X, _ = attributed(options.data, name)
        own = best_time(lambda A=A, X=X: sc.spectral_communities(sc.fuse(A, features=X)))[0]
        peer = best_time(lambda A=A, X=X: leiden(with_neighbours(A, X)))[0]
        row(name, own, peer, own / peer)


def rewired(A, rng):
    """A random layer with the degrees of `A`."""
    edges = sparse.triu(A, 1).tocoo()
    ends = rng.permutation(np.append(edges.row, edges.col)).reshape(2, -1)
    arcs = sparse.csr_array((edges.data, tuple(ends)), A.shape)
    return arcs + arcs.T


def multiplex(graphs):
    """One seed only, as it is slow."""
    import leidenalg

    kind, graphs = leidenalg.ModularityVertexPartition, list(map(as_igraph, graphs))
    return leidenalg.find_partition_multiplex(graphs, kind, weights="weight", seed=0)[0]


def layers(options):
    def scores(name):
        labels = find(options.data, f"{name}.labels.npy")
        graphs = [matrix(path) for path in sorted(labels.parent.glob(f"{name}.layer*.npz"))]
        truth, S = np.load(labels), sc.fuse(*graphs)
        noisy = sc.fuse(*graphs, rewired(graphs[0], np.random.default_rng(0)))
        return np.array([
            leiden_score(sum(graphs), truth),
            agreement(truth, multiplex(graphs)),
            ours(S, truth),
            ours(S, truth, True),
            ours(S, truth) - ours(noisy, truth),
        ])  # fmt: skip

    titles = "Leiden on the sum", "leidenalg's multiplex", "`fuse`", "k given"
    print_scores([*titles, "Cost of a random layer"], LAYERED, scores)


def planted_edges(nodes, groups, degree, mixing, rng):
    """Each edge stays in its group, or with the chance `mixing` goes anywhere."""
    order, sizes = nodes[groups[nodes].argsort()], np.bincount(groups[nodes])
    sources = rng.choice(nodes, degree * len(nodes) // 2)
    own = groups[sources]
    inside = order[(sizes.cumsum() - sizes)[own] + rng.integers(sizes[own])]
    return sources, np.where(rng.random(len(own)) < mixing, rng.choice(nodes, len(own)), inside)


def drifting(seed, size=800, times=24):
    """Eight groups: two merge, then one splits. At each step 2% of nodes move and 5% are away."""
    rng, groups, tables, truth = np.random.default_rng(seed), np.arange(size) % 8, [], {}
    for time in range(times):
        groups = np.where(rng.random(size) < 0.02, rng.choice(groups, size), groups)
        if time == times // 3:
            groups[groups == 1] = 0
        if time == 2 * times // 3:
            groups[(groups == 2) & (rng.random(size) < 0.5)] = 1
        ends = planted_edges(np.flatnonzero(rng.random(size) > 0.05), groups, 5, 0.3, rng)
        tables.append(pd.DataFrame({"time": time, "source": ends[0], "target": ends[1]}))
        truth[time] = pd.Series(groups)
    return pd.concat(tables, ignore_index=True).query("source != target"), truth


def school(folder):
    path, names = (
        find(folder, "high-school-contacts.txt.gz"),
        ["time", "source", "target", "a", "b"],
    )
    table = pd.read_csv(path, sep=" ", names=names)
    classes = pd.Series(np.append(table.a, table.b), np.append(table.source, table.target))
    classes = classes.groupby(level=0).first()
    table["time"] //= 3600
    return table[names[:3]], dict.fromkeys(table["time"].unique(), classes)


def temporal_leiden(table):
    import leidenalg

    graphs = {}
    for time, rows in table.groupby("time"):
        nodes, ends = np.unique(rows[["source", "target"]], return_inverse=True)
        graph = igraph.Graph(len(nodes), ends.reshape(-1, 2), vertex_attrs={"id": nodes.tolist()})
        graph.es["weight"] = 1.0
        graphs[time] = graph.simplify(combine_edges="sum")
        graph.es["weight"] = np.array(graph.es["weight"]) / np.mean(graph.es["weight"])
    kind = leidenalg.ModularityVertexPartition
    found = leidenalg.find_partition_temporal(list(graphs.values()), kind, seed=0)[0]
    return [
        pd.Series(own, graph.vs["id"]) for own, graph in zip(found, graphs.values(), strict=True)
    ]


def tracking(options):
    def score(truth, partitions):
        pairs = zip(sorted(truth), partitions, strict=True)
        return np.mean([adjusted_mutual_info_score(truth[t][p.index], p) for t, p in pairs])

    table, truth = school(options.data)
    late = table[table["time"] // 24 >= table["time"].max() // 24 - 1]
    cases = {
        "School, 41 hours": (table, truth),
        "Its last two days, set aside": (
            late,
            {time: truth[time] for time in late["time"].unique()},
        ),
    } | {f"Drifting groups, seed {seed}": drifting(seed) for seed in (100, 101, 102)}
    header("Network", "Each alone", "leidenalg", "Ours", "Memory", "Events", "Relative time")
    for name, (table, truth) in cases.items():
        alone = sc.track_communities(table, memory=0).partitions
        seconds, tracks = best_time(partial(sc.track_communities, table))
        peer_seconds, peer = timed(partial(temporal_leiden, table))
        events = [f"{event.event} at {event.time}" for event in tracks.events.itertuples()]
        scores = (score(truth, found) for found in (alone, peer, tracks.partitions))
        shown = ", ".join(events) if len(events) < 5 else len(events)
        row(name, *scores, tracks.memory, shown, seconds / peer_seconds)
    ax = sc.plot.flows(sc.track_communities(drifting(100, times=12)[0]))
    ax.figure.set_size_inches(8, 3.2)
    ax.figure.savefig(options.images / "flows.png", dpi=90)
    header("Snapshots", "Seconds")
    for times in 25, 100, 400:
        row(times, timed(partial(sc.track_communities, drifting(100, times=times)[0]))[0])


def growth(sizes):
    """Planted groups with 100 features. Memory is the whole process's peak, so sizes ascend."""
    sc.spectral_communities(sc.fuse(1 - np.eye(99), features=np.arange(99)))  # Compiles.
    header("Nodes", "`fuse`, s", "Communities, s", "Peak GB", "AMI")
    for size in sorted(sizes):
        rng, groups = np.random.default_rng(100), np.arange(size) % 50
        ends = planted_edges(np.arange(size), groups, 10, 0.6, rng)
        A = sparse.csr_array((np.ones(len(ends[0])), ends), (size, size))
        X = rng.standard_normal((size, 100))
        X += rng.normal(0, 0.4, (50, 100))[groups]
        fusing, S = timed(partial(sc.fuse, A + A.T, features=X))
        solving, labels = timed(partial(sc.spectral_communities, S))
        row(f"{size:,}", fusing, solving, peak_gigabytes(), agreement(groups, labels))


if __name__ == "__main__":
    growth(list(map(int, sys.argv[1:])) or [50_000, 200_000, 1_000_000])
