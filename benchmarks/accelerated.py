"""NetworkX's own functions on the backend, as ratios to NetworkX's time in the same run."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from benchmarks.data import whole_graph
from benchmarks.tables import header, row
from benchmarks.timing import best_time, timed_within
from nx_spectralcut import SpectralGraph, backend

REAL_NETWORKS = "cora-large", "coauthor-cs", "ego-facebook", "amazon-photo", "wing", "email-Enron"


def connected_graphs(nodes: int) -> Iterator[tuple[str, Any]]:
    side = round((nodes / 2) ** 0.5)
    points = nx.random_geometric_graph(nodes, (4 / nodes) ** 0.5, seed=0)
    yield "grid", nx.grid_2d_graph(side, 2 * side)
    yield "geometric", points.subgraph(max(nx.connected_components(points), key=len)).copy()
    yield "small world", nx.connected_watts_strogatz_graph(nodes, 6, 0.05, seed=0)
    yield "scale-free", nx.barabasi_albert_graph(nodes, 4, seed=0)
    yield "4 blocks", nx.planted_partition_graph(4, nodes // 4, 80 / nodes, 2 / nodes, seed=0)


def compare_fiedler_vectors(sizes: list[int], timeout: float) -> None:
    print("| fiedler_vector | Nodes | Backend, s | NetworkX, s | Speed-up | Distance |")
    print("|---|--:|--:|--:|--:|--:|")
    for nodes in sizes:
        for name, G in connected_graphs(nodes):
            call = partial(nx.fiedler_vector, G, seed=0)
            ours, vector = best_time(partial(call, backend="spectralcut"))
            theirs, expected = timed_within(timeout, partial(call, backend="networkx"))
            if expected is None:
                peer = f"> {theirs:g} | > {theirs / ours:.0f} | "
            else:
                distance = min(np.linalg.norm(vector - sign * expected) for sign in (1, -1))
                peer = f"{theirs:.2f} | {theirs / ours:.0f} | {distance:.0e}"
            print(f"| {name} | {len(G):,} | {ours:.3f} | {peer} |", flush=True)


def compare_scores(nodes: int) -> None:
    G = nx.barabasi_albert_graph(nodes, 5, seed=0)
    weights = np.random.default_rng(0).uniform(1, 2, G.number_of_edges()).tolist()
    nx.set_edge_attributes(G, dict(zip(G.edges, weights, strict=True)), "weight")
    snapshot, half = SpectralGraph(G), set(range(0, nodes, 2))
    parts = [set(range(first, nodes, 10)) for first in range(10)]
    cut_scores = nx.cut_size, nx.volume, nx.normalized_cut_size, nx.conductance
    calls = [partial(score, S=half, weight="weight") for score in cut_scores]
    calls.append(partial(nx.community.modularity, communities=parts))
    calls.append(partial(nx.community.partition_quality, partition=parts))
    print(f"\n| {G.number_of_edges():,} edges | NetworkX, s | Speed-up | On a SpectralGraph |")
    print("|---|--:|--:|--:|")
    for call in calls:
        theirs, expected = best_time(partial(call, G, backend="networkx"))
        runs = [best_time(partial(call, given, backend="spectralcut")) for given in (G, snapshot)]
        for _, answer in runs:
            np.testing.assert_allclose(answer, expected, rtol=1e-9, atol=1e-12)
        ratios = " | ".join(f"{theirs / ours:.1f}" for ours, _ in runs)
        print(f"| {call.func.__name__} | {theirs:.3f} | {ratios} |", flush=True)


def networks(folder: Path | None) -> Iterator[tuple[str, Any]]:
    yield "Les Misérables", nx.les_miserables_graph()
    yield from connected_graphs(10_000)
    yield "directed", nx.scale_free_graph(20_000, seed=0)
    for name in REAL_NETWORKS if folder else ():
        A = whole_graph(folder, name).tocoo()
        G = nx.empty_graph(A.shape[0])
        G.add_edges_from(zip(A.row.tolist(), A.col.tolist(), strict=True))
        yield name, G


def compare_communities(folder: Path | None, only: list[str] | None) -> None:
    """NetworkX's Louvain, once, beside ours from the same graph, and our Leiden on modularity."""
    louvain = partial(nx.community.louvain_communities, seed=0)
    leiden = partial(backend.leiden_communities, seed=0)  # Before 3.7, NetworkX refuses a DiGraph.
    if hasattr(nx.community, "constant_potts_model"):
        leiden = partial(leiden, metric="modularity")
    leiden(nx.barbell_graph(30, 0))  # Compiles.
    speeds = "Louvain", "On a snapshot", "Leiden"
    header("Graph", "Edges", "NetworkX, s", *speeds, "Q, NetworkX", "Q, Louvain", "Q, Leiden")
    for name, G in networks(folder):
        if only and name not in only:
            continue
        theirs = best_time(partial(louvain, G, backend="networkx"))
        ours = best_time(partial(louvain, G, backend="spectralcut"))
        on_snapshot = best_time(partial(louvain, SpectralGraph(G)))
        refined = best_time(partial(leiden, G))
        ratios = (f"{theirs[0] / seconds:.0f}" for seconds, _ in (ours, on_snapshot, refined))
        scores = (
            f"{nx.community.modularity(G, parts, backend='spectralcut'):.4f}"
            for _, parts in (theirs, ours, refined)
        )
        row(name, f"{G.number_of_edges():,}", theirs[0], *ratios, *scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fiedler-nodes", type=int, nargs="+", default=[2_500, 10_000])
    parser.add_argument("--score-nodes", type=int, default=100_000)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for NetworkX's solver")
    parser.add_argument("--communities", action="store_true", help="Louvain and Leiden instead")
    parser.add_argument("--data", type=Path, help="a folder of NAME.npz, for --communities")
    parser.add_argument("--only", nargs="+", help="the graphs to run, for --communities")
    options = parser.parse_args()
    if options.communities:
        compare_communities(options.data, options.only)
        return
    for _, G in connected_graphs(1000):
        nx.fiedler_vector(G, backend="spectralcut")  # Compiles.
    compare_fiedler_vectors(options.fiedler_nodes, options.timeout)
    compare_scores(options.score_nodes)


if __name__ == "__main__":
    main()
