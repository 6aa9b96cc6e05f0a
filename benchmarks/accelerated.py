"""NetworkX's own functions on the backend, as ratios to NetworkX's time in the same run."""

import argparse
import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut import SpectralGraph

_peer: list[Callable[[], Any]] = []  # In a child process, the call that it was started for.


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that `call` takes, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def timed_within(seconds: float, call: Callable[[], Any]) -> tuple[float, Any]:
    """`timed` in a child process, or `seconds` and None if that is not long enough."""
    # Spawned, because graph-tool hangs in a forked child once OpenMP has run.
    with multiprocessing.get_context("spawn").Pool(1, _receive, [call]) as pool:
        pool.apply(int)  # The clock starts once the child has unpickled the graph.
        try:
            return pool.apply_async(_time_peer).get(seconds)
        except multiprocessing.TimeoutError:
            return seconds, None


def _receive(call: Callable[[], Any]) -> None:
    import scipy.sparse.linalg  # noqa: F401 (the peer is not charged for importing it)

    _peer.append(call)


def _time_peer() -> tuple[float, Any]:
    return timed(_peer[0])


def best_time(call: Callable[[], Any]) -> tuple[float, Any]:
    """The least of three runs, which leaves out compilation."""
    return min((timed(call) for _ in range(3)), key=lambda run: run[0])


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fiedler-nodes", type=int, nargs="+", default=[2_500, 10_000])
    parser.add_argument("--score-nodes", type=int, default=100_000)
    parser.add_argument("--timeout", type=float, default=10, help="seconds for NetworkX's solver")
    options = parser.parse_args()
    compare_fiedler_vectors(options.fiedler_nodes, options.timeout)
    compare_scores(options.score_nodes)


if __name__ == "__main__":
    main()
