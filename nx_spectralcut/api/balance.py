"""`node_weight`, `imbalance` and `shares`, as whole sizes of nodes and limits on their sums."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.inputs import node_attributes
from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.graph.record import INDEX, Array, Floats, Indices
from nx_spectralcut.partition.constraints import Constraints
from nx_spectralcut.partition.refinement.goal import Goal

_DEFAULT_IMBALANCE = 0.03
# All sizes together, and any slack on top, stay below the limit of the indices.
_TOTAL_SIZE = 2**29
# 1.1 * 10 must allow 11, however it is rounded.
_ROUNDING = 1 + 1e-13
# Upper limits alone would let one of many parts shrink to a node. It keeps this much of its share.
_LEAST_FILLING = 0.5


class Balance(NamedTuple):
    sizes: Indices
    goal: Goal
    shares: Floats

    def numbered(self, labels: Array) -> Array:
        """The same parts, each with the number of the share whose limit it keeps."""
        numbers = np.empty(len(self.shares), np.int64)
        heaviest_first = np.argsort(-np.bincount(labels, self.sizes), kind="stable")
        numbers[heaviest_first] = np.argsort(-self.shares, kind="stable")
        return numbers.take(labels)


def read_balance(
    G: Any,
    snapshot: SpectralGraph,
    k: int,
    constraints: Constraints,
    node_weight: Any,
    imbalance: Any,
    shares: Any,
) -> Balance:
    """Raises if it is plain that no partition can meet the limits."""
    imbalance = _DEFAULT_IMBALANCE if imbalance is None else imbalance
    if isinstance(imbalance, bool) or not isinstance(imbalance, Real) or not float(imbalance) >= 0:
        raise nx.NetworkXError(f"imbalance must be a number, 0 or more, not {imbalance!r}")
    if node_weight is not None and constraints.goal.limits_sizes:
        raise nx.NetworkXError(
            "min_size and max_size count nodes, and cannot be kept beside node_weight"
        )
    weights, shares = _node_weights(G, snapshot, node_weight), _shares(shares, k)
    total, is_whole = float(weights.sum()), bool((weights % 1 == 0).all())
    limits = np.minimum((1 + float(imbalance)) * _ROUNDING * shares, _ROUNDING) * total
    if constraints.goal.limits_sizes:
        limits = np.minimum(limits, constraints.goal.max_size)
    limits = np.floor(limits) if is_whole else limits
    _check_limits(snapshot, weights, np.sort(limits), constraints)

    # Whole weights stay exact. Others are rounded up, so that the limits hold all the more.
    scale = 2.0 ** math.floor(math.log2(_TOTAL_SIZE / total))
    weightless = int(np.count_nonzero(weights == 0))
    if is_whole and scale > weightless:
        scale = weightless + 1
        limits = limits * scale + weightless
    else:
        limits = limits * scale
    sizes = np.maximum(np.ceil(weights * scale), 1).astype(INDEX)
    limits[(1 + float(imbalance)) * shares >= 1] = min(sizes.sum(), constraints.goal.max_size)
    capacities = tuple(np.sort(limits).astype(np.int64).tolist())
    least = constraints.goal.min_size
    if least == 1:
        least = max(int(_LEAST_FILLING * shares.min() * total * scale), 1)
    uneven = capacities if capacities[0] < capacities[-1] else ()
    return Balance(sizes, Goal(least, capacities[-1], uneven, is_edge_cut=True), shares)


def _check_limits(
    snapshot: SpectralGraph, weights: Floats, limits: Floats, constraints: Constraints
) -> None:
    groups = np.bincount(constraints.fixed_groups, weights[constraints.fixed_nodes])
    least = max(weights.min(), constraints.goal.min_size if constraints.goal.limits_sizes else 0)
    if weights.max() > limits[-1]:
        node = snapshot.terms.nodes[int(weights.argmax())]
        fault = f"node {node!r} weighs {weights.max():g}, and no part may exceed {limits[-1]:g}"
    elif limits.sum() < weights.sum():
        fault = f"the {len(limits)} parts can hold {limits.sum():g} of {weights.sum():g} in all"
    elif limits[0] < least:
        fault = f"the smallest part may hold {limits[0]:g}, and must hold {least:g}"
    elif (np.sort(groups) > limits[len(limits) - len(groups) :]).any():
        fault = "the nodes that are fixed to one label are more than their part may hold"
    else:
        return
    raise nx.NetworkXError(f"the balance cannot be met, as {fault}: raise imbalance")


def _shares(shares: Any, k: int) -> Floats:
    if shares is None:
        return np.full(k, 1 / k)
    values = np.asarray(shares)
    is_valid = values.shape == (k,) and values.dtype.kind in "iuf"
    if not is_valid or not ((values > 0) & np.isfinite(values)).all():
        raise nx.NetworkXError(f"shares must be k={k} positive numbers, not {shares!r}")
    return values / max(float(values.sum()), 1.0)


def _node_weights(G: Any, snapshot: SpectralGraph, given: Any) -> Floats:
    nodes = snapshot.terms.nodes
    if given is None:
        return np.ones(len(nodes))
    if isinstance(given, str):
        given = node_attributes(G, [given])[given]
    elif isinstance(given, Mapping) or hasattr(given, "iloc"):
        named = dict(given.items())
        keys = nodes if nodes[0] in named else snapshot.terms.by_name.nodes
        given = [named.get(key) for key in keys]
    elif not snapshot.terms.is_ordered:
        raise nx.NetworkXError(
            "a list of edges gives its nodes no order: pass node_weight as a dict or a Series"
        )
    values = np.asarray(getattr(given, "fa", given))
    if values.shape != (len(nodes),):
        raise nx.NetworkXError(f"node_weight must have one number for each of {len(nodes)} nodes")
    if values.dtype.kind in "biuf":
        weights = values.astype(float)
    else:
        weights = np.array([value if isinstance(value, Real) else np.nan for value in given], float)
    if not (is_valid := np.isfinite(weights) & (weights >= 0)).all():
        wrong = int(is_valid.argmin())
        raise nx.NetworkXError(
            f"node {nodes[wrong]!r} has the node_weight {values.tolist()[wrong]!r}; "
            "each node needs a finite number, 0 or more"
        )
    if not weights.any():
        raise nx.NetworkXError("every node_weight is 0, so there is nothing to balance")
    return weights
