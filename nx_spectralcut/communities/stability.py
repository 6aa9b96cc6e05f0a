"""Samples that stand for a large graph: of its edges, and of the nodes of two partitions."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices

# A sample holds this share of the entries, but no fewer or more than these.
_SHARE, _FEWEST, _MOST = 1 / 16, 2**13, 2**18
# With fewer nodes of each community, a sample would overstate the agreement.
_COMPARED_EACH, _COMPARED_COMMUNITIES = 64, 512


class EdgeSample(NamedTuple):
    sources: Array
    targets: Array
    weights: Floats

    def crossing(self, labels: Indices) -> Array:
        return labels.take(self.sources) != labels.take(self.targets)


def sample_edges(graph: Graph, rng: np.random.Generator) -> EdgeSample:
    """Every entry of a small graph, and one from each run of entries of a large one."""
    step = graph.entry_count // min(max(int(_SHARE * graph.entry_count), _FEWEST), _MOST)
    if step < 2:
        return EdgeSample(graph.rows(), graph.neighbours, graph.weights)
    entries = np.arange(0, graph.entry_count - step + 1, step, dtype=graph.starts.dtype)
    entries += rng.integers(step, size=len(entries), dtype=entries.dtype)
    sources = np.searchsorted(graph.starts, entries, side="right") - 1
    return EdgeSample(sources, graph.neighbours[entries].astype(np.intp), graph.weights[entries])


def agreement(first: tuple[Indices, int], second: tuple[Indices, int]) -> float:
    """The mean, over the nodes, of the Jaccard index between a node's two communities."""
    step = 1 + len(first[0]) // (_COMPARED_EACH * max(first[1], second[1], _COMPARED_EACH))
    some, others = first[0][::step], second[0][::step]
    # Of very many communities, some are compared whole.
    compared = np.flatnonzero(some % INDEX(1 + first[1] // _COMPARED_COMMUNITIES) == 0)
    own, other, shared = overlay_cells(some[compared], others[compared])
    either = np.bincount(some)[own] + np.bincount(others)[other] - shared
    return float(shared @ (shared / either)) / len(compared)
