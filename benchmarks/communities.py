"""`spectral_communities` beside its peers: agreement with known groups, modularity and time."""

from functools import partial
from itertools import combinations, product

import numpy as np
from scipy import sparse
from sklearn.datasets import load_digits, make_moons

import nx_spectralcut as sc
from benchmarks import community_peers as peers
from benchmarks import data, generators
from benchmarks.community_peers import ami
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time

SEEDS = range(5)
LARGE_EDGES = 100_000
PEERS = {
    "leiden": "Leiden",
    "leiden_at_k": "Leiden at k",
    "infomap": "Infomap",
    "plm": "PLM",
    "planted_partition": "PPBlockState",
}


def is_held_out(position):
    """Every third labelled network was set aside before the method was designed."""
    return position % 3 == 2


def run(options):
    """Mean AMI over five seeds, beside the peers' recorded scores."""
    titles = [*PEERS.values(), "k chosen", "k given"]
    header("Network", "k", *titles, "Chosen k")
    groups = {"Held out": [], "Used in design": [], "All": []}
    for position, (known, A, truth) in enumerate(data.labelled_networks(options.data)):
        k = int(known["k"])
        answers = [[sc.spectral_communities(A, own, seed=s) for s in SEEDS] for own in (None, k)]
        scores = [float(known[peer] or "nan") for peer in PEERS]
        scores += [np.mean([ami(truth, labels) for labels in runs]) for runs in answers]
        name = known["graph"] + "*" * is_held_out(position)
        row(name, k, *(f"{score:.3f}" for score in scores), answers[0][0].max() + 1)
        for group in "All", "Held out" if is_held_out(position) else "Used in design":
            groups[group].append(scores)
    for group, scores in groups.items():
        table = np.array(scores)
        header(group, "Networks", "Its AMI", "k chosen", "k given", "Worst: chosen", "given")
        for title, theirs in zip(PEERS.values(), table.T, strict=False):
            finished = ~np.isnan(theirs)
            ours, theirs = table[finished, -2:], theirs[finished]
            cells = theirs.mean(), *ours.mean(axis=0), *(ours - theirs[:, None]).min(axis=0)
            row(title, len(theirs), *(f"{score:.3f}" for score in cells))


def stability(options):
    """Eight runs on each network, each with its own seed and order of the nodes."""
    header("Network", "Fewest", "Most", "AMI between runs")
    groups = {"Held out": [], "All": []}
    for position, (known, A, _) in enumerate(data.labelled_networks(options.data)):
        runs = []
        for seed in range(8):
            order = np.random.default_rng(seed).permutation(A.shape[0])
            runs.append(sc.spectral_communities(A[order][:, order], seed=seed)[order.argsort()])
        counts = [labels.max() + 1 for labels in runs]
        shared = np.mean(
            [
                sc.compare_partitions(*pair).adjusted_mutual_information
                for pair in combinations(runs, 2)
            ]
        )
        row(known["graph"] + "*" * is_held_out(position), min(counts), max(counts), f"{shared:.3f}")
        for group in ["All", "Held out"][: 1 + is_held_out(position)]:
            groups[group].append((max(counts) > 1.5 * min(counts), shared))
    header("Networks", "With k varying over 1.5 times", "AMI between runs")
    for group, found in groups.items():
        varies, shared = np.transpose(found)
        row(group, f"{varies.sum():.0f} of {len(varies)}", f"{shared.mean():.3f}")


def matrices(options):
    """Full matrices of 1,200 items at most, beside Leiden on each item's 15 heaviest edges."""
    header("Matrices", "Leiden on 15 neighbours", "k chosen", "k given")
    designed = "mnist-5k coil-20 acm cora amazon-photo dblp webkb-wisconsin blogcatalog"
    held_out = "pbmc68k-reduced cora-ml coauthor-cs fb-reed osmfish-cortex"
    for group, names in ("Held out", held_out), ("Used in design", designed):
        scores = []
        for name, seed in product(names.split(), range(2)):
            S, truth = data.full_matrix(options.data, name, 1200, np.random.default_rng(seed))
            others = S - np.diag(S.diagonal())
            nearest = np.where(others >= np.sort(others)[:, [-15]], others, 0).clip(min=0)
            theirs = peers.leiden(peers.as_igraph(sparse.csr_array(np.maximum(nearest, nearest.T))))
            ours = (sc.spectral_communities(S, k) for k in (None, len(set(truth) - {-1})))
            scores.append([ami(truth, labels) for labels in (theirs, *ours)])
        row(group, *(f"{score:.3f}" for score in np.mean(scores, axis=0)))


def times(options):
    """On every real graph of over 100,000 edges. Building the peers' graphs is not counted."""
    graphs = {name: (A, 8) for name, A in data.real_graphs(options.data, LARGE_EDGES)}
    for known, A, _ in data.labelled_networks(options.data):
        if A.nnz / 2 > LARGE_EDGES:
            graphs[known["graph"]] = A, int(known["k"])
    titles = "k chosen / Leiden", "k given / Leiden", "fast / the faster peer", "Its modularity"
    header("Graph", "Leiden, s", "PLM, s", *titles)
    table = []
    for name, (A, k) in graphs.items():
        graph = peers.as_igraph(A)
        leiden, theirs = best_time(partial(peers.leiden, graph, iterations=2))
        plm = best_time(partial(peers.plm, peers.as_networkit(A)))[0]
        ours = [best_time(partial(sc.spectral_communities, A, own))[0] for own in (None, k)]
        fast, labels = best_time(partial(sc.spectral_communities, A, effort="fast"))
        share = peers.modularity(graph, labels) / peers.modularity(graph, theirs)
        table.append([ours[0] / leiden, ours[1] / leiden, fast / min(leiden, plm), share])
        row(name, leiden, plm, *table[-1])
    row("**Mean**", "", "", *map(geometric_mean, np.transpose(table)))


def conventions(options):
    """Whole graphs, with all their components. Any broken convention is an error."""
    ks = 2, 3, 8, 32, None
    header("Graph", *(f"k = {k}: smallest, largest, modularity" for k in ks))
    for path in sorted((options.data / "graphs").glob("*.npz")):
        A, cells = data.whole_graph(options.data, path.stem), []
        components = sparse.csgraph.connected_components(A)[1]
        for k in ks:
            labels = sc.spectral_communities(A, k)
            table = sc.describe_partition(A, labels).communities
            assert k in (None, len(table)), (path.stem, k)
            # Only whole components may be left over, and they all join one community.
            assert (table["pieces"] > 1).sum() <= bool(k and components.any()), (path.stem, k)
            assert table["pieces"].sum() == len(set(zip(labels, components, strict=True)))
            # The leaves of a small graph must stand alone if there are to be 32 connected parts.
            assert k is None or table["size"].min() > 1 or len(labels) < 4 * k, (path.stem, k)
            modularity = peers.modularity(peers.as_igraph(A), labels)
            cells.append(f"{table['size'].min():,}, {table['size'].max():,}, {modularity:.2f}")
        row(path.stem, *cells)


def generated(_):
    _generated()
    _random()


def _families():
    """Each takes a generator, and gives a graph and its labels."""
    planted = generators.planted

    def weighted(rng, mixing, draw):
        A, truth = planted([250] * 6, 14, mixing, rng)
        return generators.with_weights(A, lambda u, v: draw(truth[u] == truth[v])), truth

    def neighbours(points, truth):
        return generators.nearest_neighbours(points, 10), truth

    for mixing in 0.1, 0.3, 0.4, 0.5, 0.6, 0.7:
        yield (
            f"LFR, mixing {mixing}",
            lambda rng, m=mixing: generators.lfr(3000, m, int(rng.integers(1000))),
        )
    for mixing in 0.1, 0.3, 0.45, 0.55, 0.65:
        yield (
            f"Sparse blocks, mixing {mixing}",
            lambda rng, m=mixing: planted([900, 1200, 1500], 5, m, rng),
        )
    for mixing in 0.2, 0.5:
        yield (
            f"Bipartite, mixing {mixing}",
            lambda rng, m=mixing: planted([400] * 6, 10, m, rng, bipartite=True),
        )
    yield (
        "Weights that tell",
        lambda rng: weighted(rng, 0.6, lambda same: 1.0 + rng.poisson(1 + 3 * same)),
    )
    yield (
        "Weights that mislead",
        lambda rng: weighted(rng, 0.3, lambda same: rng.lognormal(0, 1.5, len(same))),
    )
    yield "Neighbours: blobs", lambda rng: neighbours(*generators.blobs(3000, 7, 8, 0.8, rng))
    yield (
        "Neighbours: moons",
        lambda rng: neighbours(*make_moons(1500, noise=0.1, random_state=rng.integers(1000))),
    )
    yield "Neighbours: digits", lambda _: neighbours(*load_digits(return_X_y=True))


def _generated():
    header("Family", "Leiden", "k given", "k chosen", "k right")
    for name, make in _families():
        scores, right = [], 0
        for seed in SEEDS:
            whole, truth = make(np.random.default_rng(100 + seed))
            A, nodes = generators.largest_component(whole)
            k, chosen = len(np.unique(truth[nodes])), sc.spectral_communities(A, seed=seed)
            answers = (
                peers.leiden(peers.as_igraph(A), seed),
                sc.spectral_communities(A, k, seed=seed),
                chosen,
            )
            scores.append([ami(truth[nodes], labels) for labels in answers])
            right += chosen.max() + 1 == k
        row(name, *(f"{score:.3f}" for score in np.mean(scores, axis=0)), f"{right}/{len(SEEDS)}")


def _random():
    header("No structure", "One community")
    rng = np.random.default_rng(0)
    shapes = [(count, degree) for count in (100, 1000, 5000) for degree in (3, 6, 20)] * 5
    for name, skew in ("Even degrees", None), ("Power-law degrees", 2.5):
        graphs = (generators.planted([count], degree, 1, rng, skew)[0] for count, degree in shapes)
        whole = (generators.largest_component(A)[0] for A in graphs)
        row(name, f"{sum(not sc.spectral_communities(A).any() for A in whole)}/{len(shapes)}")
