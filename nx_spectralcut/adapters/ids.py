"""From a table's two columns of ids to numbered nodes."""

from collections.abc import Hashable, Sequence
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.libraries import is_missing
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.kernel import kernel


def number_ids(columns: Sequence[Any]) -> tuple[list[Any], Array]:
    """The nodes as they first appear, and a row of their positions for each of the `columns`.

    Those are pandas' or Arrow's. Ids are one node if Python finds them equal, as 7 and 7.0 are.
    """
    try:
        encoded = list(map(encode, columns))
        distinct = Terms(list(dict.fromkeys(encoded[0][1] + encoded[1][1])))
    except (TypeError, NotImplementedError) as error:
        raise nx.NetworkXError(f"a node's id must be one number or name ({error})") from None
    codes = np.stack([distinct.locate(ids, len(ids)).take(rows) for rows, ids in encoded])
    order = renumber(codes, len(distinct.nodes))
    return list(map(distinct.nodes.__getitem__, order.tolist())), codes


def check_ids(
    nodes: Sequence[Any], ends: Sequence[Array], titles: Sequence[Hashable], bipartite: bool = False
) -> None:
    """Refuse a blank id, and ids that the table's types have split or merged."""
    if (kinds := set(map(type, nodes))) == {int} or (kinds == {str} and all(nodes)):
        return
    texts = set() if bipartite else {node for node in nodes if isinstance(node, str)}
    for position, node in enumerate(nodes):
        if is_missing(node) or (isinstance(node, str) and not node):
            end = 0 if position in ends[0] else 1
            other = nodes[ends[1 - end][(ends[end] == position).argmax()]]
            raise nx.NetworkXError(
                f"an edge of {other!r} has no node in the column {titles[end]!r}"
            )
        if isinstance(node, int | float | np.number) and str(node) in texts:
            raise nx.NetworkXError(
                f"the nodes include the number {node} and the text '{node}'; give both one type"
            )


def renumber(codes: Array, count: int) -> Array:
    """Number the nodes as they appear, in place, and return each number's former code."""
    numbers, order = np.full((2, count), -1, np.int32)
    return order[: _renumber(codes, numbers, order)]


@kernel
def _renumber(codes: Array, numbers: Array, order: Array) -> int:
    node_count = 0
    for edge in range(codes.shape[1]):
        for end in range(2):
            code = codes[end, edge]
            if numbers[code] < 0:
                numbers[code], order[node_count] = node_count, code
                node_count += 1
            codes[end, edge] = numbers[code]
    return node_count


def encode(column: Any) -> tuple[Array, list[Any]]:
    """A code for each row, and the value of each code."""
    if not hasattr(column, "iloc"):
        chunks = column.dictionary_encode(null_encoding="encode").combine_chunks()
        codes, ids = chunks.indices.to_numpy(), chunks.dictionary.to_pylist()
    elif column.dtype == object or getattr(column.dtype, "storage", None) == "python":
        # pandas would compare text only up to a NUL.
        values = column.to_numpy(object).tolist()
        ids = list(dict.fromkeys(values))
        codes = Terms(ids).locate(values, len(values))
    else:
        codes, distinct = column.factorize()
        ids = distinct.tolist() + [None] * int(codes.min(initial=0) < 0)  # A gap's code is -1.
    if float in set(map(type, ids)):
        kind = str(column.dtype if hasattr(column, "iloc") else column.type).lower()
        exact = 2**24 if kind in ("float32", "float", "float[pyarrow]") else 2**53
        for node in (node for node in ids if type(node) is float and abs(node) >= exact):
            raise nx.NetworkXError(
                f"the id {node!r} is a float so large that it may have lost digits; "
                "keep ids as integers or text"
            )
        ids = [int(node) if type(node) is float and node.is_integer() else node for node in ids]
    return codes, ids
