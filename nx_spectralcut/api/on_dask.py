"""What the public functions do with a Dask table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.dask_tables import EdgeTable
from nx_spectralcut.api.arguments import check_k, solving
from nx_spectralcut.communities.detection import Communities, Request
from nx_spectralcut.graph.record import INDEX, Array, Graph, Indices
from nx_spectralcut.sharded.communities import sharded_communities
from nx_spectralcut.sharded.cuts import sharded_cut
from nx_spectralcut.sharded.engine import computing
from nx_spectralcut.sharded.spectrum import lower_bound


@contextmanager
def reading(
    edges: Any, weight: Any, title: str, progress: bool, **unsupported: Any
) -> Iterator[EdgeTable]:
    """The setting for a call. Each `unsupported` argument is given as whether the user set it."""
    for name, is_set in unsupported.items():
        if is_set:
            raise nx.NetworkXError(
                f"this value of {name} is not supported for a Dask table. If its edges fit in "
                "memory, pass edges.compute()"
            )
    with solving(title, progress), computing():
        yield EdgeTable(edges, weight)


def cut(
    table: EdgeTable,
    k: Any,
    solve: Callable[[Graph, int], Indices],
    refine: bool,
    rng: np.random.Generator,
) -> Array:
    k = check_k(k, table)
    return sharded_cut(table.sharded(), k, lambda graph: solve(graph, k), refine, rng)


def communities(table: EdgeTable, request: Request, rng: np.random.Generator) -> Communities:
    if request.k is not None:
        request = request._replace(k=check_k(request.k, table))
    return (
        sharded_communities(table.sharded(), request, rng)
        if len(table)
        else Communities(np.empty(0, INDEX), np.empty(0, np.intp))
    )


def mncut(table: EdgeTable, parts: Any) -> tuple[float, int]:
    """The score, and the number of parts that have volume."""
    cuts, volumes = table.cuts_and_volumes(table.labels(parts))
    return float((cuts[volumes > 0] / volumes[volumes > 0]).sum()), int(np.count_nonzero(volumes))


def bound(table: EdgeTable, k: int, rng: np.random.Generator) -> float:
    return lower_bound(table.sharded(), k, rng) if k > 1 else 0.0
