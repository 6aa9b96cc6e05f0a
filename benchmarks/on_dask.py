"""The functions on a Dask cluster of two one-thread workers, beside one machine.

Both start from the same Parquet files. Each run has a process of its own.
"""

import argparse
import multiprocessing
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from scipy import sparse
from scipy.spatial import KDTree

import nx_spectralcut as sc
from benchmarks import data, generators
from benchmarks.tables import header, row
from benchmarks.timing import peak_gigabytes, timed

DEGREE, BLOCKS, MIXING = 20, 16, 0.2
_ROWS_PER_FILE = 4_000_000
_WORKER_MEMORY = "3GB"
CALLS = {
    "multiway_ncut": lambda edges, k: sc.multiway_ncut(edges, k),
    "spectral_communities": lambda edges, _: sc.spectral_communities(edges),
    "spectral_rounding": lambda edges, k: sc.spectral_rounding(edges, k),
    "mncut_lower_bound": lambda edges, k: sc.mncut_lower_bound(edges, k),
}


def _planted(edge_count, rng):
    """Node i is in block i % BLOCKS, so that no range of nodes is a block."""
    count = 2 * edge_count // DEGREE // BLOCKS * BLOCKS
    for first in range(0, edge_count, _ROWS_PER_FILE):
        sources, targets = rng.integers(count, size=(2, min(_ROWS_PER_FILE, edge_count - first)))
        inside = targets + sources % BLOCKS - targets % BLOCKS
        yield sources, np.where(rng.random(len(sources)) < MIXING, targets, inside)


def _geometric(edge_count, rng):
    """As `generators.geometric`, a strip at a time."""
    count = 2 * edge_count // DEGREE
    points, radius = rng.random((count, 2)), np.sqrt(DEGREE / np.pi / count)
    points = points[np.argsort((points[:, 1] * count**0.5 / 8).astype(int) + points[:, 0])]
    step, margin = 2 * _ROWS_PER_FILE // DEGREE, int(20 * count**0.5)
    for first in range(0, count, step):
        tree = KDTree(points[first : first + step + margin], balanced_tree=False)
        pairs = tree.query_pairs(radius, output_type="ndarray")
        yield (pairs[pairs[:, 0] < step] + first).T


def _write(folder, name, edge_count, real):
    if name in ("planted", "geometric"):
        batches = {"planted": _planted, "geometric": _geometric}[name](
            edge_count, np.random.default_rng(0)
        )
    else:
        A = generators.largest_component(data.whole_graph(real, name))[0]
        batches = np.array_split(np.array(sparse.triu(A).nonzero()), 8, axis=1)
    folder.mkdir(parents=True)
    for number, (sources, targets) in enumerate(batches):
        table = pd.DataFrame({"source": sources, "target": targets})
        table.to_parquet(folder / f"{number:05}.parquet", use_dictionary=False)


def _scores(edges, answer, name):
    """MNCut, the number of parts, and on a planted graph the AMI."""
    if isinstance(answer, float):
        return f"{answer:.5g}"
    labels = (
        answer if isinstance(answer, pd.Series) else answer.compute().set_index("node")["community"]
    )
    scores = f"{sc.mncut(edges, answer):.4g}, {labels.max() + 1}"
    if name != "planted":
        return scores
    found = sc.compare_partitions(labels.index.to_numpy() % BLOCKS, labels.to_numpy())
    return f"{scores}, {found.adjusted_mutual_information:.3f}"


def _on_one_machine(folder, name, call, k):
    warnings.simplefilter("ignore")
    CALLS[call](pd.read_parquet(next(folder.iterdir())).head(100_000), k)  # Loads the kernels.

    def run():
        snapshot = sc.SpectralGraph(pd.read_parquet(folder))
        return snapshot, CALLS[call](snapshot, k)

    seconds, (snapshot, answer) = timed(run)
    return seconds, peak_gigabytes(), _scores(snapshot, answer, name)


def _on_cluster(folder, name, call, k, forced):
    import dask.dataframe

    from nx_spectralcut.sharded import shards
    from nx_spectralcut.sharded.engine import local_cluster

    warnings.simplefilter("ignore")
    with local_cluster(2, _WORKER_MEMORY) as client:
        limits = shards.GATHERED_ENTRIES, shards.SHARD_ENTRIES
        shards.GATHERED_ENTRIES, shards.SHARD_ENTRIES = 2**16, (2**14, 2**16)
        few = pd.read_parquet(next(folder.iterdir())).head(50_000)
        few = few % 5000
        CALLS[call](dask.dataframe.from_pandas(few, 4), k)  # Loads the kernels.
        shards.GATHERED_ENTRIES, shards.SHARD_ENTRIES = (
            (2**18, (2**16, 2**16)) if forced else limits
        )
        edges, sent = dask.dataframe.read_parquet(folder), psutil.net_io_counters().bytes_sent
        seconds, answer = timed(lambda: CALLS[call](edges, k))
        moved = (psutil.net_io_counters().bytes_sent - sent) / 1e9
        peaks = peak_gigabytes(), max(client.run(peak_gigabytes).values())
        return seconds, *peaks, moved, _scores(edges, answer, name)


def _alone(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.on_dask", description=__doc__)
    add = parser.add_argument
    add("scratch", type=Path, help="a folder for the Parquet files, which later runs use again")
    add("--graphs", nargs="+", default=["planted", "geometric"], help="or graphs in --data")
    add("--data", type=Path, help="the benchmarks' data. Its graphs are forced into many shards")
    add("--edges", type=int, nargs="+", default=[10**7, 10**8, 3 * 10**8])
    add("--calls", nargs="+", choices=CALLS, default=list(CALLS)[:2])
    add("-k", type=int, default=BLOCKS)
    add("--most-alone", type=int, default=10**8, help="the most edges to run on one machine")
    options = parser.parse_args()
    scores = "MNCut, parts, AMI"
    cluster = "Seconds", "Caller, GB", "Worker, GB", "Moved, GB", scores
    header("Graph", "Edges", "Call", *cluster, "One machine, s", "GB", scores)
    for name in options.graphs:
        is_real = name not in ("planted", "geometric")
        for edges in [0] if is_real else options.edges:
            if not (folder := options.scratch / f"{name}-{edges}").exists():
                _alone(_write, folder, name, edges, options.data)
            for call in options.calls:
                case = folder, name, call, options.k
                alone = _alone(_on_one_machine, *case) if edges <= options.most_alone else [""] * 3
                row(
                    name,
                    f"{edges:,}" if edges else "",
                    call,
                    *_alone(_on_cluster, *case, is_real),
                    *alone,
                )


if __name__ == "__main__":
    main()
