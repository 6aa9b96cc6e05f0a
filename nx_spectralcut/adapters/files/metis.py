"""METIS graphs: a line of counts, and then each node's neighbours on a line of its own."""

import re
from array import array
from contextlib import suppress

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import (
    Contents,
    Weight,
    parse_node_number,
    parse_weight,
    uses_weights,
)
from nx_spectralcut.adapters.files.source import check_text, line_at, line_error, lines
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.graph.validation import check_size

# Nodes, edges, flags for node sizes, node weights and edge weights, and weights for each node.
_HEADER = re.compile(r"([0-9]{1,18}) ([0-9]{1,18})(?: ([01]{1,3})(?: ([0-9]{1,9}))?)?$")
Lines = list[tuple[int, str]]


def read_metis(data: bytes, weight: Weight) -> Contents:
    check_text(data)
    check_size(line_at(data, len(data)), 0)
    rows = [row for row in enumerate(lines(data), 1) if not row[1].lstrip().startswith("%")]
    start = next((position for position, (_, text) in enumerate(rows) if text.strip()), None)
    if start is None or not (header := _HEADER.match(" ".join(rows[start][1].split()))):
        raise line_error(
            1 if start is None else rows[start][0],
            "a METIS file starts with its node and edge counts; for an edge list, "
            "pass format='edgelist'",
        )
    node_count, edge_count = int(header[1]), int(header[2])
    has_sizes, has_node_weights, has_weights = map(int, (header[3] or "").zfill(3))
    skipped = has_sizes + has_node_weights * int(header[4] or 1)
    rows = _node_rows(rows[start + 1 :], node_count)
    sources, targets, weights = _entries(rows, skipped, bool(has_weights))
    _check_symmetric(sources, targets, weights, rows)
    once = sources <= targets
    if edge_count not in (once.sum(), len(sources) // 2):
        raise nx.NetworkXError(f"it declares {edge_count:,} edges but lists {once.sum():,}")
    weights = weights[once] if uses_weights(weight) else np.ones(once.sum())
    return Contents(range(1, node_count + 1), sources[once], targets[once], weights)


def _node_rows(rows: Lines, node_count: int) -> Lines:
    """One row for each node. A blank row is an isolated node, unless there are none."""
    filled = [row for row in rows if row[1].strip()]
    if len(filled) == node_count:
        return filled
    if len(rows) < node_count or any(text.strip() for _, text in rows[node_count:]):
        raise nx.NetworkXError(
            f"it declares {node_count:,} nodes but has {len(rows):,} lines for them; "
            "for an edge list, pass format='edgelist'"
        )
    return rows[:node_count]


def _entries(rows: Lines, skipped: int, has_weights: bool) -> tuple[Array, Array, Floats]:
    node_count = len(rows)
    numbers, weights, degrees = array("q"), array("d"), array("q")
    for line, text in rows:
        fields = text.split()[skipped:]
        if has_weights:
            if len(fields) % 2:
                raise line_error(line, "each neighbour must be followed by a weight")
            weights.extend(parse_weight(field, line) for field in fields[1::2])
            fields = fields[::2]
        numbers.extend(_node_numbers(fields, node_count, line))
        degrees.append(len(fields))
    sources = np.repeat(np.arange(node_count), degrees)
    return sources, np.asarray(numbers) - 1, np.asarray(weights or np.ones(len(sources)))


def _node_numbers(fields: list[str], node_count: int, line: int) -> list[int]:
    # A whole row at once is several times as fast; one by one finds what is wrong with it.
    with suppress(ValueError):
        numbers = list(map(int, fields))
        if min(numbers) >= 1 and max(numbers) <= node_count:
            return numbers
    return [parse_node_number(field, node_count, line) + 1 for field in fields]


def _check_symmetric(sources: Array, targets: Array, weights: Floats, rows: Lines) -> None:
    from scipy.sparse import csr_array

    matrix = csr_array((weights, (sources, targets)), shape=(max(len(rows), 1),) * 2)
    nodes, neighbours = (matrix > matrix.T).nonzero()
    if len(nodes):
        node, neighbour = nodes[0], neighbours[0]
        raise line_error(
            rows[node][0],
            f"node {node + 1} lists node {neighbour + 1}, whose line {rows[neighbour][0]} does "
            "not list it back with the same weight",
        )
