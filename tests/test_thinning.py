import numpy as np
import pytest
from scipy import sparse

import nx_spectralcut as sc
from nx_spectralcut.graph.thinning import thinned


def graph_of(matrix):
    return sc.SpectralGraph(matrix).signed


@pytest.mark.parametrize("count", [16, 50])
def test_against_a_dense_computation(count):
    S = np.corrcoef(np.random.default_rng(count).normal(size=(count, 8)))
    np.fill_diagonal(S, 0)
    floors = np.sort(S)[:, [-int(count**0.5) - 1]].clip(min=0)
    shares = (S - floors).clip(min=0)
    shares /= shares.sum(axis=1, keepdims=True)
    with_others = sparse.block_diag([S, sparse.eye(200, k=1) + sparse.eye(200, k=-1)])
    for matrix in S, with_others:
        found = thinned(graph_of(matrix)).matrix().toarray()[:count, :count]
        assert np.allclose(found, (shares + shares.T) / 2)


@pytest.mark.parametrize("size", [3, 30])
def test_ties_for_the_heaviest_are_all_kept(size):
    same = np.kron(np.eye(6), np.ones((size, size)))
    found = thinned(graph_of(1 + same)).matrix().toarray()
    assert np.array_equal(found > 0, same - np.eye(len(same)) > 0)


def test_other_graphs_are_left_alone():
    rng = np.random.default_rng(0)
    small, signs = rng.random((15, 15)), rng.choice([-1, 1], (40, 40))
    patchy = rng.random((60, 60)) * (rng.random((60, 60)) < 0.4)
    for matrix in small, signs, patchy, np.ones((40, 40)):
        graph = graph_of(np.triu(matrix, 1))
        assert thinned(graph) is graph
