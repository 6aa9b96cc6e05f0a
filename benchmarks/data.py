"""The graphs that the benchmarks run on."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from benchmarks import generators

KS = (2, 8, 32)
RECORDED = Path(__file__).parent / "recorded"


def find(folder, file):
    for path in sorted(folder.rglob(file)):
        return path
    raise SystemExit(f"there is no {file} under {folder}")


def whole_graph(folder, name):
    return sparse.csr_array(sparse.load_npz(find(folder, f"{name}.npz"))).astype(float)


def labels(folder, name):
    """Known groups, with -1 for unknown, and a column for each level if there are several."""
    return np.load(find(folder, f"{name}.labels.npy"))


def recorded(table):
    with (RECORDED / f"{table}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def best_peers():
    """The lowest recorded MNCut for each graph and k."""
    return {(row["graph"], int(row["k"])): float(row["best_peer"]) for row in recorded("cuts")}


def real_graphs(folder, least_edges=0, most_edges=np.inf):
    """The largest component of each graph that has recorded cuts."""
    for name in dict.fromkeys(name for name, _ in best_peers()):
        A = generators.largest_component(whole_graph(folder, name))[0]
        if least_edges < A.nnz / 2 <= most_edges:
            yield name, A


def labelled_networks(folder):
    """The recorded scores, the largest component and its labels, for each labelled network."""
    for scores in recorded("communities"):
        A, nodes = generators.largest_component(whole_graph(folder, scores["graph"]))
        yield scores, A, labels(folder, scores["graph"])[nodes]


def full_matrix(folder, name, most, rng):
    """The correlations of some points, or the cosines of some features; and their labels."""
    from sklearn.feature_extraction.text import TfidfTransformer

    path = min(p for kind in ("points", "features") for p in folder.rglob(f"{name}.{kind}.np?"))
    truth = np.load(path.with_name(f"{name}.labels.npy"))
    rows = rng.permutation(len(truth))[:most]
    if path.suffix == ".npy":
        return np.corrcoef(np.load(path)[rows]), truth[rows]
    words = TfidfTransformer().fit_transform(sparse.load_npz(path).astype(float))[rows]
    return (words @ words.T).toarray(), truth[rows]


def overlapping(folder, name):
    """A graph, and the nodes of each of its known groups."""
    cover = sparse.csr_array(sparse.load_npz(find(folder, f"{name}.cover.npz")).T)
    return whole_graph(folder, name), np.split(cover.indices, cover.indptr[1:-1])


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
