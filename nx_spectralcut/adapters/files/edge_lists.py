"""Edge lists: a row for each edge, as SNAP, KONECT, Gephi, NetworkX and spreadsheets save them."""

import re
from array import array
from collections import defaultdict
from itertools import count
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.attributed import from_networkx
from nx_spectralcut.adapters.files.bulk import Edges, read_in_bulk
from nx_spectralcut.adapters.files.columns import Ends, Layout, find_layout
from nx_spectralcut.adapters.files.contents import Contents, Weight, parse_weight
from nx_spectralcut.adapters.files.names import review_names
from nx_spectralcut.adapters.files.source import library_errors, line_error, lines
from nx_spectralcut.adapters.files.tables import WHITESPACE, Table, width_error

_WITH_DICTIONARY = re.compile(r"\S+\s+\S+\s+\{.*\}\s*$")


def read_edge_list(
    data: bytes,
    weight: Weight,
    *,
    columns: Ends | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
) -> Contents:
    table = Table(data, delimiter)
    if delimiter is None and _WITH_DICTIONARY.match(table.first_lines[0]):
        return _read_with_dictionaries(table, weight)
    layout = find_layout(table, weight, columns, header)
    edges = review_names(read_in_bulk(table, layout) or read_by_row(table, layout), table, layout)
    return Contents(*(_split_sides(edges) if layout.is_bipartite else edges))


def read_by_row(table: Table, layout: Layout) -> Edges:
    """Read any edge list, and name the line of any fault."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    sources, targets, weights = array("i"), array("i"), array("d")
    _, width, source, target, weighted, headings, *_ = layout
    # Under a header, a delimited row may leave its last cells empty.
    may_be_short = headings is not None and table.delimiter != WHITESPACE
    for line, cells in table.rows(layout.first_line):
        if len(cells) != width:
            if len(cells) > width or not may_be_short:
                raise width_error(line, cells, width)
            cells += [""] * (width - len(cells))
        if cells == headings:  # Files that were joined end to end.
            continue
        first, second = cells[source].strip(), cells[target].strip()
        if not (first and second):
            raise line_error(line, f"an edge needs two nodes, but found {cells[:6]}")
        sources.append(numbers[first])
        targets.append(numbers[second])
        weights.append(1.0 if weighted is None else parse_weight(cells[weighted], line))
    return Edges(list(numbers), np.asarray(sources), np.asarray(targets), np.asarray(weights))


def _read_with_dictionaries(table: Table, weight: Weight) -> Contents:
    """What ``nx.write_edgelist`` saves by default: ``a b {'weight': 2}``."""
    G: Any = nx.MultiGraph()
    for number, line in enumerate(lines(table.data), 1):
        if line.strip() and not table.comment.match(line) and not _WITH_DICTIONARY.match(line):
            raise line_error(number, "expected two nodes and a dictionary, as in the first row")
    with library_errors("edge list"):
        rows = (line for line in lines(table.data) if not table.comment.match(line))
        nx.parse_edgelist(rows, comments=None, create_using=G)
    return from_networkx(G, weight)


def _split_sides(edges: Edges) -> Edges:
    """KONECT numbers each side of a bipartite graph from 1, so one number names two nodes."""
    left, sources = np.unique(edges.sources, return_inverse=True)
    right, targets = np.unique(edges.targets, return_inverse=True)
    sides = ("L", left), ("R", right)
    names = [side + edges.names[node] for side, nodes in sides for node in nodes.tolist()]
    return Edges(names, sources, targets + len(left), edges.weights)
