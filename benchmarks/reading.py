"""Time `read_graph` against `nx.read_edgelist` on one large edge list.

python -m benchmarks.reading [--edges 10000000] [--names] [--weighted]
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from benchmarks.timing import timed
from nx_spectralcut import read_graph

EDGES_PER_NODE = 10
WARM_UP_EDGES = 200_000
ROWS_PER_WRITE = 100_000


def write_edge_list(path: Path, edge_count: int, names: bool, weighted: bool) -> None:
    """Random edges in SNAP's layout, sorted by source as SNAP's files are."""
    rng = np.random.default_rng(0)
    sources, targets = rng.integers(edge_count // EDGES_PER_NODE, size=(2, edge_count))
    table = np.column_stack([np.sort(sources), targets, rng.integers(1, 100, edge_count)])
    node = "user{}" if names else "{}"
    row = f"{node}\t{node}" + ("\t{}\n" if weighted else "\n")
    with path.open("w") as file:
        file.write("# Random graph\n# FromNodeId\tToNodeId" + ("\tWeight\n" if weighted else "\n"))
        for start in range(0, edge_count, ROWS_PER_WRITE):
            file.writelines(map(row.format, *table[start : start + ROWS_PER_WRITE].T.tolist()))


def measure(read: Callable[[Path], Any], path: Path) -> tuple[float, tuple[int, int]]:
    """Seconds, and the counts of nodes and edges."""
    seconds, G = timed(lambda: read(path))
    return seconds, (G.number_of_nodes(), G.number_of_edges())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--names", action="store_true", help="name the nodes with words")
    parser.add_argument("--weighted", action="store_true", help="add a column of weights")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.txt")
        write_edge_list(path, WARM_UP_EDGES, options.names, options.weighted)
        start_up, _ = measure(read_graph, path)
        write_edge_list(path, options.edges, options.names, options.weighted)
        ours, counts = measure(read_graph, path)
        peer = nx.read_weighted_edgelist if options.weighted else nx.read_edgelist
        theirs, peer_counts = measure(peer, path)
        megabytes = path.stat().st_size / 1e6
    if counts != peer_counts:
        raise SystemExit(f"the readers disagree: {counts} and {peer_counts} nodes and edges")
    print(f"{options.edges:,} rows, {counts[0]:,} nodes, {megabytes:.0f} MB")
    print(f"read_graph: {ours:.2f} s (after {start_up:.2f} s for imports and a small file)")
    print(f"nx.{peer.__name__}: {theirs:.2f} s")
    print(f"ratio: {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
