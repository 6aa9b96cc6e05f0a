"""What every kind of input shares about the name of its weights."""

from collections.abc import Hashable, Iterable

import networkx as nx

# Every function's default, so a graph may lack it. Any other name was typed, and must exist.
DEFAULT_WEIGHT = "weight"


def unknown_weight(weight: Hashable, names: Iterable[Hashable]) -> nx.NetworkXError:
    return nx.NetworkXError(
        f"no edge has the attribute {weight!r}; the edges have {sorted(names, key=str)}. "
        "Pass weight=None to give every edge the weight 1"
    )


def check_weight_name(weight: object) -> None:
    if callable(weight) or not isinstance(weight, Hashable):
        found = "a function" if callable(weight) else type(weight).__name__
        raise nx.NetworkXError(f"weight must name an edge attribute or be None, not {found}")
