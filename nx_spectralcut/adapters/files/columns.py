"""Where an edge list starts, and which of its columns are the two ends and the weight."""

import re
from collections import Counter
from typing import NamedTuple

import networkx as nx

from nx_spectralcut.adapters.files.contents import (
    DEFAULT_WEIGHT,
    WEIGHT_NAMES,
    Weight,
    choose_weight,
    is_number,
)
from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.files.tables import (
    WHITESPACE,
    Row,
    Table,
    filled_cells,
    heading_key,
    holds_numbers,
    is_any_number,
)

Ends = tuple[str | int, str | int]

_END_HEADINGS = [
    (f"{source}{suffix}", f"{target}{suffix}")
    for source, target in [("source", "target"), ("from", "to"), ("src", "dst"), ("start", "end")]
    for suffix in ("", "id", "node", "nodeid", "nid")
] + [("source", "destination"), ("origin", "destination"), ("node1", "node2"), ("id1", "id2")]
_KONECT = re.compile(r"(sym|asym|bip)\s+\w+$")
# Seconds or milliseconds since 1970, for the years from 1985 to 2033.
_TIMESTAMP = re.compile(r"(?:[5-9]\d{8}|1\d{9})(?:\d{3})?(?:\.\d+)?$")
_THOUSANDS_POINT = re.compile(r"[1-9]\d{0,2}\.\d{3}$")


class Layout(NamedTuple):
    first_line: int
    width: int
    source: int
    target: int
    weight: int | None
    headings: list[str] | None
    may_start_with_header: bool  # Only the rest of the file can tell.
    is_bipartite: bool  # Sources and targets are numbered separately.


def find_layout(table: Table, weight: Weight, ends: Ends | None, header: bool | None) -> Layout:
    comments = table.opening_comments()
    konect = _KONECT.match(comments[0]) if comments else None
    headings, rows = _split_header(table.sample, weight, ends, header)
    if not rows:
        raise nx.NetworkXError("the file has a header but no edges")
    width = len(headings) if headings else _usual_width(rows)
    if width < 2:
        raise line_error(
            rows[0].line,
            f"an edge needs two nodes, but found {rows[0].cells[:6]}; "
            "pass delimiter=CHARACTER if it is not a comma, semicolon, bar, tab or space",
        )
    if headings is None and comments and header is None:
        headings = _commented_headings(comments[-1], table.delimiter, width)
    if headings:
        source, target, weighted = _named_columns(headings, rows, weight, ends)
    else:
        source, target, weighted = _numbered_columns(rows, width, weight, ends, bool(konect))
    if len({source, target, weighted}) < 3:
        raise nx.NetworkXError("the two ends and the weight must be different columns")
    if table.delimiter == ";" and weighted is not None:
        _check_points(rows, weighted)
    is_open = header is None and not headings
    is_bipartite = konect is not None and konect[1] == "bip"
    return Layout(rows[0].line, width, source, target, weighted, headings, is_open, is_bipartite)


def _split_header(
    rows: list[Row], weight: Weight, ends: Ends | None, header: bool | None
) -> tuple[list[str] | None, list[Row]]:
    """The column names if there are any, and the rows below them."""
    if header is False:
        return None, rows
    for position, (line, cells) in enumerate(rows):
        if _has_known_headings(cells, weight, ends):
            for above in rows[:position]:
                if header is None and sum(map(bool, above.cells)) == len(cells):
                    raise line_error(
                        line,
                        f"this looks like a header, but line {above.line} looks like an edge; pass "
                        "header=True to skip what is above it, or header=False if all are edges",
                    )
            return cells, rows[position + 1 :]
    first, rest = rows[0].cells, rows[1:]
    if header or _is_words_over_numbers(first, rest):
        return first, rest
    return None, rows


def _is_words_over_numbers(first: list[str], rest: list[Row]) -> bool:
    if not rest or len(first) != _usual_width(rest) or any(map(is_any_number, first)):
        return False
    # A word that recurs is a node, such as NA among numbers.
    recurs = any(name and name in row.cells for row in rest for name in first[:2])
    return not recurs and any(holds_numbers(rest, column) for column in range(len(first)))


def _has_known_headings(cells: list[str], weight: Weight, ends: Ends | None) -> bool:
    keys = set(map(heading_key, cells))
    if ends and (wanted := {heading_key(end) for end in ends if isinstance(end, str)}):
        return wanted <= keys
    weight_key = heading_key(weight) if isinstance(weight, str) else DEFAULT_WEIGHT
    names_weight = len(cells) > 2 and weight_key in keys and not any(map(is_number, cells))
    return names_weight or _known_ends(cells) is not None


def _known_ends(headings: list[str]) -> tuple[int, int] | None:
    keys = list(map(heading_key, headings))
    for source, target in _END_HEADINGS:
        if source in keys and target in keys:
            return keys.index(source), keys.index(target)
    return None


def _commented_headings(comment: str, delimiter: str, width: int) -> list[str] | None:
    cells = [cell.strip() for cell in comment.split(None if delimiter == WHITESPACE else delimiter)]
    return cells if len(cells) == width and _known_ends(cells) else None


def _named_columns(
    headings: list[str], rows: list[Row], weight: Weight, ends: Ends | None
) -> tuple[int, int, int | None]:
    chosen = [_position(end, headings) for end in ends] if ends else _known_ends(headings)
    if isinstance(weight, int):
        weighted: int | None = _position(weight, headings)
    else:
        others = [column for column in range(len(headings)) if column not in (chosen or ())]
        numeric = [
            headings[column]
            for column in others
            if (chosen or column > 1) and holds_numbers(rows, column)
        ]
        name = choose_weight(weight, [headings[column] for column in others], numeric)
        weighted = None if name is None else headings.index(name)
    chosen = chosen or [
        column
        for column, heading in enumerate(headings)
        if column != weighted and heading and heading.casefold() not in WEIGHT_NAMES
    ]
    if len(chosen) != 2:
        raise nx.NetworkXError(
            f"cannot tell which two of the columns {headings[:12]} are an edge's ends; "
            "name them source and target, or pass columns=(SOURCE, TARGET)"
        )
    return chosen[0], chosen[1], weighted


def _numbered_columns(
    rows: list[Row], width: int, weight: Weight, ends: Ends | None, is_konect: bool
) -> tuple[int, int, int | None]:
    unnamed = [""] * width
    source, target = (_position(end, unnamed) for end in ends or (1, 2))
    if weight != DEFAULT_WEIGHT:
        return source, target, None if weight is None else _position(weight, unnamed)
    others = [column for column in range(width) if column not in (source, target)]
    if not others:
        return source, target, None
    if len(others) > 1 and not is_konect:
        raise line_error(
            rows[0].line,
            f"there are {width} columns and no header; pass weight={others[0] + 1} or the number "
            "of another column to read the weights from, or weight=None",
        )
    if all(_TIMESTAMP.match(cell) for _, cell in filled_cells(rows, others[0])):
        raise line_error(
            rows[0].line,
            f"column {others[0] + 1} looks like timestamps; pass weight=None to ignore it, "
            f"or weight={others[0] + 1} if it holds weights",
        )
    return source, target, others[0]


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


def _check_points(rows: list[Row], column: int) -> None:
    """Where semicolons are the custom, 1.200 among whole numbers is likely twelve hundred."""
    cells = filled_cells(rows, column)
    pointed = [(line, cell) for line, cell in cells if "." in cell]
    if 0 < len(pointed) < len(cells) and all(_THOUSANDS_POINT.match(cell) for _, cell in pointed):
        line, cell = pointed[0]
        raise line_error(
            line,
            f"the weight {cell} is ambiguous; write {cell.replace('.', '')} if the point marks "
            f"thousands, or {cell}0 if it is a decimal point",
        )


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))
