"""NetworkX's Louvain functions, with NetworkX's signatures."""

from collections.abc import Hashable, Iterator
from typing import Any

from nx_spectralcut.backend.dendrogram import (
    NEGLIGIBLE_GAIN,
    Dendrogram,
    Partition,
    check_max_level,
)


def louvain_communities(
    G: Any,
    weight: Hashable | None = "weight",
    resolution: float = 1,
    threshold: float = NEGLIGIBLE_GAIN,
    max_level: int | None = None,
    seed: Any = None,
) -> Partition:
    check_max_level(max_level)
    dendrogram = Dendrogram(G, weight, "modularity", resolution, seed, refinements=0)
    return dendrogram.communities(max_level, threshold)


def louvain_partitions(
    G: Any,
    weight: Hashable | None = "weight",
    resolution: float = 1,
    threshold: float = NEGLIGIBLE_GAIN,
    seed: Any = None,
) -> Iterator[Partition]:
    dendrogram = Dendrogram(G, weight, "modularity", resolution, seed, refinements=0)
    yield from dendrogram.partitions(threshold)
