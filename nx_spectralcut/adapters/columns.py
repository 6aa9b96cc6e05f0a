"""Tables of any library, and files of them, as named columns."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.libraries import is_a, is_table, refuse_dask
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.extras import import_extra


def named_columns(table: Any, encoding: str | None = None) -> dict[Hashable, Array]:
    """The columns of a pandas, Polars or Arrow table, or of the file at a path.

    Numbers with gaps are floats with NaN, and times are NumPy's. Other columns are objects,
    with None for a gap. Delimited text needs a header, and all its columns stay text.
    """
    if isinstance(table, str | os.PathLike):
        from nx_spectralcut.adapters.files.reading import read_table

        table = read_table(Path(table), encoding)
        return table if isinstance(table, dict) else named_columns(table)
    names, columns = split_columns(table)
    if len(set(names)) < len(names):
        raise nx.NetworkXError(f"the table's columns need different names, not {names}")
    return dict(zip(names, map(as_array, columns), strict=True))


def split_columns(table: Any) -> tuple[list[Hashable], list[Any]]:
    """A table's names, and its columns as pandas' or Arrow's."""
    refuse_dask(table)
    if not is_table(table):
        kind = type(table).__name__
        raise nx.NetworkXError(f"expected a pandas, Polars or Arrow table, not {kind}")
    if is_a(table, "pandas", "DataFrame"):
        return table.columns.tolist(), [column for _, column in table.items()]
    arrow = import_extra("pyarrow", "files")
    table = table.to_arrow() if is_a(table, "polars", "DataFrame") else table
    table = table if isinstance(table, arrow.Table) else arrow.Table.from_batches([table])
    return table.column_names, list(map(_decoded, table.columns))


def as_array(column: Any) -> Array:
    if hasattr(column, "iloc"):
        if column.dtype.kind in "iuf" and column.hasnans:
            return column.to_numpy(np.float64, na_value=np.nan)
        if column.dtype.kind in "biuf" and not column.hasnans:
            return column.to_numpy(getattr(column.dtype, "numpy_dtype", None))
        if column.dtype.kind == "M":
            return column.to_numpy("datetime64[ns]")
        return column.astype(object).where(column.notna(), None).to_numpy()
    return column.to_numpy()


def _decoded(column: Any) -> Any:
    """An Arrow column without its dictionary, which may list values that no row has."""
    return column.cast(column.type.value_type) if hasattr(column.type, "index_type") else column


def as_weights(column: Any) -> Array:
    """Floats, or objects that are still to be checked."""
    values = as_array(column)
    if values.dtype.kind in "biuf":
        return values.astype(np.float64, copy=False)
    return (values.astype(str) if values.dtype.kind in "mM" else values).astype(object)
