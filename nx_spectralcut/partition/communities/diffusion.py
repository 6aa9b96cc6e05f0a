"""Smoothing communities by random walks, which see further than one node's neighbours."""

import numpy as np

from nx_spectralcut.graph.parts import Parts
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.lanes import WIDTH, load, store, zeros_like
from nx_spectralcut.runtime.threads import checkpoint, map_parallel
from nx_spectralcut.spectrum.panels import zero_block

_MOST_STEPS = 40
# The cost grows with the number of communities. Past this many, belief propagation works alone.
_MOST_PARTS = 128


def diffuse(graph: Graph, parts: Parts) -> Indices:
    """Low-pass filter the communities' indicators, and give each node to the strongest.

    The indicators have unit length under the volumes, as in the relaxation of MNCut. The lazy
    walk lasts as long as it takes, on average, to leave a community. Some labels may go unused.
    """
    leaving = float(parts.cuts.sum() / parts.volumes.sum())
    if parts.k > _MOST_PARTS or leaving == 0:
        return parts.labels
    count, heights = graph.node_count, np.sqrt(parts.volumes.min() / parts.volumes)

    def strongest(first: int) -> tuple[Indices, Array]:
        panel, following = zero_block(2, count, np.float32)
        nodes = np.flatnonzero(parts.labels // WIDTH == first // WIDTH)
        panel[nodes, parts.labels[nodes] - first] = heights[parts.labels[nodes]]
        for _ in range(int(min(2 / leaving, _MOST_STEPS))):
            checkpoint()
            _walk(graph, panel, following)
            panel, following = following, panel
        lanes = panel[:count].argmax(axis=1)
        return (first + lanes).astype(INDEX), panel[np.arange(count), lanes]

    labels, best = parts.labels, np.zeros(count, np.float32)
    for winners, strengths in map_parallel(strongest, range(0, parts.k, WIDTH)):
        labels = np.where((strengths > best) & (graph.pins == 0), winners, labels)
        best = np.maximum(best, strengths)
    return labels


@kernel
def _walk(graph: Graph, panel: Array, following: Array) -> None:
    for node in range(len(graph.volumes)):
        own, change, rate = load(panel, node), zeros_like(panel), 0.5 / graph.volumes[node]
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            change += (load(panel, graph.neighbours[entry]) - own) * (graph.weights[entry] * rate)
        store(following, node, own + change)
