"""The tables of `describe_partition`, beside NetworkX and plain loops."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import chained_cliques, graphs_with_labels, similarity
from scipy import stats

import nx_spectralcut as sc
from nx_spectralcut.api.description import describe_partition


def ratio(amount, whole):
    return amount / whole if whole else 0.0


@given(graphs_with_labels(weights=st.integers(-2, 4)))
def test_every_column_of_any_graph(case):
    G, labels = case
    signed = similarity(G)
    S = np.maximum(signed, 0)
    A = S - np.diag(S.diagonal())
    description = describe_partition(G, labels)
    assert description.communities.index.tolist() == sorted(set(labels))
    for label, row in description.communities.iterrows():
        inside = labels == label
        block = A[inside][:, inside]
        part, volume = nx.from_numpy_array(block), S[inside].sum()
        cut = S[inside][:, ~inside].sum()
        assert row["size"] == inside.sum()
        assert row.volume == volume
        assert row.density == pytest.approx(nx.density(part))
        assert row.conductance == pytest.approx(ratio(cut, min(volume, S.sum() - volume)))
        assert row.pieces == nx.number_connected_components(part)
        leaders = list(row.leading_members)
        assert inside[leaders].all()
        assert A[leaders][:, inside].sum(axis=1).tolist() == sorted(block.sum(axis=1))[::-1][:3]
        if (signed < 0).any():
            weights = (signed - np.diag(signed.diagonal()))[inside][:, inside]
            expected = ratio(-weights[weights < 0].sum(), abs(weights).sum())
            assert row.conflict == pytest.approx(expected)
    assert description.nodes.community.tolist() == labels.tolist()
    for node, row in description.nodes.iterrows():
        chances = [ratio(A[node, labels == label].sum(), A[node].sum()) for label in set(labels)]
        assert row.participation == pytest.approx(sum(chances) - sum(np.square(chances)))
    beliefs = sc.community_memberships(G, labels).probabilities.toarray()
    own = beliefs[np.arange(len(G)), np.unique(labels, return_inverse=True)[1]]
    expected = np.where(beliefs.any(axis=1), own, np.nan)
    np.testing.assert_array_equal(description.nodes.confidence, expected)


def test_a_misplaced_node_has_the_least_confidence():
    labels = np.repeat([0, 1, 2], 8)
    labels[3] = 2
    confidence = describe_partition(chained_cliques(3, 8), labels).nodes.confidence
    assert confidence[3] < 0.1
    assert confidence.drop(3).min() > 0.7


@pytest.mark.parametrize(
    ("parts", "names"),
    [
        ([{"c"}, set(), {"a", "b"}], [2, 2, 0]),
        ({"c": "x", "b": ("y", 1), "a": ("y", 1)}, [("y", 1), ("y", 1), "x"]),
        (np.array([7, 7, -1]), [7, 7, -1]),
        (pd.Series([5, 9, 9], list("cab")), [9, 9, 5]),
        (pd.Series(pd.Categorical(list("ttu"), list("vut")), list("abc")), ["t", "t", "u"]),
    ],
)
def test_communities_keep_their_labels(parts, names):
    description = describe_partition(nx.path_graph("abc"), parts)
    assert description.nodes.community.to_dict() == dict(zip("abc", names, strict=True))
    assert description.communities["size"].to_dict() == {names[0]: 2, names[2]: 1}


def test_nodes_come_back_as_they_are():
    for nodes in [(0, 1), (2, 3), (4, 5)], [1, 2.5, 3], [1, "a", (2,)], [2**70, 1, 2]:
        description = describe_partition(nx.path_graph(nodes), [0, 0, 0])
        assert list(map(repr, description.nodes.index)) == list(map(repr, nodes))
        assert description.communities.leading_members[0][0] == nodes[1]


def test_density_of_a_bipartite_graph_counts_pairs_that_can_be_joined():
    S = sc.SpectralGraph.from_biadjacency(np.array([[1, 1, 1, 0], [1, 0, 1, 0]]))
    assert describe_partition(S, [0, 0, 0, 0, 0, 1]).communities.density.tolist() == [5 / 6, 0]


@pytest.mark.parametrize("weight", [1e-300, 1e300])
def test_only_the_volume_has_a_unit(weight):
    labels = np.repeat([0, 1], 4)
    plain, scaled = (describe_partition(chained_cliques(2, 4, w), labels) for w in (1, weight))
    scaled.communities["volume"] /= weight
    pd.testing.assert_frame_equal(scaled.communities, plain.communities)
    pd.testing.assert_frame_equal(scaled.nodes, plain.nodes)


def test_an_empty_graph_has_empty_tables():
    description = describe_partition(nx.Graph(), [])
    assert (description.communities.shape, description.nodes.shape) == ((0, 6), (0, 3))


def test_names_stay_text_in_a_notebook():
    html = describe_partition(nx.path_graph(["<b>", "&"]), [0, 0])._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


def people():
    rng, labels = np.random.default_rng(0), np.repeat(["p", "q", "r"], [60, 40, 20])
    town = np.where(rng.random(120) < 0.7, np.repeat(list("ABC"), [60, 40, 20]), "D")
    height = np.round(rng.normal(size=120) + 2 * (labels == "q"), 1)
    table = pd.DataFrame({"town": town, "height": height, "sex": rng.choice(["f", "m"], 120)})
    return nx.path_graph(120), labels, table.mask(rng.random(table.shape) < 0.1)


def test_categories_agree_with_fishers_test():
    G, labels, table = people()
    found = describe_partition(G, labels, attributes=table).composition
    assert found["count"].sum() == table[["town", "sex"]].count().sum()
    for row in found.to_dict("records"):
        known = table[row["attribute"]].dropna()
        inside, has = labels[known.index] == row["community"], known == row["value"]
        test = stats.fisher_exact(pd.crosstab(inside, has), alternative="greater")
        assert row["p_value"] == pytest.approx(min(test.pvalue * 3 * (4 + 2), 1), rel=1e-6)
        assert row["share"] == pytest.approx(has[inside].mean())
        assert row["lift"] == pytest.approx(has[inside].mean() / has.mean())


def test_numbers_agree_with_mann_and_whitneys_test():
    G, labels, table = people()
    found, known = describe_partition(G, labels, attributes=table).means, table.height.dropna()
    assert found.community.tolist() == ["p", "q", "r"]
    for row in found.itertuples():
        inside = labels[known.index] == row.community
        test = stats.mannwhitneyu(known[inside], known[~inside], method="asymptotic")
        assert row.p_value == pytest.approx(min(3 * test.pvalue, 1), rel=1e-6)
        assert row.superiority == pytest.approx(test.statistic / inside.sum() / (~inside).sum())
        assert row.mean == pytest.approx(known[inside].mean())


def test_attributes_in_every_form():
    G, labels, table = people()
    expected = describe_partition(G, labels, attributes=table[["town"]]).composition
    towns = table.town.dropna().to_dict()
    nx.set_node_attributes(G, towns, "town")
    arrow = pa.table({"node": list(towns), "town": list(towns.values())})
    for form in arrow, "town", ["town"], {"town": towns | {"stranger": "A"}}, table.town[::-1]:
        found = describe_partition(G, labels, attributes=form).composition
        pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["a"] * 20 + ["b"] * 20 + ["c"] * 20, ["a", "b", "c"]),
        (list("aaaaaaaabbbbbbbbuvwx") + ["c"] * 40, ["a / b", "c (node 21)", "c (node 41)"]),
        (np.repeat([2001, 2003, 2002], 20), ["x 2001", "x 2003", "x 2002"]),
        (np.arange(60) / 7, ["low x", "node 21", "high x"]),
        (["a", "b"] * 30, ["node 1", "node 21", "node 41"]),
        ([None] * 60, ["node 1", "node 21", "node 41"]),
    ],
)
def test_names_say_what_sets_a_community_apart(values, names):
    attributes = pd.Series(values, name="x")
    found = describe_partition(nx.path_graph(60), np.arange(60) // 20, attributes=attributes)
    assert list(found.names.values()) == found.communities["name"].tolist() == names


def test_whole_numbers_are_both_codes_and_amounts_unless_they_are_categories():
    for dtype, means in ("Int64", 2), (float, 2), ("category", 0):
        values = pd.Series([1, 1, None, 2], dtype=dtype)
        found = describe_partition(nx.path_graph(4), [0, 0, 1, 1], attributes=values)
        assert (found.composition.value.tolist(), len(found.means)) == ([1, 2], means)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ("age", "no node has the attribute 'age'"),
        (pd.DataFrame({"x": [1, 2]}), "none of the graph's nodes, such as 'a'"),
        (pd.Series([1, 2], ["b", "b"]), "several rows for node 'b'"),
        ({"x": [1, 2]}, "must map nodes to values"),
        ({"x": {"a": [1]}}, "one value"),
        (np.zeros(2), "not ndarray"),
    ],
)
def test_bad_attributes_are_named(attributes, message):
    with pytest.raises(nx.NetworkXError, match=message):
        describe_partition(nx.path_graph("ab"), [0, 0], attributes=attributes)


def test_the_weight_is_chosen():
    G = nx.karate_club_graph()
    assert describe_partition(G, [set(G)], weight=None).communities.volume[0] == 2 * 78


def test_a_table_of_attributes_may_use_igraphs_names():
    G = pytest.importorskip("igraph").Graph([(0, 1)], vertex_attrs={"name": ["a", "b"]})
    found = describe_partition(G, [0, 1], attributes=pd.Series({"b": "y", "a": "x"}))
    assert found.composition.value.tolist() == ["x", "y"]
