"""`mncut_lower_bound` beside SciPy's eigensolvers, at the loosest tolerance that is accurate."""

from functools import partial

import numpy as np
import pyamg
from scipy import sparse
from scipy.sparse import linalg

import nx_spectralcut as sc
from benchmarks import data, peers
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time, fastest

# Both answers may be off by 1e-6, in opposite directions.
_AGREEMENT = 2e-6


def run(options):
    for graphs in data.real_graphs(options.data), data.generated_graphs():
        header("Graph", "k", "Seconds", "Fastest peer", "Its seconds", "Ratio")
        ratios = {}
        for name, A in graphs:
            for k in data.KS:
                seconds, bound = best_time(partial(sc.mncut_lower_bound, A, k))
                winner, theirs = _fastest_peer(A, k, bound, options.timeout)
                ratios[name, k, A.nnz / 2 > 10_000] = seconds / theirs
                row(name, k, seconds, winner or "none in time", theirs, seconds / theirs)
        header("Graphs", "Rows", "Time / peer", "Worst", "Rows above 1")
        for title, found in (
            ("all", list(ratios.values())),
            ("over 10,000 edges", [r for key, r in ratios.items() if key[2]]),
        ):
            row(
                title,
                len(found),
                geometric_mean(found),
                max(found),
                sum(ratio > 1 for ratio in found),
            )


def _fastest_peer(A, k, bound, timeout):
    def race(solvers, tolerances, limit):
        calls = {(s, t): partial(s, A, k, t, bound / k) for s in solvers for t in tolerances}
        runs, winner = fastest(calls, lambda total: abs(total / bound - 1) < _AGREEMENT, limit)
        return winner, runs[winner][0] if winner else np.inf

    solvers = [_lanczos, _lobpcg, _shift_invert][
        :: -1 if peers.suits_factorisation(A, k, bound) else 1
    ]
    winner, seconds = race(solvers, [1e-3], timeout)
    if winner is None:
        winner, seconds = race(solvers, [1e-5], timeout)
    else:
        looser = race([winner[0]], [1e-1, 1e-2], seconds + 1)
        winner, seconds = min((winner, seconds), looser, key=lambda found: found[1])
    return winner and f"{winner[0].__name__[1:]}, {winner[1]:g}", min(seconds, timeout)


def _laplacian(A):
    scale = sparse.diags(1 / np.sqrt(A.sum(axis=1)))
    return sparse.csr_matrix(sparse.eye(A.shape[0]) - scale @ A @ scale)


def _lanczos(A, k, tolerance, typical):
    scale, start = (
        sparse.diags(1 / np.sqrt(A.sum(axis=1))),
        np.random.default_rng(0).random(A.shape[0]),
    )
    options = {"tol": tolerance * typical, "ncv": max(2 * k + 1, 30), "v0": start, "which": "LA"}
    return (
        k - linalg.eigsh((scale @ A @ scale).tocsr(), k, return_eigenvectors=False, **options).sum()
    )


def _shift_invert(A, k, tolerance, typical):
    start = np.random.default_rng(0).random(A.shape[0])
    options = {"sigma": -typical / 100, "tol": tolerance, "v0": start}
    return linalg.eigsh(_laplacian(A).tocsc(), k, return_eigenvectors=False, **options).sum()


def _lobpcg(A, k, tolerance, typical):
    L, null = _laplacian(A), np.sqrt(A.sum(axis=1))[:, None]
    shifted = sparse.csr_matrix(L + typical / 100 * sparse.eye(A.shape[0]))
    cycle = pyamg.smoothed_aggregation_solver(shifted, B=null).aspreconditioner()
    start = np.random.default_rng(0).normal(size=(A.shape[0], k - 1))
    options = {"M": cycle, "Y": null, "tol": tolerance * typical, "maxiter": 500, "largest": False}
    return linalg.lobpcg(L, start, **options)[0].sum()
