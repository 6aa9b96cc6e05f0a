"""Speed-ups on 2, 8 and 16 simulated cores, beside the real one on two threads.

With --baseline, also the real time on two threads over that of another checkout.
"""

import argparse
import json
import os
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import nx_spectralcut as sc
from benchmarks import data, generators
from benchmarks.simulation import Recording
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import timed

CORES, K = (2, 8, 16), 16
GENERATED = {
    "planted": lambda rng: generators.planted([12_500] * 16, 20, 0.2, rng)[0],
    "geometric": lambda rng: generators.geometric(200_000, 20, rng),
    # Set aside: no choice of method or constant has seen these.
    "uneven blocks": lambda rng: generators.planted(rng.integers(20, 2000, 300), 14, 0.35, rng)[0],
    "3D grid": lambda _: generators.grid(80, 90, 100),
    "neighbours": lambda rng: generators.nearest_neighbours(
        generators.blobs(200_000, 40, 4, 0.3, rng)[0], 12
    ),
}
CALLS = {
    "communities-fast": lambda A: sc.spectral_communities(A, effort="fast", seed=0),
    "communities": lambda A: sc.spectral_communities(A, seed=0),
    "cut-fast": lambda A: sc.multiway_ncut(A, K, effort="fast", seed=0),
    "cut": lambda A: sc.multiway_ncut(A, K, seed=0),
}


def _graph(folder, name):
    if name in GENERATED:
        return GENERATED[name](np.random.default_rng(0))
    return data.whole_graph(folder, name)


def _real(call, threads):
    """The least seconds of three runs, or of two long ones, and the answer."""
    with sc.limit_threads(threads):
        runs = [timed(call), timed(call)]
        if runs[1][0] < 0.5:
            runs.append(timed(call))
    return min(runs, key=lambda run: run[0])


def modularity(A, labels):
    volumes, entries = np.bincount(labels, A.sum(axis=1)) / A.sum(), A.tocoo()
    return entries.data @ (labels[entries.row] == labels[entries.col]) / A.sum() - volumes @ volumes


def _on_two_threads(A, name):
    seconds, labels = _real(partial(CALLS[name], A), 2)
    return seconds, float((sc.mncut if name.startswith("cut") else modularity)(A, labels))


def _of_baseline(options):
    """This file, run on the other checkout's package."""
    command = [sys.executable, "-c", _BASELINE, str(Path(__file__).parents[1]), *sys.argv[1:]]
    environment = os.environ | {"PYTHONPATH": str(options.baseline.resolve())}
    found = subprocess.run(command, env=environment, cwd="/", stdout=subprocess.PIPE, check=True)
    return json.loads(found.stdout)


_BASELINE = """
import json, sys, nx_spectralcut
sys.path.insert(0, sys.argv.pop(1))
from benchmarks.cores import _graph, _on_two_threads, _options
options = _options()
graphs = ((name, _graph(options.data, name)) for name in options.graphs)
print(json.dumps({f"{name} {call}": _on_two_threads(A, call)
                  for name, A in graphs for call in options.calls}))
"""


def _options():
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser("python -m benchmarks.cores", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that docs/benchmarks.md describes, as an absolute path")
    add("--graphs", nargs="+", default=["com-dblp", "road-FLA", *GENERATED])
    add("--calls", nargs="+", choices=CALLS, default=list(CALLS))
    add("--cores", nargs="+", type=int, default=CORES)
    add("--baseline", type=Path, help="a checkout of another version")
    add("--serial", action="store_true", help="list the serial time instead of real timings")
    return parser.parse_args()


def main():
    options = _options()
    baseline = options.baseline and _of_baseline(options)
    titles = [] if options.serial else ["Real, 2 threads", "Seconds"]
    titles += ["Time / baseline", "Modularity or MNCut / baseline"] if baseline else []
    header("Graph", "Call", *(f"Simulated, {cores} cores" for cores in options.cores), *titles)
    table = {call: [] for call in options.calls}
    for graph in options.graphs:
        A = _graph(options.data, graph)
        for name, rows in table.items():
            call = partial(CALLS[name], A)
            call()  # Loads the modules and kernels.
            recordings = [Recording(call, cores) for cores in options.cores]
            # Dividing the work for more cores adds to it, which must not count as a gain.
            work = Recording(call, 1).work()
            cells = [work / each.elapsed() for each in recordings]
            if not options.serial:
                seconds, score = _on_two_threads(A, name)
                cells += [_real(call, 1)[0] / seconds, seconds]
                if baseline:
                    cells += np.divide([seconds, score], baseline[f"{graph} {name}"]).tolist()
            rows.append(cells)
            row(graph, name, *cells)
            if options.serial:
                places = recordings[-1].serial().most_common(8)
                listed = ", ".join(f"{where} {1000 * spent:.1f}" for where, spent in places)
                print(f"Of {1000 * work:.0f} ms: {listed}", file=sys.stderr)
    for name, rows in table.items():
        row("Geometric mean", name, *map(geometric_mean, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
