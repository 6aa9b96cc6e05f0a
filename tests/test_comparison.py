import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

import nx_spectralcut as sc

LABELLINGS = st.dictionaries(st.integers(0, 25), st.sampled_from("abcde"), min_size=14)


def assert_scores(found, first, second):
    assert found.shared == len(first)
    assert found.adjusted_rand == pytest.approx(metrics.adjusted_rand_score(first, second))
    expected = metrics.adjusted_mutual_info_score(first, second)
    assert found.adjusted_mutual_information == pytest.approx(expected, abs=1e-8)
    assert found.variation_of_information == pytest.approx(
        sc.variation_of_information(first, second)
    )


@given(LABELLINGS, LABELLINGS)
def test_against_scikit_learn_and_a_dense_assignment(a, b):
    found, shared = sc.compare_partitions(a, b), a.keys() & b.keys()
    first, second = ([labels[node] for node in shared] for labels in (a, b))
    assert_scores(found, first, second)
    overlaps = metrics.cluster.contingency_matrix(first, second)
    kept = sum(found.matching.get(b[node]) == a[node] for node in shared)
    assert kept == overlaps[linear_sum_assignment(overlaps, maximize=True)].sum()
    assert len(set(found.matching.values())) == len(found.matching)


@pytest.mark.parametrize("parts", [1, 3, 100, 5000])
def test_large_parts_and_many(parts):
    rng = np.random.default_rng(parts)
    first = rng.zipf(1.5, 5000) % parts
    second = np.where(rng.random(5000) < 0.3, rng.integers(parts, size=5000), first)
    assert_scores(sc.compare_partitions(first, second), first, second)


def test_arrays_of_different_lengths_share_their_first_nodes():
    found = nx.community.compare_partitions([7, 7, 9, 9], np.array([1, 1, 0, 0, 0, 2]))
    assert (found.shared, found.matching) == (4, {0: 9, 1: 7})


@pytest.mark.parametrize(("seed", "parts"), [(0, 30), (1, 300), (2, 600)])
def test_the_matching_of_many_tangled_parts_is_the_best(seed, parts):
    a, b = np.random.default_rng(seed).integers(parts, size=(2, 1500))
    matching, overlaps = sc.compare_partitions(a, b).matching, pd.crosstab(a, b)
    best = overlaps.to_numpy()[linear_sum_assignment(overlaps, maximize=True)].sum()
    assert sum(overlaps.loc[own, other] for other, own in matching.items()) == best
    assert len(set(matching.values())) == len(matching)


@pytest.mark.parametrize(
    "labels",
    [
        ["x", None, "x", "y", np.nan, "y"],
        np.array([3, np.nan, 3, 5, np.nan, 5]),
        dict(enumerate(["x", pd.NA, "x", "y", None, "y"])),
        pd.Series(["x", None, "x", "y", None, "y"], dtype="category"),
        pd.Series([1, None, 1, -1, None, -1], dtype="Int64"),
        pa.array(["x", None, "x", "y", None, "y"]),
        pa.table({"node": range(6), "community": [1, None, 1, 2, None, 2]}),
    ],
)
def test_nodes_without_a_label_are_left_out(labels):
    halves = [{0, 1, 2}, {3, 4, 5}]
    for found in sc.compare_partitions(labels, halves), sc.compare_partitions(halves, labels):
        assert (found.shared, found.adjusted_rand, len(found.matching)) == (4, 1, 2)


def plain_overlapping_nmi(first, second, nodes):
    def h(*groups):
        return sum(-len(g) / len(nodes) * np.log(len(g) / len(nodes)) for g in groups if g)

    def left(x, y):
        alike, unlike = h(x & y, nodes - x - y), h(x - y, y - x)
        return alike + unlike - h(y, nodes - y) if alike >= unlike else h(x, nodes - x)

    first, second = ([group & nodes for group in cover] for cover in (first, second))
    entropies = [sum(h(x, nodes - x) for x in cover) for cover in (first, second)]
    rests = sum(
        min(left(x, y) for y in b) for a, b in [(first, second), (second, first)] for x in a
    )
    return (sum(entropies) - rests) / 2 / max(entropies)


@pytest.mark.parametrize("seed", range(20))
def test_covers_against_the_papers_formula(seed):
    rng = np.random.default_rng(seed)
    a, b = (
        [set(np.flatnonzero(rng.random(97) < p).tolist()) for p in (0.9, 0.7, 0.3, 0.1, 0.02, 0.02)]
        for _ in "ab"
    )
    b[2] = a[2] ^ {0, 1}
    nodes, found = set().union(*a) & set().union(*b), sc.compare_partitions(a, map(iter, b))
    assert found.overlapping_nmi == pytest.approx(plain_overlapping_nmi(a, b, nodes))
    assert found.shared == len(nodes)
    assert np.isnan(found.adjusted_rand)


def test_igraphs_vertices_are_matched_by_name():
    igraph = pytest.importorskip("igraph")
    G, H = (igraph.Graph(4, vertex_attrs={"name": list(names)}) for names in ("abcd", "acbd"))
    halves = igraph.VertexClustering(G, [0, 0, 1, 1])
    for same in igraph.VertexClustering(H, [0, 1, 0, 1]), igraph.VertexCover(H, [[0, 2], [1, 3]]):
        assert sc.compare_partitions(halves, same).adjusted_rand == 1


def test_equal_covers_match_in_any_order():
    found = sc.compare_partitions([{1, 2, 3}, set(), {3, 4}], [{3, 4}, {1, 2, 3}])
    assert (found.overlapping_nmi, found.matching) == (pytest.approx(1), {0: 2, 1: 0})
    assert "<td>overlapping_nmi</td><td>1</td>" in found._repr_html_()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ([{"x"}], "no node in common"),
        ({1: None}, "no node in common"),
        ([[[1]]], "no node"),
        ("ab", "not str"),
    ],
)
def test_bad_input(other, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.compare_partitions([{1, 2}], other)
