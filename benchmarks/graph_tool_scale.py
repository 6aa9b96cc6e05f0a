"""graph-tool graphs: beside graph-tool's own methods on small ones, then end to end on a huge one.

The graphs have planted blocks, from which VI is the variation of information in bits.
"""

import argparse
from functools import partial
from typing import Any

import graph_tool.all as gt
import numpy as np

from benchmarks.timing import best_time, peak_gigabytes, timed, timed_within
from nx_spectralcut import mncut, multiway_ncut, spectral_communities, variation_of_information

BLOCKS, EDGES_PER_VERTEX, MIXING = 8, 10, 0.2
_EDGES_PER_BATCH = 2**20  # Generating the graph must not set the peak of memory.


def planted_graph(edge_count: int) -> tuple[Any, Any]:
    """A random graph with a share `MIXING` of its edges placed anywhere, and its blocks."""
    rng, size = np.random.default_rng(0), edge_count // EDGES_PER_VERTEX // BLOCKS
    g = gt.Graph(size * BLOCKS, directed=False)
    # Shuffled, so that vertex order neither gives the answer away nor helps the processor's cache.
    vertices = rng.permutation(size * BLOCKS)
    for done in range(0, edge_count, _EDGES_PER_BATCH):
        count = min(_EDGES_PER_BATCH, edge_count - done)
        blocks = rng.integers(BLOCKS, size=(count, 2))
        blocks[:, 1] = np.where(rng.random(count) < MIXING, blocks[:, 1], blocks[:, 0])
        g.add_edge_list(vertices[blocks * size + rng.integers(size, size=(count, 2))])
    return g, np.argsort(vertices) // size


def norm_cut_state(g: Any) -> Any:
    gt.seed_rng(1)
    limits = {"B_min": BLOCKS, "B_max": BLOCKS}
    state = gt.minimize_blockmodel_dl(g, state=gt.NormCutState, multilevel_mcmc_args=limits)
    return np.array(state.b.a)


def blockmodel(g: Any) -> Any:
    gt.seed_rng(1)
    limits = {"B_min": BLOCKS, "B_max": BLOCKS}
    return np.array(gt.minimize_blockmodel_dl(g, multilevel_mcmc_args=limits).b.a)


def quality(g: Any, parts: Any, planted: Any) -> str:
    return f"{mncut(g, parts):.4f} | {variation_of_information(parts, planted):.3f}"


def compare(edge_counts: list[int], timeout: float) -> None:
    print(f"| Edges | Method, k = {BLOCKS} | Seconds | Relative time | MNCut | VI |")
    print("|--:|---|--:|--:|--:|--:|")
    for edge_count in edge_counts:
        g, planted = planted_graph(edge_count)
        for method, peer in (multiway_ncut, norm_cut_state), (spectral_communities, blockmodel):
            method(g, BLOCKS)  # Compiles.
            ours, parts = best_time(partial(method, g, BLOCKS))
            cells = f"{ours:.3f} | 1 | {quality(g, parts, planted)}"
            print(f"| {edge_count:,} | {method.__name__} | {cells} |")
            # graph-tool hangs in a forked child once OpenMP has run.
            theirs, parts = timed_within(timeout, partial(peer, g), start="spawn")
            if parts is None:
                cells = f"> {theirs:g} | > {theirs / ours:.0f} | | "
            else:
                cells = f"{theirs:.2f} | {theirs / ours:.0f} | {quality(g, parts, planted)}"
            print(f"| {edge_count:,} | graph-tool {peer.__name__} | {cells} |", flush=True)


def end_to_end(edge_count: int, effort: str) -> None:
    g, planted = planted_graph(edge_count)
    print(f"\n{g.num_edges():,} edges, {g.num_vertices():,} vertices")
    print(f"Peak memory with the graph alone: {peak_gigabytes():.1f} GB", flush=True)
    seconds, parts = timed(partial(multiway_ncut, g, BLOCKS, effort=effort))
    print(f"multiway_ncut(effort={effort!r}), from graph to property map: {seconds:.1f} s")
    print(f"Peak memory: {peak_gigabytes():.1f} GB", flush=True)
    print(f"MNCut | VI: {quality(g, parts, planted)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compared-edges", type=int, nargs="+", default=[10_000, 50_000])
    parser.add_argument("--edges", type=int, default=50_000_000, help="in the huge graph")
    parser.add_argument("--effort", default="fast", help="of multiway_ncut on the huge graph")
    parser.add_argument("--timeout", type=float, default=15, help="seconds for each peer")
    options = parser.parse_args()
    compare(options.compared_edges, options.timeout)
    end_to_end(options.edges, options.effort)


if __name__ == "__main__":
    main()
