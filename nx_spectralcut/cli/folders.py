"""``partition`` for a folder of Parquet files, whose edges stay on Dask's workers."""

import errno
from argparse import Namespace
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.atomic import atomic_folder
from nx_spectralcut.adapters.files.partition_tables import table_csv
from nx_spectralcut.cli.results import Result, as_text, print_or_save
from nx_spectralcut.runtime.extras import import_extra


def partition_folder(options: Namespace, find: Callable[..., Any]) -> Result:
    engine = import_extra("nx_spectralcut.sharded.engine", "dask")
    read_folder = import_extra("nx_spectralcut.adapters.dask_tables", "dask").read_folder
    edges = read_folder(options.file, options.columns, options.weight, options.bipartite)
    cluster = engine.local_cluster(options.workers) if options.workers else nullcontext()
    if options.scheduler:
        try:
            cluster = engine.distributed.Client(options.scheduler)
        except ValueError as error:
            raise OSError(
                errno.EINVAL, f"no scheduler's address: {error}", options.scheduler
            ) from None
    with cluster:
        parts = find(edges)
        frame = parts.compute(scheduler="synchronous")
        sizes = frame["community"].value_counts().tolist()
        facts = {"nodes": len(frame), "k": len(sizes), "sizes": sizes}
        if options.json or not options.quiet:
            facts["mncut"] = spectralcut.mncut(edges, frame)
    facts["method"], output = options.method, ""
    if options.output and not options.output.suffix:
        with atomic_folder(options.output) as draft:
            parts.to_parquet(draft, write_index=False, compute_kwargs={"scheduler": "synchronous"})
    else:
        output = print_or_save(options.output, table_csv(frame.to_dict("list")))
    return Result(output, facts, as_text(facts))
