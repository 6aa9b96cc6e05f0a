"""Low cuts of a sharded graph: cut the coarsest graph, and refine on the shards.

Where a cut is low, few nodes are near it. With all others contracted, those fit one machine, whose
whole refinement then applies. Where it is high, single moves on the shards gain nearly as much.
"""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.labels import compact
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.improvement import refine_labels
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.search import Reach, search
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded import shards
from nx_spectralcut.sharded.coarsening import coarsen, contracted, gathered_with_sizes
from nx_spectralcut.sharded.engine import each, results
from nx_spectralcut.sharded.shards import Shard, Sharded
from nx_spectralcut.sharded.views import view

logger = logging.getLogger(__name__)

_NODES_PER_PART = 20
_MOST_ROUNDS = 12
# Another round is run only after one that gained this share.
_WORTHWHILE = 0.005
_PLAIN_GAINS = Reach(rounds=0, patience=0, first_loss=0.0, total_loss=0.0, budget=0.0, settled=0.01)


class _Cut(NamedTuple):
    parts: Parts  # Without the weight that leaves each node.
    on_border: Array

    @property
    def labels(self) -> Array:
        return self.parts.labels


def sharded_cut(
    graph: Sharded,
    k: int,
    solve: Callable[[Graph], Indices],
    refine: bool,
    rng: np.random.Generator,
) -> Array:
    """The labels of `k` parts. `solve` cuts a graph that fits one machine."""
    levels = coarsen(graph, _NODES_PER_PART * k, rng)
    labels = levels.project(solve(levels.coarsest).astype(np.min_scalar_type(k)))
    parents = levels.parents
    del levels
    if not parents or not refine:
        return labels
    best = _measure(graph, labels, k)
    for _ in range(_MOST_ROUNDS):
        if not (before := best.parts.mncut()):
            break
        logger.debug("MNCut %.6g, with %d nodes on the border", before, best.on_border.sum())
        band = _band(graph, best.on_border, parents)
        labels = (
            _moved(graph, best.parts) if band is None else _zoomed(graph, best.parts, band, rng)
        )
        trial = _measure(graph, labels, k)
        report_step("refining")
        # Shards that move side by side can empty a part, or undo each other's gains.
        if trial.parts.sizes.all() and trial.parts.mncut() < before:
            best = trial
        if best.parts.mncut() > (1 - _WORTHWHILE) * before:
            break
    return best.labels


def _measure(graph: Sharded, labels: Array, k: int) -> _Cut:
    cuts, borders = zip(*results(each(_cuts, graph.shards, labels, k)), strict=True)
    volumes: Array = np.bincount(labels, graph.volumes, k)
    sizes, pins = np.bincount(labels, minlength=k), np.zeros(k, np.int64)
    parts = Parts(labels, np.empty(0), np.sum(cuts, axis=0), volumes, sizes, pins)
    return _Cut(parts, np.concatenate(borders))


def _cuts(shard: Shard, labels: Array, k: int) -> tuple[Floats, Array]:
    seen = view(shard, labels, k)
    parts = measure(seen.graph, seen.clusters.take(seen.labels), k)
    return parts.cuts, parts.outside[seen.own] > 0


def _band(graph: Sharded, on_border: Array, parents: list[Indices]) -> Array | None:
    """The nodes of the largest clusters on the border that fit together, if any do."""
    band, clusters = None, None
    for level in [None, *parents]:
        is_near = on_border
        if level is not None:
            clusters = level if clusters is None else level.take(clusters)
            is_touched = np.zeros(int(level.max()) + 1, bool)
            is_touched[clusters[on_border]] = True
            is_near = is_touched.take(clusters)
        if graph.lengths[is_near].sum(dtype=np.int64) > shards.GATHERED_ENTRIES:
            break
        band = np.flatnonzero(is_near)
    return band


def _zoomed(graph: Sharded, parts: Parts, band: Array, rng: np.random.Generator) -> Array:
    """After refinement of the graph in which each part is one node, but for the `band`."""
    clusters = parts.labels.astype(INDEX)
    clusters[band] = parts.k + np.arange(len(band))
    clusters, count = compact(clusters)
    start = np.empty(count, INDEX)
    start[clusters] = parts.labels
    entries = int(graph.lengths[band].sum(dtype=np.int64))
    near = gathered_with_sizes(contracted(graph, clusters, count, entries), clusters)
    return refine_labels(near, start, Constraints(), rng).astype(parts.labels.dtype).take(clusters)


def _moved(graph: Sharded, parts: Parts) -> Array:
    return np.concatenate(results(each(_move, graph.shards, parts)))


def _move(shard: Shard, parts: Parts) -> Array:
    seen = view(shard, parts.labels, parts.k)
    own = measure(seen.graph, seen.clusters.take(seen.labels), parts.k)
    own = Parts(own.labels, own.outside, *(totals.copy() for totals in parts[2:]))
    search(seen.graph, own, Goal(), _PLAIN_GAINS)
    return own.labels[seen.own].astype(parts.labels.dtype)
