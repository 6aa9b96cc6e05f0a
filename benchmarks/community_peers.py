"""Other tools for communities. Each imports its library when called, as none has them all.

``python -m benchmarks.community_peers DATA COLUMN...`` measures columns of
recorded/communities.csv again.
"""

import argparse
import csv
import random
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks import data
from benchmarks.timing import timed_within

RESOLUTIONS = np.geomspace(0.03, 16, 28)
# A community counts towards k if it has this share of the mean size.
_SIZEABLE = 0.1


def ami(truth, labels):
    """Adjusted mutual information, over the nodes whose group is known."""
    return adjusted_mutual_info_score(truth[truth >= 0], np.asarray(labels)[truth >= 0])


def as_igraph(A):
    import igraph

    upper = sparse.triu(A).tocoo()
    edges = np.column_stack([upper.row, upper.col]).tolist()
    weights = {"weight": upper.data.tolist()} if np.ptp(upper.data) else {}
    return igraph.Graph(A.shape[0], edges, edge_attrs=weights)


def weights_of(graph):
    """igraph is quicker without weights that are all alike."""
    return "weight" if graph.is_weighted() else None


def modularity(graph, labels):
    return graph.modularity(np.asarray(labels).tolist(), weights_of(graph))


def as_networkit(A):
    import networkit

    upper = sparse.triu(A).tocoo()
    graph = networkit.Graph(A.shape[0], weighted=bool(np.ptp(upper.data)))
    graph.addEdges((upper.data, (upper.row.astype(np.uint64), upper.col.astype(np.uint64))))
    return graph


def leiden(graph, seed=0, iterations=10, resolution=1.0):
    import igraph

    # igraph's own generator is much quicker than Python's, but takes no seed.
    igraph.set_random_number_generator(None if iterations <= 2 else random.Random(seed))
    found = graph.community_leiden(
        "modularity", weights_of(graph), resolution, n_iterations=iterations
    )
    return np.array(found.membership)


def plm(graph):
    import networkit

    return np.array(networkit.community.PLM(graph, refine=True).run().getPartition().getVector())


def planted_partition(A):
    """graph-tool's `PPBlockState`, which takes no weights."""
    import graph_tool.all as gt

    gt.seed_rng(1)
    graph = gt.Graph(A.shape[0], directed=False)
    graph.add_edge_list(np.column_stack(sparse.triu(A).nonzero()))
    return np.array(gt.minimize_blockmodel_dl(graph, state=gt.PPBlockState).get_blocks().a)


def _infomap(graph):
    return graph.community_infomap(weights_of(graph), trials=1).membership


def at_every_resolution(A):
    graph = as_igraph(A)
    return [leiden(graph, iterations=2, resolution=each) for each in RESOLUTIONS]


def _nearest_k(A, k):
    def miss(labels):
        return abs(np.count_nonzero(np.bincount(labels) >= _SIZEABLE * len(labels) / k) - k)

    return min(at_every_resolution(A), key=miss)


def _score(column, A, k, truth, timeout):
    if column == "leiden":
        return np.mean([ami(truth, leiden(as_igraph(A), seed)) for seed in range(3)])
    if column == "leiden_best":
        return max(ami(truth, labels) for labels in at_every_resolution(A))
    calls = {
        "leiden_at_k": partial(_nearest_k, A, k),
        "infomap": lambda: _infomap(as_igraph(A)),
        "plm": lambda: plm(as_networkit(A)),
        "planted_partition": partial(planted_partition, A),
    }
    labels = timed_within(timeout, calls[column])[1]
    return None if labels is None else ami(truth, labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("columns", nargs="+")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each network")
    options, rows = parser.parse_args(), []
    for scores, A, truth in data.labelled_networks(options.data):
        for column in options.columns:
            score = _score(column, A, int(scores["k"]), truth, options.timeout)
            scores[column] = "" if score is None else f"{score:.3f}"
        rows.append(scores)
    with (data.RECORDED / "communities.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
