"""`assess_communities`: false alarms, real networks, nodes that move, and time."""

import random
import time

import numpy as np
from scipy import sparse
from sklearn.metrics import roc_auc_score

import nx_spectralcut as sc
from benchmarks import data, generators
from benchmarks.tables import header, row
from nx_spectralcut.communities.assessment import significance

# None of these played a part in the design.
NETWORKS = (
    "lazega-partners",
    "football",
    "uk-faculty",
    "sfld-proteins",
    "news-3-weighted",
    "fb-caltech",
    "cora-ml",
    "acm",
)
REWIRINGS = 50
OTHER_SEEDS = range(1, 9)


def network(folder, name):
    A = data.whole_graph(folder, name)
    return generators.largest_component(sparse.csr_array(A + A.T))[0]


def p_value_when_rewired(A, seed):
    """Of Leiden's division of igraph's rewiring of `A`, with shuffled weights."""
    import igraph

    random.seed(seed)
    edges = sparse.triu(A, 1).tocoo()
    G = igraph.Graph(A.shape[0], np.column_stack([edges.row, edges.col]).tolist())
    G.rewire(10 * edges.nnz)
    G.es["weight"] = np.random.default_rng(seed).permutation(edges.data).tolist()
    parts = G.community_leiden("modularity", "weight", n_iterations=5)
    # The first half of `assess_communities`. Resampling would take far longer.
    grouping, rng = (np.array(parts.membership, np.uint32), len(parts)), np.random.default_rng(seed)
    return significance(sc.SpectralGraph(G).signed, None, grouping, 12, rng).p_value


def has_moved(A, labels):
    """Whether another seed puts each node outside its community's match."""
    moved = np.zeros(len(labels), bool)
    for seed in OTHER_SEEDS:
        other = sc.spectral_communities(A, seed=seed)
        matching = sc.compare_partitions(labels, other).matching
        moved |= np.array([matching.get(part, -1) for part in other.tolist()]) != labels
    return moved


def seconds(function, *arguments):
    """Of all cores together."""
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def run(options):
    scores = "AUC: node_stability", "AUC: confidence"
    header("Network", "p", "Rewired: p <= 0.05", "Nodes that move", *scores, "CPU time / one run")
    for name in NETWORKS:
        A = network(options.data, name)
        labels, found = sc.spectral_communities(A), sc.assess_communities(A)
        alarms = sum(p_value_when_rewired(A, seed) <= 0.05 for seed in range(REWIRINGS))
        moved = has_moved(A, labels)
        predictors = found.node_stability, sc.describe_partition(A, labels).nodes["confidence"]
        areas = [roc_auc_score(~moved, each) if moved.any() else "" for each in predictors]
        ratio = seconds(sc.assess_communities, A) / seconds(sc.spectral_communities, A)
        row(name, found.p_value, f"{alarms} of {REWIRINGS}", moved.mean(), *areas, ratio)
