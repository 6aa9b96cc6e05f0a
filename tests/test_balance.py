"""Balanced partitioning: node weights, imbalance and shares."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import assert_partition, graphs_with_labels, labels_of

import nx_spectralcut as sc


def edge_cut(G, parts):
    return sum(nx.cut_size(G, part) for part in parts) / 2


@pytest.mark.parametrize("method", ["multilevel", "qr"])
@given(graphs_with_labels(most=10), st.data())
def test_limits_read_off_a_partition_are_met(method, case, data):
    G, labels = case
    labels = np.unique(labels, return_inverse=True)[1]
    unit = data.draw(st.sampled_from([1, 0.37]))
    weights = unit * np.array([data.draw(st.sampled_from([0, 1, 2, 7, 30])) for _ in G])
    weights[np.unique(labels, return_index=True)[1]] += unit
    shares = np.bincount(labels, weights) / weights.sum()
    fixed = {node: labels[node] for node in data.draw(st.sets(st.sampled_from(list(G))))}
    options = {"node_weight": weights, "shares": shares, "imbalance": 0 if unit == 1 else 1e-4}
    parts = sc.multiway_ncut(G, len(shares), method=method, fixed=fixed, **options)
    assert nx.community.is_partition(G, parts)
    found = labels_of(G, parts)
    assert np.bincount(found, weights) == pytest.approx(shares * weights.sum(), rel=1e-2)
    pairs = {(label, found[node]) for node, label in fixed.items()}
    assert len(pairs) == len(set(fixed.values())) == len({part for _, part in pairs})


@pytest.mark.parametrize("effort", ["fast", "default"])
@pytest.mark.parametrize("imbalance", [None, 0.005])
def test_parts_keep_the_numbers_of_their_shares(effort, imbalance):
    G, shares = nx.grid_2d_graph(30, 40), np.array([1, 5, 2, 3, 1])
    weights = np.random.default_rng(0).lognormal(size=len(G))
    options = {"node_weight": weights, "shares": shares, "imbalance": imbalance}
    parts = sc.multiway_ncut(G, 5, effort=effort, **options)
    limits = (1 + (imbalance or 0.03)) * shares / 12 * weights.sum()
    assert (np.bincount(labels_of(G, parts), weights) <= limits).all()
    assert all(nx.is_connected(G.subgraph(part)) for part in parts)
    assert edge_cut(G, parts) < 135


def test_the_goal_is_the_edge_cut():
    """Two edges leave the sparse end, and three the middle, where MNCut is lowest."""
    G = nx.disjoint_union_all([nx.cycle_graph(22), nx.complete_graph(18), nx.complete_graph(20)])
    G.add_edges_from([(0, 22), (1, 23), (24, 40), (25, 41), (26, 42)])
    assert edge_cut(G, sc.multiway_ncut(G, 2, max_size=40)) == 3
    assert edge_cut(G, sc.multiway_ncut(G, 2, imbalance=1 / 3)) == 2


def test_every_form_of_node_weight():
    G = nx.path_graph("abcde")
    weights = dict(zip("edcba", [4, 1, 1, 1, 1], strict=True))
    nx.set_node_attributes(G, weights, "load")
    for form in "load", weights, pd.Series(weights), [1, 1, 1, 1, 4]:
        assert sc.multiway_ncut(G, 2, node_weight=form) == [set("abcd"), {"e"}]
    edges = nx.to_pandas_edgelist(G)
    assert sc.multiway_ncut(edges, 2, node_weight=weights, shares=[1, 1]).nunique() == 2
    with pytest.raises(nx.NetworkXError, match="no order"):
        sc.multiway_ncut(edges, 2, node_weight=[1, 1, 1, 1, 4])


def test_no_part_shrinks_to_a_node_and_sizes_still_count():
    G = nx.barabasi_albert_graph(800, 2, seed=0)
    parts = sc.multiway_ncut(G, 40, imbalance=0.1)
    assert_partition(G, parts, 40)
    assert 10 <= len(parts[-1]) < len(parts[0]) == 22
    parts = sc.multiway_ncut(G, 40, imbalance=0.1, min_size=19, max_size=21)
    assert set(map(len, parts)) <= {19, 20, 21}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node_weight": [9, 1, 1, 1]}, "node 'a' weighs 9, and no part may exceed 6"),
        ({"node_weight": [3, 3, 3, 1]}, "no way was found to pack"),
        ({"node_weight": [1, 1, 1, 2]}, "can hold 4 of 5"),
        ({"node_weight": [1, -1, 1, 1]}, "node 'b' has the node_weight -1"),
        ({"node_weight": {"a": 1}}, "node 'b' has the node_weight None"),
        ({"node_weight": [1, 1]}, "one number for each of 4 nodes"),
        ({"node_weight": [0] * 4}, "nothing to balance"),
        ({"node_weight": [1] * 4, "max_size": 3}, "count nodes"),
        ({"shares": [1, 99], "imbalance": 0.5}, "the smallest part may hold 0"),
        ({"shares": [0.3, 0.3]}, "can hold 2 of 4"),
        ({"shares": [1, 1, 1]}, "k=2 positive numbers"),
        ({"imbalance": -0.1}, "imbalance must be"),
        ({"imbalance": 0, "fixed": dict.fromkeys("abc", 0)}, "fixed to one label"),
    ],
)
def test_limits_that_cannot_be_met_say_why(options, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.multiway_ncut(nx.path_graph("abcd"), 2, **options)
