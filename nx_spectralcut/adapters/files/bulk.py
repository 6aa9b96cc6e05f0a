"""Large edge lists through PyArrow, which takes only regular rows and leaves the rest."""

import re
from importlib.util import find_spec
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from nx_spectralcut.adapters.files.columns import Layout
from nx_spectralcut.adapters.files.source import line_at, lines
from nx_spectralcut.adapters.files.tables import WHITESPACE, Table
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.threads import map_parallel, thread_count

# A smaller file is read row by row in the time that PyArrow takes to import.
BULK_BYTES = 1_000_000
# Node numbers index a table directly while that is at most this many times the edge count.
_MAX_SPARSITY = 8


class Edges(NamedTuple):
    """Edges between nodes that are numbered in order of first appearance."""

    names: list[str]
    sources: Array
    targets: Array
    weights: Floats


def read_in_bulk(table: Table, layout: Layout) -> Edges | None:
    """The edges that reading row by row gives, or None if that is the way to read them."""
    if len(table.data) < BULK_BYTES or find_spec("pyarrow") is None:
        return None
    arrow = import_extra("pyarrow", "files")
    try:
        columns = _parse(table, layout)
    except arrow.ArrowInvalid:
        return None
    if columns is None:
        return None
    weights = np.ones(len(columns[0])) if layout.weight is None else columns[2].to_numpy()
    if not 0 <= weights.min() <= weights.max() < np.inf:
        return None
    numbered = _from_numbers(columns[0], columns[1])
    names, sources, targets = numbered or _from_names(columns[0], columns[1])
    if not numbered and not _are_plain(names, layout):
        return None
    return Edges(names, sources, targets, weights)


def _parse(table: Table, layout: Layout) -> list[Any] | None:
    """The columns of sources, targets and any weights."""
    arrow, csv = import_extra("pyarrow", "files"), import_extra("pyarrow.csv", "files")
    data, delimiter = table.data, table.delimiter
    *above, first = islice(lines(data), layout.first_line)
    start = sum(len(line.encode()) for line in above)
    if delimiter == WHITESPACE:
        delimiter, other = ("\t", b" ") if "\t" in first else (" ", b"\t")
        if data.find(other, start) >= 0:
            return None
    has_marks = data.find(b"#", start) >= 0 or data.find(b"%", start) >= 0
    if has_marks and re.compile(f"[\r\n](?:{table.comment.pattern})".encode()).search(data, start):
        return None
    if not delimiter.isascii():
        return None
    # A delimiter at the end of every row makes one more column, which has to be empty.
    spare = [layout.width] if first.rstrip("\r\n").split(delimiter)[layout.width :] == [""] else []
    types = {layout.source: arrow.string(), layout.target: arrow.string()}
    types |= {} if layout.weight is None else {layout.weight: arrow.float64()}
    types |= dict.fromkeys(spare, arrow.null())
    named_types = {str(column): kind for column, kind in types.items()}
    parsed = csv.read_csv(
        arrow.BufferReader(arrow.py_buffer(data).slice(start)),
        csv.ReadOptions(
            column_names=list(map(str, range(layout.width + len(spare)))),
            use_threads=thread_count() > 1,
        ),
        csv.ParseOptions(delimiter=delimiter),
        csv.ConvertOptions(
            column_types=named_types, include_columns=list(named_types), null_values=[""]
        ),
    )
    if data.find(b'"', start) >= 0:
        # An open quote would swallow rows without a word.
        stop = len(data.rstrip())
        if parsed.num_rows != line_at(data, stop) - len(above) or data.count(b'"', start) % 2:
            return None
    return parsed.columns


def _from_numbers(*ends: Any) -> tuple[list[str], Array, Array] | None:
    """Number the nodes without hashing, if their names are plain, small whole numbers."""
    arrow = import_extra("pyarrow", "files")
    try:
        sources, targets = map_parallel(lambda names: names.cast(arrow.int32()).to_numpy(), ends)
    except arrow.ArrowInvalid:
        return None
    largest = int(max(sources.max(), targets.max()))
    if largest > _MAX_SPARSITY * len(sources) or not all(map_parallel(_are_plain_numbers, ends)):
        return None
    order, sources, targets = _in_order_of_appearance(sources, targets, largest + 1)
    return list(map(str, order.tolist())), sources, targets


def _are_plain_numbers(names: Any) -> bool:
    """Whether no number has a sign or a leading zero: 007 and 0x7 are not node 7."""
    compute = import_extra("pyarrow.compute", "files")
    # A plain number sorts from "1" on, unless it is zero.
    unusual = names.filter(compute.less(names, "1")).unique().to_pylist()
    return unusual in ([], ["0"])


def _from_names(*ends: Any) -> tuple[list[str], Array, Array]:
    arrow = import_extra("pyarrow", "files")
    encoded = arrow.chunked_array(ends[0].chunks + ends[1].chunks).dictionary_encode()
    names = encoded.chunks[-1].dictionary
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
    sources, targets = np.split(codes, 2)
    order, sources, targets = _in_order_of_appearance(sources, targets, len(names))
    return names.take(order).to_pylist(), sources, targets


def _are_plain(names: list[str], layout: Layout) -> bool:
    """Whether no name needs what only reading by row does: trimming, unquoting or skipping."""
    return (
        all(names)
        and names == list(map(str.strip, names))
        and '"' not in "".join(names)
        and not (layout.headings and layout.headings[layout.source] in names)
    )


def _in_order_of_appearance(
    sources: Array, targets: Array, span: int
) -> tuple[Array, Array, Array]:
    """Renumber codes below `span` as NetworkX orders nodes. First comes each number's code."""
    sources, targets = np.array(sources, np.int32), np.array(targets, np.int32)
    order = np.empty(span, np.int32)
    node_count = _renumber(sources, targets, np.full(span, -1, np.int32), order)
    return order[:node_count], sources, targets


@kernel
def _renumber(sources: Array, targets: Array, numbers: Array, order: Array) -> int:
    node_count = 0
    for edge in range(len(sources)):
        for ends in (sources, targets):
            code = ends[edge]
            if numbers[code] < 0:
                numbers[code] = node_count
                order[node_count] = code
                node_count += 1
            ends[edge] = numbers[code]
    return node_count
