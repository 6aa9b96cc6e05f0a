"""The rules for weights and other numbers that every reader shares."""

import math
import re
from collections.abc import Sequence

import networkx as nx

from nx_spectralcut.adapters.files.source import line_error

DEFAULT_WEIGHT = "weight"
WEIGHT_NAMES = ("weight", "weights", "value")
# Numbers that tell edges apart, such as edge_id and Cytoscape's SUID, are never their weights.
_IDENTIFIER = re.compile(r"^$|I[dD]$|(?i:(?:^|[\W_])(?:id|index|key|label))$")


def named_weight(weight: str | int | None, names: Sequence[str]) -> str | None:
    """Which of the edges' fields `weight` asks for."""
    for wanted in () if weight is None else WEIGHT_NAMES if weight == DEFAULT_WEIGHT else [weight]:
        if found := [name for name in names if name.casefold() == str(wanted).casefold()]:
            return str(wanted) if wanted in found else found[0]
    if weight not in (None, DEFAULT_WEIGHT):
        raise nx.NetworkXError(f"the edges have no {weight!r}; they have {list(names)}")
    return None


def weight_question(numeric: Sequence[str | int]) -> str | None:
    """The question that fields of numbers raise where none is named as the weight."""
    choices = [f"weight={name!r}" for name in numeric if not _IDENTIFIER.search(str(name))]
    if not choices:
        return None
    return (
        f"nothing is named 'weight'; pass {' or '.join(choices[:12])} if that measures the "
        "strength of an edge, or weight=None"
    )


def uses_weights(weight: str | int | None) -> bool:
    """Whether to read the one, unnamed weight of a format that has no other."""
    return named_weight(weight, [DEFAULT_WEIGHT]) is not None


def to_number(text: str) -> float:
    """NaN stands for text that is no number."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def is_number(text: str) -> bool:
    return math.isfinite(to_number(text))


def parse_weight(text: str, line: int) -> float:
    if math.isfinite(weight := to_number(text)):
        return weight
    raise line_error(
        line,
        f"the weight {text!r} is not a finite number written like 1234.5; "
        "correct it, or pass weight=None to ignore the weights",
    )


def parse_nodes(fields: Sequence[str], node_count: int, line: int) -> list[int]:
    """The positions of nodes in a format that numbers them from 1."""
    positions = []
    for text in fields:
        if not (text.isdecimal() and len(text) < 20 and 0 < (number := int(text)) <= node_count):
            raise line_error(line, f"{text[:40]!r} is not a node number from 1 to {node_count}")
        positions.append(number - 1)
    return positions
