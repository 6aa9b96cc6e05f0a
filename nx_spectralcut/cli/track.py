"""The command that follows communities through time."""

from argparse import Namespace
from functools import partial
from typing import Any

import networkx as nx

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.partition_tables import table_csv
from nx_spectralcut.adapters.files.values import is_number
from nx_spectralcut.cli.results import Result, print_or_save, save_plot, save_text
from nx_spectralcut.cli.sources import read_layers
from nx_spectralcut.runtime.extras import import_extra


def track(options: Namespace) -> Result:
    pandas = import_extra("pandas", "pandas")
    (network, snapshots), every = read_layers(options), options.every
    find = partial(spectralcut.track_communities, memory=options.memory, seed=options.seed)
    if options.time is None:
        paths = list(map(str, [options.file, *options.layers]))
        if len(set(paths)) < len(paths):
            raise nx.NetworkXError("each time needs a file of its own")
        tracks = find(dict(zip(paths, snapshots, strict=True)))
    else:
        edges, ids = network.contents, network.graph.terms.to_index()
        table = pandas.DataFrame({"source": ids[edges.sources], "target": ids[edges.targets]})
        table = table.assign(weight=edges.weights, time=edges.times)
        table.index += 1  # For the messages that name a row.
        if every and is_number(every):
            every = int(every) if every.isdecimal() and len(every) < 19 else float(every)
        tracks = find(table, every=every)
    times = [time if isinstance(time, int | float) else str(time) for time in tracks.times]
    shown = dict(zip(tracks.times, times, strict=True))
    rows, events = tracks.to_dataframe().to_dict("list"), tracks.events.to_dict("list")
    for columns in rows, events:
        columns["time"] = [shown[time] for time in columns["time"]]
    if options.events:
        numbers = {side: list(map(_spaced, events[side])) for side in ("before", "after")}
        save_text(options.events, table_csv(events | numbers))
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.flows, tracks))
    facts = {"memory": tracks.memory, "times": times, "communities": rows, "events": events}
    others = {name: rows[name] for name in ("time", "community")}
    output = print_or_save(options.output, network.table(rows["node"], others))
    return Result(output, facts, f"{tracks}\n")


def _spaced(numbers: Any) -> str:
    return " ".join(map(str, numbers))
