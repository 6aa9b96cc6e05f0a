"""The lowest eigenvalues of a sharded graph. The vectors stay with the caller."""

from typing import Any

import numpy as np

from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.record import INDEX, Array, Floats, edgeless
from nx_spectralcut.graph.support import support
from nx_spectralcut.quality.certificate import BOUND_TOLERANCE, safe_values
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.sharded import shards
from nx_spectralcut.sharded.coarsening import coarsen, contracted
from nx_spectralcut.sharded.components import pieces
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs, lowest_eigenpairs, require_block
from nx_spectralcut.spectrum.iteration import Accuracy, iterate, panel_count
from nx_spectralcut.spectrum.multigrid import Multigrid
from nx_spectralcut.spectrum.panels import zero_block
from nx_spectralcut.spectrum.pencil import Pencil, multiply_rows

# Every product is a round of tasks, so the bound is less exact than on one machine.
_TOLERANCE = 1e-4
_NODES_PER_VECTOR = 20


def lower_bound(graph: Sharded, k: int, rng: np.random.Generator) -> float:
    """The sum of the `k` lowest eigenvalues, less their errors. Isolated nodes do not count."""
    if graph.fits:
        return float(_lower_values(graph, k, rng).sum())
    labels, count = pieces(graph)
    has_volume = np.bincount(labels, graph.volumes) > 0
    # Each component has one zero, which leaves few places for the rest.
    if (others := k - int(has_volume.sum())) <= 0:
        return 0.0
    if count == 1:
        return float(_lower_values(graph, k, rng).sum())
    # Small components are solved together, as many as fit. Each large one is a group by itself.
    entries = np.bincount(labels, graph.lengths)[has_volume]
    room = shards.GATHERED_ENTRIES // 2
    is_large = entries > room
    groups = np.full(count, -1)
    groups[has_volume] = compact(
        np.where(is_large, -1 - np.cumsum(is_large), np.cumsum(entries * ~is_large) // room).astype(
            int
        )
    )[0]
    values = []
    for group in range(groups.max() + 1):
        is_in, components = (groups == group).take(labels), int(np.sum(groups == group))
        size = int(is_in.sum())
        inner = contracted(graph, np.where(is_in, np.cumsum(is_in) - 1, size).astype(INDEX), size)
        values.append(_lower_values(inner, components + others, rng))
    return float(np.sort(np.concatenate(values))[:k].sum())


def _lower_values(graph: Sharded, count: int, rng: np.random.Generator) -> Floats:
    """For a graph that fits, or is connected."""
    panels = panel_count(count - 1)
    if graph.fits or graph.node_count <= _NODES_PER_VECTOR * WIDTH * panels:
        inner = support(graph.gathered()).graph
        if (count := min(count, inner.node_count)) < 2:
            return np.zeros(count)
        options: dict[str, Any] = {"tolerance": BOUND_TOLERANCE, "with_vectors": False}
        return lowest_eigenpairs(inner, count, rng=rng, **options).lower_values()
    require_block(graph.node_count, count, Accuracy(_TOLERANCE))
    nothing = np.empty((graph.node_count, 0))
    found = iterate(
        _Operator(graph, panels * WIDTH, rng), count - 1, Accuracy(_TOLERANCE), rng, None, nothing
    )
    return np.append(0.0, safe_values(Eigenpairs(*found, nothing))[0])


class _Operator:
    """Products on the shards, and a preconditioner that needs none.

    That adds up each level's inverse diagonal, and the multigrid cycle of the coarsest graph.
    """

    def __init__(self, graph: Sharded, width: int, rng: np.random.Generator) -> None:
        count, self._shards = graph.node_count, graph.shards
        nodes = edgeless(graph.volumes)._replace(degrees=graph.degrees())
        self.pencil = Pencil(nodes, graph.volumes, np.zeros(count))
        self._levels = coarsen(graph, _NODES_PER_VECTOR * width, rng, with_degrees=True)
        top = self._levels.coarsest
        self._coarse = Multigrid(Pencil(top, top.volumes, np.zeros(top.node_count)), width + 2, rng)
        self.coarse_values = self._coarse.coarse_values

    def workspace(self, dtype: Any) -> list[Array]:
        return [
            zero_block(2, self._levels.coarsest.node_count, dtype),
            *self._coarse.workspace(dtype),
        ]

    def multiply(self, panel: Array, shifts: Array, product: Array, sums: Floats) -> None:
        products, partial = zip(*results(each(_multiply, self._shards, panel, shifts)), strict=True)
        np.concatenate(products, out=product[: len(self.pencil.masses)])
        sums[:] = np.sum(partial, axis=0)

    def solve(self, given: Array, shift: float, answer: Array, work: list[Array]) -> None:
        residuals, steps = given[: len(self.pencil.masses)], []
        for parents, (degrees, volumes) in zip(
            self._levels.parents, self._levels.diagonals, strict=True
        ):
            steps.append(residuals / (degrees + shift * volumes).astype(given.dtype)[:, None])
            residuals = np.column_stack([np.bincount(parents, column) for column in residuals.T])
        coarse_given, total = work[0]
        coarse_given[: len(residuals)] = residuals
        self._coarse.solve(coarse_given, shift, total, work[1:])
        for parents in reversed(self._levels.parents):
            total = total.take(parents, axis=0) + steps.pop()
        answer[: len(self.pencil.masses)] = total[: len(self.pencil.masses)]


def _multiply(shard: Shard, panel: Array, shifts: Array) -> tuple[Array, Floats]:
    rows, sums = shard.rows(), np.empty((2, WIDTH))
    product = np.empty((rows.node_count, WIDTH), panel.dtype)
    pencil = Pencil(rows, rows.volumes, np.zeros(rows.node_count))
    multiply_rows(pencil, shard.first, panel, shifts, product, sums)
    return product, sums
