import pickle
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from matplotlib.figure import Figure
from oracles import (
    EXTREME_WEIGHTS,
    allow_strays,
    assert_connected,
    assert_partition,
    graphs,
    labels_of,
    planted,
    similarity,
)
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import nx_spectralcut as sc


def assert_nested(coarse, fine):
    assert len(set(zip(coarse, fine, strict=True))) == len(set(fine)) > len(set(coarse))


@allow_strays
@given(graphs(most=30) | graphs(most=12, weights=EXTREME_WEIGHTS))
def test_levels_and_every_cut_nest(G):
    found = sc.community_hierarchy(G)
    assert found.levels[found.chosen] == sc.spectral_communities(G)
    cuts = [found.cut(k) for k in range(1, len(G) + 1)]
    for k, parts in enumerate(cuts, 1):
        assert_partition(G, parts, k)
    if nx.is_connected(nx.from_numpy_array(similarity(G))):
        for coarse, fine in pairwise(cuts):
            assert_nested(labels_of(G, coarse), labels_of(G, fine))
        assert all(level == cuts[len(level) - 1] for level in found.levels)
    for (coarse, fine), parents in zip(pairwise(found.levels), found.parents[1:], strict=True):
        assert all(part <= coarse[parents[number]] for number, part in enumerate(fine))
    for level in found.levels:
        assert_connected(similarity(G), labels_of(G, level))
    assert (np.diff(found.resolutions) > 0).all()
    assert ((found.stability >= 0) & (found.stability <= 1)).all()


@pytest.mark.parametrize(("groups", "each", "size"), [(4, 4, 60), (2, 8, 40), (10, 3, 100)])
@pytest.mark.parametrize("effort", ["fast", "default", "thorough"])
# scikit-learn 1.7 takes the finest level's many labels for a regression target.
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_both_planted_levels_are_found_and_stable(groups, each, size, effort):
    fine_graph, fine = planted([size] * (groups * each), 14, 1)
    coarse_graph, coarse = planted([size * each] * groups, 6, 0, seed=1)
    found = sc.community_hierarchy(fine_graph.maximum(coarse_graph), effort=effort)
    for truth in coarse, fine:
        scores = [ari(truth, level) for level in found.levels]
        assert max(scores) > 0.98
        assert found.stability[np.array(scores) > 0.98].max() > 0.85


def test_small_distinct_groups_stay_apart_while_large_mixed_ones_merge():
    blocks = [planted([500] * 4, 12, 5)[0], planted([250] * 2, 15, 3)[0]]
    A = sparse.block_diag(blocks, format="lil")
    A[0, 2000] = A[2000, 0] = 1
    levels = sc.community_hierarchy(A).levels
    assert any(level.max() < 4 and level[2100] != level[2400] for level in levels)


def test_at_most_twenty_levels_from_a_few_communities_to_many():
    found = sc.community_hierarchy(nx.to_scipy_sparse_array(nx.grid_2d_graph(120, 120)))
    assert len(found.levels) == 20
    assert found.levels[0].max() < 5 < 500 < found.levels[-1].max()
    assert np.bincount(found.cut(7)).min() > 200


def test_the_spectrum_can_supply_the_chosen_level():
    A, truth = planted([800] * 3, 5, 4)
    found = sc.community_hierarchy(A)
    assert ari(truth, found.levels[found.chosen]) > 0.7


def test_tables():
    G = nx.les_miserables_graph()
    found = pickle.loads(pickle.dumps(nx.community.community_hierarchy(G)))
    table, lines = found.to_dataframe(), repr(found).splitlines()
    assert list(table.index) == list(G)
    for column, level, line in zip(table, found.levels, lines[1:], strict=True):
        assert np.array_equal(table[column], labels_of(G, level))
        assert line.split()[1:3] == [str(len(level)), str(len(level[0]))]
    assert [line.endswith("chosen") for line in lines[1:]].index(True) == found.chosen


def test_bad_input():
    with pytest.raises(nx.NetworkXError, match="no nodes"):
        sc.community_hierarchy(nx.Graph())
    for k in 0, 6, 2.5:
        with pytest.raises(nx.NetworkXError, match="from 1 to 5"):
            sc.community_hierarchy(nx.path_graph(5)).cut(k)


def test_the_plot_has_a_bar_for_each_community():
    found = sc.community_hierarchy(nx.les_miserables_graph())
    ax = sc.plot.hierarchy(found, Figure().add_subplot())
    for level, bars in zip(found.levels, ax.collections[1::2], strict=True):
        widths = sorted(round(path.get_extents().width) for path in bars.get_paths())
        assert widths == sorted(map(len, level))
    with pytest.raises(nx.NetworkXError, match="result of community_hierarchy"):
        sc.plot.hierarchy(found.levels)


@pytest.mark.parametrize("max_size", [6, 40, 5000])
def test_the_bounded_tree_ends_in_the_bounded_communities(max_size):
    G = nx.powerlaw_cluster_graph(1000, 3, 0.6, seed=0)
    found = sc.community_hierarchy(G, max_size=max_size)
    assert found.levels[found.chosen] == sc.spectral_communities(G)
    assert found.levels[-1] == sc.spectral_communities(G, max_size=max_size)
    assert len(found.levels[-1][0]) <= max_size
    again = sc.community_hierarchy(G, max_size=max_size, initial=found)
    assert again.levels[again.chosen :] == found.levels[found.chosen :]
    finest = found.levels[-1][::-1]
    assert sc.community_hierarchy(G, max_size=max_size, initial=finest).levels[-1] == finest


def test_a_bounded_tree_outlasts_a_small_change():
    G = nx.powerlaw_cluster_graph(2000, 3, 0.7, seed=0)
    before = sc.community_hierarchy(G, max_size=25)
    G.add_edges_from((node, f"new {node}") for node in range(500, 520))
    after = sc.community_hierarchy(G, max_size=25, initial=before, seed=1)
    assert max(map(len, after.levels[-1])) <= 25
    for depth in range(2):
        old, new = (each.levels[each.chosen + depth] for each in (before, after))
        assert sum(len(a & b) for a, b in zip(old, new, strict=False)) > 0.9 * len(G)


def test_noise_is_unstable_and_components_are_not():
    noise = sc.community_hierarchy(planted([1500], 6, 0)[0])
    assert noise.stability[noise.chosen + 1 :][:4].max() < 0.3
    apart = sc.community_hierarchy(nx.disjoint_union_all([nx.grid_2d_graph(12, 12)] * 2))
    assert (len(apart.levels[0]), apart.stability[0]) == (2, 1)


def test_a_cut_spends_no_community_on_small_components():
    G = nx.disjoint_union(nx.ring_of_cliques(9, 10), nx.caveman_graph(3, 2))
    with pytest.warns(sc.StrayNodesWarning, match="^6 of"):
        assert len(sc.community_hierarchy(G).cut(3)[-1]) >= 20


def test_an_unchanged_graph_keeps_every_level():
    G = nx.connected_caveman_graph(6, 10)
    before = sc.community_hierarchy(G, max_size=3)
    assert sc.community_hierarchy(G, max_size=3, initial=before).levels == before.levels
