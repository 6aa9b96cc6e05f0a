"""NetworkX's Leiden functions, with the signatures that the installed NetworkX gives them.

Versions 3.5 and 3.6 declare them for modularity alone. Version 3.7 takes keywords only, and its
default is the constant Potts model.
"""

from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx

from nx_spectralcut.backend.dendrogram import Dendrogram, Partition, check_max_level

# Each round takes about as long as Louvain's whole run, and a third gains very little.
_REFINEMENTS = 2


def _communities(
    G: Any,
    *,
    weight: Hashable | None = "weight",
    resolution: float = 1.0,
    max_level: int | None = None,
    seed: Any = None,
    metric: str = "cpm",
    theta: float = 0.01,
) -> Partition:
    check_max_level(max_level)
    return _dendrogram(G, weight, metric, resolution, seed).communities(max_level)


def _partitions(
    G: Any,
    *,
    weight: Hashable | None = "weight",
    metric: str = "cpm",
    resolution: float = 1.0,
    seed: Any = None,
    theta: float = 0.01,
) -> Iterator[Partition]:
    dendrogram = _dendrogram(G, weight, metric, resolution, seed)
    yield from dendrogram.partitions()
    # NetworkX also yields the level at which it finds that nothing more can be gained.
    if len(last := dendrogram.communities(None)) < len(G):
        yield last


def _modularity_communities(
    G: Any,
    weight: Hashable | None = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
) -> Partition:
    check_max_level(max_level)
    return _dendrogram(G, weight, "modularity", resolution, seed).communities(max_level)


def _modularity_partitions(
    G: Any, weight: Hashable | None = "weight", resolution: float = 1, seed: Any = None
) -> Iterator[Partition]:
    yield from _dendrogram(G, weight, "modularity", resolution, seed).partitions()


def _dendrogram(G: Any, weight: Any, metric: str, resolution: float, seed: Any) -> Dendrogram:
    if metric not in ("cpm", "modularity"):
        raise nx.NetworkXError(
            f'leiden only supports metrics "cpm" and "modularity". Got: {metric}'
        )
    return Dendrogram(G, weight, metric, resolution, seed, refinements=_REFINEMENTS)


_has_metric = hasattr(nx.community, "constant_potts_model")
leiden_communities: Any = _communities if _has_metric else _modularity_communities
leiden_partitions: Any = _partitions if _has_metric else _modularity_partitions
