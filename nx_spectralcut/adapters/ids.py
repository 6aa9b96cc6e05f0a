"""From a table's two columns of ids to numbered nodes."""

import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.columns import as_array
from nx_spectralcut.adapters.libraries import is_missing
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.kernel import kernel


def number_ids(columns: Sequence[Any]) -> tuple[list[Any], Array]:
    """The nodes as they first appear, and a row of their positions for each of the `columns`.

    Those are pandas' or Arrow's. Ids are one node if Python finds them equal, as 7 and 7.0 are.
    """
    try:
        codes, ids = encode(_joined(*columns))
    except (TypeError, NotImplementedError) as error:
        raise nx.NetworkXError(f"a node's id must be one number or name ({error})") from None
    codes = codes.astype(np.int32).reshape(2, -1)
    nodes = list(map(ids.__getitem__, renumber(codes, len(ids)).tolist()))
    for values in (as_array(own) for own in columns if _is_float(own)):
        if (abs(values) >= 2 / np.finfo(values.dtype).eps).any():
            raise nx.NetworkXError(
                f"the id {np.nanmax(abs(values))} is a float so large that it may have lost "
                "digits; keep ids as integers or text"
            )
    if float in set(map(type, nodes)):
        nodes = [int(node) if type(node) is float and node.is_integer() else node for node in nodes]
    return nodes, codes


def check_ids(
    nodes: Sequence[Any], ends: Any, titles: Sequence[Hashable], bipartite: bool = False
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
    """A code for each value of a list or a column, and the value of each code."""
    if hasattr(column, "dictionary_encode"):
        chunks = column.dictionary_encode(null_encoding="encode").combine_chunks()
        return chunks.indices.to_numpy(), chunks.dictionary.to_pylist()
    if isinstance(column, list) or _has_nul(column):
        ids = list(dict.fromkeys(column))
        return Terms(ids).locate(column, len(column)), ids
    codes, distinct = column.factorize()
    if codes.min(initial=0) >= 0:
        return codes, distinct.tolist()
    return np.where(codes < 0, len(distinct), codes), [*distinct.tolist(), None]


def _is_float(column: Any) -> bool:
    kind = column.dtype if hasattr(column, "iloc") else column.type
    return str(kind).lower().startswith(("float", "double"))


def _has_nul(column: Any) -> bool:
    """pandas compares Python's strings only up to a NUL."""
    with suppress(TypeError):  # Among other objects it compares them whole.
        if column.dtype == object or getattr(column.dtype, "storage", None) == "python":
            return "\0" in "".join(column.to_numpy(object).tolist())
    return False


def _joined(first: Any, second: Any) -> Any:
    """One column after the other. A common numeric type could be a float, and merge large ids."""
    if not hasattr(first, "iloc"):
        if first.type != second.type:
            return first.to_pylist() + second.to_pylist()
        return sys.modules["pyarrow"].chunked_array(first.chunks + second.chunks, first.type)
    if first.dtype != second.dtype:
        first, second = first.astype(object), second.astype(object)
    return sys.modules["pandas"].concat([first, second], ignore_index=True)
