"""How well communities that were found without some edges predict those edges."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.api.communities import spectral_communities
from nx_spectralcut.graph.record import Array, Floats

# A tenth of the edges is held out. Further tenths follow while a layer has not had enough edges
# tested, and the edges that have been divided are within a budget.
_FOLDS, _ENOUGH_EDGES, _BUDGET = 10, 1000, 300_000
_SIGNIFICANT = 3.0


class Edges(NamedTuple):
    """Each once, in either direction."""

    sources: Array
    targets: Array
    weights: Floats

    def take(self, which: Array | slice) -> "Edges":
        return Edges(*(column[which] for column in self))

    def matrix(self, size: int) -> Any:
        from scipy.sparse import csr_array

        arcs = csr_array((self.weights, (self.sources, self.targets)), (size, size))
        return arcs + arcs.T


def edges_of(matrix: Any) -> Edges:
    entries = matrix.tocoo()
    return Edges(entries.row, entries.col, entries.data).take(entries.row < entries.col)


class Prediction(NamedTuple):
    """Sums over edges that were held out."""

    surplus: float  # Those inside communities, less those that chance puts there.
    room: float  # The most that this could be.
    tested: float

    @property
    def skill(self) -> float:
        """1 if every edge is inside a community, and about 0 for random edges."""
        return self.surplus / self.room if self.room else 0.0

    @property
    def is_significant(self) -> bool:
        return self.surplus > _SIGNIFICANT * math.sqrt(self.tested) / 2


def predicted(edges: Edges, labels: Array) -> Prediction:
    """Chance pairs the edges' ends at random. A negative edge is right if it joins communities."""
    first, second, count = labels[edges.sources], labels[edges.targets], len(edges.weights)
    volumes = np.bincount(np.append(first, second))
    chance = float(volumes @ volumes) / (4 * count**2 or 1)
    surplus = np.sign(edges.weights) @ ((first == second) - chance)
    return Prediction(surplus, count * max(1 - chance, 0.5), count)


def cross_validate(layers: Sequence[Any], rng: np.random.Generator) -> list[Prediction]:
    """How well the communities of the layers' sum predict each layer."""
    from scipy.sparse.csgraph import connected_components

    size, edges = layers[0].shape[0], [edges_of(layer) for layer in layers]
    folds = [rng.integers(_FOLDS, size=len(own.weights), dtype=np.int8) for own in edges]
    counts = [len(own.weights) for own in edges if len(own.weights)] or [1]
    sums = np.zeros((len(layers), len(Prediction._fields)))
    for fold in range(
        min(_FOLDS, math.ceil(min(_FOLDS * _ENOUGH_EDGES / min(counts), _BUDGET / sum(counts))))
    ):
        pairs = list(zip(edges, (own == fold for own in folds), strict=True))
        rest = sum(own.take(~is_held).matrix(size) for own, is_held in pairs)
        labels = spectral_communities(rest, seed=fold)
        components = connected_components(rest, directed=False)[1]
        for total, (own, is_held) in zip(sums, pairs, strict=True):
            # A bridge is missed but tests nothing, so a tree is not taken for noise.
            held = own.take(is_held)
            is_bridge = components[held.sources] != components[held.targets]
            total += predicted(held.take(~is_bridge), labels)
            total += Prediction(0, is_bridge.sum(), 0)
    return [Prediction(*total) for total in sums.tolist()]
