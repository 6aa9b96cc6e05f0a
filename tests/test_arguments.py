"""Each of these fails if an argument, or the step that it asks for, is ignored.

The cut functions have theirs in test_cuts_arguments.py.
"""

import networkx as nx
import numpy as np
import pytest
from oracles import planted

import nx_spectralcut as sc
from nx_spectralcut import plot
from nx_spectralcut.builders import neighbours
from nx_spectralcut.communities import spectral, study
from nx_spectralcut.communities.study import EFFORTS

SEEDS = range(16)
KARATE = nx.karate_club_graph()
# It has many answers that are about as good, so that chance and effort both show.
RANDOM = nx.random_regular_graph(4, 300, seed=0)
CALLS = {
    "spectral_communities": lambda G, **options: sc.spectral_communities(G, 5, **options),
    "community_hierarchy": lambda G, **options: list(sc.community_hierarchy(G, **options).levels),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def mean_modularity(G, **options):
    answers = (sc.spectral_communities(G, seed=seed, **options) for seed in SEEDS)
    return np.mean([nx.community.modularity(G, parts) for parts in answers])


@each_call
def test_weight_names_the_attribute(call):
    plain, renamed = nx.empty_graph(KARATE), nx.empty_graph(KARATE)
    plain.add_edges_from(KARATE.edges)
    renamed.add_weighted_edges_from(KARATE.edges(data="weight"), weight="contexts")
    assert call(renamed, weight="contexts") == call(KARATE)
    assert call(KARATE, weight=None) == call(plain)


@each_call
def test_seed_settles_the_answer(call):
    assert call(RANDOM, seed=1) == call(RANDOM, seed=1) != call(RANDOM, seed=2)


@each_call
def test_progress_shows_a_bar(call, capsys):
    pytest.importorskip("tqdm")
    call(KARATE)
    assert not capsys.readouterr().err
    call(KARATE, progress=True)
    assert "steps" in capsys.readouterr().err


def test_more_effort_raises_the_modularity():
    efforts = "fast", "default", "thorough"
    fast, default, thorough = (mean_modularity(RANDOM, resolution=1, effort=e) for e in efforts)
    assert fast < default < thorough


def test_leidens_cycles_raise_the_modularity(monkeypatch):
    refined = mean_modularity(RANDOM, resolution=1, effort="thorough")
    monkeypatch.setitem(EFFORTS, "thorough", EFFORTS["thorough"]._replace(cycles=0))
    assert refined > mean_modularity(RANDOM, resolution=1, effort="thorough")


def test_a_thorough_hierarchy_has_more_levels():
    A, _ = planted([100] * 4, 5, 4)
    usual, thorough = (sc.community_hierarchy(A, effort=e) for e in ("default", "thorough"))
    assert len(thorough.levels) > len(usual.levels)


def with_and_without_sides():
    G = nx.davis_southern_women_graph()
    plain = nx.empty_graph(G)
    plain.add_edges_from(G.edges)
    return G, plain


def test_sides_count_in_communities():
    G, plain = with_and_without_sides()
    women = G.graph["top"]

    def barbers_modularity(parts):
        share = 1 / len(G.edges)
        return sum(
            share * len(G.subgraph(part).edges)
            - share**2 * nx.volume(G, part & set(women)) * nx.volume(G, part - set(women))
            for part in parts
        )

    sided, unsided = (
        barbers_modularity(sc.spectral_communities(H, resolution=1, effort="thorough"))
        for H in (G, plain)
    )
    assert sided > max(unsided, 0.34)  # The best known is 0.3455.


def test_sides_count_in_a_hierarchy():
    sided, unsided = (list(sc.community_hierarchy(G).levels) for G in with_and_without_sides())
    assert sided != unsided


def test_sides_count_in_an_assessment():
    """Complete between its sides, a graph has no other wiring, and Barber's modularity is 0."""
    G = nx.complete_bipartite_graph(6, 10)
    found = sc.assess_communities(G, [{0, 1, 2, 3, 4, 6}, {5, *range(7, 16)}], samples=2)
    assert found.modularity == pytest.approx(0, abs=1e-9)


def test_regularization_chooses_the_eigenvectors_that_propose(monkeypatch):
    """Belief propagation then hides the start, so the answer alone would seldom tell."""
    A, truth = planted([50] * 3, 12, 1)
    added = []

    def recording(*arguments, regularization, **options):
        added.append(regularization)
        return lowest_eigenpairs(*arguments, regularization=regularization, **options)

    lowest_eigenpairs = spectral.lowest_eigenpairs
    monkeypatch.setattr(spectral, "lowest_eigenpairs", recording)
    for k, share in (3, 0.25), (None, 2.0):
        labels = sc.spectral_communities(A, k, regularization=share)
        assert added.pop() == pytest.approx(share * A.sum() / len(truth), rel=0.01)
        assert sc.compare_partitions(labels, truth).adjusted_rand > 0.9


def test_regularization_changes_an_answer_that_is_open():
    G = nx.grid_2d_graph(15, 15)
    assert any(
        sc.spectral_communities(G, k, regularization=0.1) != sc.spectral_communities(G, k)
        for k in range(3, 9)
    )


def test_resolution_on_dask_sets_the_scale():
    dask = pytest.importorskip("dask.dataframe")
    table = dask.from_pandas(nx.to_pandas_edgelist(nx.ring_of_cliques(24, 5)), 2)
    coarse, fine = (
        sc.spectral_communities(table, resolution=resolution).compute()["community"].nunique()
        for resolution in (0.1, 3)
    )
    assert coarse <= 12 < fine == 24


def test_beliefs_that_drift_are_not_taken(monkeypatch):
    """No block model describes a graph that grew by preferential attachment."""
    G = nx.barabasi_albert_graph(600, 2, seed=0)
    guarded = mean_modularity(G, k=3)
    monkeypatch.setattr(study, "_MOST_LOSS", 1e6)
    assert guarded > mean_modularity(G, k=3)


def test_memberships_are_not_sure_of_a_cut_through_noise():
    A, _ = planted([500] * 2, 0, 6)
    halves = sc.multiway_ncut(A, 2, max_size=550)
    chances = sc.community_memberships(A, halves).probabilities.toarray()
    assert chances.max(axis=1).mean() < 0.68  # Taken at its word, the cut gives 0.8.


def test_threshold_of_a_cover():
    G = nx.compose(nx.complete_graph("abcdx"), nx.complete_graph("efghx"))
    found = sc.community_memberships(G, [set("abcdx"), set("efgh")])
    assert sum("x" in part for part in found.cover(0.1)) == 2
    assert sum("x" in part for part in found.cover(0.9)) < 2


def test_source_and_target_choose_the_columns():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame(
        {"source": ["a", "b"], "target": ["b", "c"], "payer": ["p", "q"], "payee": ["q", "r"]}
    )
    G = sc.SpectralGraph.from_edges(table, source="payer", target="payee").to_networkx()
    assert sorted(map(sorted, G.edges)) == [["p", "q"], ["q", "r"]]


def test_the_estimator_may_settle_for_approximate_neighbours(monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.setattr(neighbours, "_LEAST_APPROXIMATED", 0)
    points = np.random.default_rng(0).normal(size=(2000, 30))
    exact, rough = (
        sc.SpectralCut(2, approximate=choice).fit(points).affinity_matrix_ > 0
        for choice in (False, True)
    )
    assert 0.5 < exact.multiply(rough).sum() / exact.sum() < 1


def test_spectrum_and_segments_draw_on_the_given_axes():
    figure = pytest.importorskip("matplotlib.figure")
    left, right = figure.Figure().subplots(1, 2)
    assert plot.spectrum(sc.spectral_embedding(KARATE, 3), left) is left
    assert plot.segments(np.eye(4), np.arange(16).reshape(4, 4) // 8, right) is right
    assert left.has_data()
    assert right.has_data()
