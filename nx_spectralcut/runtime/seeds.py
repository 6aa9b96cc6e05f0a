"""Random generators that leave global state alone."""

import random
from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeVar

import networkx as nx
import numpy as np

Task = TypeVar("Task")


def as_integer(seed: Any) -> int:
    """An integer from any `seed` that NetworkX takes. None draws from the operating system."""
    if isinstance(seed, Integral):
        return int(seed) % 2**64
    if seed is None:
        return random.SystemRandom().getrandbits(64)
    try:
        return int(nx.utils.create_py_random_state(seed).random() * 2**53)
    except ValueError:
        raise nx.NetworkXError(
            f"seed must be an integer, a random generator or None, not {seed!r}"
        ) from None


def as_generator(seed: Any) -> np.random.Generator:
    return np.random.default_rng(as_integer(seed))


def spawn(rng: np.random.Generator, count: int) -> list[np.random.Generator]:
    """A generator for each of `count` tasks, so that the order in which they run cannot matter."""
    return [np.random.default_rng(seed) for seed in rng.integers(2**63, size=count).tolist()]


def paired(
    rng: np.random.Generator, tasks: Sequence[Task]
) -> list[tuple[Task, np.random.Generator]]:
    """Each task with a generator of its own."""
    return list(zip(tasks, spawn(rng, len(tasks)), strict=True))
