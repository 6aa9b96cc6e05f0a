"""What the user knows of the nodes, for --features and --attributes."""

from collections import defaultdict
from io import BytesIO
from itertools import filterfalse
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.matrix_files import market_matrix
from nx_spectralcut.adapters.files.partition_tables import NODE_HEADINGS, NodeIndex
from nx_spectralcut.adapters.files.source import (
    format_suffix,
    library_errors,
    naming_file,
    read_bytes,
)
from nx_spectralcut.adapters.files.tables import heading_key
from nx_spectralcut.cli.inputs import GraphFile
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.extras import import_extra

_DRAWING = {*"xyzrgba", "id", "color", "fill", "shape", "size", "width", "height"}
_MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "?", "-", ".")


def read_features(network: GraphFile, source: Path) -> Any:
    """A matrix with a row for each node in turn, or else a table with one."""
    from scipy import sparse

    loaders = {".npy": np.load, ".npz": sparse.load_npz, ".mtx": market_matrix}
    if not (load := loaders.get(suffix := format_suffix(source))):
        table = node_table(network, source)
        for node in filterfalse(set(table.index).__contains__, network.graph):
            cause = "has no row; if nothing is known of it, give it a row of blanks"
            raise nx.NetworkXError(f"{source}: node {node!r} {cause}")
        return table
    with naming_file(source):
        stream = BytesIO(read_bytes(source))
        with library_errors(suffix):
            matrix = load(stream)
            matrix, count = matrix.tocsr() if sparse.issparse(matrix) else matrix, matrix.shape[0]
        return matrix[_rows(network.contents, count)]


def _rows(contents: Contents, count: int) -> Array:
    """Each node's row in a matrix. An edge list's nodes have no order, but may be row numbers."""
    if contents.is_ordered:
        if count != len(contents.nodes):
            raise nx.NetworkXError(f"it has {count:,} rows for {len(contents.nodes):,} nodes")
        return np.arange(count)
    if all(name.isdecimal() and len(name) < 10 for name in map(str, contents.nodes)):
        numbers = np.array(contents.nodes).astype(int)
        if numbers.min() == 0 and numbers.max() < count:
            return numbers
        if numbers.min() > 0 and numbers.max() == count:
            return numbers - 1
    raise nx.NetworkXError(
        f"nothing says whose its {count:,} rows are, as the nodes are not numbered from 0 or up to "
        "that; give a table with a column 'node'"
    )


def node_table(network: GraphFile, source: Path) -> Any:
    """A DataFrame indexed by node: the table at `source`, or else the attributes that it lists."""
    if not source.exists():
        return _attributes(network, str(source).split(","))
    pandas = import_extra("pandas", "pandas")
    if source.suffix.lower() in (".parquet", ".pq"):  # Only pandas restores its own index.
        with naming_file(source), library_errors("Parquet"):
            table = pandas.read_parquet(source)
            is_plain = isinstance(table.index, pandas.RangeIndex) and table.index.name is None
            table = table.reset_index(drop=is_plain)
    else:
        table = pandas.DataFrame(named_columns(source, network.encoding))
    keys = [heading_key(str(name)) for name in table]
    at = next((keys.index(key) for key in NODE_HEADINGS if key in keys), 0)
    names, find = table.pop(table.columns[at]).map(str), NodeIndex(network.contents).find
    with naming_file(source):
        # A table of all the people may serve a network of some.
        table.index = pandas.Index(list(map(find, names)), object, tupleize_cols=False)
        if (table := table[table.index.notna()]).empty:
            raise nx.NetworkXError(
                f"expected a header, a column 'node' with names such as "
                f"{str(network.contents.nodes[0])!r}, and further columns"
            )
        if table.index.has_duplicates:
            node = table.index[table.index.duplicated()][0]
            raise nx.NetworkXError(f"node {node!r} has more than one row under {names.name!r}")
        return pandas.DataFrame({name: _typed(pandas, column) for name, column in table.items()})


def own_traits(network: GraphFile) -> Any:
    """The file's node attributes that could tell what a community is: no names, and no drawing."""
    values = defaultdict(list)
    for record in network.contents.node_attributes.values():
        for name, value in record.items():
            if value is not None and name.casefold() not in _DRAWING:
                values[name].append(value)
    names = [
        name
        for name, column in values.items()
        if (kinds := set(map(type, column))) <= {int, float}
        or (kinds <= {str, bool, int} and 2 * len(set(column)) <= len(column))
    ]
    return _attributes(network, names)


def _attributes(network: GraphFile, names: list[str]) -> Any:
    columns = {name: network.attribute(name) for name in names}
    return import_extra("pandas", "pandas").DataFrame(columns, network.graph.terms.to_index())


def _typed(pandas: Any, column: Any) -> Any:
    """Text that is mostly numbers, as numbers."""
    if pandas.api.types.infer_dtype(column) != "string":
        return column
    known = column.mask(column.isin(_MISSING))
    numbers = pandas.to_numeric(known, errors="coerce")
    if 2 * numbers.count() <= known.count():
        return column
    for node, text in known[known.notna() & numbers.isna()].head(1).items():
        raise nx.NetworkXError(
            f"node {node!r} has {text!r} under {column.name!r}, which is no number like the "
            "others; correct it, or leave it blank"
        )
    return numbers
