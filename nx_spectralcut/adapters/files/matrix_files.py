"""Adjacency matrices: Matrix Market and ``.npz`` through SciPy's readers, and delimited text."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from inspect import signature
from itertools import chain, dropwhile, pairwise
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Options, two_sided
from nx_spectralcut.adapters.files.layout import known_ends
from nx_spectralcut.adapters.files.names import name_key
from nx_spectralcut.adapters.files.source import (
    check_declared_nodes,
    check_expansion,
    library_errors,
    line_at,
    line_error,
)
from nx_spectralcut.adapters.files.tables import Row, Table, filled_cells, holds_numbers
from nx_spectralcut.adapters.files.values import is_number, to_number, uses_weights
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.validation import InvalidWeight

_TOTALS = ("all", "sum", "total", "grand total")
# Some collections write the banner with one percent sign, or in another letter case.
_HEADER = re.compile(
    rb"\s*%+ ?MatrixMarket[ \t]+matrix[ \t]+(coordinate|array)"
    rb"[ \t]+(real|double|(?:unsigned-)?integer|pattern)[ \t]+(general|symmetric)[ \t]*\n"
    rb"(?:[ \t]*(?:%.*)?\n)*"
    rb"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})(?:[ \t]+([0-9]{1,18}))?[ \t]*\n",
    re.IGNORECASE,
)


def market_matrix(source: Any) -> Any:
    from scipy.io import mmread

    # SciPy gained this option in 1.15, and later versions warn unless it is given.
    as_array = {"spmatrix": False} if "spmatrix" in signature(mmread).parameters else {}
    return mmread(source, **as_array)


def read_market(data: bytes, options: Options) -> Contents:
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n"
    if not (header := _HEADER.match(data)):
        raise nx.NetworkXError(
            "expected a line like '%%MatrixMarket matrix coordinate real symmetric', for a "
            "general or symmetric matrix of real numbers, and then the matrix's size"
        )
    layout, field, symmetry = (word.lower() for word in header.groups()[:3])
    rows, columns, entries = (int(count or 0) for count in header.groups()[3:])
    check_declared_nodes(rows if rows == columns else rows + columns, len(data))
    if symmetry != b"general" and rows != columns:
        raise nx.NetworkXError("a symmetric matrix must be square")
    if layout == b"array":
        entries = rows * columns if symmetry == b"general" else rows * (rows + 1) // 2
    width = 1 if layout == b"array" else 2 if field == b"pattern" else 3
    _check_entries(data, header.end(), entries, width)
    # Read as integers, 2.5 would become 2. Empty comments keep the line numbers.
    field = field if field == b"pattern" else b"real"
    banner = b" ".join([b"%%MatrixMarket matrix", layout, field, symmetry])
    comments = b"\n%" * (line_at(data, header.start(4)) - 2)
    with library_errors("Matrix Market"):
        matrix = market_matrix(io.BytesIO(banner + comments + b"\n" + data[header.start(4) :]))
    return _from_matrix(matrix, options, range(1, rows + 1), range(1, columns + 1))


def read_npz(data: bytes, options: Options) -> Contents:
    from scipy.sparse import load_npz

    with library_errors("sparse .npz"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if "format.npy" not in archive.namelist():
                raise nx.NetworkXError("it holds no matrix saved by scipy.sparse.save_npz")
        check_expansion(len(data), size)
        matrix = load_npz(io.BytesIO(data))  # It refuses pickled arrays.
        rows, columns = matrix.shape
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format(full_check=True)
    check_declared_nodes(rows if rows == columns else rows + columns, size)
    return _from_matrix(matrix, options, range(rows), range(columns))


def read_grid(data: bytes, options: Options) -> Contents:
    matrix, rows, columns = _grid(Table(data, options.delimiter), options.header)
    return _from_matrix(matrix, options, rows, columns)


def evident_matrix(table: Table, options: Options) -> Contents | None:
    """A table of numbers is no edge list if it is symmetric, or names its rows and columns."""
    width = max(len(cells) for _, cells in table.sample)
    is_list = options.format or options.columns or options.time or isinstance(options.weight, int)
    if is_list or known_ends(table.sample[0][1]):
        return None
    if options.header is not False and _is_cross_table(table.sample):
        matrix, rows, columns = _grid(table, True)
        return _from_matrix(matrix, options, rows, columns)
    if width < max(3, len(table.sample) - 2):
        return None
    try:
        matrix, rows, columns = _grid(table, options.header)
    except nx.NetworkXError:
        if width > 4 and all(holds_numbers(table.sample, column) for column in range(1, width)):
            raise  # A fault in what can hardly be anything but a matrix.
        return None
    if len(rows) != len(columns) or len(rows) < 2:
        return None
    # Three columns are a weighted list, unless the diagonal is blank too.
    is_large = len(rows) > 3
    is_plain = (is_large or (len(rows) == 3 and not matrix.trace())) and (matrix == matrix.T).all()
    is_named = isinstance(rows, list) and rows is not columns
    if is_plain or (is_named and (is_large or set(rows) == set(columns))):
        return _from_matrix(matrix, options, rows, columns)
    if is_large and not table.opening_comments:
        raise nx.NetworkXError(
            "it is a square of numbers; pass format='matrix' if it is an adjacency matrix, and "
            "otherwise format='edgelist'"
        )
    return None


def _is_cross_table(sample: list[Row]) -> bool:
    """Whether it has a title in its corner, a name for each row, and no second column of nodes."""
    (_, top), *below = sample
    names = filled_cells(below, 0)
    is_wide = len(top) > 3 or (len(top) == 3 and is_number(top[2]))
    if not is_wide or is_number(top[0]) or len(below) < 2 or len(set(names)) < len(below):
        return False
    rows = [[to_number(cell or "0") for cell in cells[1:]] for _, cells in below]
    if max(map(len, rows)) >= len(top) or np.isnan(list(chain(*rows))).any():
        return False
    filled = Counter(at for row in rows for at, value in enumerate(row) if value)
    is_sparse = 0 < max(filled.values(), default=0) <= 0.75 * len(below)
    is_evident = is_sparse or len({*names} & {*top}) > len(below) / 2
    return bool(top[0]) and is_evident and len(set(top)) == len(top) and _has_row_names(top, below)


def _has_row_names(top: list[str], below: list[Row]) -> bool:
    """Whether a matrix's first column is no data, under a header with an entry for it."""
    names = filled_cells(below, 0)
    if not top[0] or (below and not holds_numbers(below, 0)):
        return True
    if is_number(top[0]) or len(set(names)) < len(below):
        return False
    # Only a square can be of its columns' nodes, and the numbers of rows ascend.
    is_sorted = all(to_number(one) < to_number(other) for one, other in pairwise(names))
    return len(below) != len(top) or (is_sorted and bool(below) and names != below[0][1])


def _grid(table: Table, header: bool | None) -> tuple[Any, Sequence[Any], Sequence[Any]]:
    """A table's numbers, in which a blank is 0, and the names of its rows and its columns."""
    width = max(len(cells) for _, cells in table.sample)
    # Titles are skipped. R leaves out the corner of the header.
    sample = list(dropwhile(lambda row: len(row[1]) == 1 and width > 2, table.sample))
    (start, top), *below = sample
    has_names = len(top) < width or _has_row_names(top, below)
    if header is None:
        counts_up = top == list(map(str, range(width))) and len(below) == width  # As pandas does.
        header = has_names or counts_up or not all(map(is_number, top))
    names, numbers, has_names = [], [], has_names and header
    for line, cells in table.rows(start, width, []):
        if header and line == start:
            continue
        names.append(name_key(cells[0]))
        numbers.append(np.array([to_number(cell.strip() or "0") for cell in cells[has_names:]]))
        for column in np.flatnonzero(~np.isfinite(numbers[-1])):
            raise line_error(line, f"{cells[has_names + column]!r} is not a number like 1234.5")
    if not numbers:
        raise nx.NetworkXError("the file has a header but no numbers")
    columns = list(map(name_key, top[-len(numbers[0]) :])) if header else range(1, width + 1)
    rows = names if has_names else columns if len(names) == width else range(1, len(names) + 1)
    if len(set(rows)) < len(rows) or len(set(columns)) != len(numbers[0]):
        raise nx.NetworkXError("each row and each column of a matrix needs a name of its own")
    matrix = np.array(numbers)
    if _ends_with_totals(matrix, rows):
        matrix, rows = matrix[:-1], rows[:-1]
    if _ends_with_totals(matrix.T, columns):
        matrix, columns = matrix[:, :-1], columns[:-1]
    return matrix, rows, columns


def _ends_with_totals(matrix: Any, names: Sequence[Any]) -> bool:
    is_titled = str(names[-1]).casefold() in _TOTALS
    return is_titled and len(names) > 1 and np.allclose(matrix[:-1].sum(axis=0), matrix[-1])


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


def _from_matrix(
    matrix: Any, options: Options, rows: Sequence[Any], columns: Sequence[Any]
) -> Contents:
    """The graph on the rows, or between rows and columns if those are not the same nodes."""
    from scipy import sparse

    is_square = rows == columns or (len(rows) == len(columns) and set(rows) == set(columns))
    is_named = isinstance(rows, list) and isinstance(columns, list)
    if options.bipartite is False and is_named:  # Some nodes may be only a row, or only a column.
        is_square = True
    # Equal counts, or some names in common, suggest one kind of node.
    is_near = len(rows) == len(columns) or (is_named and {*rows} & {*columns})
    if not (is_square or options.bipartite) and (is_near or options.bipartite is False):
        odd = min(map(str, set(rows) ^ set(columns)))
        raise nx.NetworkXError(
            f"{odd!r} is not both a row and a column; pass bipartite=True if they are two kinds "
            f"of thing{', or bipartite=False if they are one' * is_named}"
        )
    if is_square and rows != columns and not options.bipartite:
        nodes = Terms(list(dict.fromkeys([*rows, *columns])))
        entries, rows = sparse.coo_array(matrix), nodes.nodes
        ends = entries.row, nodes.locate(columns, len(columns))[entries.col]
        matrix = sparse.coo_array((entries.data, ends), (len(rows), len(rows)))
    matrix = sparse.coo_array(matrix) if isinstance(matrix, np.ndarray) else matrix
    if not uses_weights(options.weight) and matrix.dtype.kind in "iuf":
        matrix.data = matrix.data != 0
    if options.bipartite or not is_square:
        with library_errors("matrix"):
            entries = sparse.coo_array(matrix.astype(np.float64, casting="same_kind"))
        names = two_sided(list(map(str, rows)), list(map(str, columns)))
        sides = np.arange(len(names)) >= len(rows)
        return Contents(names, entries.row, entries.col + len(rows), entries.data, sides=sides)
    try:
        edges = sparse.triu(as_snapshot(matrix, "weight").to_scipy_sparse_array())
    except InvalidWeight as error:
        source, target, value = error.args
        raise InvalidWeight(rows[source], rows[target], value) from None
    weights = np.ones(edges.nnz) if options.weight is None else edges.data
    return Contents(rows, edges.row, edges.col, weights, is_numbered=isinstance(rows, range))
