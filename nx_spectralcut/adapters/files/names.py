"""Names in an edge list that are not what they seem: headers, notes and second spellings."""

import re
import unicodedata
import warnings
from collections import defaultdict
from itertools import count

import numpy as np

from nx_spectralcut.adapters.files.bulk import Edges
from nx_spectralcut.adapters.files.columns import Layout
from nx_spectralcut.adapters.files.contents import is_number
from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.files.tables import Row, Table, name_key, whole_number

# A total, a unit or a spreadsheet's error value.
_NOTE = re.compile(r"(?:total|sum|-+|\(.*\)|\[.*\]|#N/A|#[A-Z/0]+[!?])$", re.IGNORECASE)
# With fewer edges, a true first edge would often equal the two counts by chance.
_FEWEST_COUNTED = 10
_CALLER_OF_READ_GRAPH = 6


def review_names(edges: Edges, table: Table, layout: Layout) -> Edges:
    """Merge names that cannot be told apart by eye, and refuse those that are likely mistakes."""
    text = "".join(edges.names)
    if not text.isascii():
        edges = _merge_spellings(edges)
    if layout.may_start_with_header:
        _check_first_row(edges, table.sample[0])
    if text.isascii() and text.isdigit():
        return edges
    if suspects := _among_numbers(edges.names) or _commented_out(edges):
        for line, cells in table.rows(layout.first_line):
            for name in map(str.strip, cells):
                if name in suspects:
                    raise line_error(line, f"{name!r} {suspects[name]}")
    if _folded(text) != text:
        _warn_of_letter_case(edges.names)
    return edges


def _merge_spellings(edges: Edges) -> Edges:
    numbers: dict[str, int] = defaultdict(count().__next__)
    merged = np.array([numbers[name_key(name)] for name in edges.names], np.int32)
    names = [edges.names[first] for first in np.unique(merged, return_index=True)[1]]
    return Edges(names, merged[edges.sources], merged[edges.targets], edges.weights)


def _check_first_row(edges: Edges, first: Row) -> None:
    """Refuse a first row that could as well name the columns, or count the nodes and edges."""
    others = edges.sources[1:], edges.targets[1:]
    other_count = len(others[0])
    if other_count >= _FEWEST_COUNTED and first.cells[1:] == [str(other_count)]:
        is_doubtful = first.cells[0] == str(len(np.union1d(*others)))
        cause = "are the numbers of nodes and of edges below"
    else:
        are_words = other_count > 0 and not any(map(is_number, first.cells))
        # Nodes are numbered as they appear, so the first row's are 0 and 1.
        is_doubtful = are_words and edges.targets[0] == 1 and min(map(np.min, others)) > 1
        cause = "appear in no other row"
    if is_doubtful:
        source, target = (edges.names[ends[0]] for ends in (edges.sources, edges.targets))
        raise line_error(
            first.line,
            f"{source!r} and {target!r} {cause}, so this could be a header or an edge; "
            "pass header=True or header=False",
        )


def _among_numbers(names: list[str]) -> dict[str, str]:
    """Where the nodes are numbers, notes and second spellings, each with what is wrong."""
    if not all(is_number(name) or _NOTE.match(name) for name in names):
        return {}
    numbers = set(filter(is_number, names))
    if len(numbers) < len(names):
        notes = set(names) - numbers if 2 * len(numbers) > len(names) else set()
        return dict.fromkeys(notes, "is no number like the other nodes; remove or correct the row")
    return {
        name: f"and {plain!r} look like one node; write it one way"
        for name in names
        if (plain := whole_number(name)) != name and plain in numbers
    }


def _commented_out(edges: Edges) -> dict[str, str]:
    """Another node's name after a "#", in a file where no target starts that way."""
    is_marked = np.array([name[0] == "#" for name in edges.names])
    if not is_marked.any() or is_marked[edges.targets].any():
        return {}
    suspects = {f"#{name}" for name in edges.names}.intersection(edges.names)
    return dict.fromkeys(suspects, "could be a node or a comment; start a comment with '# '")


def _warn_of_letter_case(names: list[str]) -> None:
    """Many kinds of id depend on letter case, so these stay apart; in others it is a slip."""
    spellings: dict[str, str] = {}
    for name in names:
        if (first := spellings.setdefault(_folded(name), name)) != name:
            warnings.warn(
                f"{first!r} and {name!r} differ only in the case or form of their letters, "
                "and are read as two nodes",
                stacklevel=_CALLER_OF_READ_GRAPH,
            )
            return


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
