"""The commands.

A new one is a function here, named as the command is, and a row of `arguments.COMMANDS`.
"""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from typing import Any

import networkx as nx

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.partition_tables import partition_csv, read_free_labels
from nx_spectralcut.cli.conflicts import METHOD_OPTIONS, is_balanced, is_for_dask
from nx_spectralcut.cli.folders import partition_folder
from nx_spectralcut.cli.node_tables import node_table, own_traits
from nx_spectralcut.cli.results import (
    Result,
    as_text,
    draw_network,
    print_or_save,
    save_partition,
    save_plot,
    save_tables,
    save_text,
)
from nx_spectralcut.cli.segment import segment as segment
from nx_spectralcut.cli.sources import read_input
from nx_spectralcut.cli.summary import balance, summarise
from nx_spectralcut.cli.track import track as track
from nx_spectralcut.graph.support import support

_DEFAULT_K_MAX = 12
# Routing's work goes as (nodes + edges + base) * (k + a few more vectors). This much takes seconds.
_ROUTING_BASE, _ROUTING_K, _QUICK_ROUTING = 20_000, 16, 6_000_000
_ROUTING_ADVICE = (
    "This is the quick bound, so the ratio may be far too high. --bound routed proves more, "
    "and takes longer at this size.\n"
)


def partition(options: Namespace) -> Result:
    keywords = _given(options, "seed", *METHOD_OPTIONS[options.method])
    find = partial(_method(options.method), k=options.k, progress=_shows_progress(options))
    if is_for_dask(options):
        return partition_folder(options, partial(find, **keywords))
    network = read_input(options)
    if options.fixed:
        keywords["fixed"] = network.strict_labels(options.fixed)
    if options.initial:
        keywords["initial"] = network.known_labels(options.initial).known
    weights = None
    if is_balanced(options):
        if options.node_weight is None and network.has("weight_2"):
            raise nx.NetworkXError("its nodes have several weights; choose one with --node-weight")
        weights = network.node_weights(options.node_weight)
        keywords["node_weight"] = dict(zip(network.graph, weights.tolist(), strict=True))
    parts = find(network.graph, **keywords)
    save_partition(options, network, parts)
    if options.plot:
        save_plot(options.plot, partial(draw_network, network, parts))
    facts, labels = summarise(network, parts), network.labels(parts)
    if options.method != "communities":
        facts |= balance(network, parts, weights, options.shares)
    facts["method"] = options.method
    if not options.json:
        table = "" if options.output else partition_csv(network.contents, labels)
        return Result(table, facts, as_text(facts))
    names = {str(node): name for node, name in (network.names() or {}).items()}
    members = {"communities": network.members(labels)} | ({"names": names} if names else {})
    return Result("", facts | members, as_text(facts))


def score(options: Namespace) -> Result:
    network = read_input(options)
    labels, G, advice = network.partition(options.parts), network.graph, ""
    facts = summarise(network, labels)
    facts |= balance(network, labels, network.node_weights(options.node_weight), options.shares)
    if options.truth:
        found = spectralcut.compare_partitions(labels, network.truth(options.truth))
        facts["compared_nodes"] = found.shared
        for name in "variation_of_information", "adjusted_mutual_information", "adjusted_rand":
            facts[name] = getattr(found, name)
    if (bound := options.bound) and facts["mncut"] is not None:
        if bound == "auto":
            work = (facts["nodes"] + facts["edges"] + _ROUTING_BASE) * (facts["k"] + _ROUTING_K)
            bound = "routed" if work <= _QUICK_ROUTING else "spectral"
            advice = "" if bound == "routed" else _ROUTING_ADVICE
        progress, facts["bound"] = _shows_progress(options), bound
        certificate = spectralcut.certify_partition(G, labels, bound=bound, progress=progress)
        for name in "lower_bound", "gap", "ratio", "eigengap", "max_distance":
            facts[name] = getattr(certificate, name)
    save_tables(options, network, labels)
    return Result(as_text(facts), facts, advice)


def select_k(options: Namespace) -> Result:
    network = read_input(options)
    connected = support(network.graph.similarity).graph.node_count
    k_max = min(_DEFAULT_K_MAX, connected - 1) if options.k_max is None else options.k_max
    keywords = _given(options, "k_min", "criterion", "seed")
    progress = _shows_progress(options)
    selection = spectralcut.select_k(network.graph, k_max, progress=progress, **keywords)
    save_partition(options, network, selection.partition)
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.criteria, selection))
    facts = summarise(network, selection.partition) | {"criterion": selection.criterion}
    criteria = {name: values.tolist() for name, values in selection.criteria.items()}
    table = {"ks": list(selection.ks), "criteria": criteria}
    return Result(f"{selection}\n", facts | table, as_text(facts))


def hierarchy(options: Namespace) -> Result:
    network, keywords = read_input(options), _given(options, "effort", "max_size", "seed")
    if options.initial:
        keywords["initial"] = network.known_labels(options.initial).known
    found = spectralcut.community_hierarchy(
        network.graph, progress=_shows_progress(options), **keywords
    )
    levels = found.to_array().T.tolist()
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.hierarchy, found))
    columns = {f"level_{position}": labels for position, labels in enumerate(levels)}
    output = print_or_save(options.output, network.table(network.graph.nodes, columns))
    facts = {
        "levels": list(map(network.members, levels)) if options.json else None,
        "resolutions": found.resolutions.tolist(),
        "stability": found.stability.tolist(),
        "chosen": found.chosen,
    }
    return Result(output, facts, f"{found}\n")


def local(options: Namespace) -> Result:
    network = read_input(options)
    found = set(
        spectralcut.local_community(network.graph, network.find(options.nodes), seed=options.seed)
    )
    members = [node for node in network.graph if node in found]
    output = print_or_save(options.output, network.table(members, {}))
    facts = {"size": len(members)}
    return Result(output, facts | {"nodes": members}, as_text(facts))


def report(options: Namespace) -> Result:
    from nx_spectralcut.plot.page import report as make_page

    network, source = read_input(options), options.attributes
    page = make_page(
        network.graph,
        options.parts and network.partition(options.parts),
        attributes=node_table(network, source) if source else own_traits(network),
        title=options.title or options.file.name,
        command=options.line,
        pos=network.positions(),
        labels=network.names(),
        seed=options.seed,
        progress=_shows_progress(options),
    )
    save_text(options.output, page)
    return Result("", {"output": str(options.output)})


def compare(options: Namespace) -> Result:
    a, b = (read_free_labels(path, options.encoding) for path in (options.a, options.b))
    facts = asdict(spectralcut.compare_partitions(a, b))
    pairs = [f"{new}:{old}" for new, old in facts["matching"].items()]
    return Result(as_text(facts | {"matching": pairs}), facts)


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
