"""SciPy sparse matrices and NumPy arrays."""

from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.terms import ArrayTerms, Terms
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import Rows, check_size, well_formed


def convert(matrix: Any) -> tuple[Rows, Terms]:
    """The rows of a square matrix of real numbers. They may share its arrays."""
    if not _is_matrix(matrix):
        raise nx.NetworkXError(
            "expected a NetworkX, graph-tool or igraph graph, a SpectralGraph, a pandas DataFrame, "
            f"an AnnData, or a SciPy or NumPy matrix, not {type(matrix).__name__}"
        )
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise nx.NetworkXError(
            f"an adjacency matrix must be square, not of shape {matrix.shape}; "
            "graph_from_points builds one from points"
        )
    return _rows(matrix), ArrayTerms(matrix.shape[0])


def convert_biadjacency(matrix: Any) -> tuple[Array, Array, Array]:
    """The ends and the weight of each entry of any matrix. Its columns are numbered last."""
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
    return rows, columns + matrix.shape[0], weights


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
