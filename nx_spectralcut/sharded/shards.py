"""A graph as ranges of rows on the workers, and how loose entries become one."""

import pickle
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import dask.dataframe
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import Delayed
from scipy.sparse import coo_array

from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import INDEX, Array, Floats, Graph, Indices, as_indices, from_rows
from nx_spectralcut.graph.validation import check_size
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded.engine import each, kept, results, shared, task

# A graph with no more entries is solved on one machine, in under 1 GB.
GATHERED_ENTRIES = 2**24
# A task on the largest shard needs about 0.5 GB. On the smallest, Dask's own work is half the time.
SHARD_ENTRIES = 2**19, 2**22
_SHARDS = 16

_PARCEL = pd.ArrowDtype(pa.large_binary())


class Entries(NamedTuple):
    """Entries of a symmetric matrix, in any order. Repeated ones add up."""

    rows: Indices
    columns: Indices
    weights: Array


class Shard(NamedTuple):
    """The rows of consecutive nodes. Neighbours keep their numbers in the whole graph."""

    first: int
    starts: Indices
    neighbours: Indices
    weights: Array  # In the narrowest type that holds them exactly.
    loops: Array

    @property
    def nodes(self) -> slice:
        return slice(self.first, self.first + len(self.loops))

    def rows(self) -> Graph:
        """A graph of these nodes alone, but for its neighbours' numbers."""
        weights, loops = (values.astype(float) for values in (self.weights, self.loops))
        return from_rows(self.starts.copy(), self.neighbours, weights, loops)


class Sharded(NamedTuple):
    """The shards, in the order of their nodes, and the arrays by node that the caller holds."""

    shards: list[Delayed]
    volumes: Floats
    lengths: Indices  # Each node's number of entries.

    @property
    def node_count(self) -> int:
        return len(self.volumes)

    @property
    def entry_count(self) -> int:
        return int(self.lengths.sum(dtype=np.int64))

    @property
    def fits(self) -> bool:
        return self.entry_count <= GATHERED_ENTRIES

    def degrees(self) -> Floats:
        return np.concatenate(results(each(_degrees, self.shards)))

    def gathered(self) -> Graph:
        check_size(self.node_count, self.entry_count)
        _, _, neighbours, weights, loops = zip(*results(self.shards), strict=True)
        starts = np.append(0, np.cumsum(self.lengths))
        floats = (np.concatenate(values, dtype=float) for values in (weights, loops))
        return from_rows(starts, np.concatenate(neighbours), *floats)


def shard_count(entry_count: int) -> int:
    return 1 + entry_count // int(np.clip(entry_count // _SHARDS, *SHARD_ENTRIES))


def from_entries(batches: Sequence[Delayed], bounds: Array) -> Sharded:
    """The graph of some batches of `Entries`, with a shard between each two of the `bounds`.

    Dask's shuffle moves rows of tables, at a cost for each. So a row here is a parcel that holds
    all of one batch's entries for one shard.
    """
    common, count = shared(bounds), len(bounds) - 1
    tables = [task(_parcels, batch, common, origin) for origin, batch in enumerate(batches)]
    parcels = dask.dataframe.from_delayed(tables, _table([], 0, []), verify_meta=False)
    arrived = parcels.set_index("shard", divisions=list(range(count + 1))).to_delayed()
    ranges = pairwise(bounds.tolist())
    return from_shards([task(_assemble, *own) for own in zip(arrived, ranges, strict=True)])


def from_shards(shards: Sequence[Delayed]) -> Sharded:
    held = kept(shards)
    volumes, lengths = zip(*results(each(_totals, held)), strict=True)
    report_step("sharding")
    return Sharded(held, np.concatenate(volumes), np.concatenate(lengths))


def narrowest(values: Array) -> Array:
    with np.errstate(all="ignore"):
        candidates = (values.astype(kind) for kind in (np.uint8, np.float32))
        return next((each for each in candidates if np.array_equal(each, values)), values)


def _table(shards: Sequence[int], origin: int, parcels: Sequence[bytes]) -> Any:
    columns = {"shard": np.array(shards, np.int64), "origin": np.full(len(shards), origin)}
    return pd.DataFrame(columns | {"parcel": pd.array(parcels, _PARCEL)})


def _parcels(entries: Entries, bounds: Array, origin: int) -> Any:
    count = len(bounds) - 1
    owners = np.arange(count, dtype=np.min_scalar_type(count)).repeat(np.diff(bounds))
    groups = members(owners.take(entries.rows), count)
    entries = entries._replace(weights=narrowest(entries.weights))
    shards = [shard for shard, group in enumerate(groups) if len(group)]
    parcels = [pickle.dumps([each.take(groups[shard]) for each in entries], 5) for shard in shards]
    return _table(shards, origin, parcels)


def _assemble(table: Any, nodes: Sequence[int]) -> Shard:
    first, stop = nodes
    # Sums must not depend on the order in which parcels arrive.
    column = pa.array(table["parcel"])
    parcels = (
        pickle.loads(column[row].as_buffer())
        for row in np.argsort(table["origin"].to_numpy()).tolist()
    )
    rows, columns, weights = map(
        np.concatenate, zip([np.empty(0, INDEX)] * 3, *parcels, strict=True)
    )
    weights, is_loop = weights.astype(float), rows == columns
    rows -= INDEX(first)
    loops = np.bincount(rows[is_loop], weights[is_loop], stop - first)
    weights[is_loop] = 0.0
    ends, shape = (rows.view(np.int32), columns.view(np.int32)), (stop - first, 2**31 - 1)
    matrix = coo_array((weights, ends), shape).tocsr()
    matrix.eliminate_zeros()
    # Copies, as SciPy's arrays may still have room for the repeats.
    starts, neighbours = (as_indices(each).copy() for each in (matrix.indptr, matrix.indices))
    return Shard(first, starts, neighbours, narrowest(matrix.data).copy(), narrowest(loops))


def _totals(shard: Shard) -> tuple[Floats, Indices]:
    rows = shard.rows()
    return rows.volumes, np.diff(rows.starts)


def _degrees(shard: Shard) -> Floats:
    return shard.rows().degrees
