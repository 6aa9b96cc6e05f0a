"""How far partitions agree on which edges run between communities."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Array, Floats, Graph, Indices

# A sample holds this share of the entries, but no fewer or more than these.
_SHARE, _FEWEST, _MOST = 1 / 16, 2**13, 2**18


class EdgeSample(NamedTuple):
    sources: Array
    targets: Array
    weights: Floats

    def crossing(self, labels: Indices) -> Array:
        return labels.take(self.sources) != labels.take(self.targets)

    def agreement(self, some: Array, others: Array) -> Floats:
        """Cohen's kappa between rows of `crossing`: 1 if they are equal, and 0 for chance."""
        shares = np.abs(self.weights) / np.abs(self.weights).sum()
        first, second = some @ shares, others @ shares
        by_chance = first + second - 2 * first * second
        differing = (some != others) @ shares
        return np.maximum(1 - differing / np.maximum(by_chance, np.finfo(float).tiny), 0.0)


def sample_edges(graph: Graph, rng: np.random.Generator) -> EdgeSample:
    """Every entry of a small graph, and one from each run of entries of a large one."""
    step = graph.entry_count // min(max(int(_SHARE * graph.entry_count), _FEWEST), _MOST)
    if step < 2:
        return EdgeSample(graph.rows(), graph.neighbours, graph.weights)
    entries = np.arange(0, graph.entry_count - step + 1, step, dtype=graph.starts.dtype)
    entries += rng.integers(step, size=len(entries), dtype=entries.dtype)
    sources = np.searchsorted(graph.starts, entries, side="right") - 1
    return EdgeSample(sources, graph.neighbours[entries].astype(np.intp), graph.weights[entries])
