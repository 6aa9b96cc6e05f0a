"""The graphs that the benchmarks run on."""

import csv
from functools import cache

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from benchmarks import generators

KS = (2, 8, 32)


def whole_graph(folder, name):
    return sparse.csr_array(sparse.load_npz(folder / f"{name}.npz")).astype(float)


def best_peers(folder):
    """The lowest recorded MNCut for each graph and k."""
    with (folder / "peer-cuts.csv").open(newline="") as file:
        return {
            (row["graph"], int(row["k"])): float(row["best_peer"]) for row in csv.DictReader(file)
        }


def real_graphs(folder, least_edges=0, most_edges=np.inf):
    """The largest component of each graph in peer-cuts.csv."""
    for name in dict.fromkeys(name for name, _ in best_peers(folder)):
        A = generators.largest_component(whole_graph(folder, name))[0]
        if least_edges < A.nnz / 2 <= most_edges:
            yield name, A


@cache
def generated_graphs():
    """Kinds of graph that the real ones do not cover."""
    rng = np.random.default_rng(2)
    points = generators.blobs(1500, 10, 3, 0.3, rng)[0]
    mesh = generators.geometric(30_000, 10, rng)
    graphs = {
        "LFR": generators.lfr(10_000, 0.3, 2)[0],
        "nearest neighbours": generators.nearest_neighbours(
            generators.blobs(20_000, 12, 6, 1, rng)[0], 10
        ),
        "3D grid": generators.grid(30, 35, 40),
        "tree": generators.tree(120_000, rng),
        "dense kernel": sparse.csr_array(squareform(np.exp(-pdist(points, "sqeuclidean")))),
        "heavy tails": generators.with_weights(mesh, lambda u, _: 1 + rng.pareto(1.0, len(u))),
    }
    return [(name, generators.largest_component(A)[0]) for name, A in graphs.items()]
