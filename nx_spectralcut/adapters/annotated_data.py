"""AnnData objects, whose graph is a matrix over their observations."""

from typing import Any

import networkx as nx

from nx_spectralcut.adapters import matrices
from nx_spectralcut.adapters.converted import Adjacency
from nx_spectralcut.adapters.terms import SeriesTerms
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, check_weight_name
from nx_spectralcut.graph.record import Array


class ObservationTerms(SeriesTerms):
    """Nodes are ``obs_names``, and a partition has scanpy's categories: "0", "1" and so on."""

    def partition(self, labels: Array) -> Any:
        import pandas as pd

        categories = list(map(str, range(labels.max(initial=-1) + 1)))
        return super().partition(pd.Categorical.from_codes(labels, categories))


def read(data: Any, weight: Any) -> Adjacency:
    """The matrix in ``obsp`` that `weight` names."""
    check_weight_name(weight)
    key = "connectivities" if weight in (None, DEFAULT_WEIGHT) else weight
    if key not in data.obsp:
        raise nx.NetworkXError(
            f"the AnnData has no obsp[{key!r}]; it has {sorted(data.obsp)}. "
            "Run scanpy.pp.neighbors first, or name another matrix of similarities as the weight"
        )
    return matrices.read(data.obsp[key], weight, ObservationTerms(data.obs_names))


def node_columns(data: Any) -> dict[str, Any]:
    return dict(data.obs.items())
