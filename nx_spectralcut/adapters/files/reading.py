"""`read_graph`: the choice of a reader, and the snapshot of what it found."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx

from nx_spectralcut.adapters.files.attributed import read_gexf, read_gml, read_graphml
from nx_spectralcut.adapters.files.contents import Contents, Weight
from nx_spectralcut.adapters.files.edge_lists import read_edge_list
from nx_spectralcut.adapters.files.matrix_files import read_matrix_market, read_npz
from nx_spectralcut.adapters.files.metis import read_metis
from nx_spectralcut.adapters.files.pajek import read_pajek
from nx_spectralcut.adapters.files.source import format_suffix, naming_file, read_bytes
from nx_spectralcut.adapters.snapshot import SpectralGraph

_OPENING_BYTES = 4096


class _Format(NamedTuple):
    read: Callable[..., Contents]
    suffixes: tuple[str, ...] = ()
    opening: bytes | None = None  # A pattern that gives it away under any other extension.


_FORMATS = {
    "edgelist": _Format(read_edge_list),
    "gml": _Format(read_gml, (".gml",), rb"^\s*graph\s*\[\s"),
    "graphml": _Format(read_graphml, (".graphml",), rb"<graphml[\s>]"),
    "gexf": _Format(read_gexf, (".gexf",), rb"<gexf[\s>]"),
    "pajek": _Format(read_pajek, (".net", ".paj", ".pajek"), rb"^\*vertices\s"),
    "mtx": _Format(read_matrix_market, (".mtx", ".mm"), rb"^%+ ?MatrixMarket\s"),
    "metis": _Format(read_metis, (".graph", ".metis")),
    "npz": _Format(read_npz, (".npz",)),
}


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weight: str | int | None = "weight",
    columns: tuple[str | int, str | int] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
) -> SpectralGraph:
    """Read a graph from an edge list, or a GML, GraphML, GEXF, Pajek, METIS or matrix file.

    Repeated edges add up, in either direction. Names in an edge list stay strings, as typed.
    Where a file can be read in two ways, the error names the line and the option that decides.

    Parameters
    ----------
    path : str or path
        UTF-8 text, or a SciPy ``.npz`` file. It may end in ``.gz``, ``.bz2`` or ``.xz``.
    format : {"edgelist", "gml", "graphml", "gexf", "pajek", "mtx", "metis", "npz"}, optional
        By default the extension decides, and then the first lines.
    weight : str, int or None
        The column or edge attribute that holds the weights, or a column's number, from 1.
        The default takes ``weight`` or ``value`` in any letter case, or the third column of a
        list with no header. None gives every edge weight 1.
    columns : pair of str or int, optional
        The names or numbers of the two columns of an edge list that hold the nodes.
    header : bool, optional
        Whether an edge list has a row of column names. By default its content decides.
    delimiter : str, optional
        The character between an edge list's fields, where ``" "`` is any run of spaces and tabs.
        By default its content decides.

    Returns
    -------
    SpectralGraph
        Every function takes it, and returns partitions as sets of the file's node names.

    Raises
    ------
    NetworkXError
        If the file is damaged, ambiguous, or declares far more than it holds.
    OSError
        If it cannot be opened.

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
    options = {"columns": columns, "header": header, "delimiter": delimiter}
    return read_file(Path(path), format, weight, **options)[0]


def read_file(
    path: Path, format: str | None, weight: Weight, **options: Any
) -> tuple[SpectralGraph, Contents]:
    """The graph, and the file's own edges and attributes. `options` are an edge list's."""
    if format is not None and format not in _FORMATS:
        raise nx.NetworkXError(f"the format must be one of {', '.join(_FORMATS)}, not {format!r}")
    if isinstance(weight, bool) or not isinstance(weight, Weight):
        raise nx.NetworkXError(f"weight must be a name, a column number or None, not {weight!r}")
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(columns := options.get("columns", (1, 2)), str) or len(columns) != 2:
        raise nx.NetworkXError(f"columns must be two names or numbers, not {columns!r}")
    with naming_file(path):
        data = read_bytes(path)
        format = format or _find_format(format_suffix(path), data[:_OPENING_BYTES])
        if options and format != "edgelist":
            raise nx.NetworkXError(f"{next(iter(options))} applies to edge lists, not to {format}")
        contents = _FORMATS[format].read(data, weight, **options)
        del data  # Building the graph is the peak of memory.
        return contents.snapshot(weight), contents


def _find_format(suffix: str, opening: bytes) -> str:
    for name, known in _FORMATS.items():
        if suffix in known.suffixes:
            return name
    for name, known in _FORMATS.items():
        if known.opening and re.search(known.opening, opening, re.IGNORECASE | re.MULTILINE):
            return name
    return "edgelist"
