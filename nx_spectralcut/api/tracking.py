"""Communities through time."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters import edge_tables
from nx_spectralcut.adapters.libraries import is_table, refuse_dask
from nx_spectralcut.adapters.snapshot import SpectralGraph, as_snapshot, snapshot_from_edges
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.adapters.times import read_times
from nx_spectralcut.adapters.union import united
from nx_spectralcut.api.arguments import solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.builders.checks import check_number
from nx_spectralcut.builders.fusion.lineage import Event, follow
from nx_spectralcut.builders.fusion.timeline import as_moment, choose_memory, communities_in_time
from nx_spectralcut.graph.labels import members
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.display import Tabular
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator


@dataclass(frozen=True, repr=False, eq=False)
class Tracks(Tabular):
    """What `track_communities` found. It prints as a table of the times.

    Attributes
    ----------
    times : list
        The snapshots' positions or keys, or the starts of a table's intervals.
    partitions : list
        One for each time, in the terms of its snapshot. A community keeps its number. In a list of
        sets that is its position, so those that are absent leave empty sets.
    memory : float
        The memory that was given or chosen.
    """

    times: list[Any]
    partitions: list[Any]
    memory: float
    _terms: list[Terms]
    _places: list[Array]  # Each time's nodes, numbered over all times,
    _labels: list[Array]  # and their communities.
    _events: list[Event]

    @property
    def events(self) -> Any:
        """A DataFrame with the columns ``time``, ``event``, ``before`` and ``after``.

        An event is a ``"birth"``, ``"death"``, ``"merge"`` or ``"split"``, at the first time that
        shows it. ``before`` and ``after`` are tuples of communities. The one that shares most nodes
        with the other side of a merge or split keeps its number.
        """
        rows = [(self.times[time], *rest) for time, *rest in self._events]
        return import_extra("pandas", "pandas").DataFrame(rows, columns=list(Event._fields))

    def to_dataframe(self) -> Any:
        """A row for each node at each time, with ``time``, ``node`` and ``community``."""
        pd = import_extra("pandas", "pandas")
        times = Terms(self.times).to_index().repeat(list(map(len, self._labels)))
        nodes = Terms([node for terms in self._terms for node in terms.by_name.nodes]).to_index()
        return pd.DataFrame({"time": times, "node": nodes, "community": np.hstack(self._labels)})

    def _table(self) -> tuple[str, dict[str, Any]]:
        events: list[list[str]] = [[] for _ in self.times]
        for event in self._events:
            events[event.time].append(event.event)
        return f"Communities through time, with a memory of {self.memory:g}", {
            "time": list(map(str, self.times)),
            "nodes": list(map(len, self._labels)),
            "communities": [len(np.unique(labels)) for labels in self._labels],
            "events": [
                ", ".join(
                    f"{own.count(e)} {e}" + "s" * (own.count(e) > 1) for e in sorted(set(own))
                )
                for own in events
            ],
        }


@dispatchable
def track_communities(
    snapshots: Any,
    *,
    time: Hashable | None = None,
    every: Any = None,
    memory: float | None = None,
    weight: Any = "weight",
    seed: Any = 0,
) -> Tracks:
    """Follow communities through time, as they are born, merge, split and die.

    Each snapshot is added to those before and after it, which fade by the factor `memory` at each
    step, and `spectral_communities` divides the sum. Two groups stay apart for as long as a
    snapshot's own edges keep them apart, so that memory does not blur the time of an event.

    Parameters
    ----------
    snapshots : sequence or dict of graphs, or table
        Graphs of any kind, in order of time; a dict's keys name the times. Nodes are matched by
        name, and may come and go. Or one pandas, Polars or Arrow table with a row for each edge.
    time : hashable, optional
        The table's column of times, by default ``"time"``: numbers, datetimes or ISO 8601 text.
    every : str, timedelta or number, optional
        The length of a table's snapshots, such as ``"15min"``, ``"1h"``, ``"1d"``, ``"1w"``,
        ``"3mo"`` or ``"1y"``; times that are numbers are then Unix seconds. A number is in their
        own unit. Intervals without rows are skipped. By default each distinct time is a snapshot.
    memory : float, optional
        From 0, where each snapshot stands alone, to 1, where all count alike. By default, the one
        up to 0.85 whose communities best predict edges that were held out.
    weight : hashable or None
        The edge attribute or column that holds the weights.
    seed : int, random generator or None
        The same input and seed give the same answer.

    Returns
    -------
    Tracks

    Raises
    ------
    NetworkXError
        If a time is missing or cannot be read. The message names the row.

    See Also
    --------
    nx_spectralcut.plot.flows : Draws the result.
    fuse : For layers that hold at the same time.

    Examples
    --------
    >>> import networkx as nx
    >>> sizes = {2021: [30, 20, 20], 2022: [30, 20, 20], 2023: [50, 20], 2024: [50, 20, 15]}
    >>> years = {y: nx.random_partition_graph(s, 0.6, 0.02, seed=y) for y, s in sizes.items()}
    >>> tracks = nx.community.track_communities(years)
    >>> tracks.events
       time  event  before after
    0  2023  merge  (0, 1)  (0,)
    1  2024  birth      ()  (3,)
    >>> [len(part) for part in tracks.partitions[-1]]
    [50, 0, 20, 15]
    """
    rng = as_generator(seed)
    memory = None if memory is None else check_number("memory", memory, 0, 1)
    refuse_dask(snapshots)
    if is_table(snapshots):
        graphs = _from_table(snapshots, "time" if time is None else time, every, weight)
    elif time is not None or every is not None:
        raise nx.NetworkXError("time and every apply to one table of edges, not to graphs")
    else:
        graphs = _from_graphs(snapshots, weight)
    if not graphs:
        raise nx.NetworkXError("there are no snapshots")
    terms = [graph.terms for graph in graphs.values()]
    places = united(terms)[1]
    with solving("track_communities", False):
        moments = [as_moment(g.signed, own) for g, own in zip(graphs.values(), places, strict=True)]
        memory = choose_memory(moments, rng) if memory is None else memory
        labels, events = follow(places, communities_in_time(moments, memory, rng))
    partitions = [own.partition(found.copy()) for own, found in zip(terms, labels, strict=True)]
    return Tracks(list(graphs), partitions, memory, terms, places, labels, events)


def _from_graphs(graphs: Any, weight: Any) -> dict[Any, SpectralGraph]:
    is_one = isinstance(graphs, nx.Graph | SpectralGraph | str) or getattr(graphs, "ndim", 0) == 2
    if is_one or not isinstance(graphs, Iterable):
        raise nx.NetworkXError(
            f"expected a sequence of graphs or a table of edges, not one {type(graphs).__name__}"
        )
    pairs = graphs.items() if isinstance(graphs, Mapping) else enumerate(graphs)
    return {time: as_snapshot(graph, weight) for time, graph in pairs}


def _from_table(table: Any, time: Hashable, every: Any, weight: Any) -> dict[Any, SpectralGraph]:
    snapshots, times = read_times(table, time, every)
    edges, graphs = edge_tables.read(table, weight, ignored=(time,)), {}
    for start, rows in zip(times, members(snapshots, len(times)), strict=True):
        nodes, ends = np.unique([edges.sources[rows], edges.targets[rows]], return_inverse=True)
        terms = edges.terms.with_nodes([edges.terms.nodes[node] for node in nodes.tolist()])
        sources, targets = ends.reshape(2, -1)
        graphs[start] = snapshot_from_edges(terms, sources, targets, edges.weights[rows], False)
    return graphs
