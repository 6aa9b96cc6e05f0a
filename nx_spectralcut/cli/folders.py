"""``partition`` for a folder of Parquet files, whose edges stay on Dask's workers."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import networkx as nx

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.atomic import atomic_folder
from nx_spectralcut.adapters.files.partition_tables import table_csv
from nx_spectralcut.cli.results import Result, as_text, print_or_save
from nx_spectralcut.runtime.extras import import_extra


def partition_folder(options: Namespace, find: Callable[..., Any]) -> Result:
    """`find` takes the table of edges and the name of its weights."""
    engine = import_extra("nx_spectralcut.sharded.engine", "dask")
    edges = _read(options)
    if options.workers:
        cluster = engine.local_cluster(options.workers)
    else:
        cluster = (
            engine.distributed.Client(options.scheduler) if options.scheduler else nullcontext()
        )
    with cluster:
        parts = find(edges, weight=options.weight)
        frame = parts.compute(scheduler="synchronous")
        sizes = frame["community"].value_counts().tolist()
        facts = {"nodes": len(frame), "k": len(sizes), "sizes": sizes}
        if options.json or not options.quiet:
            facts["mncut"] = spectralcut.mncut(edges, frame, weight=options.weight)
    facts["method"], output = options.method, ""
    if options.output and not options.output.suffix:
        with atomic_folder(options.output) as draft:
            parts.to_parquet(draft, write_index=False, compute_kwargs={"scheduler": "synchronous"})
    else:
        output = print_or_save(options.output, table_csv(frame.to_dict("list")))
    return Result(output, facts, as_text(facts))


def _read(options: Namespace) -> Any:
    import dask.dataframe
    import pyarrow

    try:
        edges = dask.dataframe.read_parquet(options.file.resolve(strict=True))
    except (pyarrow.ArrowException, ValueError) as error:
        raise nx.NetworkXError(f"{options.file}: it cannot be read as Parquet: {error}") from None
    if not len(edges.columns):
        raise nx.NetworkXError(f"{options.file}: the folder has no Parquet files")
    names = list(edges.columns)

    def named(column: str | int) -> str:
        if isinstance(column, int) and 1 <= column <= len(names):
            return names[column - 1]
        if column not in names:
            raise nx.NetworkXError(f"{options.file}: it has no column {column!r}, only {names}")
        return str(column)

    if isinstance(options.weight, int):
        options.weight = named(options.weight)
    if not options.columns:
        return edges
    ends = dict(zip(map(named, options.columns), ("source", "target"), strict=True))
    others = [name for name in names if name not in ends and name not in ends.values()]
    return edges[[*ends, *others]].rename(columns=ends)
