"""METIS and DIMACS graphs, which state their counts and then number the nodes from 1."""

import re
from array import array

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Options, even_loops
from nx_spectralcut.adapters.files.source import check_declared_nodes, line_at, line_error, lines
from nx_spectralcut.adapters.files.values import parse_nodes, parse_weight, uses_weights
from nx_spectralcut.graph.validation import check_size

# Nodes, edges, flags for node sizes, node weights and edge weights, and weights for each node.
_METIS_HEADER = re.compile(r"([0-9]{1,18}) ([0-9]{1,18})(?: ([01]{1,3})(?: ([0-9]{1,9}))?)?$")
_DIMACS_HEADER = re.compile(r"p (\w+) ([0-9]{1,18}) ([0-9]{1,18})$")
_OR_EDGE_LIST = "if it is an edge list, pass format='edgelist'"


def read_metis(data: bytes, options: Options) -> Contents:
    """A line for each node's neighbours. A blank one is an isolated node, unless there are none."""
    from scipy.sparse import csr_array

    check_size(line_at(data, len(data)), 0)
    rows = [row for row in enumerate(lines(data), 1) if not row[1].lstrip().startswith(("%", "#"))]
    filled = [row for row in rows if row[1].strip()] or [(1, "")]
    if not (header := _METIS_HEADER.match(" ".join(filled[0][1].split()))):
        raise line_error(filled[0][0], f"METIS starts with node and edge counts; {_OR_EDGE_LIST}")
    node_count, edge_count = int(header[1]), int(header[2])
    has_sizes, has_node_weights, has_weights = map(int, (header[3] or "").zfill(3))
    rows = filled[1:] if len(filled) == node_count + 1 else rows[rows.index(filled[0]) + 1 :]
    if len(rows) < node_count or any(text.strip() for _, text in rows[node_count:]):
        cause = f"it declares {node_count:,} nodes but has {len(rows):,} lines for them"
        raise nx.NetworkXError(f"{cause}; {_OR_EDGE_LIST}")
    neighbours, values, degrees = array("i"), array("d"), array("i")
    skipped = has_sizes + has_node_weights * int(header[4] or 1)
    described = {}
    for node, (line, text) in enumerate(rows[:node_count]):
        fields = text.split()
        if own := [parse_weight(field, line) for field in fields[has_sizes:skipped]]:
            described[node] = {
                f"weight_{at}" if at > 1 else "weight": w for at, w in enumerate(own, 1)
            }
        fields = fields[skipped:]
        if has_weights:
            if len(fields) % 2:
                raise line_error(line, "each neighbour must be followed by a weight")
            values.extend(parse_weight(field, line) for field in fields[1::2])
            fields = fields[::2]
        neighbours.extend(parse_nodes(fields, node_count, line))
        degrees.append(len(fields))
    sources, targets = np.repeat(np.arange(node_count), degrees), np.asarray(neighbours)
    weights = np.asarray(values or np.ones(len(sources)))
    matrix = csr_array((weights, (sources, targets)), shape=(max(node_count, 1),) * 2)
    for node, other in zip(*(matrix > matrix.T).nonzero(), strict=True):
        cause = f"node {node + 1} lists node {other + 1}, whose line {rows[other][0]} does not"
        raise line_error(rows[node][0], f"{cause} list it back with the same weight")
    once = sources <= targets
    if edge_count not in (once.sum(), len(sources) // 2):
        raise nx.NetworkXError(f"it declares {edge_count:,} edges but lists {once.sum():,}")
    weights = weights[once] if uses_weights(options.weight) else np.ones(once.sum())
    nodes = range(1, node_count + 1)
    return Contents(
        nodes, sources[once], targets[once], weights, False, described, is_numbered=True
    )


def read_dimacs(data: bytes, options: Options) -> Contents:
    """After ``p KIND NODES EDGES`` come edges, ``e U V``, or arcs, ``a U V WEIGHT``."""
    split = enumerate(map(str.split, lines(data)), 1)
    rows = (row for row in split if row[1] and row[1][0][0] not in "cn")  # Comments, node values.
    line, fields = next(rows, (1, []))
    if not (header := _DIMACS_HEADER.match(" ".join(fields))):
        raise line_error(line, f"DIMACS starts with a line like 'p edge 6 7'; {_OR_EDGE_LIST}")
    node_count, edge_count = int(header[2]), int(header[3])
    check_declared_nodes(node_count, len(data))
    ends, weights, directed = array("i"), array("d"), False
    # The numbers of a shortest-path problem are lengths, which say nothing of strength.
    is_weighted = uses_weights(options.weight, "length" if header[1] == "sp" else "weight")
    for line, fields in rows:
        directed |= fields[0] == "a"
        if len(fields := fields[fields[0] in ("a", "e") :]) not in (2, 3):
            raise line_error(line, f"expected two nodes and perhaps a weight, not {fields[:6]}")
        ends.extend(parse_nodes(fields[:2], node_count, line))
        weights.append(parse_weight(fields[2], line) if is_weighted and fields[2:] else 1.0)
    if len(weights) not in (edge_count, 2 * edge_count, edge_count / 2):  # Some count both ways.
        raise nx.NetworkXError(f"it declares {edge_count:,} edges but lists {len(weights):,}")
    edges = np.asarray(ends[::2]), np.asarray(ends[1::2]), np.asarray(weights)
    found = Contents(range(1, node_count + 1), *edges, directed, is_numbered=True)
    return found if directed else even_loops(found)
