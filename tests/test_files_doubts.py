"""A list with two readings asks, and its advice gives the right graph. Others do not ask."""

import re
from ast import literal_eval

import networkx as nx
import numpy as np
import pytest

from nx_spectralcut import read_graph

GRAPHS = {
    "two triangles": nx.barbell_graph(3, 0),
    "karate": nx.karate_club_graph(),
    "beyond the first rows": nx.gnm_random_graph(150, 900, seed=1),
}
# A first line, a row made of an edge's ends and number, and the arguments that settle it.
FORMS = {
    "time first": ("", lambda u, v, n: f"{2000 + 20 * n} {u} {v}", "columns=(2, 3), weight=None"),
    "time first, under a comment": (
        "# time u v\n",
        lambda u, v, n: f"{200 + 20 * n}\t{u}\t{v}",
        "columns=(2, 3), weight=None",
    ),
    "time first, and classes": (
        "",
        lambda u, v, n: f"{2000 + 20 * n} {u} {v} c{u % 2} c{v % 2}",
        "columns=(2, 3), weight=None",
    ),
    "kind between": ("", lambda u, v, n: f"{u} pp {v}", "columns=(1, 3), weight=None"),
    "time third": ("", lambda u, v, n: f"{u} {v} {97 * n}", "weight=None"),
    "unsorted times": ("", lambda u, v, n: f"{u} {v} {10**9 + n * 37 % 11}", "weight=None"),
    "counts": ("{nodes} {edges}\n", lambda u, v, n: f"{u} {v}", "header=True"),
    "counts of a matrix": (
        "{nodes} {nodes} {edges}\n",
        lambda u, v, n: f"{u} {v} 1",
        "header=True",
    ),
    "two kinds, or one": ("sender,reader\n", lambda u, v, n: f"{u},{v}", "bipartite=False"),
    "row numbers of R": ('"","V1","V2"\n', lambda u, v, n: f'"{n + 1}",{u},{v}', ""),
    "row numbers of pandas": (",0,1\n", lambda u, v, n: f"{n},{u},{v}", ""),
    "ids of edges": ("from,to,edge_id\n", lambda u, v, n: f"{u},{v},{n}", ""),
    "one kind": ("user_a,user_b\n", lambda u, v, n: f"{u},{v}", ""),
    "one stem": ("caller,callee\n", lambda u, v, n: f"{u},{v}", ""),
}


@pytest.fixture
def read(tmp_path):
    def graph(text, **options):
        (tmp_path / "edges").write_text(text)
        return read_graph(tmp_path / "edges", **options).to_networkx()

    return graph


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("form", FORMS)
def test_the_advice_gives_the_right_graph(read, graph, form):
    G, (top, row, advice) = GRAPHS[graph], FORMS[form]
    text = top.format(nodes=len(G) + 1, edges=G.size())
    text += "\n".join(row(u, v, n) for n, (u, v) in enumerate(G.edges))
    options = dict(re.findall(r"(\w+)=(\(.*?\)|\w+)", advice))
    if options:
        with pytest.raises(nx.NetworkXError, match="The rows start") as caught:
            read(text)
        assert all(f"{name}={value}" in str(caught.value) for name, value in options.items())
    found = read(text, **{name: literal_eval(value) for name, value in options.items()})
    expected = [(str(u), str(v), 1) for u, v in G.edges]
    assert nx.utils.edges_equal(found.edges(data="weight"), expected)


def test_ignoring_the_weights_does_not_make_times_nodes(read):
    text = "".join(f"{100 * n} {u} {v}\n" for n, (u, v) in enumerate(GRAPHS["karate"].edges))
    with pytest.raises(nx.NetworkXError, match=r"columns=\(2, 3\)"):
        read(text, weight=None)


def test_the_default_header_of_pandas(read):
    with pytest.raises(nx.NetworkXError, match="header=True"):
        read("0,1\na,b\nb,c\n")
    assert list(read("0,1,2\na,b,5\nb,c,1\n", header=True).edges(data="weight")) == [
        ("a", "b", 5),
        ("b", "c", 1),
    ]


@pytest.mark.parametrize("header", ["user_id,item_id,rating\n", ""])
def test_users_and_items_with_the_same_numbers(read, header):
    rows = [(user, item) for user in range(1, 9) for item in range(1, 21) if (user + item) % 3]
    text = header + "".join(f"{user},{item},{user * item % 5 + 1}\n" for user, item in rows)
    with pytest.raises(nx.NetworkXError, match="bipartite=True"):
        read(text)
    G = read(text, weight=3, bipartite=True)
    assert (len(G), G.size(), G.edges["L7", "R7"]["weight"]) == (28, len(rows), 5)


def test_only_measures_are_offered_as_weights(read):
    text = "#node1\tnode2\tnode1_id\thomology\tscore\na\tb\t7\t0\t0.4\nb\tc\t8\t0\t0.5\n"
    with pytest.raises(nx.NetworkXError) as caught:
        read(text)
    assert re.findall(r"weight=([\w']+)", str(caught.value)) == ["'score'", "None"]


def test_a_wide_table_of_counts_is_offered_as_a_matrix(read):
    text = "site,ant,bee,fly,moth\nbog,1,5,4,0\nfen,0,2,0,1\nwood,3,7,1,1\n"
    with pytest.raises(nx.NetworkXError, match="format='matrix'"):
        read(text)
    assert len(read(text, format="matrix")) == 7


@pytest.mark.parametrize("seed", range(30))
def test_ordinary_weighted_lists_raise_no_doubt(read, seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(25, 200))
    G = [
        nx.gnm_random_graph(size, 3 * size, seed=seed),
        nx.barabasi_albert_graph(size, 1 + seed % 4, seed=seed),
        nx.bipartite.gnmk_random_graph(size, size // 2, 3 * size, seed=seed),
    ][seed % 3]
    # Two sides, one of which shares its numbers with the weights, do have two readings.
    weights = rng.integers(1, 100 if seed % 2 and seed % 3 < 2 else 6, G.size())
    text = "".join(f"{u} {v} {weight}\n" for (u, v), weight in zip(G.edges, weights, strict=True))
    assert read(text).size("weight") == weights.sum()
