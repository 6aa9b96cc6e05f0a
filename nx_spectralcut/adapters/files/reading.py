"""`read_graph`: the choice of a reader, and the snapshot of what it found."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.converted import two_sides
from nx_spectralcut.adapters.files import attributed, edge_lists, matrix_files, numbered, parquet
from nx_spectralcut.adapters.files.contents import Contents, Options
from nx_spectralcut.adapters.files.layout import split_header
from nx_spectralcut.adapters.files.markup import read_markup
from nx_spectralcut.adapters.files.pajek import read_pajek
from nx_spectralcut.adapters.files.source import as_utf8, format_suffix, naming_file, read_bytes
from nx_spectralcut.adapters.files.tables import Table
from nx_spectralcut.adapters.snapshot import SpectralGraph, snapshot_from_edges
from nx_spectralcut.adapters.terms import Terms

_OPENING_BYTES = 4096


class _Format(NamedTuple):
    read: Callable[[Any, Options], Contents]
    suffixes: str = ""
    opening: bytes | None = None  # A pattern that gives it away under any other extension.
    options: str = ""  # Those that apply, besides the weight and the encoding.
    is_utf8: bool = True


_FORMATS = {
    "edgelist": _Format(edge_lists.read_text, options="columns header delimiter bipartite"),
    "parquet": _Format(
        edge_lists.read_parquet, ".parquet .pq .parq", rb"\APAR1\x15", "columns bipartite", False
    ),
    "matrix": _Format(matrix_files.read_grid, options="header delimiter bipartite"),
    "mtx": _Format(matrix_files.read_market, ".mtx .mm", rb"^%+ ?MatrixMarket\s", "bipartite"),
    "npz": _Format(matrix_files.read_npz, ".npz", None, "bipartite", False),
    "gml": _Format(attributed.read_gml, ".gml", rb"^\s*graph\s*\[\s"),
    "graphml": _Format(partial(read_markup, "graphml"), ".graphml", rb"<graphml[\s>]", "", False),
    "gexf": _Format(partial(read_markup, "gexf"), ".gexf", rb"<gexf[\s>]", "", False),
    "json": _Format(attributed.read_node_link, ".json", rb'\A\s*\{\s*"\w+"\s*:'),
    "sif": _Format(attributed.read_sif, ".sif"),
    "pajek": _Format(read_pajek, ".net .paj .pajek", rb"^\*vertices\s", "network"),
    "metis": _Format(numbered.read_metis, ".graph .metis .mgraph .chaco"),
    "dimacs": _Format(numbered.read_dimacs, ".dimacs .col .clq .gr", rb"^p (edge|col|sp) +\d+ +\d"),
}
_UNSUPPORTED = {
    "a spreadsheet; save the sheet as CSV": ".xlsx .xlsm .xls .ods .numbers",
    "an image; for that, run spectralcut segment": ".png .jpg .jpeg .gif .bmp .tif .tiff .webp",
    "a drawing": ".svg .pdf",
    "an archive; unpack it": ".zip .tar .tgz .7z .rar .zst",
    "a graph-tool file; pass what graph_tool.load_graph returns, or save it as GraphML": ".gt",
    "saved by MATLAB, R, Python or HDF5; load it there, and save the edges as CSV": ".mat .rds "
    ".rda .rdata .npy .pkl .pickle .gpickle .h5 .hdf5 .h5ad .feather .arrow",
    "in another program's format for graphs; save it as GraphML or as an edge list": ".lgl .dot "
    ".gv .gdf .dl .vna .tlp .tgf .xgmml .cx .cx2 .cyjs .cys .gephi .leda .gw .g6 .s6 .adjlist .hgr",
}


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weight: str | int | None = "weight",
    columns: tuple[str | int, str | int] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    bipartite: bool | None = None,
    encoding: str | None = None,
    network: int | None = None,
) -> SpectralGraph:
    """Read a graph from an edge list, a matrix, or the file of another program for graphs.

    Parameters
    ----------
    path : str or path
        A file, which may end in ``.gz``, ``.bz2`` or ``.xz``, or a folder of Parquet files.
    format : str, optional
        One of "edgelist", "parquet", "matrix", "mtx", "npz", "gml", "graphml", "gexf", "json",
        "sif", "pajek", "metis" and "dimacs". By default the extension decides, then the content.
    weight : str, int or None
        The column or edge attribute that holds the weights, or a column's number, from 1.
        The default takes ``weight`` or ``value`` in any letter case, or the third column of a
        list with no header. None gives every edge weight 1.
    columns : pair of str or int, optional
        The names or numbers of the two columns of an edge list that hold the nodes.
    header : bool, optional
        Whether a table has a row of column names. By default its content decides.
    delimiter : str, optional
        The character between a table's fields, where ``" "`` is any run of spaces and tabs.
    bipartite : bool, optional
        Whether the two columns of nodes, or a matrix's rows and columns, are two kinds of thing.
        If a name occurs on both sides, all names get an ``L`` or an ``R`` in front.
    encoding : str, optional
        The text's encoding, if it is not UTF-8. It is never guessed.
    network : int, optional
        Which network of a Pajek project to read, from 1.

    Returns
    -------
    SpectralGraph
        Every function takes it, and returns partitions as sets of the file's node names.

    Raises
    ------
    NetworkXError
        If the file is damaged, declares far more than it holds, or can be read in two ways.
        The message then shows its first rows and the arguments that settle it.
    OSError
        If it cannot be opened.

    See Also
    --------
    SpectralGraph : The same snapshot, of a graph that is already in memory.

    Notes
    -----
    Repeated edges add up, in either direction, and weights may be negative. Names in an edge
    list stay strings, as typed: ``007`` is not ``7``, and ``NA`` is a node.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from nx_spectralcut import read_graph
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "calls.csv")
    ...     _ = path.write_text("Source,Target,Weight\\n007,NA,2\\nNA,007,3\\nNA,Q,1\\n")
    ...     G = read_graph(path)
    >>> list(G.to_networkx().edges(data="weight"))
    [('007', 'NA', 5.0), ('NA', 'Q', 1.0)]
    """
    options = Options(format, weight, columns, header, delimiter, bipartite, encoding, network)
    return read_file(Path(path), options)[0]


def read_file(path: Path, options: Options) -> tuple[SpectralGraph, Contents]:
    """The graph, and the file's own edges and attributes."""
    format, weight, columns, *_ = options
    if format is not None and format not in _FORMATS:
        raise nx.NetworkXError(f"the format must be one of {', '.join(_FORMATS)}, not {format!r}")
    if isinstance(weight, bool) or not isinstance(weight, str | int | None):
        raise nx.NetworkXError(f"weight must be a name, a column number or None, not {weight!r}")
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise nx.NetworkXError(f"columns must be two names or numbers, not {columns!r}")
    with naming_file(path):
        data = b"" if (is_folder := path.is_dir()) else read_bytes(path)
        data = as_utf8(data, options.encoding) if options.encoding else data
        format = "parquet" if is_folder else format or _find_format(format_suffix(path), data)
        known = _FORMATS[format]
        for name in "columns", "header", "delimiter", "bipartite", "network":
            if getattr(options, name) is not None and name not in known.options:
                raise nx.NetworkXError(f"{name} does not apply to the format {format!r}")
        data = as_utf8(data, None) if known.is_utf8 else data
        found = known.read(path if is_folder else data, options)
        del data  # Building the graph is the peak of memory.
        if options.time is not None and found.times is None:
            raise nx.NetworkXError("this kind of file gives its edges no times")
        terms, sides = Terms(found.nodes), found.sides
        terms.records, terms.is_ordered = found.node_attributes, found.is_ordered
        if sides is None and "bipartite" in found.node_attributes.get(0, ()):
            sides = two_sides(found.node_column("bipartite"))
        edges = found.sources, found.targets, found.weights, found.directed
        return snapshot_from_edges(terms, *edges, weight=weight, sides=sides), found


def read_table(path: Path, encoding: str | None) -> Any:
    """An Arrow table for Parquet. For delimited text, a dict of columns under its header."""
    with naming_file(path):
        data = read_bytes(path)
        if data.startswith(b"PAR1"):
            return parquet.read_file(data)
        table = Table(as_utf8(data, encoding))
        headings, rows = split_header(table, Options(header=True))
        headings = headings or table.sample[0][1]
        if len(set(headings)) < len(headings) or not rows:
            raise nx.NetworkXError(f"expected rows under different names, but found {headings}")
        found = (cells for _, cells in table.rows(rows[0][0], len(headings), headings))
        cells = np.array([[cell.strip() or None for cell in row] for row in found], object)
        return dict(zip(headings, cells.T, strict=True))


def _find_format(suffix: str, data: bytes) -> str:
    opening = data[:_OPENING_BYTES].replace(b"\r", b"\n")
    for name, known in _FORMATS.items():
        if suffix in known.suffixes.split():
            return name
    for name, known in _FORMATS.items():
        if known.opening and re.search(known.opening, opening, re.IGNORECASE | re.MULTILINE):
            return name
    for kind, suffixes in _UNSUPPORTED.items():
        if suffix in suffixes.split():
            raise nx.NetworkXError(f"the format {suffix} is not supported: the file is {kind}")
    return "edgelist"
