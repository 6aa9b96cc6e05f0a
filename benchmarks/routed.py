"""How near each lower bound comes to the lowest cut found, and what the routed one costs."""

from functools import partial

import nx_spectralcut as sc
from benchmarks import data, generators
from benchmarks.tables import geometric_mean, header, print_table, row
from benchmarks.timing import best_time, peak_gigabytes, timed

# Set aside before the method was designed, and first run when it was finished.
HELD_OUT = {"add32", "wing", "road-FLA", "pgp", "com-dblp"}
_LARGE_EDGES = 100_000
_BOUNDS = "spectral", "routed"


def run(options):
    """The bounds over the thorough effort's cut, the distances that they prove, and the cost."""
    for graph in generators.grid(30, 40), generators.grid(12, 14, 16):
        sc.certify_partition(graph, sc.multiway_ncut(graph, 12), bound="routed")  # Compiles.
    bounds = "Spectral / cut", "Routed / cut", "Spectral distance", "Routed distance"
    header("Graph", "k", *bounds, "Routed, s", "Time / multiway_ncut", "Peak so far, GB")
    groups, small, large = {"Held out": [], "Used in design": [], "All": []}, [], []
    for name, A in sorted(data.real_graphs(options.data), key=lambda graph: graph[1].nnz):
        for k in data.KS:
            cutting = best_time(partial(sc.multiway_ncut, A, k))[0]
            parts, snapshot = sc.multiway_ncut(A, k, effort="thorough"), sc.SpectralGraph(A)
            seconds = timed(partial(sc.mncut_lower_bound, snapshot, k, bound="routed"))[0]
            found = [sc.certify_partition(snapshot, parts, bound=bound) for bound in _BOUNDS]
            # The certificate's bound is capped at the cut, where a false one would end up.
            assert all(certificate.gap > 0 for certificate in found), (name, k)
            shares, distances = [1 / c.ratio for c in found], [c.max_distance for c in found]
            row(name, k, *shares, *distances, seconds, seconds / cutting, peak_gigabytes())
            for group in "All", "Held out" if name in HELD_OUT else "Used in design":
                groups[group].append(found)
            if A.nnz // 2 > _LARGE_EDGES:
                large.append(seconds / cutting)
            else:
                small.append(seconds)
    titles = "Graphs", "Rows", "Spectral", "Worst", "Distances", "Routed", "Worst", "Distances"
    print_table(titles, ([title, len(rows), *_summary(rows)] for title, rows in groups.items()))
    header("Graphs", "Rows", "Mean", "Worst")
    for title, found in ("Small: seconds", small), ("Large: time / multiway_ncut", large):
        row(title, len(found), geometric_mean(found), max(found))


def _summary(rows):
    for certificates in zip(*rows, strict=True):
        shares = [1 / certificate.ratio for certificate in certificates]
        yield from (geometric_mean(shares), min(shares))
        yield sum(certificate.max_distance is not None for certificate in certificates)
