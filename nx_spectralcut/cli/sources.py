"""The graph that a command works on: one file's, or that of several layers and features."""

from argparse import Namespace
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import networkx as nx
import numpy as np

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.contents import Contents, Options, Values
from nx_spectralcut.adapters.files.reading import read_file
from nx_spectralcut.adapters.files.source import naming_file
from nx_spectralcut.adapters.snapshot import SpectralGraph, snapshot_from_edges
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.union import united
from nx_spectralcut.cli.conflicts import GRAPH_SUFFIXES
from nx_spectralcut.cli.inputs import GraphFile
from nx_spectralcut.cli.node_tables import read_features


def read_input(options: Namespace) -> GraphFile:
    network, layers = read_layers(options)
    if len(layers) == 1 and not options.features:
        return network
    features = read_features(network, options.features) if options.features else None
    with nullcontext() if options.layers else naming_file(options.features):
        fused = spectralcut.fuse(*layers, features=features, weights=options.source_weights)
    return network._replace(graph=fused)


def read_layers(options: Namespace) -> tuple[GraphFile, list[SpectralGraph]]:
    """All the files as one, and the graph of each."""
    given = {name: value for name, value in vars(options).items() if name in Options._fields}
    output, paths = getattr(options, "output", None), [options.file, *options.layers]
    is_exported = output is not None and output.suffix.lower() in GRAPH_SUFFIXES
    graphs, files = [], []
    for path in paths:
        G, contents = read_file(path, Options(**given, keeps_columns=is_exported))
        if not len(G):
            raise nx.NetworkXError(f"{path}: the graph has no nodes")
        if not isinstance(contents.nodes, range) and len(set(map(str, G))) < len(G):
            name = Counter(map(str, G)).most_common(1)[0][0]
            raise nx.NetworkXError(f"{path}: two nodes would both be written as {name!r}")
        if options.layers or options.features:
            # One format's node 7 is another's "7".
            terms = Terms(list(map(str, G)) if options.layers else contents.nodes)
            edges = contents.sources, contents.targets, contents.weights, contents.directed
            G = snapshot_from_edges(terms, *edges, sides=G.sides)
        graphs.append(G)
        files.append(contents)
    if options.layers:
        contents = _stacked(graphs, files, paths if is_exported else [])
        edges = contents.sources, contents.targets, contents.weights, contents.directed
        G = snapshot_from_edges(Terms(contents.nodes), *edges)
    return GraphFile(G, contents, options.encoding), graphs


def _stacked(graphs: list[SpectralGraph], files: list[Contents], titles: list[Path]) -> Contents:
    """Every file's nodes and edges. With `titles`, each edge has its file's as ``layer``."""
    nodes, places = united([G.terms for G in graphs])
    pairs = list(zip(files, places, strict=True))
    described: dict[int, Values] = {}
    for file, place in pairs:
        for node, values in file.node_attributes.items():
            described[int(place[node])] = values | described.get(place[node], {})
    edges = [
        file.edge_attributes.get(edge, {}) | {"layer": str(title)}
        for file, title in zip(files, titles, strict=False)
        for edge in range(len(file.weights))
    ]
    undirected = [
        np.full(len(file.weights), not file.directed)
        if file.undirected is None
        else file.undirected
        for file in files
    ]
    directed = any(file.directed for file in files)
    return Contents(
        nodes,
        np.hstack([place[file.sources] for file, place in pairs]),
        np.hstack([place[file.targets] for file, place in pairs]),
        np.hstack([file.weights for file in files]),
        directed=directed,
        node_attributes=described,
        edge_attributes=dict(enumerate(edges)),
        undirected=np.hstack(undirected) if directed else None,
        is_ordered=all(file.is_ordered for file in files),
        times=[time for file in files for time in file.times or ()],
    )
