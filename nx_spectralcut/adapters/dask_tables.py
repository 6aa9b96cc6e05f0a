"""Dask tables of edges and of labels. No process ever holds all the edges."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import dask.dataframe
import networkx as nx
import numpy as np
import pandas as pd
from dask.delayed import Delayed
from pandas.api.types import is_string_dtype

from nx_spectralcut.adapters.columns import as_array, as_weights, named_columns
from nx_spectralcut.adapters.converted import asymmetry, loop_factor
from nx_spectralcut.adapters.edge_tables import choose_columns, chosen_names, judge
from nx_spectralcut.adapters.files import parquet
from nx_spectralcut.adapters.files.contents import Options
from nx_spectralcut.adapters.files.layout import known_ends
from nx_spectralcut.adapters.files.source import naming_file
from nx_spectralcut.adapters.files.tables import TypedTable
from nx_spectralcut.adapters.ids import check_ids, encode, number_ids
from nx_spectralcut.adapters.libraries import is_dask_table, is_table
from nx_spectralcut.adapters.partitions import InvalidPartition, from_labels, to_labels
from nx_spectralcut.adapters.terms import ArrayTerms, Terms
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
_JUDGED_ROWS = 100_000


class _SignedWeight(InvalidWeight):
    rule = "in a Dask table, weights must not be negative"


class _Survey(NamedTuple):
    nodes: Array  # Ascending.
    sample: Array
    row_count: int
    heaviest: float
    has_loops: bool


class _Numbering(NamedTuple):
    """From ids to positions among the ascending `nodes`, or by a `table` from the `least` on."""

    nodes: Array | None
    least: Any = 0
    table: Indices | None = None

    def __call__(self, ids: Array) -> Indices:
        if self.table is not None:
            return self.table.take((ids - self.least).view(np.int64))
        codes, distinct = encode(pd.Series(ids, dtype=ids.dtype, copy=False))
        positions = np.searchsorted(self.nodes, np.array(distinct, ids.dtype))  # type: ignore[arg-type]
        return positions.astype(INDEX).take(codes)


class EdgeTable:
    """A user's table, checked, and with its nodes numbered in ascending order of their ids."""

    def __init__(self, table: Any, weight: Hashable | None) -> None:
        self._partitions = table[_chosen_columns(table, weight)].to_delayed()
        surveys = each(_survey, self._partitions)
        while len(surveys) > 1:
            pairs = zip(surveys[::2], surveys[1::2], strict=False)
            surveys = [task(_merged, *pair) for pair in pairs] + surveys[-1:] * (len(surveys) % 2)
        self._survey = results(surveys)[0]
        self.nodes = self._survey.nodes
        report_step("reading")
        description = f"a graph of {len(self.nodes):,} nodes"
        if len(self.nodes) > MAX_COUNT:
            raise nx.NetworkXError(f"{description} is past the limit of {MAX_COUNT:,}")
        require_memory(_BYTES_PER_NODE * len(self.nodes), description, "use a larger machine")

    def __len__(self) -> int:
        return len(self.nodes)

    def sharded(self) -> Sharded:
        ends = np.searchsorted(self.nodes, np.sort(self._survey.sample))
        count = shard_count(2 * self._survey.row_count)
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
        if not isinstance(parts, Mapping | pd.Series):
            parts = parts.compute() if is_dask_table(parts) else parts
            columns = named_columns(parts) if is_table(parts) else {}
            if not {"node", "community"} <= columns.keys():
                raise InvalidPartition(
                    "a partition of a Dask table is a table with the columns 'node' and "
                    f"'community', a pandas Series or a dict, not {type(parts).__name__}"
                )
            parts = pd.Series(columns["community"], columns["node"])
        # Arrays take far less memory than the general way does.
        with suppress(TypeError):
            series = pd.Series(parts).sort_index()
            if np.array_equal(series.index, self.nodes) and not series.hasnans:
                return series.factorize()[0].astype(INDEX)
        return to_labels(parts, Terms(self.nodes.tolist()))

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
        reading, factor = (numbering, self._survey.heaviest or 1.0), 1.0
        if self._survey.has_loops:
            factor = loop_factor(results(each(_asymmetry, self._partitions, *reading)))
        return each(_entries, self._partitions, *reading, factor)


def read_folder(path: Path, columns: Any, weight: Any, bipartite: bool | None = None) -> Any:
    """A folder of Parquet files, with its chosen columns as source, target and weight."""
    with naming_file(path):
        pieces, schema = parquet.list_folder(path)
        table = TypedTable(parquet.read_piece(pieces[0], schema).slice(0, _JUDGED_ROWS))
        options = Options(None, weight, columns, header=True, bipartite=bipartite)
        names = chosen_names(table, judge(table, options)[0])
    meta = _as_frame(schema.empty_table().select(names))
    return dask.dataframe.from_map(
        _read_piece, pieces, args=[schema, names], meta=meta, enforce_metadata=False
    )


def _read_piece(piece: Any, schema: Any, names: list[str]) -> Any:
    return _as_frame(parquet.read_piece(piece, schema, names))


def _as_frame(table: Any) -> Any:
    named = table.rename_columns(["source", "target", "weight"][: table.num_columns])
    return named.to_pandas(types_mapper=pd.ArrowDtype)


def _chosen_columns(table: Any, weight: Hashable | None) -> list[Hashable]:
    """Rows are read only if the names leave a doubt, and then only the first ones."""
    typed = TypedTable(table._meta.reset_index(drop=True))
    names = chosen_names(typed, choose_columns(typed, weight)[0])
    if not known_ends(typed.sample[0][1]) or len(names) < min(3, len(table.columns)):
        heads = (results([task(_head, part)])[0] for part in table.to_delayed())
        for head in islice(filter(len, heads), 1):
            choose_columns(TypedTable(head), weight)
    return names


def _head(frame: Any) -> Any:
    return frame.head(_JUDGED_ROWS).reset_index(drop=True)


def _edges(frame: Any) -> tuple[Array, Array, Floats]:
    """The columns of one partition, if they are valid."""
    sources, targets = _ids([frame.iloc[:, position] for position in (0, 1)])
    if frame.shape[1] < 3:
        return sources, targets, np.ones(len(frame))
    weights = as_weights(frame.iloc[:, 2])
    if weights.dtype == object:
        weights = as_floats(weights, zip(sources.tolist(), targets.tolist(), weights, strict=True))
    for is_wrong, error in (~np.isfinite(weights), InvalidWeight), (weights < 0, _SignedWeight):
        for row in np.flatnonzero(is_wrong)[:1]:
            raise error(*(values[[row]].tolist()[0] for values in (sources, targets, weights)))
    return sources, targets, weights


def _ids(ends: list[Any]) -> list[Array]:
    """Both columns as 64-bit integers, or as text."""
    if all(end.dtype.kind in "iu" and not end.hasnans for end in ends):
        ids = list(map(as_array, ends))
        if (kind := np.result_type(*ids)).kind in "iu":
            return [own.astype(kind if kind == np.uint64 else np.int64, copy=False) for own in ids]
    if all(is_string_dtype(end) and not end.hasnans and (end != "").all() for end in ends):
        return [end.to_numpy(object) for end in ends]
    nodes, codes = number_ids(ends)
    check_ids(nodes, codes, [end.name for end in ends])
    kinds = set(map(type, nodes))
    distinct = np.array(nodes) if kinds == {int} else np.fromiter(nodes, object)
    if not kinds <= {str} and distinct.dtype.kind not in "iu":
        raise nx.NetworkXError(
            "in a Dask table, the nodes' columns must hold 64-bit integers or text; "
            "give both one type"
        )
    return list(distinct.take(codes))


def _survey(frame: Any) -> _Survey:
    sources, targets, weights = _edges(frame)
    sample = np.concatenate([sources[::_SAMPLED], targets[::_SAMPLED]])
    nodes, has_loops = _distinct(sources, targets), bool((sources == targets).any())
    return _Survey(nodes, sample, len(frame), weights.max(initial=0.0), has_loops)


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
        first.has_loops or second.has_loops,
    )


def _distinct(first: Array, second: Array, kind: Any = None) -> Array:
    """Ascending. A stable sort is the quickest for arrays that are already sorted."""
    ids = np.concatenate([first, second])
    if ids.dtype == object:
        ids = np.array(encode(pd.Series(ids, dtype=object))[1], object)
    ids.sort(kind=kind)
    return ids[np.append(True, ids[1:] != ids[:-1])[: len(ids)]]


def _numbered(frame: Any, numbering: _Numbering, heaviest: float) -> tuple[Array, Array, Floats]:
    if not len(frame):
        return np.empty(0, INDEX), np.empty(0, INDEX), np.empty(0)
    sources, targets, weights = _edges(frame)
    return numbering(sources), numbering(targets), weights / heaviest


def _asymmetry(frame: Any, numbering: _Numbering, heaviest: float) -> tuple[float, float, Array]:
    return asymmetry(*_numbered(frame, numbering, heaviest))


def _entries(frame: Any, numbering: _Numbering, heaviest: float, loop_factor: float) -> Entries:
    sources, targets, weights = _numbered(frame, numbering, heaviest)
    mirrored = np.where(sources == targets, (loop_factor - 1) * weights, weights)
    rows, columns = np.append(sources, targets), np.append(targets, sources)
    return Entries(rows, columns, np.append(weights, mirrored))


def _cuts_and_volumes(entries: Entries, labels: Array, count: int) -> Floats:
    own = labels.take(entries.rows)
    crossing = entries.weights * (own != labels.take(entries.columns))
    return np.array([np.bincount(own, weights, count) for weights in (crossing, entries.weights)])
