"""AnnData objects, whose graph is a matrix over their observations."""

from typing import Any

import networkx as nx

from nx_spectralcut.adapters.terms import SeriesTerms, Terms
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT
from nx_spectralcut.graph.record import Array


class ObservationTerms(SeriesTerms):
    """Nodes are ``obs_names``, and a partition has scanpy's categories: "0", "1" and so on."""

    def partition(self, labels: Array) -> Any:
        import pandas as pd

        categories = list(map(str, range(labels.max(initial=-1) + 1)))
        return super().partition(pd.Categorical.from_codes(labels, categories))


def convert(data: Any, weight: Any) -> tuple[Any, Terms]:
    """The matrix in ``obsp`` that `weight` names, and its terms."""
    key = "connectivities" if weight in (None, DEFAULT_WEIGHT) else weight
    if key not in data.obsp:
        raise nx.NetworkXError(
            f"the AnnData has no obsp[{key!r}]; it has {sorted(data.obsp)}. "
            "Run scanpy.pp.neighbors first, or name another matrix of similarities as the weight"
        )
    return data.obsp[key], ObservationTerms(data.obs_names)


def node_columns(data: Any) -> dict[str, Any]:
    return dict(data.obs.items())
