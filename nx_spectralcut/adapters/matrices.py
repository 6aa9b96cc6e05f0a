"""SciPy sparse matrices and NumPy arrays."""

from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.terms import ArrayTerms, Terms
from nx_spectralcut.graph.validation import Rows, check_size


def convert(matrix: Any) -> tuple[Rows, Terms]:
    """The rows of a square matrix of real numbers. They may share its arrays."""
    from scipy import sparse

    if not (isinstance(matrix, np.ndarray) or sparse.issparse(matrix)):
        raise nx.NetworkXError(
            "expected a NetworkX or graph-tool graph, a SpectralGraph, or a SciPy or NumPy "
            f"matrix, not {type(matrix).__name__}"
        )
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise nx.NetworkXError(
            f"an adjacency matrix must be square, not of shape {matrix.shape}; "
            "graph_from_points builds one from points"
        )
    if matrix.dtype.kind not in "biuf":
        raise nx.NetworkXError(f"weights must be real numbers, not of type {matrix.dtype}")
    node_count = matrix.shape[0]
    if isinstance(matrix, np.ndarray):
        rows = _dense_rows(np.asarray(np.ma.filled(matrix, 0)))
    else:
        check_size(node_count, 0)
        rows = _sparse_rows(matrix)
    return rows, ArrayTerms(node_count)


def _dense_rows(matrix: Any) -> Rows:
    present = matrix != 0
    starts = np.concatenate([[0], np.cumsum(np.count_nonzero(present, axis=1))])
    check_size(len(matrix), int(starts[-1]))
    columns = np.broadcast_to(np.arange(len(matrix), dtype=np.int32), matrix.shape)
    return Rows(starts, columns[present], matrix[present])


def _sparse_rows(matrix: Any) -> Rows:
    from scipy import sparse

    # Compressed columns are the rows of the transpose, which is cut the same way.
    if matrix.format in ("csr", "csc"):
        if len(matrix.indptr) != matrix.shape[0] + 1:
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
