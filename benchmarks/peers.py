"""Other tools for cuts, at their best settings."""

import multiprocessing
import tempfile
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import kaminpar
import numpy as np
import pyamg  # noqa: F401 (so that no timed call has to import it)
import pymetis
from sklearn.cluster._spectral import cluster_qr
from sklearn.manifold import spectral_embedding

from benchmarks.timing import best_time, fastest
from nx_spectralcut.runtime.threads import thread_count

SOLVERS = ("arpack", "lobpcg", "amg")
# An embedding has converged, for the purpose of a cut, if its eigenvalues are this close.
_CONVERGED = 1.05
# Both partitioners' default.
_SLACK = 0.03
_KAMINPAR_TRIES = 10
# Two sections need the same slow runs.
_scikit_learn_runs = {}


def metis(A, k, balance="volume"):
    """The seconds and labels of k-way METIS, at its 3% of slack. Preparing arrays is not counted.

    It balances the parts' volumes, which suits MNCut, or else their numbers of nodes.
    """
    weights, volumes = _whole_weights(A)
    adjacency = pymetis.CSRAdjacency(A.indptr.astype(np.int64), A.indices.astype(np.int64))
    options = {"vweights": volumes} if balance == "volume" else {}
    if weights.max() > 1:
        options["eweights"] = weights
    seconds, result = best_time(
        lambda: pymetis.part_graph(k, adjacency, recursive=False, **options)
    )
    return seconds, np.array(result[1])


def kaminpar_fast(A, k):
    """The seconds and labels of KaMinPar's fast preset, on every core. Loading is not counted.

    It crashes now and then, so it runs in a child process, and is then tried again.
    """
    weights, volumes = _whole_weights(A)
    # It reads files only. ParHIP's format has flags, counts, byte offsets, neighbours and weights.
    is_unweighted = weights.max() == 1
    offsets = 8 * (A.indptr.astype(np.int64) + len(A.indptr) + 3)
    sections = [[is_unweighted, A.shape[0], A.nnz], offsets, A.indices, volumes]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.parhip"
        np.concatenate(sections if is_unweighted else [*sections, weights]).tofile(path)
        for _ in range(_KAMINPAR_TRIES):
            child = ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
            with child, suppress(BrokenProcessPool):
                return child.submit(_time_kaminpar, str(path), k).result()
    raise RuntimeError(f"KaMinPar crashed {_KAMINPAR_TRIES} times")


def _time_kaminpar(path, k):
    graph = kaminpar.load_graph(path, kaminpar.GraphFileFormat.PARHIP)
    solver = kaminpar.KaMinPar(thread_count(), kaminpar.fast_context())
    solver.compute_partition(graph, k, _SLACK)  # Starts its threads and warms the child's memory.
    seconds, labels = best_time(lambda: solver.compute_partition(graph, k, _SLACK))
    return seconds, np.array(labels)


def _whole_weights(A):
    """The integer weights that partitioners need, for the edges and the nodes."""
    scale = 1 if (A.data % 1 == 0).all() else 100 / A.data.mean()
    weights = np.ceil(A.data * scale).astype(np.int64)
    return weights, np.add.reduceat(weights, A.indptr[:-1])


def scikit_learn(A, k, bound, timeout):
    """Each solver's run of `spectral_clustering` with cluster_qr, and the fastest that converged.

    Its two steps are called in turn, so that the embedding between them can be checked.
    """

    def cluster(solver):
        vectors = spectral_embedding(
            A, n_components=k, eigen_solver=solver, random_state=0, drop_first=False
        )
        return vectors, cluster_qr(vectors)

    def has_converged(result):
        vectors, degrees = result[0], A.sum(axis=1)
        masses = vectors.T @ (degrees[:, None] * vectors)
        return (
            k - np.trace(np.linalg.solve(masses, vectors.T @ (A @ vectors))) <= _CONVERGED * bound
        )

    order = SOLVERS if suits_factorisation(A, k, bound) else ("amg", "lobpcg", "arpack")
    if (key := (A.shape, A.nnz, k)) not in _scikit_learn_runs:
        calls = {solver: partial(cluster, solver) for solver in order}
        _scikit_learn_runs[key] = fastest(calls, has_converged, timeout)
    return _scikit_learn_runs[key]


def suits_factorisation(A, k, bound):
    """A guess, which only decides which solver is tried first."""
    return (
        A.shape[0] < 10_000
        or A.nnz < 3 * A.shape[0]
        or (A.nnz < 7 * A.shape[0] < 2e5 and bound < 0.003 * k)
    )
