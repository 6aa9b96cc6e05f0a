"""Edge lists: a row for each edge, as SNAP, KONECT, Gephi, NetworkX and spreadsheets save them."""

import re
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from nx_spectralcut.adapters.files import attributed, names
from nx_spectralcut.adapters.files.contents import Contents, Options, two_sided
from nx_spectralcut.adapters.files.doubts import doubts, sides_of
from nx_spectralcut.adapters.files.fields import ParquetTable, split_fields
from nx_spectralcut.adapters.files.layout import Layout, find_layout
from nx_spectralcut.adapters.files.matrix_files import evident_matrix
from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.files.tables import Table, filled_cells, holds_numbers
from nx_spectralcut.adapters.files.values import DEFAULT_WEIGHT, parse_weight

_KONECT = re.compile(r"(sym|asym|bip)\s+(\w+)$")


def read_text(data: bytes, options: Options) -> Contents:
    if options.delimiter is None and attributed.WITH_DICTIONARIES.match(data):
        edges = attributed.read_dictionaries(data, options)
        return _split_sides(edges, marked=False) if options.bipartite else edges
    table = Table(data, options.delimiter)
    return evident_matrix(table, options) or _read_edges(table, options)


def read_parquet(data: bytes, options: Options) -> Contents:
    return _read_edges(ParquetTable(data), options._replace(header=True))


def _read_edges(table: Table, options: Options) -> Contents:
    konect = _KONECT.match("".join(table.opening_comments[:1]))
    shape, kind = konect.groups() if konect else (None, None)
    if kind == "dynamic":
        options = options._replace(weight=DEFAULT_WEIGHT)
    layout = find_layout(table, options)
    edges = split_fields(table, layout)
    if not (text := "".join(edges.nodes)).isascii():
        edges = names.merge_spellings(edges)
    are_digits = text.isascii() and text.isdigit() and all(edges.nodes)
    if not konect and (found := list(doubts(table, layout, edges, options))):
        if layout.width > 4 and all(holds_numbers(layout.sample, at) for at in layout.others):
            found.append("if the rows are not edges but those of a matrix, pass format='matrix'")
        start = " / ".join(" ".join(" ".join(cells).split())[:60] for _, cells in table.sample[:3])
        raise line_error(table.sample[0][0], f"{'. Also, '.join(found)}. The rows start: {start}")
    _check_rows(table, layout, edges, {} if are_digits else names.suspect_names(edges))
    names.warn_of_letter_case([] if are_digits else edges.nodes, "nodes")
    if options.bipartite or (shape == "bip" and options.bipartite is None):
        edges = _split_sides(edges, marked=shape == "bip")
    if kind == "dynamic":
        return _after_removals(edges, is_directed=shape != "sym")
    if options.keeps_columns and layout.headings:
        others = {layout.headings[at]: at for at in layout.others if at != layout.weight}
        rows = table.rows(*layout.extent) if others else ()
        kept = ({name: cells[at] for name, at in others.items()} for _, cells in rows)
        return replace(edges, edge_attributes=dict(enumerate(kept)))
    return edges


def _split_sides(edges: Contents, marked: bool) -> Contents:
    is_end = sides_of(edges)
    left, right = (list(compress(edges.nodes, side)) for side in is_end)
    ranks = is_end.cumsum(axis=1) - 1
    ends = ranks[0, edges.sources], ranks[1, edges.targets]
    split = two_sided(left, right, *ends, edges.weights, marked=marked)
    return replace(split, edge_attributes=edges.edge_attributes)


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
    return replace(edges, sources=sources, targets=targets, weights=np.ones(len(sources)))
