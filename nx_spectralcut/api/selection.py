"""The choice of k."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import from_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.api.arguments import check_choice, check_count, solving
from nx_spectralcut.api.dispatch import dispatchable
from nx_spectralcut.api.spectra import remembered_eigenpairs
from nx_spectralcut.graph.record import Floats
from nx_spectralcut.graph.support import support
from nx_spectralcut.partition.classical.roundings import ROUNDINGS
from nx_spectralcut.partition.conventions import with_isolated_nodes
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.selection import CRITERIA, best_position, sweep
from nx_spectralcut.quality.certificate import BOUND_TOLERANCE
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_generator


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The result of `select_k`. It prints as a table, with the chosen row marked.

    Attributes
    ----------
    k : int
        The chosen number of parts.
    partition
        The partition into `k` parts.
    criterion : str
        The name of the criterion that chose it; ``"custom"`` for a function.
    ks : tuple of int
        Every k that was tried.
    criteria : dict
        Each criterion's name, and an array of its values at `ks`.
    lower_bounds : numpy.ndarray
        `mncut_lower_bound` at `ks`.
    """

    k: int
    partition: Any
    criterion: str
    ks: tuple[int, ...]
    criteria: dict[str, Floats]
    lower_bounds: Floats

    def best_k(self, criterion: str) -> int:
        """The k that any of the criteria chooses."""
        check_choice("criterion", criterion, self.criteria)
        return self.ks[_choose(self.criteria, criterion)]

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each k and a column for each criterion."""
        pandas = import_extra("pandas", "pandas")
        return pandas.DataFrame(self.criteria, index=pandas.Index(self.ks, name="k"))

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self._title(), *("  ".join(map(str.rjust, row, widths)) for row in rows)])

    def _repr_html_(self) -> str:
        rows = [
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for number, row in enumerate(self._cells())
            for tag in ["td" if number else "th"]
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><caption>{escape(self._title())}</caption>{body}</table>"

    def _title(self) -> str:
        return f"k = {self.k}, by {self.criterion}"

    def _cells(self) -> list[list[str]]:
        return [["k", *self.criteria]] + [
            [f"* {k}" if k == self.k else str(k), *(f"{value:.4g}" for value in values)]
            for k, *values in zip(self.ks, *self.criteria.values(), strict=True)
        ]


@dispatchable
def select_k(
    G: Any,
    k_max: int,
    *,
    k_min: int = 2,
    criterion: str | Callable[[float, float], float] = "gap/bound",
    method: str = "meila-shi",
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> Selection:
    """Partition `G` for each k from `k_min` to `k_max`, and choose the most coherent.

    These are Meila and Xu's criteria, made for similarity matrices of clustered data. On social
    networks, let `spectral_communities` choose k. One eigendecomposition serves every k. If the
    graph's number of components is in the range, the gap criteria choose it.

    Parameters
    ----------
    G, weight
        As in `mncut`.
    k_max, k_min : int
        The range of k, both ends included. The choice can depend on it.
    criterion : str or callable
        ``"gap"``, ``"gap/bound"``, ``"gap/k"``, ``"gap/eigengap"``, ``"distortion"``,
        ``"distortion/k"``, ``"mean-distortion"``, ``"mean-distortion/k"``, ``"mncut"`` or
        ``"mncut/k"``, which are minimised; ``"eigengap"``, which is maximised; or a function of
        ``(mncut, gap)`` to minimise.
    method : {"meila-shi", "ng-jordan-weiss", "yu-shi", "qr"}
        How eigenvectors become a partition. `refine_partition` can lower the chosen one's cut.
    seed, progress
        As in `multiway_ncut`.

    Returns
    -------
    Selection
        With ``k``, ``partition``, and every criterion's value at every k.

    Examples
    --------
    >>> import networkx as nx
    >>> selection = nx.community.select_k(nx.ring_of_cliques(4, 8), 7, criterion="gap/eigengap")
    >>> selection.k, selection.best_k("mncut")
    (4, 2)
    """
    if not callable(criterion):
        check_choice("criterion", criterion, CRITERIA)
    check_choice("method", method, ROUNDINGS)
    snapshot = as_snapshot(G, weight)
    graph, why = support(snapshot.similarity).graph, " (the number of nodes that have an edge)"
    k_min = check_count("k_min", k_min, 1, graph.node_count, why)
    ks = range(k_min, check_count("k_max", k_max, k_min, graph.node_count, why) + 1)
    with solving("select_k", progress):
        count = min(ks.stop, graph.node_count)
        pairs = remembered_eigenpairs(snapshot, graph, count, seed, tolerance=BOUND_TOLERANCE)
        found = sweep(graph, ks, pairs, ROUNDINGS[method], as_generator(seed))
    criteria, name = found.criteria, "custom" if callable(criterion) else criterion
    if callable(criterion):
        scores = map(criterion, criteria["mncut"].tolist(), criteria["gap"].tolist())
        criteria[name] = np.fromiter(scores, float)
        if np.isnan(criteria[name]).any():
            raise nx.NetworkXError(
                f"the criterion gave NaN at k={ks[np.isnan(criteria[name]).argmax()]}"
            )
    best = _choose(criteria, name)
    labels = with_isolated_nodes(
        snapshot.similarity, ks[best], Goal(), lambda *_: found.labels[best]
    )
    partition = from_labels(labels, snapshot.terms)
    return Selection(ks[best], partition, name, tuple(ks), criteria, found.bounds)


def _choose(criteria: dict[str, Floats], name: str) -> int:
    scores = -criteria[name] if name == "eigengap" else criteria[name]
    return best_position(scores, criteria["mncut"])
