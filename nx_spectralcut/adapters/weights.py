"""Which of the edges' fields holds the weights: one rule for files, tables and graphs."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import networkx as nx

from nx_spectralcut.runtime.caller import warn_caller

# Every function's default, so a graph may lack it. Any other name was typed, and must exist.
DEFAULT_WEIGHT = "weight"
WEIGHT_NAMES = ("weight", "weights", "value")
# Numbers that tell edges apart, such as edge_id and Cytoscape's SUID, are never their weights.
_IDENTIFIER = re.compile(r"^$|I[dD]$|(?i:(?:^|[\W_])(?:id|index|key|label))$")


def named_weight(weight: Hashable | None, names: Collection[Any]) -> Any:
    """Which of the `names` it asks for, in any letter case, or None."""
    for wanted in () if weight is None else WEIGHT_NAMES if weight == DEFAULT_WEIGHT else [weight]:
        if found := [name for name in names if str(name).casefold() == str(wanted).casefold()]:
            return wanted if wanted in found else found[0]
    if weight not in (None, DEFAULT_WEIGHT):
        raise nx.NetworkXError(
            f"no edge has the attribute {weight!r}; the edges have {sorted(names, key=str)}. "
            "Pass weight=None to give every edge the weight 1"
        )
    return None


def weight_question(numeric: Iterable[Hashable]) -> str | None:
    """The question that fields of numbers raise where none is named as the weight."""
    choices = [f"weight={name!r}" for name in numeric if not _IDENTIFIER.search(str(name))]
    if not choices:
        return None
    return (
        f"nothing is named 'weight'; pass {' or '.join(choices[:12])} if that measures the "
        "strength of an edge, or weight=None"
    )


def graph_weight(weight: Hashable | None, edges: Iterable[Mapping[Any, Any]]) -> Any:
    """The attribute to read, given the edges' attributes.

    Graph libraries promise a weight of 1 where there is none, so here the question only warns.
    """
    examples: dict[Any, Any] | None = None
    for attributes in () if weight is None else edges:
        if weight in attributes:
            return weight
        examples = {**attributes, **(examples or {})}
    if examples is None or weight != DEFAULT_WEIGHT:
        return None if examples is None else named_weight(weight, examples)
    numeric = [name for name, value in examples.items() if is_measure(value)]
    if (name := named_weight(weight, numeric)) is None and (question := weight_question(numeric)):
        warn_caller(f"every edge has the weight 1, as {question}", UserWarning)
    return name


def is_measure(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def check_weight_name(weight: object) -> None:
    if callable(weight) or not isinstance(weight, Hashable):
        found = "a function" if callable(weight) else type(weight).__name__
        raise nx.NetworkXError(f"weight must name an edge attribute or be None, not {found}")
