"""Adjusted mutual information with known communities, beside Leiden, Louvain and scikit-learn."""

from functools import partial

import networkx as nx
import numpy as np
from sklearn.cluster import spectral_clustering
from sklearn.datasets import load_digits, make_moons
from sklearn.metrics import adjusted_mutual_info_score as ami

import nx_spectralcut as sc
from benchmarks import data, generators, peers
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time, timed, timed_within

SEEDS = range(5)
TIMED_EDGES = 50_000


def run(options):
    _real(options)
    _generated()
    _random()


def _real(options):
    titles = (
        "Leiden",
        "Louvain",
        "scikit-learn",
        "k given",
        "k chosen",
        "Whole, k given",
        "Whole, k chosen",
    )
    header("Network", "k", *titles, "Chosen k")
    scores, times = [], []
    for path in sorted(options.data.glob("*.labels.npy")):
        name = path.name.removesuffix(".labels.npy")
        whole = data.whole_graph(options.data, name)
        A, nodes = generators.largest_component(whole)
        truth, G = np.load(path)[nodes], nx.from_scipy_sparse_array(A)
        k = len(np.unique(truth))
        louvain_seconds, louvain = timed(partial(nx.community.louvain_communities, G, seed=0))
        louvain = {node: label for label, part in enumerate(louvain) for node in part}
        options_sk = {
            "n_clusters": k,
            "eigen_solver": "amg" if len(G) > 5000 else "arpack",
            "assign_labels": "cluster_qr",
        }
        _, learned = timed_within(
            options.timeout, partial(spectral_clustering, A, random_state=0, **options_sk)
        )
        chosen = [sc.spectral_communities(A, seed=seed) for seed in SEEDS]
        answers = [
            [peers.leiden(A, seed) for seed in SEEDS],
            [[louvain[node] for node in G]],
            [] if learned is None else [learned],
            [sc.spectral_communities(A, k, seed=seed) for seed in SEEDS],
            chosen,
            *(
                [sc.spectral_communities(whole, given, seed=seed)[nodes] for seed in SEEDS]
                for given in (k, None)
            ),
        ]
        scores.append([np.mean([ami(truth, labels) for labels in runs]) for runs in answers])
        row(name, k, *(f"{score:.3f}" for score in scores[-1]), chosen[0].max() + 1)
        if A.nnz / 2 > TIMED_EDGES:
            times.append(
                [
                    best_time(partial(sc.spectral_communities, G, given))[0] / louvain_seconds
                    for given in (k, None)
                ]
            )
    row("**Mean**", "", *(f"{score:.3f}" for score in np.mean(scores, axis=0)), "")
    header("Time / louvain_communities", "Mean", "Worst")
    for title, found in zip(("k given", "k chosen"), np.transpose(times), strict=True):
        row(title, geometric_mean(found), float(found.max()))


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
            answers = peers.leiden(A, seed), sc.spectral_communities(A, k, seed=seed), chosen
            scores.append([ami(truth[nodes], labels) for labels in answers])
            right += chosen.max() + 1 == k
        row(name, *(f"{score:.3f}" for score in np.mean(scores, axis=0)), f"{right}/{len(SEEDS)}")


def _random():
    header("No structure", "One community")
    rng = np.random.default_rng(0)
    shapes = [(count, degree) for count in (100, 1000, 5000) for degree in (3, 6, 20)] * 5
    for name, skew in ("Even degrees", None), ("Power-law degrees", 2.5):
        graphs = (generators.planted([count], degree, 1, rng, skew)[0] for count, degree in shapes)
        row(name, f"{sum(not sc.spectral_communities(A).any() for A in graphs)}/{len(shapes)}")
