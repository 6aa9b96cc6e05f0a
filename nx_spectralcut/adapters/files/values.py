"""The rules for weights and other numbers that every reader shares."""

import math
from collections.abc import Sequence

from nx_spectralcut.adapters.files.source import line_error
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, named_weight


def uses_weights(weight: str | int | None, name: str = DEFAULT_WEIGHT) -> bool:
    """Whether to read the one, unnamed number on a format's edges, which we call `name`."""
    return named_weight(weight, [name]) is not None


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
