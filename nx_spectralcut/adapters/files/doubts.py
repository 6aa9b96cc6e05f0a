"""General checks that an edge list has only one reading. Each doubt names what settles it."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from nx_spectralcut.adapters.files.contents import Contents, Options, sides_of
from nx_spectralcut.adapters.files.fields import split_fields
from nx_spectralcut.adapters.files.layout import Layout, find_layout, known_ends
from nx_spectralcut.adapters.files.tables import (
    Table,
    TypedTable,
    filled_cells,
    holds_numbers,
    most,
)
from nx_spectralcut.adapters.files.values import is_number, to_number
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, weight_question
from nx_spectralcut.graph.record import Floats

# A pattern in fewer values than this is often chance: six fall in order once in 720 times.
_FEWEST_VALUES = 6
_MOST_COLUMNS = 12
_ROW_ID = re.compile(r"(?:edge|link|row)?[\W_]?(?:id|index|key)$", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d+\.\d*[1-9]\d*$")
# What tells two headings for one kind of thing apart, as in user_a and user_b, or u and v.
_ROLE = re.compile(r"[\W\d_]|(?<![a-z])(?:[a-z]|from|to|source|target|src|dst)(?![a-z])|id$")


def question(table: Table, layout: Layout, edges: Contents, options: Options) -> str | None:
    """Every doubt, and the first rows."""
    if not layout.sample or not (found := list(_doubts(table, layout, edges, options))):
        return None
    names = filled_cells(layout.sample, 0)
    is_grid = all(holds_numbers(layout.sample, column) for column in range(1, layout.width))
    is_named = len(set(names)) == len(names) and not all(map(is_number, table.sample[0][1]))
    if is_grid and (layout.width > 4 or is_named) and not isinstance(table, TypedTable):
        found.append("if the rows are not edges but those of a matrix, pass format='matrix'")
    start = " / ".join(" ".join(" ".join(cells).split())[:60] for _, cells in table.sample[:3])
    return f"{'. Also, '.join(found)}. The rows start: {start}"


def _doubts(table: Table, layout: Layout, edges: Contents, options: Options) -> Iterator[str]:
    if options.header is None and layout.sample[0] == table.sample[0] and _is_odd(layout, edges):
        yield "the first row could be a header, counts or an edge; pass header=True or header=False"
        return
    are_named = bool(known_ends(layout.headings or []))
    is_guess = not (are_named or options.columns)
    # "start" and "end" may as well be times.
    is_start = not options.columns and str(_name(layout, layout.ends[0])).lower() == "start"
    if (is_guess or is_start) and (rival := _rival_ends(table, layout, edges)):
        columns = tuple(_name(layout, column) for column in rival)
        first = tuple(_name(layout, column) for column in layout.ends)
        yield (
            f"pass {columns=}, which share their values as columns of nodes do, or "
            f"columns={first} if no node is meant to be in both"
        )
        if options.weight == DEFAULT_WEIGHT:
            layout = find_layout(table, options._replace(columns=columns))
            yield from _about_weights(layout, split_fields(table, layout))
        return
    if is_guess:
        cells = filled_cells(layout.sample, layout.ends[0])
        if most(map(_FRACTION.match, cells)) and len(set(cells)) == len(cells):
            yield "these look like points; if they are nodes, pass columns=(SOURCE, TARGET)"
            return
        spare = [holds_numbers(layout.sample, at) for at in layout.others if at != layout.weight]
        is_row_id = _ROW_ID.match(str(_name(layout, layout.ends[0])))
        if layout.headings and spare and (spare != [True] or is_row_id):
            yield "several columns could hold the nodes; pass columns=(SOURCE, TARGET)"
            return
    if options.weight == DEFAULT_WEIGHT:
        yield from _about_weights(layout, edges)
    if options.bipartite is None and not are_named and _are_numbered_apart(layout, edges):
        yield (
            "a number could mean one thing in each column of nodes; pass bipartite=True if they "
            "hold two kinds of thing, such as users and items, and otherwise bipartite=False"
        )


def _is_odd(layout: Layout, edges: Contents) -> bool:
    """Whether the first row counts the rest, titles them, or has odd names that never recur."""
    cells, other_count = layout.sample[0][1], len(edges.weights) - 1
    is_count = cells[-1] == str(other_count) and len(set(cells[:-1])) == 1  # "n m" or "n n m".
    if is_count and other_count >= _FEWEST_VALUES:
        return to_number(cells[0]) >= len(edges.nodes) - 2
    firsts = filled_cells(layout.sample, 0)
    is_corner = len(cells) > 2 and not is_number(cells[0]) and len(set(firsts)) == len(firsts) > 2
    if is_corner and all(map(is_number, cells[1:] + firsts[1:])):
        return True
    # Nodes are numbered as they appear, so the first row's are 0 and 1.
    if not other_count or edges.targets[0] != 1:
        return False
    is_worded = not holds_numbers(layout.sample[1:], layout.ends[0])
    stands_out = not any(map(is_number, cells)) or (is_worded and all(map(is_number, cells)))
    return stands_out and min(edges.sources[1:].min(), edges.targets[1:].min()) > 1


def _rival_ends(table: Table, layout: Layout, edges: Contents) -> list[int]:
    """Two columns that share their values far more than the supposed ends do, if any."""

    def overlap(edges: Contents) -> float:
        return float(sides_of(edges).all(axis=0).mean())

    columns = sorted(layout.ends + layout.others)[:_MOST_COLUMNS]
    values = {column: set(filled_cells(layout.sample, column)) for column in columns}
    shared = {pair: len(values[pair[0]] & values[pair[1]]) for pair in combinations(columns, 2)}
    # The first rows nominate a pair, and the whole file decides.
    rival = max(shared, key=shared.__getitem__)
    if shared[rival] <= max(2, shared.get((layout.ends[0], layout.ends[1]), 0)):
        return []
    if (bar := max(1 / 4, 2 * overlap(edges))) >= 1:
        return []
    other = split_fields(table, layout._replace(ends=list(rival), weight=None))
    return list(rival) if overlap(other) > bar else []


def _about_weights(layout: Layout, edges: Contents) -> Iterator[str]:
    if layout.weight is not None and not layout.headings and len(layout.others) == 1:
        if _is_like_times(edges.weights):
            yield (
                f"column {layout.weight + 1} looks like times or row numbers; pass weight=None "
                f"to ignore it, or weight={layout.weight + 1} if it does hold weights"
            )
        elif not holds_numbers(layout.sample, layout.weight):
            yield f"column {layout.weight + 1} holds no numbers; pass weight=None to ignore it"
    elif layout.others and (layout.weight is None or not layout.headings):
        choices = []
        for column in layout.others:
            values = np.array(list(map(to_number, filled_cells(layout.sample, column))))
            may_rise = len(layout.sample) < len(edges.weights)  # Sorted counts start with zeros.
            is_measure = holds_numbers(layout.sample, column) and (values.any() or may_rise)
            if is_measure and (layout.headings or not _is_like_times(values)):
                choices.append(_name(layout, column))
        if asked := weight_question(choices):
            yield asked
        elif not layout.headings:
            yield "no column looks like weights; pass weight=None"


def _is_like_times(values: Floats) -> bool:
    """Times rise through a file, or are large numbers that differ little, as years do."""
    if 1000 <= values.min() < values.max() < 4 * values.min():
        return True
    steps = np.diff(values)
    return bool((steps >= 0).all() and np.count_nonzero(steps) + 1 >= _FEWEST_VALUES)


def _are_numbered_apart(layout: Layout, edges: Contents) -> bool:
    """Whether the ends share numbers, though their headings differ or each counts up by itself."""
    is_end = sides_of(edges)
    if not is_end.all(axis=0).any() or not most(str(name).isdecimal() for name in edges.nodes[:99]):
        return False
    if layout.headings:
        first, second = (_ROLE.sub("", layout.headings[end].casefold()) for end in layout.ends)
        return bool(first and second) and first[:3] != second[:3]
    fewer, more = sorted(is_end.sum(axis=1))
    if more < len(edges.nodes) or not _FEWEST_VALUES <= fewer < 0.9 * more:
        return False
    numbers = np.array([to_number(str(name)) for name in edges.nodes])
    return all(numbers[side].max() - numbers.min() + 1 == side.sum() for side in is_end)


def _name(layout: Layout, column: int) -> str | int:
    return layout.headings[column] if layout.headings else column + 1
