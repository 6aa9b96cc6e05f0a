"""What the user knows of the nodes, for --features and --attributes."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.files.partition_tables import NODE_HEADINGS, NodeIndex
from nx_spectralcut.adapters.files.source import naming_file
from nx_spectralcut.adapters.files.tables import heading_key
from nx_spectralcut.cli.inputs import GraphFile
from nx_spectralcut.runtime.extras import import_extra

_DRAWING = {*"xyzrgba", "id", "color", "fill", "shape", "size", "width", "height"}
_MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "?", "-", ".")


def node_table(network: GraphFile, source: Path) -> Any:
    """A DataFrame indexed by node: the table at `source`, or else the attributes that it lists."""
    pandas = import_extra("pandas", "pandas")
    if not source.exists():
        columns = {name: network.attribute(name) for name in str(source).split(",")}
        return pandas.DataFrame(columns, network.graph.terms.to_index())
    table = pandas.DataFrame(named_columns(source, network.encoding))
    keys = [heading_key(str(name)) for name in table]
    at = next((keys.index(key) for key in (*NODE_HEADINGS, "indexlevel0") if key in keys), 0)
    names, find = table.pop(table.columns[at]).map(str), NodeIndex(network.contents).find
    with naming_file(source):
        # As with known labels, a table of all the people may serve a network of some.
        table.index = pandas.Index(list(map(find, names)), object, tupleize_cols=False)
        if (table := table[table.index.notna()]).empty:
            raise nx.NetworkXError(
                f"expected a header, a column 'node' with names such as "
                f"{str(network.contents.nodes[0])!r}, and further columns"
            )
        if table.index.has_duplicates:
            node = table.index[table.index.duplicated()][0]
            raise nx.NetworkXError(f"node {node!r} has more than one row")
        strangers = [name for name in names if find(name) is None]
        network.warn_of_strangers(source, strangers, table.index)
        return pandas.DataFrame({name: _typed(pandas, column) for name, column in table.items()})


def own_traits(network: GraphFile) -> list[str]:
    """The file's node attributes that could tell what a community is: no names, and no drawing."""
    values = defaultdict(list)
    for record in network.contents.node_attributes.values():
        for name, value in record.items():
            if value is not None and name.casefold() not in _DRAWING:
                values[name].append(value)
    return [
        name
        for name, column in values.items()
        if (kinds := set(map(type, column))) <= {int, float}
        or (kinds <= {str, bool, int} and 2 * len(set(column)) <= len(column))
    ]


def _typed(pandas: Any, column: Any) -> Any:
    """Text that is mostly numbers, as numbers."""
    if column.dtype.kind != "O":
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
