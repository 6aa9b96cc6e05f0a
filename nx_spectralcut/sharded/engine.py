"""The few things that are asked of Dask, on a cluster or on its local scheduler alike."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import uuid4
from weakref import WeakSet

import dask
import distributed
import numpy as np
from dask.base import compute, persist
from dask.delayed import Delayed, delayed

from nx_spectralcut.runtime.threads import limit_threads

_held: ContextVar["WeakSet[Any]"] = ContextVar("held_futures")


@contextmanager
def computing() -> Iterator[None]:
    """The setting for all work on shards. However it ends, the workers drop what is left."""
    held: WeakSet[Any] = WeakSet()
    token = _held.set(held)
    try:
        # Arrays by node travel inside the graph of tasks, so that Dask can repeat any task.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            yield
    finally:
        _held.reset(token)
        # Cancelling a task that others depend on makes the scheduler drop the whole client.
        for future in list(held):
            future.release()


@contextmanager
def local_cluster(workers: int, memory: str = "auto") -> Iterator[distributed.Client]:
    """One-thread worker processes on this machine. Nothing listens beyond the loopback address."""
    cluster = distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard the scheduler serves a status page, by default on every interface.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.ERROR,
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def shared(value: Any) -> Delayed:
    """`value` as an argument of many tasks, which reaches each worker once. None may change it."""
    return task(_unwrap, _Wrapped(value))


def task(function: Callable[..., Any], *arguments: Any) -> Delayed:
    name = f"{function.__name__.strip('_')}-{uuid4().hex}"
    return delayed(_run)(function, *arguments, dask_key_name=name)


def each(function: Callable[..., Any], items: Sequence[Delayed], *arguments: Any) -> list[Delayed]:
    """A task for each item, which all share the other `arguments`."""
    common = shared(arguments)
    return [task(_apply, function, item, common) for item in items]


def results(tasks: Sequence[Delayed]) -> list[Any]:
    return list(compute(*tasks, optimize_graph=False))


def kept(tasks: Sequence[Delayed]) -> list[Delayed]:
    """Start the tasks, and leave their results on the workers for as long as these are in use."""
    persisted = list(persist(*tasks, optimize_graph=False))
    _held.get().update(distributed.futures_of(persisted))
    return persisted


class _Wrapped:
    """Hides a value from Dask, which would search it for tasks and rebuild its containers."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(wrapped: _Wrapped) -> Any:
    return wrapped.value


def _apply(function: Callable[..., Any], item: Any, arguments: tuple[Any, ...]) -> Any:
    return function(item, *arguments)


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    # Dask already runs a task on each core.
    with limit_threads(1), np.errstate(under="ignore"):
        return function(*arguments)
