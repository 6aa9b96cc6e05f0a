"""The sharing of the edges' capacity among paths.

Each path has a budget, and buys as much flow as that pays for at the edges' prices. So does each
edge, for what is left of itself. Prices move until every edge is just sold out. The flows then
maximise the sum of budget * log(flow), which starves nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.quality.routing.embedding import Coordinates
from nx_spectralcut.quality.routing.paths import NumberedEdges, Paths
from nx_spectralcut.quality.routing.walks import Walked

# The share of a budget that each new embedding sets. The rest remembers the earlier ones.
_RESPONSE = 0.7
# Every edge is worth at least this share of the mean, and this much, so that no price is zero.
_LEAST_SHARE, _LEAST_WORTH = 1e-3, 1e-30
# New paths start with flows that would cost this share of all capacity, and that fill at most
# this share of an edge.
_NEW_SPENDING, _NEW_FILLING = 0.05, 0.5
# A path is dropped when both its budget and its filling are under this share of the mean.
_NEGLIGIBLE = 0.1
_PRICE_STEPS, _MOMENTUM, _LARGEST_FACTOR = 4, 0.5, 1e3
_FITTING_STEPS = 2
# No path may use this share of an edge, so the routed graph is as connected as the given one.
_RESERVE = 0.01
# The last flows' share in the mean. Rounds neglect different eigenvectors, and as the bound is
# concave, their mean is at least as good as they are on average.
_RECENCY = 0.3


class _Accounts(NamedTuple):
    """By path."""

    budgets: Floats
    flows: Floats
    mean_flows: Floats
    widths: Floats  # The capacity of its narrowest edge.


class Market:
    def __init__(self, edges: NumberedEdges, worth: Coordinates) -> None:
        self.edges, self.paths = edges, Paths()
        self.spare = edges.capacities
        self.prices = self._edge_worths(worth)
        self._edge_budgets = self.prices * self.spare
        self._accounts = _Accounts(*np.empty((4, 0)))

    @property
    def flows(self) -> Floats:
        return self._accounts.flows

    @property
    def mean_flows(self) -> Floats:
        return self._accounts.mean_flows

    def revalue(self, worth: Coordinates) -> None:
        """Move each budget towards what its flow adds to the eigenvalues' sum."""
        earned = self.flows * worth.squared_distances(*self.paths.ends())
        self._accounts.budgets[:] = _blend(self._accounts.budgets, earned, _RESPONSE)
        earned = self.spare * self._edge_worths(worth)
        self._edge_budgets = _blend(self._edge_budgets, earned, _RESPONSE)
        self.prices = np.maximum(self.prices, self._edge_budgets / self.spare)

    def admit(self, batches: Sequence[Walked], worth: Coordinates) -> None:
        """Add the paths of some walks, and drop those that have come to carry little."""
        capacities, new = self.edges.capacities, Paths([batch.forest for batch in batches])
        first_edges = np.concatenate([batch.first_edges for batch in batches])
        shares = np.concatenate([batch.shares for batch in batches])
        widths, costs = 1 / new.maxima(1 / capacities), new.sums(self.prices)
        walks_there = np.bincount(first_edges, shares)[first_edges]
        room = _NEW_FILLING * np.minimum(widths, capacities[first_edges] / walks_there)
        spending = _NEW_SPENDING * (self.prices * capacities).sum() / shares.sum()
        flows = shares * np.minimum(spending, room * costs) / costs
        budgets = flows * worth.squared_distances(*new.ends())
        opened = budgets, np.minimum(flows * costs, budgets) / costs, np.zeros_like(flows), widths
        accounts = _Accounts(*map(np.concatenate, zip(self._accounts, opened, strict=True)))
        # By budget alone, the paths that have lifted an eigenvalue out of sight would be lost.
        kept = _matters(accounts.budgets) | _matters(accounts.flows / accounts.widths)
        self.paths = Paths(self.paths.forests + new.forests).only(kept)
        self._accounts = _Accounts(*(values[kept] for values in accounts))

    def settle(self) -> None:
        """Move the prices towards their balance, and set flows that fit the capacities."""
        capacities, budgets = self.edges.capacities, self._accounts.budgets
        step = np.zeros(len(capacities))
        for _ in range(_PRICE_STEPS):
            demand = self._loads(budgets / self.paths.sums(self.prices))
            demand += self._edge_budgets / self.prices
            excess = np.log((demand / capacities).clip(1 / _LARGEST_FACTOR, _LARGEST_FACTOR))
            step = excess + _MOMENTUM * step * (excess * step > 0)
            self.prices = np.maximum(self.prices * np.exp(step), self._edge_budgets / capacities)
        flows, kept_back = budgets / self.paths.sums(self.prices), self._edge_budgets / self.prices
        for _ in range(_FITTING_STEPS):
            congestion = (self._loads(flows) + kept_back) / ((1 - _RESERVE) * capacities)
            flows /= self.paths.maxima(congestion)
            kept_back /= np.maximum(congestion, 1.0)
        recency = _RECENCY if self.mean_flows.any() else 1.0
        self.flows[:], self.mean_flows[:] = flows, _blend(self.mean_flows, flows, recency)
        self.spare = capacities - self._loads(flows)

    def _loads(self, flows: Floats) -> Floats:
        return self.paths.loads(flows, len(self.prices))

    def _edge_worths(self, worth: Coordinates) -> Floats:
        worths = worth.squared_distances(self.edges.tails, self.edges.heads)
        mean = np.average(worths, weights=self.edges.capacities)
        return worths + max(_LEAST_SHARE * mean, _LEAST_WORTH)


def _blend(old: Floats, new: Floats, share: float) -> Floats:
    return (1 - share) * old + share * new


def _matters(values: Floats) -> Array:
    return values > _NEGLIGIBLE * values.mean()
