"""Where an edge list starts, and which of its columns stand for the two ends and the weight."""

from typing import NamedTuple

import networkx as nx

from nx_spectralcut.adapters.files.contents import Options
from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.files.tables import (
    Row,
    Table,
    TypedTable,
    heading_key,
    holds_numbers,
    usual_width,
)
from nx_spectralcut.adapters.files.values import is_number
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, WEIGHT_NAMES, named_weight

_END_HEADINGS = [
    (f"{source}{suffix}", f"{target}{suffix}")
    for source, target in [("source", "target"), ("from", "to"), ("src", "dst"), ("start", "end")]
    for suffix in ("", "id", "node", "nodeid", "nid")
] + [("source", "destination"), ("origin", "destination"), ("node1", "node2"), ("id1", "id2")]


class Layout(NamedTuple):
    sample: list[Row]  # The first rows that are edges.
    headings: list[str] | None
    ends: list[int]
    weight: int | None
    others: list[int]  # The columns that are neither ends nor row numbers.
    width: int
    time: int | None

    @property
    def extent(self) -> tuple[int, int, list[str] | None]:
        """The arguments of `Table.rows`."""
        return self.sample[0][0], self.width, self.headings


def find_layout(table: Table, options: Options) -> Layout:
    """The likeliest reading. `doubts` checks it against the whole file."""
    headings, rows = split_header(table, options)
    if not rows and not isinstance(table, TypedTable):
        raise nx.NetworkXError("the file has a header but no edges")
    if headings is not None:
        width = len(headings)
    else:
        width = max(len(cells) for _, cells in rows) if table.is_regular else usual_width(rows)
    if width < 2 and isinstance(table, TypedTable):
        raise nx.NetworkXError("an edge needs two columns of nodes")
    if width < 2:
        raise line_error(
            rows[0][0],
            f"an edge needs two nodes, but found {rows[0][1][:6]}; "
            "pass delimiter=CHARACTER if it is not a comma, semicolon, bar, tab or space",
        )
    if headings is None and options.header is None and table.opening_comments:
        cells = table.opening_comments[-1].split(table.delimiter.strip(" ") or None)
        if len(cells) == width and known_ends(cells):
            headings = [cell.strip() for cell in cells]
    names, wanted = headings or [""] * width, options.weight
    ends = [_position(end, names) for end in options.columns or ()] or known_ends(names)
    # pandas and R leave the heading above their row numbers blank.
    time = None if options.time is None else _position(options.time, names)
    free = [at for at in range(width) if (names[at] or not headings) and at != time]
    if isinstance(wanted, int) or (not headings and wanted not in (None, DEFAULT_WEIGHT)):
        weight: int | None = _position(wanted or 0, names)
    elif headings:
        name = named_weight(wanted, [names[column] for column in free if column not in ends])
        weight = None if name is None else names.index(name)
    else:
        spare = [column for column in free if column not in (ends or free[:2])]
        weight = spare[0] if wanted and spare else None
    unweighted = [column for column in free if names[column].casefold() not in WEIGHT_NAMES]
    ends = ends or [column for column in unweighted if column != weight or not headings][:2]
    if len({*ends, weight}) < 3:
        raise nx.NetworkXError("the two ends and the weight must be different columns")
    others = [column for column in free if column not in ends]
    return Layout(rows, headings, ends, weight, others, width, time)


def known_ends(headings: list[str]) -> list[int]:
    """The columns of a pair such as source and target, if there is one."""
    keys = list(map(heading_key, headings))
    return next((list(map(keys.index, pair)) for pair in _END_HEADINGS if {*pair} <= {*keys}), [])


def split_header(table: Table, options: Options) -> tuple[list[str] | None, list[Row]]:
    """The column names if there are any, and the rows below them."""
    rows = table.sample
    if options.header is False:
        return None, rows
    if isinstance(table, TypedTable):
        return rows[0][1], rows[1:]
    if _has_row_names(table):
        return ["", *rows[0][1]], rows[1:]
    for position, (line, cells) in enumerate(rows):
        if _has_known_headings(cells, options):
            for above, its_cells in rows[:position]:
                if options.header is None and sum(map(bool, its_cells)) == len(cells):
                    raise line_error(
                        line,
                        f"this looks like a header, but line {above} looks like an edge; pass "
                        "header=True to skip what is above it, or header=False if all are edges",
                    )
            return cells, rows[position + 1 :]
    (_, first), *rest = rows
    if options.header or (rest and _is_header(first, rest)):
        # Counts, or the 0, 1, 2 of pandas, name nothing.
        return None if all(map(is_number, first)) else first, rest
    return None, rows


def _has_row_names(table: Table) -> bool:
    """R's write.table gives them no heading. It quotes them, or else they count from 1."""
    (_, first), *rest = table.sample
    if not rest or len(first) < 2 or table.is_regular or usual_width(rest) != len(first) + 1:
        return False
    names = [cells[0] for _, cells in rest]
    is_quoted = table.data.startswith(b'"') and len(set(names)) == len(names)
    counts = names == [str(row) for row in range(1, len(names) + 1)]
    return not any(map(is_number, first)) and (is_quoted or counts)


def _is_header(first: list[str], rest: list[Row]) -> bool:
    """Whether it is words above numbers, or has the blank corner above row numbers."""
    if len(first) != usual_width(rest) or (first[0] and any(map(is_number, first))):
        return False
    # A word that recurs is a node, such as NA among numbers.
    recurs = first[0] and any(name and name in cells for _, cells in rest for name in first[:2])
    return not recurs and any(holds_numbers(rest, column) for column in range(len(first)))


def _has_known_headings(cells: list[str], options: Options) -> bool:
    keys = set(map(heading_key, cells))
    if wanted := {heading_key(end) for end in options.columns or () if isinstance(end, str)}:
        return wanted <= keys
    weight = heading_key(options.weight) if isinstance(options.weight, str) else DEFAULT_WEIGHT
    names_weight = len(cells) > 2 and weight in keys and not any(map(is_number, cells))
    return names_weight or bool(known_ends(cells))


def _position(column: str | int, headings: list[str]) -> int:
    if isinstance(column, int):
        if 1 <= column <= len(headings):
            return column - 1
        raise nx.NetworkXError(f"there is no column {column}; they run from 1 to {len(headings)}")
    keys = list(map(heading_key, headings))
    if any(keys) and heading_key(column) in keys:
        return keys.index(heading_key(column))
    found = f"the header has {headings}" if any(keys) else "the file has no header"
    raise nx.NetworkXError(f"there is no column {column!r}; {found}")
