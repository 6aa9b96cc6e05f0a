import networkx as nx
import numpy as np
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


@pytest.mark.parametrize(
    ("other", "message"),
    [([{"x"}], "no node in common"), ([{1}, {1, 2}], "1 appears more than once")],
)
def test_bad_input(other, message):
    with pytest.raises(nx.NetworkXError, match=message):
        sc.compare_partitions([{1, 2}], other)
