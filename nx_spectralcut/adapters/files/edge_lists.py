"""Edge lists: a row for each edge, as SNAP, KONECT, Gephi, NetworkX and spreadsheets save them."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files import attributed, names, parquet
from nx_spectralcut.adapters.files.contents import (
    Contents,
    Options,
    even_loops,
    split_sides,
    two_sided,
)
from nx_spectralcut.adapters.files.doubts import question
from nx_spectralcut.adapters.files.fields import split_fields
from nx_spectralcut.adapters.files.layout import Layout, find_layout
from nx_spectralcut.adapters.files.matrix_files import evident_matrix
from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.files.tables import Table, TypedTable, filled_cells
from nx_spectralcut.adapters.files.values import parse_weight, to_number
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT

_KONECT = re.compile(r"(sym|asym|bip)\s+(\w+)$")


def read_text(data: bytes, options: Options) -> Contents:
    if options.delimiter is None and attributed.WITH_DICTIONARIES.match(data):
        edges = attributed.read_dictionaries(data, options)
        return _split_sides(edges, marked=False) if options.bipartite else even_loops(edges)
    table = Table(data, options.delimiter)
    return evident_matrix(table, options) or _read_edges(table, options)


def read_parquet(source: bytes | Path, options: Options) -> Contents:
    columns = parquet.read_folder(source) if isinstance(source, Path) else parquet.read_file(source)
    if not len(columns):
        raise nx.NetworkXError("it has no edges")
    return _read_edges(TypedTable(columns), options._replace(header=True))


def _read_edges(table: Table, options: Options) -> Contents:
    konect = _KONECT.match("".join(table.opening_comments[:1]))
    shape, kind = konect.groups() if konect else (None, None)
    if kind == "dynamic":
        options = options._replace(weight=DEFAULT_WEIGHT)
    layout = find_layout(table, options)
    edges = replace(split_fields(table, layout), is_ordered=False)
    if isinstance(table, TypedTable):
        edges = _as_text(edges)
    if not (text := "".join(edges.nodes)).isascii():
        edges = names.merge_spellings(edges)
    are_digits = text.isascii() and text.isdigit() and all(edges.nodes)
    if not konect and (asked := question(table, layout, edges, options)):
        raise line_error(table.sample[0][0], asked)
    _check_rows(table, layout, edges, {} if are_digits else names.suspect_names(edges))
    names.warn_of_letter_case([] if are_digits else edges.nodes, "nodes")
    if layout.time is not None:
        edges = replace(
            edges, times=[row[layout.time].strip() for _, row in table.rows(*layout.extent)]
        )
    if options.bipartite or (shape == "bip" and options.bipartite is None):
        edges = _split_sides(edges, marked=shape == "bip")
    if kind == "dynamic":
        return _after_removals(edges, is_directed=shape != "sym")
    edges = even_loops(edges)
    if options.keeps_columns and layout.headings:
        others = {layout.headings[at]: at for at in layout.others if at != layout.weight}
        rows = table.rows(*layout.extent) if others else ()
        kept = ({name: cells[at] for name, at in others.items()} for _, cells in rows)
        return replace(edges, edge_attributes=dict(enumerate(kept)))
    return edges


def _as_text(edges: Contents) -> Contents:
    """Typed values as a file of text would have given them."""
    nodes = ["" if node is None or node != node else str(node).strip() for node in edges.nodes]
    if edges.weights.dtype == object:
        edges = replace(edges, weights=np.array([to_number(str(cell)) for cell in edges.weights]))
    edges = replace(edges, nodes=nodes)
    return edges if len(set(nodes)) == len(nodes) else names.merge_spellings(edges)


def _split_sides(edges: Contents, marked: bool) -> Contents:
    left, right, split = split_sides(edges)
    return replace(split, nodes=two_sided(left, right, marked))


def _check_rows(table: Table, layout: Layout, edges: Contents, suspects: dict[str, str]) -> None:
    """Name the line of a suspect name, or of a weight that is not plainly a number."""
    for line, cells in table.rows(*layout.extent) if suspects else ():
        for name in {cells[end].strip() for end in layout.ends} & suspects.keys():
            raise line_error(line, f"{name!r} {suspects[name]}")
    if layout.weight is None:
        return
    for row in np.flatnonzero(~np.isfinite(edges.weights))[:1]:
        line, cells = next(islice(table.rows(*layout.extent), row, None))
        parse_weight(cells[layout.weight], line)
    # Semicolons are the custom where the decimal mark is a comma, and a point groups digits.
    cells = filled_cells(layout.sample, layout.weight) if table.delimiter == ";" else []
    pointed = [cell for cell in cells if "." in cell]
    if 0 < len(pointed) < len(cells) and all(re.match(r"-?[1-9]\d*\.\d{3}$", c) for c in pointed):
        line, cell = next((at, pointed[0]) for at, row in layout.sample if pointed[0] in row)
        raise line_error(line, f"{cell} is ambiguous; write {cell.replace('.', '')} or {cell}0")


def _after_removals(edges: Contents, is_directed: bool) -> Contents:
    """The edges that are left at the end, where +1 adds one and -1 removes it."""
    ends = np.column_stack([edges.sources, edges.targets]).astype(np.int64)
    keys = (ends if is_directed else np.sort(ends)) @ [len(edges.nodes), 1]
    pairs, events = np.unique(keys, return_inverse=True)
    sources, targets = np.divmod(pairs[np.bincount(events, edges.weights) > 0], len(edges.nodes))
    return replace(
        edges, sources=sources, targets=targets, weights=np.ones(len(sources)), times=None
    )
