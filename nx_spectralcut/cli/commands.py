"""The three commands. Each returns its text for standard output and for standard error."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import networkx as nx

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.partition_tables import partition_csv, read_labels
from nx_spectralcut.adapters.files.reading import read_file
from nx_spectralcut.adapters.files.source import line_error, naming_file
from nx_spectralcut.adapters.partitions import to_labels
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.cli.arguments import METHOD_OPTIONS
from nx_spectralcut.cli.results import as_json, as_text, save_partition, save_plot
from nx_spectralcut.graph.support import support
from nx_spectralcut.runtime.extras import import_extra

_DEFAULT_K_MAX = 12


def partition(options: Namespace) -> tuple[str, str]:
    G, contents = _read_graph(options)
    keywords = _given(options, *METHOD_OPTIONS[options.method])
    if options.fixed:
        keywords["fixed"] = _read_strictly(options.fixed, contents.nodes)
    find = _method(options.method)
    parts = find(G, options.k, seed=options.seed, progress=_shows_progress(options), **keywords)
    labels = _labels(parts, contents)
    if options.output:
        save_partition(options.output, contents, labels)
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.communities, G, parts))
    facts = _describe(G, parts) | {"method": options.method}
    if options.json:
        output = as_json(facts | {"communities": _members(contents.nodes, labels)})
    else:
        output = "" if options.output else partition_csv(contents.nodes, labels)
    return output, "" if options.quiet else as_text(facts)


def score(options: Namespace) -> tuple[str, str]:
    G, contents = _read_graph(options)
    labels = _read_strictly(options.parts, contents.nodes)
    with naming_file(options.parts):
        parts = _members(contents.nodes, _labels(labels, contents))
    facts = _describe(G, parts)
    comparison = _compare(labels, options.truth, contents.nodes) if options.truth else {}
    if options.bound:
        certificate = spectralcut.certify_partition(G, parts)
        for name in "lower_bound", "gap", "eigengap", "max_distance":
            facts[name] = getattr(certificate, name)
    return (as_json if options.json else as_text)(facts | comparison), ""


def select_k(options: Namespace) -> tuple[str, str]:
    G, contents = _read_graph(options)
    connected = support(G.similarity).graph.node_count
    k_max = min(_DEFAULT_K_MAX, connected - 1) if options.k_max is None else options.k_max
    keywords = _given(options, "k_min", "criterion", "seed")
    selection = spectralcut.select_k(G, k_max, progress=_shows_progress(options), **keywords)
    if options.output:
        save_partition(options.output, contents, _labels(selection.partition, contents))
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.criteria, selection))
    facts = _describe(G, selection.partition) | {"criterion": selection.criterion}
    criteria = {name: values.tolist() for name, values in selection.criteria.items()}
    table = {"ks": list(selection.ks), "criteria": criteria}
    output = as_json(facts | table) if options.json else f"{selection}\n"
    return output, "" if options.quiet else as_text(facts)


COMMANDS = {"partition": partition, "score": score, "select-k": select_k}


def _read_graph(options: Namespace) -> tuple[SpectralGraph, Contents]:
    if getattr(options, "plot", None):
        import_extra("matplotlib", "plot")  # Missing, it should not cost a whole computation.
    layout = _given(options, "columns", "header", "delimiter")
    G, contents = read_file(options.file, options.format, options.weight, **layout)
    if not len(G):
        raise nx.NetworkXError(f"{options.file}: the graph has no nodes")
    return G, contents


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults hold for the others."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _method(name: str) -> Callable[..., Any]:
    if name == "communities":
        return spectralcut.spectral_communities
    if name == "spectral-rounding":
        return spectralcut.spectral_rounding
    return partial(spectralcut.multiway_ncut, method=name)


def _shows_progress(options: Namespace) -> bool:
    return not options.quiet and sys.stderr.isatty() and find_spec("tqdm") is not None


def _read_strictly(path: Path, nodes: Sequence[Hashable]) -> dict[Hashable, str]:
    known, unknown = read_labels(path, nodes)
    with naming_file(path):
        for line, name in unknown:
            raise line_error(line, f"the graph has no node {name!r}")
    return known


def _compare(labels: dict[Hashable, str], path: Path, nodes: Sequence[Hashable]) -> dict[str, Any]:
    """Published labels often cover more or fewer nodes than the edges do: use those in both."""
    truth, unknown = read_labels(path, nodes)
    if not truth:
        raise nx.NetworkXError(f"{path}: it labels no node of the graph")
    if unknown:
        line, name = unknown[0]
        warnings.warn(
            f"{path}: line {line}: the graph has no node {name!r}; "
            f"rows left out for this reason: {len(unknown):,}",
            stacklevel=1,
        )
    if len(truth) < len(nodes):
        warnings.warn(
            f"{path}: node {next(node for node in nodes if node not in truth)!r} has no label; "
            f"comparing {len(truth):,} of {len(nodes):,} nodes",
            stacklevel=1,
        )
    distance = spectralcut.variation_of_information({node: labels[node] for node in truth}, truth)
    return {"compared_nodes": len(truth), "variation_of_information": distance}


def _labels(parts: Any, contents: Contents) -> list[int]:
    return to_labels(parts, Terms(contents.nodes)).tolist()


def _members(nodes: Sequence[Hashable], labels: list[int]) -> list[list[Hashable]]:
    members: list[list[Hashable]] = [[] for _ in range(max(labels) + 1)]
    for node, label in zip(nodes, labels, strict=True):
        members[label].append(node)
    return members


def _describe(G: SpectralGraph, parts: Any) -> dict[str, Any]:
    return {
        "nodes": len(G),
        "edges": G.number_of_edges(),
        "k": len(parts),
        "sizes": sorted(map(len, parts), reverse=True),
        "mncut": spectralcut.mncut(G, parts),
    }
