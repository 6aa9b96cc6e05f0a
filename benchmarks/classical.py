"""The classical methods as published, beside scikit-learn's; and the cost of `select_k`."""

from collections import defaultdict
from functools import partial

import numpy as np
from sklearn.cluster import k_means
from sklearn.cluster._spectral import cluster_qr, discretize

import nx_spectralcut as sc
from benchmarks import data, peers
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time

COUNTERPARTS = {
    "meila-shi": lambda vectors: k_means(vectors, vectors.shape[1], random_state=0, n_init=10)[1],
    "yu-shi": partial(discretize, random_state=0),
    "qr": cluster_qr,
}
# scikit-learn's roundings take minutes on larger graphs.
_MOST_EDGES = 250_000


def run(options):
    cuts, times, sweeps = defaultdict(list), defaultdict(list), []
    for _, A in data.real_graphs(options.data, 10_000, _MOST_EDGES):
        for k in data.KS:
            runs, winner = peers.scikit_learn(A, k, sc.mncut_lower_bound(A, k), options.timeout)
            if winner is None:
                continue
            seconds, (vectors, _) = runs[winner]
            embedding_seconds = seconds - best_time(partial(cluster_qr, vectors))[0]
            for method, counterpart in COUNTERPARTS.items():
                ours, labels = best_time(
                    partial(sc.multiway_ncut, A, k, method=method, refine=False)
                )
                theirs, their_labels = best_time(partial(counterpart, vectors))
                times[method].append(ours / (embedding_seconds + theirs))
                if len(np.unique(their_labels)) == k:
                    cuts[method].append(sc.mncut(A, labels) / sc.mncut(A, their_labels))
        one = best_time(partial(sc.multiway_ncut, A, 30, method="meila-shi", refine=False))[0]
        sweeps.append(best_time(partial(sc.select_k, A, 30))[0] / one)
    header("Method", "Rows", "MNCut / scikit-learn's", "Time / scikit-learn's", "Worst time")
    for method, found in times.items():
        row(method, len(found), geometric_mean(cuts[method]), geometric_mean(found), max(found))
    header("Call", "Time / one partition at k = 30", "Worst")
    row("select_k, k = 2..30", geometric_mean(sweeps), max(sweeps))
