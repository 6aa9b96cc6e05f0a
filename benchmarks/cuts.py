"""Cut and time beside METIS, KaMinPar, scikit-learn and the recorded peers."""

from collections import defaultdict
from functools import partial

import numpy as np

import nx_spectralcut as sc
from benchmarks import data, peers, unseen
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import best_time

CALLS = {
    **{
        effort: partial(sc.multiway_ncut, effort=effort)
        for effort in ("fast", "default", "thorough")
    },
    "spectral_rounding": sc.spectral_rounding,
}
PEERS = "METIS", "KaMinPar", "scikit-learn"
# Partitioners are timed on graphs of more edges. On smaller ones they take a few milliseconds.
LARGE_EDGES = 100_000
# scikit-learn is timed on graphs in this range. On larger ones it takes up to minutes.
SCIKIT_LEARN_EDGES = 10_000, 250_000
SLACK = 1.03


def run(options):
    design(options)
    set_aside(options)


def design(options):
    """The graphs that were in view when the solver's constants were chosen."""
    _compare(data.real_graphs(options.data), data.best_peers(), options.timeout)
    _compare(data.generated_graphs())


def set_aside(options):
    _compare(unseen.real_graphs(options.data))
    _compare(unseen.generated_graphs())


def _compare(graphs, recorded=None, timeout=None):
    """Without `recorded` cuts, the best peer is METIS, KaMinPar or QR rounding, from this run."""
    ratios, limited = defaultdict(lambda: defaultdict(list)), []
    print("\nMNCut / the best peer's, and seconds.")
    header("Graph", "k", *CALLS, *PEERS, "max_size / METIS: MNCut, time")
    for name, A in graphs:
        edges = A.nnz / 2
        for k in data.KS:
            runs = {call: best_time(partial(function, A, k)) for call, function in CALLS.items()}
            runs |= {"METIS": peers.metis(A, k), "KaMinPar": peers.kaminpar_fast(A, k)}
            if recorded and SCIKIT_LEARN_EDGES[0] < edges <= SCIKIT_LEARN_EDGES[1]:
                runs["scikit-learn"] = _scikit_learn(A, k, timeout)
            cuts = {call: _cut(A, k, labels) for call, (_, labels) in runs.items()}
            if recorded:
                best = recorded[name, k]
            else:
                rounded = sc.mncut(A, sc.multiway_ncut(A, k, method="qr", refine=False))
                best = min(filter(None, (rounded, cuts["METIS"], cuts["KaMinPar"])))
            cells = dict.fromkeys((*CALLS, *PEERS, "limited"), "")
            for call, (seconds, _) in runs.items():
                cells[call] = (
                    f"{f'{cuts[call] / best:.3f}' if cuts[call] else '-'}, {seconds:.3g} s"
                )
                if cuts[call]:
                    ratios[call]["cut"].append(cuts[call] / best)
                for peer in runs.keys() & PEERS:
                    if edges > LARGE_EDGES or peer == "scikit-learn":
                        ratios[call][peer].append(seconds / runs[peer][0])
            if edges > LARGE_EDGES and (found := _with_limit(A, k)):
                limited.append(found)
                cells["limited"] = "{:.3f}, {:.2f}".format(*found)
            row(name, k, *cells.values())
    header("Call", "Cut", "Worst", *(f"Time / {peer}" for peer in PEERS))
    for call, found in ratios.items():
        times = (geometric_mean(found[peer]) if found[peer] else "" for peer in PEERS)
        row(call, geometric_mean(found["cut"]), max(found["cut"]), *times)
    cuts, times = zip(*limited, strict=True)
    header("max_size at 3% slack: rows", "MNCut / METIS's", "Worst", "Time / METIS")
    row(len(cuts), geometric_mean(cuts), max(cuts), geometric_mean(times))


def _cut(A, k, labels):
    """None if a peer gave no answer, or answered an easier question."""
    return sc.mncut(A, labels) if labels is not None and len(np.unique(labels)) == k else None


def _scikit_learn(A, k, timeout):
    """If no solver converges, the time-out stands in, which understates the peer's time."""
    solved, winner = peers.scikit_learn(A, k, sc.mncut_lower_bound(A, k), timeout)
    return (solved[winner][0], solved[winner][1][1]) if winner else (timeout, None)


def _with_limit(A, k):
    """Our MNCut and time over METIS's, when both must balance the numbers of nodes."""
    ours, labels = best_time(partial(sc.multiway_ncut, A, k, max_size=int(SLACK * A.shape[0] / k)))
    theirs, their_labels = peers.metis(A, k, balance="size")
    their_cut = _cut(A, k, their_labels)
    return their_cut and (sc.mncut(A, labels) / their_cut, ours / theirs)
