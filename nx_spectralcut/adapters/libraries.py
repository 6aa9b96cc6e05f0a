"""Telling other libraries' objects apart, without importing those libraries."""

import sys
from typing import Any

import networkx as nx
import numpy as np

TABLES = [
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
    ("pyarrow", "Table"),
    ("pyarrow", "RecordBatch"),
]


def is_a(value: Any, library: str, kind: str) -> bool:
    """`isinstance` that imports nothing: a library that is not loaded has no instances."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_table(value: Any) -> bool:
    return any(is_a(value, *kind) for kind in TABLES)


def is_dask_table(value: Any) -> bool:
    return is_a(value, "dask.dataframe", "DataFrame")


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, or one of pandas' markers."""
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def refuse_dask(value: Any) -> None:
    """A Dask collection may be far larger than memory, so it is never computed unasked."""
    if hasattr(type(value), "__dask_graph__"):
        raise nx.NetworkXError(
            "of Dask's collections, only a DataFrame of edges is taken, and only by "
            "spectral_communities, multiway_ncut, spectral_rounding, mncut, mncut_lower_bound and "
            "gap. If this one fits in memory, call its compute() first"
        )
