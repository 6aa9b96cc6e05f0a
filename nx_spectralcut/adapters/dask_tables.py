"""Dask tables of edges and of labels. No process ever holds all the edges."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import dask.dataframe
import networkx as nx
import numpy as np
import pandas as pd
from dask.base import compute
from dask.delayed import Delayed

from nx_spectralcut.adapters import data_frames
from nx_spectralcut.adapters.partitions import InvalidPartition, from_labels
from nx_spectralcut.adapters.terms import ArrayTerms
from nx_spectralcut.adapters.weights import check_weight_name
from nx_spectralcut.graph.record import INDEX, Array, Floats, Indices
from nx_spectralcut.graph.validation import MAX_COUNT, InvalidWeight, as_floats
from nx_spectralcut.runtime.memory import require_memory
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.sharded.engine import each, results, shared, task
from nx_spectralcut.sharded.shards import Entries, Sharded, from_entries, shard_count

# The ends of one row in this many show where the shards should begin.
_SAMPLED = 1024
# Integer ids that span at most this many times their number are looked up in a table.
_DENSE = 4
# What the caller and each worker hold for each node, as measured.
_BYTES_PER_NODE = 70
_ROWS_PER_PARTITION = 2**23


class _SignedWeight(InvalidWeight):
    rule = "in a Dask table, weights must not be negative"


class _Survey(NamedTuple):
    nodes: Array  # Ascending.
    sample: Array
    row_count: int
    heaviest: float


class _Numbering(NamedTuple):
    """From ids to positions among the ascending `nodes`, or by a `table` from the `least` on."""

    nodes: Array | None
    least: Any = 0
    table: Indices | None = None

    def __call__(self, ids: Array) -> Indices:
        if self.table is not None:
            return self.table.take((ids - self.least).view(np.int64))
        codes, distinct = pd.factorize(ids, sort=True)
        return np.searchsorted(self.nodes, distinct).astype(INDEX).take(codes)  # type: ignore[arg-type]


class EdgeTable:
    """A user's table, checked, and with its nodes numbered in ascending order of their ids."""

    def __init__(self, table: Any, weight: Hashable | None) -> None:
        check_weight_name(weight)
        columns = data_frames.edge_columns(table, weight)
        self._partitions = table[[name for name in columns if name is not None]].to_delayed()
        surveys = each(_survey, self._partitions)
        while len(surveys) > 1:
            pairs = zip(surveys[::2], surveys[1::2], strict=False)
            surveys = [task(_merged, *pair) for pair in pairs] + surveys[-1:] * (len(surveys) % 2)
        self.nodes, self._sample, self._row_count, self._heaviest = results(surveys)[0]
        report_step("reading")
        description = f"a graph of {len(self.nodes):,} nodes"
        if len(self.nodes) > MAX_COUNT:
            raise nx.NetworkXError(f"{description} is past the limit of {MAX_COUNT:,}")
        require_memory(_BYTES_PER_NODE * len(self.nodes), description, "use a larger machine")

    def __len__(self) -> int:
        return len(self.nodes)

    def sharded(self) -> Sharded:
        ends = np.searchsorted(self.nodes, np.sort(self._sample))
        count = shard_count(2 * self._row_count)
        bounds = np.unique([0, *ends[np.arange(1, count) * len(ends) // count], len(self)])
        return from_entries(self._entries(), bounds)

    def cuts_and_volumes(self, labels: Indices) -> Floats:
        """Each part's, with no need for shards."""
        count = int(labels.max(initial=0)) + 1
        narrow = labels.astype(np.min_scalar_type(count))
        return np.sum(results(each(_cuts_and_volumes, self._entries(), narrow, count)), axis=0)

    def partition(self, labels: Array) -> Any:
        columns = {"node": self.nodes, "community": from_labels(labels, ArrayTerms(len(self)))}
        frame = pd.DataFrame(columns, copy=False)
        # Unlike from_pandas, this neither copies nor hashes the rows.
        firsts = range(0, len(self) or 1, _ROWS_PER_PARTITION)
        rows = [shared(frame.iloc[first : first + _ROWS_PER_PARTITION]) for first in firsts]
        return dask.dataframe.from_delayed(rows, frame.iloc[:0], verify_meta=False)

    def labels(self, parts: Any) -> Indices:
        """Each node's part, numbered from 0 without gaps."""
        nodes, names = _labelled(parts)
        if (is_missing := pd.isna(names)).any():
            node = nodes[[is_missing.argmax()]].tolist()[0]
            raise InvalidPartition(f"the label of node {node!r} is NaN; every node needs a part")
        numbers = pd.factorize(names)[0].astype(INDEX)
        if np.array_equal(nodes, self.nodes):
            return numbers
        positions = pd.Index(self.nodes).get_indexer(nodes)
        if positions.min(initial=0) < 0:
            node = nodes[[positions.argmin()]].tolist()[0]
            raise InvalidPartition(f"the partition has an unknown node {node!r}")
        counts = np.bincount(positions, minlength=len(self))
        for is_wrong, fault in (
            (counts > 1, "appears more than once in"),
            (counts < 1, "is missing from"),
        ):
            for node in self.nodes[is_wrong][:1].tolist():
                raise InvalidPartition(f"node {node!r} {fault} the partition")
        labels = np.empty(len(self), INDEX)
        labels[positions] = numbers
        return labels

    def _entries(self) -> list[Delayed]:
        nodes, numbering = self.nodes, _Numbering(self.nodes)
        if (
            len(nodes)
            and nodes.dtype != object
            and int(nodes[-1]) - int(nodes[0]) < _DENSE * len(nodes)
        ):
            table = np.zeros(int(nodes[-1] - nodes[0]) + 1, INDEX)
            table[nodes - nodes[0]] = np.arange(len(nodes), dtype=INDEX)
            numbering = _Numbering(None, nodes[0], table)
        return each(_entries, self._partitions, numbering, self._heaviest or 1.0)


def _labelled(parts: Any) -> tuple[Array, Array]:
    if isinstance(parts, Mapping):
        parts = pd.Series(parts)
    if isinstance(parts, pd.Series):
        return parts.index.to_numpy(), parts.to_numpy()
    if not {"node", "community"} <= set(getattr(parts, "columns", ())):
        raise InvalidPartition(
            "a partition of a Dask table is a table with the columns 'node' and 'community', a "
            f"pandas Series or a dict, not {type(parts).__name__}"
        )
    frame = compute(parts[["node", "community"]])[0]
    return frame["node"].to_numpy(), frame["community"].to_numpy()


def _edges(frame: Any) -> tuple[Array, Array, Floats]:
    """The columns of one partition, if they are valid."""
    ends = [frame.iloc[:, position] for position in (0, 1)]
    for column, other in ends, ends[::-1]:
        for node in other[column.isna()].head(1).tolist():
            raise nx.NetworkXError(f"an edge of {node!r} has no node in the column {column.name!r}")
    sources, targets = map(_ids, ends)
    if sources.dtype != targets.dtype:
        kinds = " and ".join(str(column.dtype) for column in ends)
        raise nx.NetworkXError(f"the nodes' columns are of the types {kinds}; give both one type")
    if frame.shape[1] < 3:
        return sources, targets, np.ones(len(frame))
    weights = data_frames.as_weights(frame.iloc[:, 2])
    if weights.dtype == object:
        weights = as_floats(weights, zip(sources.tolist(), targets.tolist(), weights, strict=True))
    for is_wrong, error in (~np.isfinite(weights), InvalidWeight), (weights < 0, _SignedWeight):
        for row in np.flatnonzero(is_wrong)[:1]:
            raise error(*(values[[row]].tolist()[0] for values in (sources, targets, weights)))
    return sources, targets, weights


def _ids(column: Any) -> Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(column.dtype.categories.dtype)
    if column.dtype.kind in "iu":
        is_widest = column.dtype.kind == "u" and column.dtype.itemsize == 8
        return column.to_numpy(np.uint64 if is_widest else np.int64)
    if len(column) and not pd.api.types.is_string_dtype(column):
        raise nx.NetworkXError(
            f"nodes must be integers or text, but the column {column.name!r} has {column.dtype}"
        )
    return column.to_numpy(object)


def _survey(frame: Any) -> _Survey:
    sources, targets, weights = _edges(frame)
    sample = np.concatenate([sources[::_SAMPLED], targets[::_SAMPLED]])
    return _Survey(_distinct(sources, targets), sample, len(frame), weights.max(initial=0.0))


def _merged(first: _Survey, second: _Survey) -> _Survey:
    if not first.row_count or not second.row_count:  # An empty partition may have any types.
        return first if first.row_count else second
    if first.nodes.dtype != second.nodes.dtype:
        raise nx.NetworkXError("the table's partitions have nodes of different types")
    return _Survey(
        _distinct(first.nodes, second.nodes, "stable"),
        np.concatenate([first.sample, second.sample]),
        first.row_count + second.row_count,
        max(first.heaviest, second.heaviest),
    )


def _distinct(first: Array, second: Array, kind: Any = None) -> Array:
    """Ascending. A stable sort is the quickest for arrays that are already sorted."""
    ids = np.concatenate([first, second])
    if ids.dtype == object:
        ids = pd.unique(ids)
    ids.sort(kind=kind)
    return ids[np.append(True, ids[1:] != ids[:-1])[: len(ids)]]


def _entries(frame: Any, numbering: _Numbering, heaviest: float) -> Entries:
    if not len(frame):
        return Entries(np.empty(0, INDEX), np.empty(0, INDEX), np.empty(0))
    *ends, weights = _edges(frame)
    sources, targets = numbering(ends[0]), numbering(ends[1])
    weights = weights / heaviest
    # A self-loop counts once.
    mirrored = np.where(sources == targets, 0.0, weights)
    rows, columns = np.append(sources, targets), np.append(targets, sources)
    return Entries(rows, columns, np.append(weights, mirrored))


def _cuts_and_volumes(entries: Entries, labels: Array, count: int) -> Floats:
    own = labels.take(entries.rows)
    crossing = entries.weights * (own != labels.take(entries.columns))
    return np.array([np.bincount(own, weights, count) for weights in (crossing, entries.weights)])
