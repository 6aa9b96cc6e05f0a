"""How far two partitions agree on which edges they cut."""

from typing import Any

import numpy as np


def kappa(first: Any, second: Any, differing: Any) -> Any:
    """Cohen's kappa: 1 if they cut the same edges, and 0 if they agree no more than by chance.

    The arguments are the shares of all weight that each cuts, and that only one of them does.
    """
    by_chance = first + second - 2 * first * second
    return np.maximum(1 - differing / np.maximum(by_chance, np.finfo(float).tiny), 0.0)
