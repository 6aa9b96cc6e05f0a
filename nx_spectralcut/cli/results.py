"""Results as text, JSON, graph files and pictures."""

import json
import math
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.atomic import atomic_writer
from nx_spectralcut.adapters.files.export import export
from nx_spectralcut.adapters.files.partition_tables import partition_csv, table_csv
from nx_spectralcut.adapters.partitions import to_named_labels
from nx_spectralcut.cli.conflicts import GRAPH_SUFFIXES
from nx_spectralcut.cli.inputs import GraphFile
from nx_spectralcut.runtime.extras import import_extra

_SIZES_SHOWN = 12
_PLOT_INCHES, _PLOT_DPI = (8, 6.5), 150


class Result(NamedTuple):
    output: str  # For standard output.
    facts: dict[str, Any]  # What --json prints in its place.
    summary: str = ""  # For standard error, unless --quiet.


def as_text(facts: dict[str, Any]) -> str:
    width = max(map(len, facts))
    return "".join(f"{name:<{width}}  {_shown(value)}\n" for name, value in facts.items())


def as_json(facts: dict[str, Any]) -> str:
    return json.dumps(_finite(facts), allow_nan=False) + "\n"


def save_partition(options: Namespace, network: GraphFile, parts: Any) -> None:
    """Write the files that the options ask for."""
    if path := options.output:
        contents, labels, suffix = network.contents, network.labels(parts), path.suffix.lower()
        is_graph = suffix in GRAPH_SUFFIXES
        save_text(
            path,
            export(contents, labels, suffix[1:]) if is_graph else partition_csv(contents, labels),
        )
    save_tables(options, network, parts)


def save_tables(options: Namespace, network: GraphFile, parts: Any) -> None:
    """The memberships, and the two tables of `describe_partition`, with the file's own names."""
    if options.memberships:
        save_text(options.memberships, _memberships_csv(network, parts))
    if not (options.community_table or options.node_table):
        return
    description, names = spectralcut.describe_partition(network.graph, parts), network.names()
    if options.community_table:
        columns = description.communities.reset_index().to_dict("list")
        name = (names or {}).get
        leaders = columns["leading_members"]
        columns["leading_members"] = [" / ".join(str(name(n, n)) for n in some) for some in leaders]
        save_text(options.community_table, table_csv(columns))
    if options.node_table:
        columns = description.nodes.to_dict("list")
        save_text(options.node_table, network.table(network.graph.nodes, columns))


def _memberships_csv(network: GraphFile, parts: Any) -> str:
    found = spectralcut.community_memberships(network.graph, parts)
    entries, names = found.probabilities.tocoo(), to_named_labels(parts, network.graph.terms)[1]
    columns = {
        "community": [names[part] for part in entries.col.tolist()],
        "probability": entries.data.round(4).tolist(),
    }
    return network.table([found.nodes[row] for row in entries.row.tolist()], columns)


def print_or_save(path: Path | None, text: str) -> str:
    """What is left to print."""
    if path:
        save_text(path, text)
    return "" if path else text


def save_text(path: Path, text: str) -> None:
    with atomic_writer(path) as stream:
        stream.write(text.encode())


def draw_network(network: GraphFile, parts: Any, ax: Any) -> None:
    pos, names = network.positions(), network.names()
    spectralcut.plot.communities(network.graph, parts, ax, pos=pos, labels=names, legend=True)


def save_plot(path: Path, draw: Callable[..., Any]) -> None:
    # A bare figure needs no display and no pyplot.
    figure = import_extra("matplotlib.figure", "plot").Figure(_PLOT_INCHES, layout="constrained")
    draw(ax=figure.add_subplot())
    with atomic_writer(path) as stream:
        figure.savefig(stream, format=path.suffix.lower()[1:], dpi=_PLOT_DPI)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value[:_SIZES_SHOWN])) + " ..." * (len(value) > _SIZES_SHOWN)
    if isinstance(value, float):
        return f"{value:.6g}"
    return "none" if value is None else str(value)


def _finite(value: Any) -> Any:
    """The same data with null for NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
