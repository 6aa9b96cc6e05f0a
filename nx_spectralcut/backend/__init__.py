"""The object that NetworkX dispatches to.

With a backend priority set, every NetworkX function asks this module whether it has an
implementation, so it loads one only when asked for it by name.
"""

from collections.abc import Mapping, Sequence, Sized
from importlib import import_module
from typing import Any

import networkx as nx

import nx_spectralcut
from nx_spectralcut.plugin import ACCELERATED_FUNCTIONS

_NAME = "spectralcut"
# The argument that sets a call's cost, and the nodes it needs to repay NetworkX's dispatching.
# The other functions gain at any size.
_BREAK_EVEN = {
    "cut_size": (1, "S", 30),
    "fiedler_vector": (0, "G", 3),
    "is_partition": (0, "G", 300),
    "partition_quality": (0, "G", 200),
    "spectral_bisection": (0, "G", 3),
    "spectral_ordering": (0, "G", 3),
    "volume": (1, "S", 500),
}


def __getattr__(name: str) -> Any:
    if name in ACCELERATED_FUNCTIONS:
        function = getattr(import_module(f"{__name__}.{ACCELERATED_FUNCTIONS[name]}"), name)
    elif (public := name.removeprefix(f"{_NAME}_")) != name:
        function = getattr(nx_spectralcut, public).orig_func
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = function
    return function


def convert_from_nx(G: Any, *args: Any, **kwargs: Any) -> Any:
    """`G` itself: each function reads it afresh, so an edit is never missed."""
    # NetworkX would keep the result in this slot, and warn of stale data on each later call.
    cache = getattr(G, "__networkx_cache__", None) or {}
    cache.get("backends", {}).pop(_NAME, None)
    return G


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    """A `SpectralGraph` as an ``nx.Graph``. Anything else is already in NetworkX's terms."""
    return result.to_networkx() if _is_snapshot(result) else result


def can_run(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool | str:
    """True, or the reason why the backend cannot take this call."""
    if name not in ACCELERATED_FUNCTIONS:
        return True
    G = _argument(args, kwargs, 0, "G")
    return isinstance(G, nx.Graph) or _is_snapshot(G) or "G is no NetworkX graph or SpectralGraph"


def should_run(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool | str:
    """True, or the reason why NetworkX would answer this call on a NetworkX graph sooner."""
    if name not in _BREAK_EVEN:
        return True
    position, parameter, fewest = _BREAK_EVEN[name]
    nodes = _argument(args, kwargs, position, parameter)
    if isinstance(nodes, Sized) and len(nodes) < fewest:
        return f"NetworkX is quicker while {parameter} has fewer than {fewest} nodes"
    return True


def _argument(args: Sequence[Any], kwargs: Mapping[str, Any], position: int, name: str) -> Any:
    return args[position] if position < len(args) else kwargs.get(name)


def _is_snapshot(value: object) -> bool:
    return getattr(value, "__networkx_backend__", None) == _NAME
