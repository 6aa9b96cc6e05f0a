"""Each argument of the functions for cuts and spectra changes the answer as it should."""

from functools import partial

import networkx as nx
import numpy as np
import oracles
import pytest
from oracles import SCHEMES, each
from scipy.linalg import eigh

import nx_spectralcut as sc

KARATE = nx.karate_club_graph()
MESH = sc.SpectralGraph(nx.random_geometric_graph(500, 0.08, seed=1), weight=None)
CLOUD = np.random.default_rng(0).normal(size=(150, 4))


def differ(answers):
    texts = [repr(answer) for answer in answers]
    return len(set(texts)) == len(texts)


def test_more_effort_gives_lower_cuts():
    G, efforts = (
        sc.SpectralGraph(nx.random_regular_graph(4, 600, 0)),
        ("fast", "default", "thorough"),
    )
    fast, default, thorough = (sc.mncut(G, sc.multiway_ncut(G, 6, effort=e)) for e in efforts)
    assert fast > default > thorough


@each({"rounding": sc.spectral_rounding, "qr": partial(sc.multiway_ncut, method="qr")})
def test_refine_lowers_the_cut(method):
    assert sc.mncut(MESH, method(MESH, 12)) < sc.mncut(MESH, method(MESH, 12, refine=False))


def test_methods_and_schemes_are_different():
    roundings = "meila-shi", "ng-jordan-weiss", "yu-shi", "qr"
    assert differ(sc.multiway_ncut(MESH, 24, method=m, refine=False) for m in roundings)
    assert differ(sc.select_k(MESH, 24, k_min=24, method=m).partition for m in roundings)
    assert differ(sc.spectral_rounding(MESH, 12, scheme=s, refine=False) for s in SCHEMES)


def test_regularization_is_added_to_the_degrees():
    S = oracles.similarity(KARATE)
    degrees = np.diag(S.sum(axis=1) + 0.5 * S.sum(axis=1).mean())
    expected = eigh(degrees - S, degrees, eigvals_only=True)[:3]
    found = sc.spectral_embedding(KARATE, 3, regularization=0.5).eigenvalues
    assert found == pytest.approx(expected)


CALLS = {
    "multiway_ncut": lambda G, **options: sc.multiway_ncut(G, 9, **options),
    "spectral_rounding": lambda G, **options: sc.spectral_rounding(G, 9, **options),
    "refine_partition": lambda G, **options: sc.refine_partition(
        G, np.arange(len(G)) % 9, **options
    ),
    "select_k": lambda G, **options: sc.select_k(G, 9, **options).lower_bounds.tolist(),
    "embedding": lambda G, **options: sc.spectral_embedding(G, 9, **options).eigenvalues.tolist(),
    "bound": lambda G, **options: sc.mncut_lower_bound(G, 9, **options),
    "gap": lambda G, **options: sc.gap(G, np.arange(len(G)) % 9, **options),
    "certify": lambda G, **options: sc.certify_partition(G, np.arange(len(G)) % 9, **options),
}


@each(CALLS)
def test_weight(method):
    plain = nx.empty_graph(KARATE)
    plain.add_edges_from(KARATE.edges)
    assert method(KARATE) != method(KARATE, weight=None) == method(plain)


@each(CALLS)
def test_seed(method):
    G = nx.random_regular_graph(3, 400, seed=0)
    assert method(G, seed=1) == method(G, seed=1) != method(G, seed=2)


@each(CALLS)
def test_progress(method, capsys):
    pytest.importorskip("tqdm")
    method(KARATE)
    assert not capsys.readouterr().err
    method(KARATE, progress=True)
    assert "steps" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        {"affinity": "rbf"},
        {"metric": "cosine"},
        {"n_neighbors": 5},
        {"gamma": 2.0},
        {"random_state": 1},
        {"n_clusters": 5},
    ],
    ids=str,
)
def test_the_estimators_parameters(options):
    usual = {"n_clusters": 20}
    assert differ(sc.SpectralCut(**usual | given).fit(CLOUD).mncut_ for given in ({}, options))


def test_max_clusters():
    points = CLOUD + 20 * np.arange(6).repeat(25)[:, None]
    counts = [sc.SpectralCut("auto", max_clusters=most).fit(points).n_clusters_ for most in (4, 9)]
    assert counts[0] <= 4 < counts[1]
