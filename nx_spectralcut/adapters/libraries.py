"""Telling other libraries' objects apart, without importing those libraries."""

import sys
from typing import Any

import networkx as nx


def is_a(value: Any, library: str, kind: str) -> bool:
    """`isinstance` that imports nothing: a library that is not loaded has no instances."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_dask_table(value: Any) -> bool:
    return is_a(value, "dask.dataframe", "DataFrame")


def refuse_dask(value: Any) -> None:
    """A Dask collection may be far larger than memory, so it is never computed unasked."""
    if hasattr(type(value), "__dask_graph__"):
        raise nx.NetworkXError(
            "of Dask's collections, only a DataFrame of edges is taken, and only by "
            "spectral_communities, multiway_ncut, spectral_rounding, mncut, mncut_lower_bound and "
            "gap. If this one fits in memory, call its compute() first"
        )
