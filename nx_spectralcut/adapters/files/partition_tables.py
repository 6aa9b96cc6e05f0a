"""Partitions as tables of nodes and labels, in a form that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Hashable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from nx_spectralcut.adapters.files.contents import is_number
from nx_spectralcut.adapters.files.source import line_error, naming_file, read_bytes
from nx_spectralcut.adapters.files.tables import (
    Table,
    heading_key,
    holds_numbers,
    name_key,
    whole_number,
    width_error,
)

_HEADER = "node,community\n"
# Apostrophes are counted in, so that no two names have the same escaped form.
_FORMULA = re.compile(r"(?!-[0-9]+\Z)(?:'*[\t\r]|['\s]*[-=+@])")
# What some reader would take for a delimiter, a comment or padding.
_NEEDS_QUOTES = re.compile(r"[;|\t\r]|^[\s#%]|^sep=", re.MULTILINE)

# Each in order of precedence. Gephi's "Label" is the node's name, so it comes last.
_NODE_HEADINGS = ("node", "nodeid", "id", "vertex", "name")
_LABEL_HEADINGS = ("community", "modularityclass", "cluster", "part", "class", "group", "label")


class Labels(NamedTuple):
    known: dict[Hashable, str]
    unknown: list[tuple[int, str]]  # The lines and names of nodes that the graph does not have.


def partition_csv(nodes: Sequence[Hashable], labels: Sequence[int]) -> str:
    """A ``node,community`` table, in which no name can run as a formula."""
    names = [_escaped(str(node)) for node in nodes]
    text = io.StringIO()
    text.write(_HEADER)
    quoting = csv.QUOTE_NONNUMERIC if _NEEDS_QUOTES.search("\n".join(names)) else csv.QUOTE_MINIMAL
    writer = csv.writer(text, quoting=quoting, lineterminator="\n")  # type: ignore[arg-type]
    writer.writerows(zip(names, labels, strict=True))
    return text.getvalue()


def read_labels(path: Path, nodes: Sequence[Hashable]) -> Labels:
    """The labels that are not blank, from a table or, for numbered nodes, from one label a line."""
    with naming_file(path):
        data = read_bytes(path)
        table = Table(data, "," if data.startswith(_HEADER.encode()) else None)
        if all(len(row.cells) == 1 for row in table.sample):
            return _from_one_column(table, nodes)
        index = _NodeIndex(nodes)
        first_line, width, named, labelled = _find_columns(table, index)
        are_numbers = holds_numbers(
            [row for row in table.sample if row.line >= first_line], labelled
        )
        labels = Labels({}, [])
        for line, cells in table.rows(first_line):
            if len(cells) > width:
                raise width_error(line, cells, width)
            cells += [""] * (width - len(cells))
            name, label = cells[named], _label(cells[labelled], line, are_numbers)
            if (node := index.find(name)) is None:
                labels.unknown.append((line, name))
            elif label and (earlier := labels.known.setdefault(node, label)) != label:
                raise line_error(line, f"node {name!r} is in both {earlier!r} and {label!r}")
        return labels


class _NodeIndex:
    """Finds a node by the name that was written for it, or else by how its name looks."""

    def __init__(self, nodes: Sequence[Hashable]) -> None:
        self.nodes = nodes
        self.written = {_escaped(str(node)): node for node in nodes}

    @cached_property
    def by_look(self) -> dict[str, Hashable]:
        plain = {name_key(str(node)): node for node in self.nodes}
        return plain | {name_key(name): node for name, node in self.written.items()}

    def find(self, name: str) -> Hashable | None:
        return self.written[name] if name in self.written else self.by_look.get(name_key(name))


def _escaped(name: str) -> str:
    return f"'{name}" if _FORMULA.match(name) else name


def _label(cell: str, line: int, are_numbers: bool) -> str:
    label = name_key(cell)
    if label and are_numbers and not (label.isascii() and is_number(label)):
        raise line_error(
            line, f"the label {label!r} is no number like the others; correct it, or leave it blank"
        )
    return whole_number(label)


def _find_columns(table: Table, index: _NodeIndex) -> tuple[int, int, int, int]:
    """The first line of data, the number of columns, and those of the nodes and the labels."""
    for line, cells in table.sample:
        keys = list(map(heading_key, cells))
        named = [keys.index(heading) for heading in _NODE_HEADINGS if heading in keys]
        labelled = [keys.index(heading) for heading in _LABEL_HEADINGS if heading in keys]
        is_node = index.find(cells[0]) is not None
        if named and labelled:
            return line + 1, len(cells), named[0], labelled[0]
        if named and not is_node and len(cells) == 2:
            return line + 1, 2, named[0], 1 - named[0]
        if is_node and len(cells) == 2:
            return _first_pair(table, line), 2, 0, 1
    raise nx.NetworkXError(
        f"found no row of a node of the graph, such as {index.nodes[0]!r}, and its label; "
        "give two columns in that order, or a header that names 'node' and 'community'"
    )


def _first_pair(table: Table, first_known_line: int) -> int:
    """Where the data starts. Above the first known node, only the top pair can be a header."""
    pairs = [row for row in table.sample if len(row.cells) == 2]
    (line, (name, label)), *rest = pairs
    is_header = not name.isdigit() and all(label != row.cells[1] for row in rest)
    return rest[0].line if line < first_known_line and is_header else line


def _from_one_column(table: Table, nodes: Sequence[Hashable]) -> Labels:
    rows = list(table.rows())
    if not isinstance(nodes, range):
        raise line_error(rows[0][0], f"expected a node and its label, but found {rows[0][1]}")
    for line, cells in rows:
        if len(cells) > 1:
            raise width_error(line, cells, 1)
    if len(rows) != len(nodes):
        raise nx.NetworkXError(f"it has one column of {len(rows):,} for {len(nodes):,} nodes")
    are_numbers = holds_numbers(table.sample, 0)
    labels = [_label(cells[0], line, are_numbers) for line, cells in rows]
    return Labels(dict(zip(nodes, labels, strict=True)), [])
