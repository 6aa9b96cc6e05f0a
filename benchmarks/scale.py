"""Time and memory as graphs and k grow. Each call runs in a process of its own."""

import multiprocessing
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

import nx_spectralcut as sc
from benchmarks import generators
from benchmarks.tables import header, row
from benchmarks.timing import peak_gigabytes, timed

DEGREE, BLOCKS = 20, 16
FAMILIES = {
    "planted": lambda count, rng: generators.planted([count // BLOCKS] * BLOCKS, DEGREE, 0.2, rng)[
        0
    ],
    "geometric": lambda count, rng: generators.geometric(count, DEGREE, rng),
}
CALLS = {
    "fast": lambda A, _: sc.multiway_ncut(A, BLOCKS, effort="fast"),
    "multiway_ncut": lambda A, _: sc.multiway_ncut(A, BLOCKS),
    "mncut": sc.mncut,
    "gap": sc.gap,
    "spectral_rounding": lambda A, _: sc.spectral_rounding(A, BLOCKS),
    "spectral_communities": lambda A, _: sc.spectral_communities(A),
    "fast-communities": lambda A, _: sc.spectral_communities(A, effort="fast"),
    "k = 128": lambda A, _: sc.multiway_ncut(A, 128),
    "k = 1,024": lambda A, _: sc.multiway_ncut(A, 1024),
}
# Calls that are left out on graphs of more edges.
_MOST_EDGES = {"gap": 10**7, "k = 128": 10**7, "k = 1,024": 10**7}


def run(options):
    print("\nEach cell is seconds, and the process's peak memory with the matrix included.")
    header("Graph", "Edges", *options.calls)
    for edges in options.edges:
        for family in options.families:
            with tempfile.TemporaryDirectory() as folder:
                _alone(_generate, family, edges, Path(folder))
                cells = (
                    _alone(_measure, name, Path(folder))
                    if edges <= _MOST_EDGES.get(name, edges)
                    else ""
                    for name in options.calls
                )
                row(family, f"{edges:,}", *cells)


def _alone(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


def _generate(family, edges, folder):
    A = FAMILIES[family](2 * edges // DEGREE, np.random.default_rng(0))
    sparse.save_npz(folder / "graph.npz", A, compressed=False)


def _measure(name, folder):
    A, saved = sparse.load_npz(folder / "graph.npz"), folder / "labels.npy"
    labels = np.load(saved) if saved.exists() else None
    seconds, result = timed(lambda: CALLS[name](A, labels))
    if labels is None:
        np.save(saved, result)
    cell = f"{seconds:.3g} s, {peak_gigabytes():.1f} GB"
    print(f"{name}: {cell}", file=sys.stderr)
    return cell
