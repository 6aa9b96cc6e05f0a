"""Matrix Market and ``.npz`` files, through SciPy's readers."""

import io
import re
import zipfile
from inspect import signature
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Weight, uses_weights
from nx_spectralcut.adapters.files.source import (
    check_declared_nodes,
    check_expansion,
    check_text,
    library_errors,
    line_at,
    line_error,
)
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.graph.validation import InvalidWeight

# Some collections write the banner with one percent sign, or in another letter case.
_HEADER = re.compile(
    rb"\s*%+ ?MatrixMarket[ \t]+matrix[ \t]+(coordinate|array)"
    rb"[ \t]+(real|double|integer|pattern)[ \t]+(general|symmetric)[ \t]*\n"
    rb"(?:[ \t]*(?:%.*)?\n)*"
    rb"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})(?:[ \t]+([0-9]{1,18}))?[ \t]*\n",
    re.IGNORECASE,
)


def read_matrix_market(data: bytes, weight: Weight) -> Contents:
    from scipy.io import mmread

    check_text(data)
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n"
    if not (header := _HEADER.match(data)):
        raise nx.NetworkXError(
            "expected a line like '%%MatrixMarket matrix coordinate real symmetric', for a "
            "general or symmetric matrix of real numbers, and then the matrix's size"
        )
    layout, field, symmetry = (word.lower() for word in header.groups()[:3])
    rows, columns, entries = (int(count or 0) for count in header.groups()[3:])
    _check_shape((rows, columns), len(data))
    if layout == b"array":
        entries = rows * rows if symmetry == b"general" else rows * (rows + 1) // 2
    width = 1 if layout == b"array" else 2 if field == b"pattern" else 3
    _check_entries(data, header.end(), entries, width)
    # Read as integers, 2.5 would become 2. Empty comments keep the line numbers.
    field = field if field == b"pattern" else b"real"
    banner = b" ".join([b"%%MatrixMarket matrix", layout, field, symmetry])
    comments = b"\n%" * (line_at(data, header.start(4)) - 2)
    # SciPy gained this option in 1.15, and later versions warn unless it is given.
    options = {"spmatrix": False} if "spmatrix" in signature(mmread).parameters else {}
    with library_errors("Matrix Market"):
        matrix = mmread(io.BytesIO(banner + comments + b"\n" + data[header.start(4) :]), **options)
    return _from_matrix(matrix, weight, first_node=1)


def read_npz(data: bytes, weight: Weight) -> Contents:
    from scipy.sparse import load_npz

    with library_errors("sparse .npz"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if "format.npy" not in archive.namelist():
                raise nx.NetworkXError("it holds no matrix saved by scipy.sparse.save_npz")
        check_expansion(len(data), size)
        matrix = load_npz(io.BytesIO(data))  # It refuses pickled arrays.
    _check_shape(matrix.shape, size)
    return _from_matrix(matrix, weight, first_node=0)


def _check_shape(shape: tuple[int, ...], file_size: int) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise nx.NetworkXError(f"an adjacency matrix must be square, not of shape {shape}")
    check_declared_nodes(shape[0], file_size)


def _check_entries(data: bytes, start: int, entries: int, width: int) -> None:
    """SciPy allocates what the header declares, and ignores whatever follows a line's numbers."""
    fields = [rb"[0-9]+"] * 2 * (width > 1)
    fields += [rb"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"] * (width != 2)
    irregular = re.compile(rb"\n(?![ \t]*(?:" + rb"[ \t]+".join(fields) + rb"[ \t]*)?(?:\n|\Z))")
    if found := irregular.search(data, start - 1):
        text = data[found.end() : data.index(b"\n", found.end())].decode()
        raise line_error(line_at(data, found.end()), f"expected {width} numbers, not {text[:60]!r}")
    if entries > (room := data.count(b"\n", start)):
        raise nx.NetworkXError(f"it declares {entries:,} entries but has under {room:,} lines")


def _from_matrix(matrix: Any, weight: Weight, first_node: int) -> Contents:
    from scipy.sparse import coo_array, triu

    if isinstance(matrix, np.ndarray):
        matrix = coo_array(matrix)
    if not uses_weights(weight) and matrix.dtype.kind in "iuf":
        matrix.data = matrix.data != 0
    try:
        edges = triu(as_snapshot(matrix, "weight").to_scipy_sparse_array())
    except InvalidWeight as error:
        source, target, value = error.args
        raise InvalidWeight(source + first_node, target + first_node, value) from None
    nodes = range(first_node, first_node + matrix.shape[0])
    weights = np.ones(edges.nnz) if weight is None else edges.data
    return Contents(nodes, edges.row, edges.col, weights)
