"""Checks of the arguments that the public functions share."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sized
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.libraries import is_a
from nx_spectralcut.adapters.partitions import refuse_repeats
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.builders.checks import check_number
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.runtime.blas import single_threaded_blas
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.progress import progress_bar


@contextmanager
def solving(title: str, progress: bool) -> Iterator[None]:
    """The setting in which every solver runs, whatever the caller's is."""
    # Underflow is harmless here, and its other kinds are guarded where they can arise.
    with progress_bar(title, progress), single_threaded_blas(), np.errstate(under="ignore"):
        yield


def on_dask() -> Any:
    """The module for Dask tables, which is slow to import and needs an extra."""
    return import_extra("nx_spectralcut.api.on_dask", "dask")


def check_count(name: str, value: Any, low: int, high: int, why: str = "") -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise nx.NetworkXError(
            f"{name} must be an integer from {low} to {high}{why}, not {value!r}"
        )
    return int(value)


def check_k(k: Any, nodes: Sized) -> int:
    if not len(nodes):
        raise nx.NetworkXError("the graph has no nodes, so no k is valid")
    return check_count("k", k, 1, len(nodes), " (the number of nodes)")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise nx.NetworkXError(
            f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}"
        )


def check_regularization(value: Any) -> float:
    return check_number("regularization", value, 0)


def read_constraints(
    snapshot: SpectralGraph,
    fixed: Mapping[Any, Hashable] | None,
    min_size: int | None,
    max_size: int | None,
) -> Constraints:
    goal = Goal()
    if min_size is not None:
        goal = goal._replace(min_size=check_count("min_size", min_size, 1, Goal().max_size))
    if max_size is not None:
        goal = goal._replace(max_size=check_count("max_size", max_size, 1, Goal().max_size))
    if fixed is None:
        return Constraints(goal)
    if is_a(fixed, "pandas", "Series"):
        fixed = _without_missing(fixed)
    if not isinstance(fixed, Mapping):
        raise nx.NetworkXError(f"fixed must be a dict of nodes' labels, not {type(fixed).__name__}")
    numbers: dict[Hashable, int] = {}
    try:
        nodes = snapshot.terms.locate(list(fixed), len(fixed))
        groups = [numbers.setdefault(label, len(numbers)) for label in fixed.values()]
    except KeyError as error:
        raise nx.NetworkXError(f"fixed has an unknown node {error.args[0]!r}") from None
    except TypeError as error:
        raise nx.NetworkXError(f"fixed must map each node to one label: {error}") from None
    return Constraints(goal, nodes, np.array(groups, np.intp))


def _without_missing(series: Any) -> dict[Any, Any]:
    known = series.dropna()
    refuse_repeats(known.index)
    return dict(known.items())
