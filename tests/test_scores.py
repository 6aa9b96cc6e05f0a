"""MNCut, its bound, the gap, the variation of information and the certificate."""

import itertools
import math
import pickle
import random

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import EXTREME_WEIGHTS, graphs_with_k, graphs_with_labels, similarity
from scipy.optimize import linear_sum_assignment
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

import nx_spectralcut as sc

any_weights = graphs_with_labels() | graphs_with_labels(weights=EXTREME_WEIGHTS)


@given(any_weights)
def test_mncut_is_its_definition(case):
    G, labels = case
    score = sc.mncut(G, labels)
    assert type(score) is float
    assert score == pytest.approx(oracles.mncut(similarity(G), labels), rel=1e-12, abs=1e-300)


def test_mncut_is_the_sum_of_pairwise_normalized_cuts():
    G = nx.les_miserables_graph()
    parts = nx.community.louvain_communities(G, seed=0)
    pairs = itertools.combinations(parts, 2)
    expected = sum(nx.normalized_cut_size(G, a, b, weight="weight") for a, b in pairs)
    assert sc.mncut(G, parts) == pytest.approx(expected, rel=1e-12)


@given(graphs_with_labels(), st.randoms())
def test_splitting_a_part_never_lowers_mncut(case, draw):
    G, labels = case
    split = np.array(
        [9 if label == labels[0] and draw.random() < 0.5 else label for label in labels]
    )
    assert sc.mncut(G, split) >= sc.mncut(G, labels) - 1e-12


@given(graphs_with_k() | graphs_with_k(weights=EXTREME_WEIGHTS))
def test_bound_is_the_sum_of_eigenvalues(case):
    G, k = case
    expected = oracles.eigenvalues(similarity(G))[:k].sum()
    assert sc.mncut_lower_bound(G, k) == pytest.approx(expected, abs=1e-11)


@given(any_weights)
def test_gap_is_the_cut_less_the_bound(case):
    G, labels = case
    S = similarity(G)
    bound = oracles.eigenvalues(S)[: len(set(labels[S.any(axis=1)]))].sum()
    certificate = sc.certify_partition(G, labels)
    for gap in sc.gap(G, labels), certificate.gap:
        assert gap >= 0
        assert gap == pytest.approx(oracles.mncut(S, labels) - bound, abs=1e-10)
    assert certificate.gap == certificate.mncut - certificate.lower_bound


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 10**12)), min_size=1))
def test_variation_of_information_is_its_definition(pairs):
    a, b = np.array(pairs).T
    b %= 10**11 + 3
    entropies = sum(entropy(np.unique(labels, return_counts=True)[1]) for labels in (a, b))
    table = np.zeros((7, len(a)), int)
    np.add.at(table, (a + 3, np.unique(b, return_inverse=True)[1]), 1)
    expected = entropies - 2 * mutual_info_score(None, None, contingency=table)
    assert sc.variation_of_information(a, b, base=math.e) == pytest.approx(expected, abs=1e-9)
    assert sc.variation_of_information(a, a) == 0


def test_variation_of_information_across_forms():
    sets, mapping = [{0, 3}, {1, 2}], {3: "x", 2: "y", 1: "y", 0: "x"}
    assert sc.variation_of_information(sets, mapping) == 0
    assert sc.variation_of_information(mapping, np.array([5, 7, 7, 5])) == 0
    assert sc.variation_of_information([5, 7, 7, 5], iter(sets)) == 0
    with pytest.raises(nx.NetworkXError, match="node 3"):
        sc.variation_of_information(sets, [{0, 1, 2}])
    with pytest.raises(nx.NetworkXError, match="base"):
        sc.variation_of_information(sets, sets, base=1)


def distance(volumes, a, b):
    shared = np.zeros((a.max() + 1, b.max() + 1))
    np.add.at(shared, (a, b), volumes)
    return 1 - shared[linear_sum_assignment(-shared)].sum() / volumes.sum()


@pytest.mark.parametrize(("bound", "trials"), [("spectral", 60), ("routed", 15)])
@pytest.mark.parametrize("k", [2, 3])
def test_certificate_holds_under_exhaustive_search(k, bound, trials):
    draw, partitions = random.Random(k), oracles.all_partitions(8, k)
    with_rivals, alone, tightest = 0, 0, 0.0
    for _ in range(trials):
        # Light nodes let partitions differ while their cuts barely do.
        appeal = np.array([10 ** draw.uniform(-2, 0) for _ in range(8)])
        noise = np.array([[draw.random() for _ in range(8)] for _ in range(8)])
        same = np.arange(8) % k == np.arange(8)[:, None] % k
        S = np.outer(appeal, appeal) * (noise + noise.T) * np.where(same, 1, draw.uniform(0, 0.2))
        cuts, snapshot = oracles.all_mncuts(S, partitions), sc.SpectralGraph(S)
        for chosen in cuts.argsort()[:6]:
            limit = sc.certify_partition(snapshot, partitions[chosen], bound=bound).max_distance
            rivals = partitions[cuts <= cuts[chosen]]
            if limit == 0:
                assert len(rivals) == 1
                alone += 1
            elif limit is not None:
                furthest = max(distance(S.sum(axis=1), partitions[chosen], b) for b in rivals)
                assert furthest <= limit + 1e-15
                with_rivals, tightest = (
                    with_rivals + (len(rivals) > 1),
                    max(tightest, furthest / limit),
                )
    assert with_rivals > trials / 2
    assert alone
    assert tightest > 0.2


def test_certificate_errs_on_the_weak_side():
    G = nx.planted_partition_graph(4, 150, 0.3, 0.002, seed=0)
    certificate = sc.certify_partition(G, nx.community.louvain_communities(G, seed=0))
    values = oracles.eigenvalues(similarity(G))
    assert 0 <= values[:4].sum() - certificate.lower_bound < 1e-7
    assert 0 <= values[4] - values[3] - certificate.eigengap < 1e-6
    assert certificate.max_distance < 0.01
    assert pickle.loads(pickle.dumps(certificate)) == certificate


def test_nothing_is_proved_where_optima_differ():
    assert sc.certify_partition(nx.cycle_graph(12), np.arange(12) // 6).max_distance is None
    assert sc.certify_partition(nx.caveman_graph(3, 4), np.arange(12) // 8).max_distance is None


def test_a_small_part_is_proved_at_its_own_scale():
    G = nx.barbell_graph(60, 0).subgraph(range(66))
    certificate = sc.certify_partition(G, [range(60), range(60, 66)])
    assert certificate.max_distance < nx.volume(G, range(60, 66)) / nx.volume(G, G) / 10


@pytest.mark.parametrize(
    ("cut", "bound", "distance", "statement"),
    [
        (1.4, 1.0, None, "This cut is at most 1.4 times the best possible."),
        (1.0001, 1.0, None, "at most 1.01 times"),
        (123.1, 0.1, None, "at most 1240 times"),
        (2.0, 1.0, 0.01201, "differs from it on at most 1.3% of the volume."),
        (2.0, 1.9, 0.0, "no other partition is as good"),
        (0.0, 0.0, None, "This cut is the best possible."),
        (1.0, 0.0, None, "Nothing is proved"),
    ],
)
def test_the_statement_claims_no_more_than_is_proved(cut, bound, distance, statement):
    assert statement in str(sc.Certificate(cut, bound, cut - bound, 0.0, distance))


def test_a_certificate_pickled_by_version_0_1():
    certificate = pickle.loads(
        b"ccopy_reg\n_reconstructor\np0\n(cnx_spectralcut.quality.certificate\nCertificate\np1\n"
        b"c__builtin__\nobject\np2\nNtp3\nRp4\n(dp5\nVmncut\np6\nF0.5\nsVlower_bound\np7\nF0.25\n"
        b"sVgap\np8\nF0.25\nsVeigengap\np9\nF0.125\nsVmax_distance\np10\nNsb."
    )
    assert certificate == sc.Certificate(0.5, 0.25, 0.25, 0.125, None)
    assert certificate.ratio == 2
