"""Cut and time beside METIS, scikit-learn and the recorded peers."""

from collections import defaultdict
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

import nx_spectralcut as sc
from benchmarks import data, peers
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time

CALLS = {
    **{
        effort: partial(sc.multiway_ncut, effort=effort)
        for effort in ("fast", "default", "thorough")
    },
    "spectral_rounding": sc.spectral_rounding,
}
METIS_EDGES, SCIKIT_LEARN_EDGES = 100_000, 10_000


def run(options):
    real = _compare(data.real_graphs(options.data), data.best_peers(options.data), options.timeout)
    _plot(real, options.images / "cut-against-time.png")
    _compare(data.generated_graphs(), {}, options.timeout)


def _compare(graphs, recorded, timeout):
    """Without a recorded peer, cuts are relative to the best peer of this run."""
    ratios = defaultdict(lambda: defaultdict(list))
    print("\nMNCut / the best peer's, and seconds. A star marks the fastest converged solver.")
    header("Graph", "k", *CALLS, "METIS", *peers.SOLVERS)
    for name, A in graphs:
        for k in data.KS:
            runs = {call: best_time(partial(function, A, k)) for call, function in CALLS.items()}
            runs["METIS"] = peers.metis(A, k)
            solved, winner = peers.scikit_learn(A, k, sc.mncut_lower_bound(A, k), timeout)
            runs |= {
                solver: (solved[solver][0], solved[solver][1] and solved[solver][1][1])
                for solver in peers.SOLVERS
            }
            cuts = {
                call: sc.mncut(A, labels)
                for call, (_, labels) in runs.items()
                if labels is not None and len(np.unique(labels)) == k
            }
            best = recorded.get((name, k)) or min(cuts[call] for call in cuts if call not in CALLS)
            row(
                name,
                k,
                *(_cell(*runs[call], cuts.get(call), best, call == winner) for call in runs),
            )
            # With no winner, the time-out stands in, which understates the peer's time.
            runs["scikit-learn"] = runs.get(winner, (timeout, None))
            cuts["scikit-learn"] = cuts.get(winner)
            for call in (*CALLS, "METIS", "scikit-learn"):
                if cuts.get(call):
                    ratios[call]["cut"].append(cuts[call] / best)
                for peer, least in ("METIS", METIS_EDGES), ("scikit-learn", SCIKIT_LEARN_EDGES):
                    if A.nnz / 2 > least:
                        ratios[call][peer].append(runs[call][0] / runs[peer][0])
    header("Call", "Cut", "Worst", "Time / METIS", "Time / scikit-learn", "Worst")
    for call, found in ratios.items():
        cut, metis, learn = found["cut"], found["METIS"], found["scikit-learn"]
        row(
            call,
            geometric_mean(cut),
            max(cut),
            geometric_mean(metis),
            geometric_mean(learn),
            max(learn),
        )
    return ratios


def _cell(seconds, labels, cut, best, is_winner):
    if labels is None:
        return f"> {seconds:.2g} s"
    return f"{f'{cut / best:.3f}' if cut else 'not k parts'}, {seconds:.3g} s{'*' * is_winner}"


def _plot(ratios, path):
    figure, ax = plt.subplots(figsize=(6.5, 3.8), layout="constrained")
    for call, found in ratios.items():
        point = geometric_mean(found["METIS"]), geometric_mean(found["cut"])
        ax.plot(*point, "o", color="tab:blue" if call in CALLS else "tab:gray")
        below = call == "thorough"
        ax.annotate(call, point, (0, -14 if below else 7), textcoords="offset points", ha="center")
    ax.axhline(1, color="tab:gray", linestyle=":")
    ax.set(
        xscale="log", yscale="log", xlabel="Time / METIS's", ylabel="MNCut / the best of six peers"
    )
    ticks = [0.6, 0.75, 1, 1.5, 2, 3]
    ax.set_yticks(ticks, map(str, ticks))
    ax.set_yticks([], minor=True)
    ax.margins(0.12)
    figure.savefig(path, dpi=110)
