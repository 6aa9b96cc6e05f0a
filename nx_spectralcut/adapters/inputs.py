"""The kinds of input, each with the module that knows it."""

from collections.abc import Hashable, Iterable
from importlib import import_module
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.libraries import TABLES, is_a, is_missing, refuse_dask
from nx_spectralcut.adapters.terms import record_columns

# Each module has `read(G, weight) -> Edges | Adjacency`, and perhaps `node_columns(G)`.
_MODULES = {
    ("networkx", "Graph"): "networkx_graphs",
    ("graph_tool", "Graph"): "graph_tool_graphs",
    ("igraph", "Graph"): "igraph_graphs",
    ("anndata", "AnnData"): "annotated_data",
    **dict.fromkeys(TABLES, "edge_tables"),
}


def adapter(G: Any) -> Any:
    """The module for `G`, which is loaded only when it is needed."""
    refuse_dask(G)
    name = next((name for kind, name in _MODULES.items() if is_a(G, *kind)), "matrices")
    return import_module(f"nx_spectralcut.adapters.{name}")


def node_attributes(G: Any, names: Iterable[Hashable]) -> dict[Hashable, list[Any]]:
    """Each named attribute's values in the order of the nodes, with None where there is none.

    Of snapshots, only those of `read_graph` have attributes.
    """
    if hasattr(G, "terms"):
        columns = record_columns(G.terms.records, len(G))
    else:
        columns = getattr(adapter(G), "node_columns", lambda _: {})(G)
    found = {}
    for name in dict.fromkeys(names):
        if name not in columns:
            known = sorted(columns, key=str) or f"none in this {type(G).__name__}"
            raise nx.NetworkXError(f"no node has the attribute {name!r}; the nodes have {known}")
        found[name] = [None if is_missing(value) else value for value in columns[name]]
    return found
