"""What a user knows about the nodes, as matrices with a row for each node and NaN for a gap."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.inputs import node_attributes
from nx_spectralcut.adapters.libraries import is_a, is_missing, is_table, refuse_dask
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array

_WORD = re.compile(r"\w\w+")
_COLLECTIONS = list, tuple, set, frozenset, np.ndarray


def read_features(features: Any, G: Any, terms: Terms) -> list[Any]:
    """The blocks of `features`, for the nodes of `terms`. Names are those of `G`'s attributes."""
    refuse_dask(features)
    if isinstance(features, str):
        features = [features]
    if isinstance(features, list | tuple) and features and all(map(_is_name, features)):
        return [_padded(block, terms) for name in features for block in _named(G, name, terms)]
    if isinstance(features, Mapping):
        values = [features[node] for node in _known(features, terms)]
        records = [own if isinstance(own, Mapping) else {"features": own} for own in values]
        names = dict.fromkeys(chain.from_iterable(records))
        return _encoded({name: [own.get(name) for own in records] for name in names}, terms)
    if is_a(features, "pandas", "Series"):
        features = features.to_frame()
    if not is_table(features):
        return [_in_node_order(_matrix(features, terms), terms)]
    columns = _columns(features)
    if "node" in columns:
        rows = _rows_of(columns.pop("node").tolist(), terms)
    elif is_a(features, "pandas", "DataFrame"):
        rows = _rows_of(features.index.tolist(), terms)
    else:
        rows = _in_node_order(np.arange(len(features)), terms)
    return _encoded({name: column[rows] for name, column in columns.items()}, terms)


def _columns(table: Any) -> dict[Hashable, Array]:
    """Categories stay categories, though they may be numbers."""
    columns = named_columns(table)
    for name, column in columns.items():
        if name != "node" and is_a(
            getattr(table[name], "dtype", None), "pandas", "CategoricalDtype"
        ):
            columns[name] = np.where(table[name].isna(), column, column.astype(str).astype(object))
    return columns


def _is_name(value: Any) -> bool:
    return isinstance(value, str)


def _named(G: Any, name: str, terms: Terms) -> list[Any]:
    if not is_a(G, "anndata", "AnnData"):
        return _encoded(node_attributes(G, [name]), terms)
    if name in G.obs:
        return _encoded(_columns(G.obs[[name]]), terms)
    if name not in G.obsm:
        raise nx.NetworkXError(
            f"the AnnData has no obsm[{name!r}] or obs[{name!r}]; it has {[*G.obsm, *G.obs]}"
        )
    value = G.obsm[name]
    return _encoded(_columns(value), terms) if is_table(value) else [_matrix(value, terms)]


def _padded(block: Any, terms: Terms) -> Any:
    """Nodes that the first layer lacks come last, and have none of its attributes."""
    from scipy.sparse import csr_array, issparse, vstack

    shape = len(terms.nodes) - block.shape[0], block.shape[1]
    if not shape[0]:
        return block
    if issparse(block):
        return csr_array(vstack([block, csr_array(shape)]))
    return np.vstack([block, np.full(shape, np.nan)])


def _known(rows: Mapping[Hashable, Any], terms: Terms) -> Sequence[Hashable]:
    """The nodes, by the names under which each has one of the `rows`."""
    names = terms.by_name.nodes
    nodes = names if len(names) and names[0] in rows else terms.nodes
    if missing := [node for node in nodes if node not in rows]:
        raise nx.NetworkXError(
            f"the features have no row for the node {missing[0]!r}, or for {len(missing) - 1:,} "
            f"others; their first row is {next(iter(rows), None)!r}. "
            "Give a node that has no features a row of missing values"
        )
    return nodes


def _rows_of(names: list[Hashable], terms: Terms) -> Array:
    rows = Terms(names)
    return rows.locate(_known(rows.positions, terms), len(terms.nodes))


def _in_node_order(rows: Any, terms: Terms) -> Any:
    if not terms.is_ordered:
        raise nx.NetworkXError(
            "the nodes of an edge list have no order, so nothing says whose each row of the "
            "features is; give a DataFrame indexed by node"
        )
    if (count := rows.shape[0]) != len(terms.nodes):
        raise nx.NetworkXError(
            f"the features have {count:,} rows for {len(terms.nodes):,} nodes, so "
            + (f"node {terms.nodes[count]!r} has none" if count < len(terms.nodes) else "")
            + (f"row {len(terms.nodes)} has no node" if count > len(terms.nodes) else "")
        )
    return rows


def _matrix(values: Any, terms: Terms, title: str = "the features") -> Any:
    from scipy.sparse import csr_array, issparse

    matrix: Any
    try:
        matrix = csr_array(values, copy=True) if issparse(values) else np.asarray(values)
        if matrix.dtype.kind in "OSU" and matrix.ndim == 1:
            return _encoded({"features": matrix.tolist()}, terms)[0]
        if np.ma.isMaskedArray(values):
            matrix = np.ma.filled(values.astype(float), np.nan)
        if matrix.dtype.kind not in "biuf":
            matrix = matrix.astype(float, casting="unsafe" if matrix.dtype == object else "safe")
        if matrix.ndim != 2 and (matrix.ndim != 1 or issparse(matrix)):
            raise ValueError(f"their shape is {matrix.shape}")
    except (TypeError, ValueError) as error:
        raise nx.NetworkXError(
            f"{title} must be a table, or numbers with a row for each node: {error}"
        ) from None
    if issparse(matrix):
        matrix.sum_duplicates()
        rows = matrix.indptr.searchsorted(np.flatnonzero(np.isinf(matrix.data)), "right") - 1
    else:
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        rows = np.flatnonzero(np.isinf(matrix).any(axis=1))
    if len(rows) and rows[0] < len(terms.nodes):
        raise nx.NetworkXError(
            f"the row of node {terms.nodes[rows[0]]!r} has an infinite value in {title}; "
            "use NaN for one that is unknown"
        )
    return matrix


def _encoded(columns: Mapping[Hashable, Any], terms: Terms) -> list[Any]:
    """One block for all plain numbers, and one for each column of vectors, categories or text."""
    numbers, blocks = [], []
    for name, column in columns.items():
        title = f"the feature {name!r}"
        if isinstance(column, np.ndarray) and column.dtype.kind in "Mm":
            column = np.where(np.isnat(column), np.nan, column.astype(np.int64))
        if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
            numbers.append(_matrix(column, terms, title))
            continue
        known = [value for value in column if not is_missing(value)]
        if _are_numbers(known):
            numbers.append(
                _matrix([np.nan if is_missing(v) else float(v) for v in column], terms, title)
            )
        elif all(isinstance(v, list | tuple | np.ndarray) and _are_numbers(v[:1]) for v in known):
            gap = np.full(len(known[0]), np.nan)
            blocks.append(_matrix([gap if is_missing(v) else v for v in column], terms, title))
        else:
            blocks.append(_tokens(column))
    return [np.hstack(numbers), *blocks] if numbers else blocks


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(issubclass(kind, Real | Decimal | np.bool_) for kind in set(map(type, values)))


def _tokens(column: Sequence[Any]) -> Any:
    """Counts of each node's category, tags or words. Strings that mostly differ are text."""
    from scipy.sparse import csr_array

    strings = [value for value in column if isinstance(value, str)]
    is_text = 2 * len({string for string in strings if " " in string}) > len(strings)

    def split(value: Any) -> Any:
        if isinstance(value, str) and is_text:
            return _WORD.findall(value.casefold())
        if isinstance(value, _COLLECTIONS):
            return sorted(map(str, value))
        return [] if is_missing(value) else [str(value)]

    rows = list(map(split, column))
    numbers: dict[str, int] = {}
    places = [numbers.setdefault(token, len(numbers)) for token in chain.from_iterable(rows)]
    starts = np.cumsum([0, *map(len, rows)])
    counts = csr_array((np.ones(len(places)), places, starts), (len(rows), len(numbers) or 1))
    counts.sum_duplicates()
    # A token that one node alone has, such as its name, makes it like no other.
    return counts[:, np.flatnonzero(np.bincount(counts.indices) > 1)]
