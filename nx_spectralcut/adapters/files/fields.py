"""The ends and weights of a table's rows as arrays. Nothing here judges them."""

import re
from array import array
from collections import defaultdict
from contextlib import suppress
from importlib.util import find_spec
from itertools import count, islice
from typing import Any

import numpy as np

from nx_spectralcut.adapters.columns import as_weights
from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.layout import Layout
from nx_spectralcut.adapters.files.source import line_at, lines
from nx_spectralcut.adapters.files.tables import WHITESPACE, Table, TypedTable
from nx_spectralcut.adapters.files.values import to_number
from nx_spectralcut.adapters.ids import number_ids, renumber
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.threads import map_parallel, thread_count

# The csv module splits a smaller file in the time that PyArrow takes to import.
ARROW_BYTES = 1_000_000
# Node numbers index a table directly while that is at most this many times the edge count.
_MAX_SPARSITY = 8


def split_fields(table: Table, layout: Layout) -> Contents:
    """Nodes are numbered as they first appear, and text that is no number has the weight NaN."""
    if isinstance(table, TypedTable):
        nodes, codes = number_ids([table.columns[end] for end in layout.ends])
        if layout.weight is None:
            return Contents(nodes, codes[0], codes[1], np.ones(codes.shape[1]))
        return Contents(nodes, codes[0], codes[1], as_weights(table.columns[layout.weight]))
    if len(table.data) >= ARROW_BYTES and find_spec("pyarrow"):
        with suppress(_arrow().ArrowException):
            if edges := _with_arrow(table, layout):
                return edges
    numbers: dict[str, int] = defaultdict(count().__next__)
    sources, targets, weights = array("i"), array("i"), array("d")
    (source, target), weight = layout.ends, layout.weight
    for _, cells in table.rows(*layout.extent):
        sources.append(numbers[cells[source].strip()])
        targets.append(numbers[cells[target].strip()])
        weights.append(1.0 if weight is None else to_number(cells[weight]))
    return Contents(list(numbers), np.asarray(sources), np.asarray(targets), np.asarray(weights))


def _with_arrow(table: Table, layout: Layout) -> Contents | None:
    """The same, faster, unless a row needs padding, trimming, unquoting or skipping."""
    types = dict.fromkeys(layout.ends, "string")
    types |= {} if layout.weight is None else {layout.weight: "float64"}
    if not (columns := _parse(table, layout, types)):
        return None
    codes, distinct = _encode(*columns[:2])
    names = distinct.take(renumber(codes, len(distinct))).cast("string")
    heading = layout.headings[layout.ends[0]] if layout.headings else ""
    is_odd = _arrow(".compute").match_substring_regex(names, r'^$|^[\s\pZ]|[\s\pZ]$|"')
    if len(names.filter(is_odd)) or names.index(heading).as_py() >= 0:
        return None
    weights = np.ones(len(columns[0])) if layout.weight is None else columns[2].to_numpy()
    return Contents(names.to_pylist(), codes[0], codes[1], weights)


def _parse(table: Table, layout: Layout, types: dict[int, str]) -> list[Any]:
    csv, data, delimiter = _arrow(".csv"), table.data, table.delimiter
    *above, first = islice(lines(data), layout.sample[0][0])
    start = sum(len(line.encode()) for line in above)

    def holds(marks: str) -> bool:
        return any(data.find(mark.encode(), start) >= 0 for mark in marks)

    if delimiter == WHITESPACE and "\t" in first:
        delimiter = "\t"
    comment = re.compile(f"[\r\n](?:{table.comment.pattern})".encode())
    is_mixed = table.delimiter == WHITESPACE and holds(" \t".replace(delimiter, ""))
    is_mixed |= not layout.headings and any(len(row) != layout.width for _, row in layout.sample)
    if is_mixed or not delimiter.isascii() or (holds("#%") and comment.search(data, start)):
        return []
    # A delimiter at the end of every row makes one more column, which has to be empty.
    if has_spare := first.rstrip("\r\n").split(delimiter)[layout.width :] == [""]:
        types = types | {layout.width: "null"}
    named = {str(column): kind for column, kind in types.items()}
    every_name = list(map(str, range(layout.width + has_spare)))
    parsed = csv.read_csv(
        _arrow().BufferReader(_arrow().py_buffer(data).slice(start)),
        csv.ReadOptions(column_names=every_name, use_threads=thread_count() > 1),
        csv.ParseOptions(delimiter=delimiter),
        csv.ConvertOptions(column_types=named, include_columns=list(named), null_values=[""]),
    )
    if holds('"'):  # One that is left open would swallow rows without a word.
        row_count = line_at(data, len(data.rstrip())) - len(above)
        if parsed.num_rows != row_count or data.count(b'"', start) % 2:
            return []
    return parsed.columns


def _encode(*ends: Any) -> tuple[Array, Any]:
    """A row of codes for the sources and one for the targets, and what each code stands for."""
    arrow, less = _arrow(), _arrow(".compute").less
    with suppress(arrow.ArrowInvalid):  # Plain, small whole numbers need no hashing.
        codes = np.stack(map_parallel(lambda end: end.cast("int32").to_numpy(), ends))
        # 007, -0 and 0x7 are not plain, and sort below "1".
        lowest = map_parallel(lambda end: end.filter(less(end, "1")).unique().to_pylist(), ends)
        if {*lowest[0], *lowest[1]} <= {"0"} and codes.max() <= _MAX_SPARSITY * len(ends[0]):
            return codes, arrow.array(np.arange(codes.max() + 1, dtype=np.int32))
    chunks = arrow.chunked_array(ends[0].chunks + ends[1].chunks).dictionary_encode().chunks
    codes = np.concatenate([chunk.indices.to_numpy() for chunk in chunks])
    return codes.reshape(2, -1), chunks[-1].dictionary


def _arrow(module: str = "") -> Any:
    return import_extra(f"pyarrow{module}", "files")
