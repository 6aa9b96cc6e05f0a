"""SciPy sparse matrices, NumPy arrays, and pandas matrices with their labels."""

from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.converted import Adjacency, Edges
from nx_spectralcut.adapters.libraries import is_a, refuse_dask
from nx_spectralcut.adapters.terms import ArrayTerms, SeriesTerms, Terms, two_sided_terms
from nx_spectralcut.adapters.weights import check_weight_name
from nx_spectralcut.graph.validation import Rows, check_size, well_formed


def read(matrix: Any, weight: Any, terms: Terms | None = None) -> Adjacency:
    """The rows of a square matrix of real numbers."""
    check_weight_name(weight)
    if not _is_matrix(matrix):
        raise nx.NetworkXError(
            "expected a NetworkX, graph-tool or igraph graph, a SpectralGraph, an AnnData, "
            "a pandas, Polars or Arrow table that is in memory, "
            f"or a SciPy or NumPy matrix, not {type(matrix).__name__}"
        )
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise nx.NetworkXError(
            f"an adjacency matrix must be square, not of shape {matrix.shape}; "
            "graph_from_points builds one from points"
        )
    return Adjacency(terms or ArrayTerms(matrix.shape[0]), _rows(matrix))


def read_labelled(table: Any, weight: Any) -> Adjacency | None:
    """The same for a DataFrame, or None if its axes have different labels."""
    rows, columns = table.index, table.columns
    if len(rows) != len(columns):
        return None
    if rows.dtype != columns.dtype:  # A CSV file's header is read as text, its first column not.
        rows, columns = rows.map(str), columns.map(str)
    if set(rows) != set(columns):
        return None
    order = Terms(columns.tolist()).locate(rows, len(rows))
    square = table if rows.equals(columns) else table.iloc[:, order]
    return read(_values(square), weight, SeriesTerms(table.index))


def read_biadjacency(given: Any) -> Edges:
    """An edge for each entry of any matrix. Its columns are numbered last."""
    refuse_dask(given)
    matrix = _values(given) if is_a(given, "pandas", "DataFrame") else given
    if not _is_matrix(matrix) or len(matrix.shape) != 2:
        found = f"of shape {matrix.shape}" if _is_matrix(matrix) else type(matrix).__name__
        raise nx.NetworkXError(
            f"expected a SciPy or NumPy matrix, or a pandas DataFrame, not {found}"
        )
    is_transposed = getattr(matrix, "format", None) == "csc"
    check_size(sum(matrix.shape), 0)
    starts, ends, weights = well_formed(_rows(matrix), matrix.shape[not is_transposed])
    origins = np.arange(len(starts) - 1, dtype=np.int32).repeat(np.diff(starts))
    rows, columns = (ends, origins) if is_transposed else (origins, ends)
    terms: Terms = ArrayTerms(sum(matrix.shape))
    if matrix is not given:
        labels = (list(Terms(axis.tolist()).positions) for axis in given.axes)
        terms = SeriesTerms(two_sided_terms(*labels, titles=("row", "column")).to_index())
    sides = np.repeat([False, True], matrix.shape)
    return Edges(terms, rows, columns + matrix.shape[0], weights, sides=sides)


def _values(table: Any) -> Any:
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


def _is_matrix(matrix: Any) -> bool:
    from scipy import sparse

    return isinstance(matrix, np.ndarray) or sparse.issparse(matrix)


def _rows(matrix: Any) -> Rows:
    if matrix.dtype.kind not in "biuf":
        raise nx.NetworkXError(f"weights must be real numbers, not of type {matrix.dtype}")
    if isinstance(matrix, np.ndarray):
        return _dense_rows(np.asarray(np.ma.filled(matrix, 0)))
    check_size(matrix.shape[0], 0)
    return _sparse_rows(matrix)


def _dense_rows(matrix: Any) -> Rows:
    present = matrix != 0
    starts = np.concatenate([[0], np.cumsum(np.count_nonzero(present, axis=1))])
    check_size(len(matrix), int(starts[-1]))
    columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
    return Rows(starts, columns[present], matrix[present])


def _sparse_rows(matrix: Any) -> Rows:
    from scipy import sparse

    # Compressed columns are the rows of the transpose, which is cut the same way.
    if matrix.format in ("csr", "csc"):
        if len(matrix.indptr) != matrix.shape[matrix.format == "csc"] + 1:
            raise nx.NetworkXError("malformed sparse matrix: its index pointers miss some rows")
        return Rows(matrix.indptr, matrix.indices, matrix.data)
    try:
        if matrix.format == "bsr":
            matrix.copy().check_format(full_check=True)
        entries = matrix.tocoo()
        # Building anew checks the indices, and repeated entries cannot overflow a float.
        weights = entries.data.astype(np.float64, copy=False)
        compressed = sparse.coo_array((weights, (entries.row, entries.col)), matrix.shape).tocsr()
    except ValueError as error:
        raise nx.NetworkXError(f"malformed sparse matrix: {error}") from error
    return Rows(compressed.indptr, compressed.indices, compressed.data)
