"""The hierarchy, memberships, warm starts, and signed and bipartite networks, beside peers."""

from functools import partial

import numpy as np
from scipy import sparse

import nx_spectralcut as sc
from benchmarks import community_peers as peers
from benchmarks import data, generators
from benchmarks.communities import LARGE_EDGES, is_held_out
from benchmarks.community_peers import ami
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time

SEEDS = range(3)


def hierarchy(options):
    """The best level in hindsight, beside the best of Leiden's 28 resolutions."""
    groups, times = {"Held out": [], "Used in design": [], "All": []}, []
    for position, (known, A, truth) in enumerate(data.labelled_networks(options.data)):
        found = [sc.community_hierarchy(A, seed=seed).levels for seed in SEEDS]
        best = np.mean([max(ami(truth, labels) for labels in levels) for levels in found])
        for group in "All", "Held out" if is_held_out(position) else "Used in design":
            groups[group].append((best, float(known["leiden_best"])))
        if A.nnz / 2 > LARGE_EDGES:
            leiden = best_time(partial(peers.leiden, peers.as_igraph(A), iterations=2))[0]
            times.append(best_time(partial(sc.community_hierarchy, A))[0] / leiden)
    header("Networks", "Best level", "Leiden's best", "Worst difference")
    for group, scores in groups.items():
        ours, theirs = np.transpose(scores)
        row(group, *(f"{x:.3f}" for x in (ours.mean(), theirs.mean(), (ours - theirs).min())))
    print(f"\nTime / one run of Leiden: {geometric_mean(times):.2f}, at worst {max(times):.2f}")
    header("Network", "Known groups", "Best level: AMI", "Its communities", "Leiden's best")
    for name in "primary-school-grades", "world-airports-countries", "astral-scop":
        A, nodes = generators.largest_component(data.whole_graph(options.data, name))
        levels, theirs = sc.community_hierarchy(A).levels, peers.at_every_resolution(A)
        for truth in data.labels(options.data, name)[nodes].T:
            best, score = max(levels, key=partial(ami, truth)), partial(ami, truth)
            row(name, len(set(truth) - {-1}), score(best), best.max() + 1, max(map(score, theirs)))


def memberships(options):
    header("Graph", "Share right", "Mean confidence", "Calibration error", "Time / Leiden")
    rng = np.random.default_rng(7)
    graphs = {
        "Sparse blocks, mixing 0.3": generators.planted([900, 1200, 1500], 5, 0.3, rng),
        "Sparse blocks, mixing 0.5": generators.planted([900, 1200, 1500], 5, 0.5, rng),
        "LFR, mixing 0.5": generators.lfr(3000, 0.5, 7),
        "20 blocks of 5,000, mixing 0.5": generators.planted([5000] * 20, 10, 0.5, rng),
    }
    for name, (whole, truth) in graphs.items():
        A, nodes = generators.largest_component(whole)
        labels = sc.spectral_communities(A, len(set(truth[nodes])))
        seconds, found = best_time(partial(sc.community_memberships, A, labels))
        leiden = best_time(partial(peers.leiden, peers.as_igraph(A), iterations=2))[0]
        row(name, *_calibration(found.probabilities, labels, truth[nodes]), seconds / leiden)
    header("Network", "Cover: F1", "Partition: F1", "LFM: F1", "Time / LFM")
    for name in "fb-ego-0", "fb-ego-1912", "com-amazon-1000":
        A, groups = data.overlapping(options.data, name)
        seconds, cover = best_time(partial(_cover, A))
        labels = sc.spectral_communities(A)
        parts = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
        their_seconds, theirs = best_time(partial(_lfm, peers.as_networkit(A)))
        row(name, *(_f1(sets, groups) for sets in (cover, parts, theirs)), seconds / their_seconds)


def _calibration(probabilities, labels, truth):
    """Accuracy, confidence, and the mean gap between the two over ten bins of confidence."""
    meaning = sparse.coo_array((np.ones(len(labels)), (labels, truth))).toarray().argmax(axis=1)
    is_right = meaning[probabilities.argmax(axis=1)] == truth
    confidence = probabilities.max(axis=1).toarray().ravel()
    gaps = np.bincount((10 * confidence).astype(int).clip(max=9), confidence - is_right)
    return float(is_right.mean()), float(confidence.mean()), float(abs(gaps).sum() / len(truth))


def _cover(A):
    return sc.community_memberships(A, sc.spectral_communities(A)).cover()


def _lfm(graph):
    import networkit

    found = networkit.community.LFM(graph, networkit.scd.LFMLocal(graph)).run().getCover()
    return [found.getMembers(number) for number in found.getSubsetIds()]


def _f1(found, groups):
    """Each set's best match on the other side, averaged over both sides."""
    found, groups = ([set(each) for each in sets if len(each) > 2] for sets in (found, groups))
    scores = np.array([[2 * len(a & b) / (len(a) + len(b)) for b in groups] for a in found])
    return float(scores.max(axis=0).mean() + scores.max(axis=1).mean()) / 2


def warm_starts(options):
    """After 1% of the edges are moved to random ends."""
    groups, rng = {"Held out": [], "Used in design": []}, np.random.default_rng(0)
    for position, (_, A, _) in enumerate(data.labelled_networks(options.data)):
        edges, before = sparse.triu(A).tocoo(), sc.spectral_communities(A)
        moved = rng.choice(edges.nnz, max(edges.nnz // 100, 1), replace=False)
        edges.row[moved], edges.col[moved] = rng.integers(A.shape[0], size=(2, len(moved)))
        changed = sparse.csr_array(edges + edges.T)
        warm, after = best_time(partial(sc.spectral_communities, changed, initial=before))
        fresh, anew = best_time(partial(sc.spectral_communities, changed))
        found = _kept(before, after), _kept(before, anew), warm / fresh
        groups["Held out" if is_held_out(position) else "Used in design"].append(found)
    header("Networks", "Nodes kept", "Worst", "Kept by a fresh run", "Time / a fresh run", "Worst")
    for group, found in groups.items():
        kept, anew, times = np.transpose(found)
        row(group, kept.mean(), kept.min(), anew.mean(), geometric_mean(times), times.max())
    days = [data.whole_graph(options.data, f"primary-school-days.layer{day}") for day in (0, 1)]
    classes, first = (
        data.labels(options.data, "primary-school-days"),
        sc.spectral_communities(days[0]),
    )
    both = (days[0].sum(axis=1) > 0) & (days[1].sum(axis=1) > 0)
    header("The school's second day", "Children kept", "AMI with the classes")
    for title, initial in ("From the first day", first), ("Fresh", None):
        second = sc.spectral_communities(days[1], initial=initial)
        row(title, _kept(first[both], second[both]), ami(classes[both], second[both]))


def _kept(before, after):
    matching = sc.compare_partitions(before, after).matching
    return float(
        np.mean([matching.get(new) == old for old, new in zip(before, after, strict=True)])
    )


def signs_and_sides(options):
    header("Network", "Ours", "Leiden, positive edges", "leidenalg, two layers", "Time / Leiden")
    for name in "sampson", "sp500", "bitcoin-otc":
        A = data.whole_graph(options.data, name)
        A = sparse.csr_array(A + A.T)
        friends, enemies = (peers.as_igraph(_positive(sign * A)) for sign in (1, -1))
        answers = [
            [sc.spectral_communities(A, seed=seed) for seed in SEEDS],
            [peers.leiden(friends, seed) for seed in SEEDS],
            [_two_layers(friends, enemies, seed) for seed in SEEDS],
        ]
        if name == "bitcoin-otc":  # It has no known groups.
            name, score = (
                f"{name}: signed modularity",
                partial(_signed_modularity, friends, enemies),
            )
        else:
            score = partial(ami, data.labels(options.data, name))
        ours = best_time(partial(sc.spectral_communities, A))[0]
        theirs = best_time(partial(peers.leiden, friends, iterations=2))[0]
        row(name, *(np.mean(list(map(score, runs))) for runs in answers), ours / theirs)
    _sides(options)


def _positive(A):
    A = A.maximum(0)
    A.eliminate_zeros()
    return A


def _signed_modularity(friends, enemies, labels):
    totals = [sum(graph.strength(weights=peers.weights_of(graph))) for graph in (friends, enemies)]
    scores = [peers.modularity(graph, labels) for graph in (friends, enemies)]
    return (totals[0] * scores[0] - totals[1] * scores[1]) / sum(totals)


def _two_layers(friends, enemies, seed):
    import leidenalg

    layers = [
        leidenalg.ModularityVertexPartition(graph, weights=peers.weights_of(graph))
        for graph in (friends, enemies)
    ]
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(seed)
    optimiser.optimise_partition_multiplex(layers, layer_weights=[1, -1])
    return layers[0].membership


def _sides(options):
    from sklearn.cluster import SpectralCoclustering
    from sknetwork.clustering import Louvain

    titles = "k chosen", "k given", "scikit-network's Louvain", "SpectralCoclustering"
    header("Network: AMI, seconds", *titles)
    for name in "classic3", "baseball-hockey":
        sides = np.load(data.find(options.data, f"{name}.side.npy")).astype(bool)
        B = sparse.csr_matrix(data.whole_graph(options.data, name)[~sides][:, sides])
        truth = data.labels(options.data, name)[np.argsort(sides, kind="stable")]
        k = len(set(truth) - {-1})

        def ours(k, B=B):
            return sc.spectral_communities(sc.SpectralGraph.from_biadjacency(B), k)

        def louvain(B=B):
            found = Louvain().fit(B)
            return np.append(found.labels_row_, found.labels_col_)

        def coclustering(B=B, k=k):
            found = SpectralCoclustering(k, random_state=0).fit(B)
            return np.append(found.row_labels_, found.column_labels_)

        runs = map(best_time, (partial(ours, None), partial(ours, k), louvain, coclustering))
        row(name, *(f"{ami(truth, labels):.3f}, {seconds:.2f}" for seconds, labels in runs))
