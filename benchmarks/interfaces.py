"""Calls on NetworkX graphs beside NetworkX's own, and the time to start up."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial

import networkx as nx

import nx_spectralcut as sc
from benchmarks import data
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time, timed

_KARATE = "import networkx as nx; G = nx.karate_club_graph(); "
_LARGE = "import networkx as nx; G = nx.grid_2d_graph(50, 50); "
_SCIKIT_LEARN = (
    "from sklearn.cluster import spectral_clustering as f; f(nx.to_numpy_array(G), n_clusters=2)"
)


def run(options):
    ratios = defaultdict(list)
    for _, A in data.real_graphs(options.data, 10_000, 500_000):
        G = nx.from_scipy_sparse_array(A)
        louvain, parts = timed(partial(nx.community.louvain_communities, G, seed=0))
        pairs = {
            "SpectralGraph / to_scipy_sparse_array": (
                partial(sc.SpectralGraph, G),
                best_time(partial(nx.to_scipy_sparse_array, G))[0],
            ),
            "mncut / modularity": (
                partial(sc.mncut, G, parts),
                best_time(partial(nx.community.modularity, G, parts))[0],
            ),
            **{
                f"multiway_ncut, k = {k} / louvain_communities": (
                    partial(sc.multiway_ncut, G, k),
                    louvain,
                )
                for k in data.KS
            },
        }
        for title, (call, theirs) in pairs.items():
            ratios[title].append(best_time(call)[0] / theirs)
    header("From a NetworkX graph", "Time", "Worst")
    for title, found in ratios.items():
        row(title, geometric_mean(found), max(found))


def start_up(_):
    header("Karate club", "First run ever, s", "New process, s", "Warm call, ms")
    G = nx.karate_club_graph()
    for name in "multiway_ncut", "spectral_rounding", "spectral_communities":
        warm = min(timed(partial(getattr(sc, name), G, 2))[0] for _ in range(100))
        row(name, *_cold_and_cached(f"{_KARATE}nx.community.{name}(G, 2)"), 1000 * warm)
    row("scikit-learn", "", _cold_and_cached(_KARATE + _SCIKIT_LEARN)[1], "")
    header("A 2,500-node grid", "Compiling, s")
    for call in (
        "multiway_ncut(G, 5, method='meila-shi', min_size=450)",
        "spectral_rounding(G, 5)",
        "spectral_communities(G, min_size=150)",
        "certify_partition(G, nx.community.multiway_ncut(G, 12))",
    ):
        cold, cached = _cold_and_cached(f"{_LARGE}nx.community.{call}")
        row(call, cold - cached)


def _cold_and_cached(script):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        call = partial(subprocess.run, [sys.executable, "-c", script], env=environment, check=True)
        return timed(call)[0], min(timed(call)[0] for _ in range(3))
