"""The sums of edge weights that NetworkX's scores are made of, over a `SpectralGraph`."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.backend.totals import Nodes, Totals
from nx_spectralcut.graph.record import Array
from nx_spectralcut.graph.validation import Rows, as_csr


class SnapshotTotals:
    """`Totals` read from a snapshot's matrix, in the user's own units."""

    def __init__(self, rows: Rows, terms: Terms) -> None:
        self._matrix, self._rows, self._terms = as_csr(rows), rows, terms

    def unweighted(self) -> Totals:
        return SnapshotTotals(self._rows._replace(weights=np.ones(self._matrix.nnz)), self._terms)

    def known(self, nodes: Iterable[Hashable]) -> list[Hashable]:
        return list(filter(self._terms.positions.__contains__, nodes))

    def between(self, sources: Nodes, targets: Nodes) -> float:
        rows = self._matrix[self._locate([sources])]
        return float(rows.data[self._mask(targets)[rows.indices]].sum())

    def leaving(self, sources: Nodes) -> float:
        rows = self._matrix[self._locate([sources])]
        return float(rows.data[~self._mask(sources)[rows.indices]].sum())

    def inside(self, groups: Sequence[Nodes]) -> float:
        positions, numbers = self._locate(groups), _group_numbers(groups)
        labels = np.full(self._matrix.shape[0], -1, np.int32)
        labels[positions] = numbers
        rows = self._matrix[positions]
        is_inside = labels[rows.indices] == np.repeat(numbers, np.diff(rows.indptr))
        return float(rows.data[is_inside].sum() + self._matrix.diagonal()[positions].sum()) / 2

    def volumes(self, groups: Sequence[Nodes]) -> list[Any]:
        degrees = self._matrix @ np.ones(self._matrix.shape[0]) + self._matrix.diagonal()
        held = degrees[self._locate(groups)]
        return np.bincount(_group_numbers(groups), held, len(groups)).tolist()

    def _locate(self, groups: Sequence[Nodes]) -> Array:
        return self._terms.locate(chain.from_iterable(groups), sum(map(len, groups)))

    def _mask(self, nodes: Nodes) -> Array:
        mask = np.zeros(self._matrix.shape[0], bool)
        mask[self._locate([nodes])] = True
        return mask


def _group_numbers(groups: Sequence[Nodes]) -> Array:
    return np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
