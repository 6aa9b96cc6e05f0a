"""Balanced partitioning beside METIS, with uneven node weights and shares, at 3% of imbalance."""

from functools import partial

import numpy as np
import pymetis
from scipy import sparse

import nx_spectralcut as sc
from benchmarks import data, generators, unseen
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time

KS, IMBALANCE = (2, 8, 32), 0.03
# No choice in the balancing has seen these, or the generated ones.
REAL = "com-dblp", "road-FLA", "ca-AstroPh-lcc", "cora-large", "as-22july06"


def run(options):
    header("Graph", "k", "Edge cut / METIS's", "Time / METIS", "Our stray pieces", "METIS's")
    wholes = ((name, data.whole_graph(options.data, name)) for name in REAL)
    real = ((name, generators.largest_component(A)[0]) for name, A in wholes)
    kinds = {"Real": real, "Generated": unseen.generated_graphs()}
    found = {
        kind: [_compare(name, A, k) for name, A in graphs for k in KS]
        for kind, graphs in kinds.items()
    }
    titles = "Edge cut / METIS's", "Median", "Worst", "Time / METIS", "All connected", "METIS's"
    header("Graphs", "Rows", *titles)
    for kind, rows in found.items():
        cuts, times, *strays = zip(*rows, strict=True)
        connected = (counts.count(0) for counts in strays)
        summary = geometric_mean(cuts), float(np.median(cuts)), max(cuts), geometric_mean(times)
        row(kind, len(rows), *summary, *connected)


def _compare(name, A, k):
    A, rng = sparse.csr_array(A > 0, dtype=float), np.random.default_rng(k)
    weights = np.ceil(rng.lognormal(1, 1, A.shape[0])).astype(np.int64)
    shares = rng.uniform(1, 4, k)
    shares /= shares.sum()
    shares[-1] = 1 - sum(shares[:-1].tolist())  # pymetis wants a sum of exactly 1.
    limits = {"node_weight": weights, "shares": shares, "imbalance": IMBALANCE}
    seconds, ours = best_time(partial(sc.multiway_ncut, A, k, **limits))
    assert (np.bincount(ours, weights) <= (1 + IMBALANCE) * shares * weights.sum()).all()
    adjacency = pymetis.CSRAdjacency(A.indptr.astype(np.int64), A.indices.astype(np.int64))
    their_seconds, (_, theirs) = best_time(
        lambda: pymetis.part_graph(
            k, adjacency, vweights=weights, tpwgts=shares.tolist(), recursive=False
        )
    )
    (cut, strays), (their_cut, their_strays) = _judge(A, ours), _judge(A, np.array(theirs))
    cells = cut / their_cut, seconds / their_seconds, strays, their_strays
    row(name, k, *cells)
    return cells


def _judge(A, labels):
    """The edge cut, and by how many the parts' pieces outnumber them."""
    inner = A.tocoo()
    inner.data = inner.data * (labels[inner.row] == labels[inner.col])
    inner.eliminate_zeros()
    pieces = sparse.csgraph.connected_components(inner, directed=False)[0]
    return (A.nnz - inner.nnz) / 2, int(pieces - labels.max() - 1)
