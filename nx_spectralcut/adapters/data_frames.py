"""pandas tables of edges, and pandas matrices. They arrive as objects, so pandas is loaded."""

from collections.abc import Hashable
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.terms import SeriesTerms
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, unknown_weight
from nx_spectralcut.graph.record import Array


def read_edges(
    table: Any, source: Hashable, target: Hashable, weight: Hashable | None, *, bipartite: bool
) -> tuple[SeriesTerms, Array, Array, Array, Array | None]:
    """The table's terms, each row's two positions and weight, and the sides if there are any."""
    if source == target:
        raise nx.NetworkXError(f"source and target must be two columns, not {source!r} twice")
    (sources, first), (targets, second) = (_factorized(table, name) for name in (source, target))
    if bipartite:
        nodes = join_sides(first, second, (source, target))
        sides = np.repeat([False, True], [len(first), len(second)])
        targets += len(first)
    else:
        nodes, sources, targets = _merged(first, second, sources, targets)
        sides = None
    return SeriesTerms(nodes), sources, targets, _weights(table, weight), sides


def end_columns(table: Any) -> tuple[Hashable, Hashable]:
    """The columns that hold the edges' ends, in a table that is no adjacency matrix."""
    source, target = _find(table, "source"), _find(table, "target")
    if source is None or target is None:
        raise nx.NetworkXError(
            "a DataFrame must be an adjacency matrix, with the same labels on both axes, or have "
            f"the columns 'source' and 'target'; this one has {len(table):,} rows and the columns "
            f"{_some(table.columns)}. For edges in other columns, call SpectralGraph.from_edges; "
            "for rows against other things, SpectralGraph.from_biadjacency; and for points, "
            "graph_from_points"
        )
    return source, target


def edge_columns(table: Any, weight: Hashable | None) -> tuple[Hashable, Hashable, Hashable | None]:
    """The names of the ends' columns, and of the weights' if there is one. No row is read."""
    source, target = _find(table, "source"), _find(table, "target")
    if source is None or target is None:
        raise nx.NetworkXError(
            f"edges need the columns 'source' and 'target'; the table has {_some(table.columns)}"
        )
    return source, target, _weight_column(table, weight)


def as_weights(column: Any) -> Array:
    """Floats, or objects that are still to be checked."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    return column.to_numpy(object)


def as_adjacency(table: Any) -> Any:
    """`table` with its columns in the order of its rows, or None if they have other labels."""
    rows, columns = table.index, table.columns
    if len(rows) != len(columns):
        return None
    if rows.dtype != columns.dtype:  # A CSV file's header is read as text, its first column not.
        rows, columns = rows.map(str), columns.map(str)
    if not rows.isin(columns).all():
        return None
    _check_distinct(rows)
    return table if rows.equals(columns) else table.iloc[:, columns.get_indexer(rows)]


def values(table: Any) -> Any:
    """A matrix of the table's numbers, which is sparse if the table is."""
    if np.dtype(object) in set(table.dtypes):  # As in a table that was filled cell by cell.
        table = table.infer_objects()
    for kind in set(table.dtypes):
        if kind.kind not in "biuf":
            name = next(name for name, own in table.dtypes.items() if own == kind)
            raise nx.NetworkXError(
                f"weights must be real numbers, but the column {name!r} is of type {kind}"
            )
    if len(table.columns) and all(getattr(kind, "fill_value", None) == 0 for kind in table.dtypes):
        return table.sparse.to_coo()
    return table.to_numpy(np.float64, na_value=np.nan)


def join_sides(first: Any, second: Any, titles: tuple[Hashable, Hashable]) -> Any:
    """An index of the nodes of one side, then of the other."""
    import pandas as pd

    _check_distinct(first)
    _check_distinct(second)
    nodes = _appended(first, second)
    if nodes.is_unique:
        return nodes.rename("node")
    # User 1 is not item 1.
    sides, (numbers, names) = np.repeat([0, 1], [len(first), len(second)]), nodes.factorize()
    levels = [pd.Index(titles, tupleize_cols=False), names]
    return pd.MultiIndex(levels, [sides, numbers], names=["side", "node"])


def _factorized(table: Any, name: Hashable) -> tuple[Array, Any]:
    """A number for each row, and the distinct values in order of first appearance."""
    if name not in table.columns:
        raise nx.NetworkXError(f"the table has no column {name!r}; it has {_some(table.columns)}")
    numbers, names = _column(table, name).factorize()
    if numbers.min(initial=0) < 0:
        row = table.index[[numbers.argmin()]].tolist()[0]
        raise nx.NetworkXError(f"row {row!r} has no node in the column {name!r}")
    if hasattr(names, "categories"):
        names = names.categories.take(names.codes)
    return numbers, names


def _merged(first: Any, second: Any, sources: Array, targets: Array) -> tuple[Any, Array, Array]:
    """One index of both columns' nodes, in the order in which NetworkX would meet them."""
    if first.dtype != second.dtype:
        _check_one_spelling(first, second)
    order = np.argsort(np.append(2 * _debuts(sources), 2 * _debuts(targets) + 1), kind="stable")
    positions = np.empty(len(order), np.int32)
    positions[order], nodes = _appended(first, second).take(order).factorize()
    return nodes.rename("node"), positions.take(sources), positions[len(first) :].take(targets)


def _debuts(numbers: Array) -> Array:
    """The first row of each number, given that they first appear in ascending order."""
    highest = np.maximum.accumulate(numbers)
    return np.searchsorted(highest, np.arange(numbers.max(initial=-1) + 1))


def _appended(first: Any, second: Any) -> Any:
    first, second = first.to_flat_index(), second.to_flat_index()
    if first.dtype == second.dtype:
        return first.append(second)
    import pandas as pd

    # A common numeric type could be a float, which would merge large ids.
    both = np.concatenate([first.to_numpy(object), second.to_numpy(object)])
    return pd.Index(both, dtype=object, tupleize_cols=False)


def _check_one_spelling(first: Any, second: Any) -> None:
    """One stray word makes `read_csv` keep a column as text, which would double every node."""
    for numbers, others in (first, second), (second, first):
        may_clash = numbers.dtype.kind in "iu" and others.dtype.kind not in "iuf"
        if may_clash and len(twins := numbers[numbers.astype(str).isin(others)]):
            raise nx.NetworkXError(
                f"one column has the number {twins[0]} and the other the text '{twins[0]}'; "
                "give both columns one type"
            )


def _check_distinct(labels: Any) -> None:
    if not labels.is_unique:
        repeated = labels[labels.duplicated()].tolist()[0]
        raise nx.NetworkXError(f"the label {repeated!r} names more than one row or column")


def _weights(table: Any, weight: Hashable | None) -> Array:
    name = _weight_column(table, weight)
    return np.ones(len(table)) if name is None else as_weights(_column(table, name))


def _weight_column(table: Any, weight: Hashable | None) -> Hashable | None:
    name = _find(table, DEFAULT_WEIGHT) if weight == DEFAULT_WEIGHT else weight
    if name is not None and name not in table.columns:
        raise unknown_weight(name, table.columns)
    return name


def _find(table: Any, name: str) -> Hashable | None:
    """The column `name`, in any case: Gephi's tables have "Source", "Target" and "Weight"."""
    if name in table.columns:
        return name
    return next((own for own in table.columns if str(own).casefold() == name), None)


def _column(table: Any, name: Hashable) -> Any:
    if (column := table[name]).ndim != 1:
        raise nx.NetworkXError(f"the table has more than one column {name!r}")
    return column


def _some(labels: Any) -> str:
    shown = 12
    return ", ".join(map(repr, labels[:shown].tolist())) + (", ..." if len(labels) > shown else "")
