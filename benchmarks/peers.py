"""Other tools, at their best settings."""

import random
from functools import partial

import igraph
import numpy as np
import pyamg  # noqa: F401 (so that no timed call has to import it)
import pymetis
from scipy import sparse
from sklearn.cluster._spectral import cluster_qr
from sklearn.manifold import spectral_embedding

from benchmarks.timing import best_time, fastest

SOLVERS = ("arpack", "lobpcg", "amg")
# An embedding has converged, for the purpose of a cut, if its eigenvalues are this close.
_CONVERGED = 1.05
# Two sections need the same slow runs.
_scikit_learn_runs = {}


def metis(A, k):
    """The seconds and labels of k-way METIS. Preparing its arrays is not counted."""
    weights = np.ceil(A.data * (1 if (A.data % 1 == 0).all() else 100 / A.data.mean())).astype(
        np.int64
    )
    adjacency = pymetis.CSRAdjacency(A.indptr.astype(np.int64), A.indices.astype(np.int64))
    options = {"vweights": np.add.reduceat(weights, A.indptr[:-1]), "recursive": False}
    if weights.max() > 1:
        options["eweights"] = weights
    seconds, result = best_time(lambda: pymetis.part_graph(k, adjacency, **options))
    return seconds, np.array(result[1])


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


def leiden(A, seed=0):
    upper = sparse.triu(A).tocoo()
    igraph.set_random_number_generator(random.Random(seed))
    graph = igraph.Graph(A.shape[0], np.column_stack([upper.row, upper.col]).tolist())
    found = graph.community_leiden("modularity", weights=upper.data.tolist(), n_iterations=10)
    return np.array(found.membership)
