"""Graphs of over 100,000 edges that were set aside before the cut solver's speed was worked on."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial import Delaunay

from benchmarks import data, generators

REAL = (
    "amazon-photo",
    "amazon-computers",
    "blogcatalog",
    "coauthor-physics",
    "github-developers",
    "classic3",
)


def real_graphs(folder):
    for name in REAL:
        yield name, generators.largest_component(data.whole_graph(folder, name))[0]


def generated_graphs():
    rng = np.random.default_rng(5)
    triangles = Delaunay(rng.random((100_000, 2))).simplices
    graphs = {
        "Delaunay": generators.from_edges(
            100_000, triangles.ravel(), np.roll(triangles, 1, 1).ravel()
        ),
        "2D grid": generators.grid(300, 400),
        "geometric": generators.geometric(60_000, 16, rng),
        "small world": nx.to_scipy_sparse_array(nx.watts_strogatz_graph(50_000, 6, 0.02, seed=5)),
        "clustered hubs": nx.to_scipy_sparse_array(
            nx.powerlaw_cluster_graph(30_000, 4, 0.5, seed=5)
        ),
        "planted": generators.planted([1000] * 32, 16, 0.2, rng)[0],
    }
    for name, A in graphs.items():
        yield name, generators.largest_component(sparse.csr_array(A, dtype=float))[0]
