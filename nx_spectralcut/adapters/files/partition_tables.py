"""Partitions as tables of nodes and labels, in a form that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx

from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.names import name_key, warn_of_letter_case, whole_number
from nx_spectralcut.adapters.files.source import as_utf8, line_error, naming_file, read_bytes
from nx_spectralcut.adapters.files.tables import Table, filled_cells, heading_key, most
from nx_spectralcut.adapters.files.values import is_number

_PAJEK_LINE = re.compile(r"\*(?:vertices|partition)", re.IGNORECASE)
# Apostrophes are counted in, so that no two names have the same escaped form.
_FORMULA = re.compile(r"(?!-[0-9]+\Z)(?:'*[\t\r]|['\s]*[-=+@])")
# What some reader would take for a delimiter, a comment or padding.
_NEEDS_QUOTES = re.compile(r"[;|\t\r]|^[\s#%]|^sep=", re.MULTILINE)
_NOT_IN_TOKEN = re.compile(r"[^-.:\w]|[\xaa-\xbe\U00010000-\U0010ffff]|^$")

# Each in order of precedence.
NODE_HEADINGS = ("node", "nodeid", "id", "vertex", "name")
_LABEL_HEADINGS = ("community", "modularityclass", "cluster", "part", "class", "group", "label")


# From the text of a cell to its node, or to None.
_Finder = Callable[[str], Hashable | None]


class Labels(NamedTuple):
    known: dict[Hashable, Any]
    unknown: list[tuple[int, str]]  # The lines and names of nodes that the graph does not have.


def table_csv(columns: Mapping[str, Sequence[Any]]) -> str:
    """CSV in which no text can run as a formula, or be taken for anything but one cell."""
    cells = [[_escaped(c) if isinstance(c, str) else c for c in each] for each in columns.values()]
    words = "\n".join(cell for column in cells for cell in column if isinstance(cell, str))
    text = io.StringIO()
    text.write(",".join(columns) + "\n")
    quoting = csv.QUOTE_NONNUMERIC if _NEEDS_QUOTES.search(words) else csv.QUOTE_MINIMAL
    writer = csv.writer(text, quoting=quoting, lineterminator="\n")  # type: ignore[arg-type]
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue()


def partition_csv(contents: Contents, labels: Sequence[int]) -> str:
    """A ``node,community`` table, and a ``name`` column if the file has names of its own."""
    columns = {"node": list(map(str, contents.nodes)), "community": labels}
    return table_csv(columns | ({"name": names} if (names := contents.own_names()) else {}))


def read_labels(path: Path, contents: Contents, encoding: str | None = None) -> Labels:
    """The labels that are not blank, from a table or, for numbered nodes, from one label a line."""
    with naming_file(path):
        index = NodeIndex(contents)
        rows = _named_rows(_read_table(path, encoding), index)
        # A table of version 0.1.0 may call the nodes otherwise. Only the whole of it can show that.
        written, former = [name for _, name, _ in rows], list(map(str, contents.former_ids))
        if contents.document is not None and _graphml_tokens(written) == list(contents.nodes):
            former = written
        if former and set(former) == set(written):
            index.written = dict(zip(former, contents.nodes, strict=True))
        return _labels(rows, index.find)


def read_free_labels(path: Path, encoding: str | None = None) -> dict[Hashable, str]:
    """The same with no graph to say which cells are nodes, so the table needs its headings."""
    with naming_file(path):
        table = _read_table(path, encoding)
        advice = "give it a header that names 'node' and 'community'"
        rows = _rows_in_columns(table, lambda _: None, advice)
        return _labels(rows, lambda name: whole_number(name_key(name))).known


def _read_table(path: Path, encoding: str | None) -> Table:
    data = read_bytes(path)
    # The command's own tables are UTF-8, whatever the graph was.
    is_own = data.startswith(b"node,community")
    return Table(as_utf8(data, None if is_own else encoding), "," if is_own else None)


def _labels(rows: list[tuple[int, str, str]], find: _Finder) -> Labels:
    cells = Counter(cell for _, _, cell in rows)
    numeric = {cell for cell in cells if is_number(cell)}
    are_numbers = most(cell in numeric for cell in filter(str.strip, cells.elements()))
    labels, cleaned = Labels({}, []), {cell: whole_number(name_key(cell)) for cell in cells}
    for line, name, cell in rows:
        if (label := cleaned[cell]) and are_numbers and not (label.isascii() and cell in numeric):
            cause = "is no number like the others; correct it, or leave it blank"
            raise line_error(line, f"the label {label!r} {cause}")
        if (node := find(name)) is None:
            labels.unknown.append((line, name))
        elif label and (earlier := labels.known.setdefault(node, label)) != label:
            raise line_error(line, f"node {name!r} is in both {earlier!r} and {label!r}")
    warn_of_letter_case(dict.fromkeys(labels.known.values()), "parts")
    return labels


class NodeIndex:
    """Finds a node by the text that was written for it, how that looks, or its own name."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.written = {_escaped(str(node)): node for node in contents.nodes}

    @cached_property
    def by_look(self) -> dict[str, Hashable]:
        nodes, names = self.contents.nodes, self.contents.own_names() or []
        named = zip(names, nodes, strict=True) if len(set(names)) == len(nodes) else ()
        pairs = [*named, *((str(node), node) for node in nodes)]
        return {name_key(form): node for name, node in pairs for form in (_escaped(name), name)}

    def find(self, name: str) -> Hashable | None:
        if name in self.written:
            return self.written[name]
        return self.by_look.get(key := name_key(name), self.by_look.get(whole_number(key)))


def _escaped(name: str) -> str:
    return f"'{name}" if _FORMULA.match(name) else name


def _graphml_tokens(written: list[str]) -> list[str]:
    """The ids that the nodes of one of its tables have in a GraphML export of version 0.1.0."""
    tokens = [name.removeprefix("'") if _FORMULA.match(name) else name for name in written]
    taken = set(tokens)
    for place, name in enumerate(tokens):
        if (token := _NOT_IN_TOKEN.sub("_", name)) != name:
            while token in taken:
                token += f".{place}"
            taken.add(token)
            tokens[place] = token
    return tokens


def _named_rows(table: Table, index: NodeIndex) -> list[tuple[int, str, str]]:
    """The line, node and label of each row."""
    # Pajek's .clu files have lines such as "*Vertices 6" above the labels.
    sample = list(dropwhile(lambda row: _PAJEK_LINE.match(row[1][0]), table.sample))
    if not sample or any(len(cells) > 1 for _, cells in sample):
        advice = (
            f"found no row of a node of the graph, such as {index.contents.nodes[0]!r}, and its "
            "label; give two columns in that order, or a header that names 'node' and 'community'"
        )
        return _rows_in_columns(table, index.find, advice)
    rows, nodes = list(table.rows(sample[0][0], 1, None)), index.contents.nodes
    if not index.contents.is_numbered:
        raise line_error(rows[0][0], f"expected a node and its label, but found {rows[0][1]}")
    if len(rows) != len(nodes):
        raise nx.NetworkXError(f"it has one column of {len(rows):,} for {len(nodes):,} nodes")
    return [(row[0], _escaped(str(node)), row[1][0]) for row, node in zip(rows, nodes, strict=True)]


def _rows_in_columns(table: Table, find: _Finder, advice: str) -> list[tuple[int, str, str]]:
    if (found := _find_columns(table, find)) is None:
        raise nx.NetworkXError(advice)
    first_line, width, named, labelled = found
    return [(line, row[named], row[labelled]) for line, row in table.rows(first_line, width, [])]


def _find_columns(table: Table, find: _Finder) -> tuple[int, int, int, int] | None:
    """The first line of data, the number of columns, and those of the nodes and the labels."""
    for position, (line, cells) in enumerate(table.sample):
        keys, below = list(map(heading_key, cells)), table.sample[position + 1 :]
        named = [keys.index(heading) for heading in NODE_HEADINGS if heading in keys]
        labelled = [keys.index(heading) for heading in _LABEL_HEADINGS if heading in keys]
        is_node = find(cells[0]) is not None
        if named and (labelled or not is_node) and len(cells) > 1:
            others = [column for column in range(len(cells)) if column != named[0]]
            # Gephi's "Label" is a node's name, and a column that never repeats groups nothing.
            columns = {column: filled_cells(below, column) for column in others}
            groups = [at for at in others if 0 < len(set(columns[at])) < 0.9 * len(columns[at])]
            choices = [at for at in labelled if keys[at] != "label" or at in groups][:1]
            if len(choices := choices or (others if len(others) == 1 else groups)) != 1:
                cause = f"cannot tell which of {cells[:12]} holds the labels; name it 'community'"
                raise line_error(line, cause)
            return line + 1, len(cells), named[0], choices[0]
        if is_node and len(cells) == 2:
            # Above the first known node, only the top pair can be a header.
            (top, (name, label)), *rest = (row for row in table.sample if len(row[1]) == 2)
            is_header = not name.isdigit() and all(label != row[1][1] for row in rest)
            return rest[0][0] if top < line and is_header else top, 2, 0, 1
    return None
