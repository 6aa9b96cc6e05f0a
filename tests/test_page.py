"""The report, read back by an HTML parser."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import networkx as nx
import pytest

import nx_spectralcut as sc
from nx_spectralcut.plot import page

pytest.importorskip("jinja2")


class Page(HTMLParser):
    def __init__(self, *arguments, **options):
        super().__init__()
        self.tags, self.images, self.text = set(), [], ""
        self.feed(page.report(*arguments, **options))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.images += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def _small_pictures(monkeypatch):
    monkeypatch.setattr(page, "_DPI", 20)


def test_the_page_stands_alone_and_users_text_stays_text():
    G = nx.relabel_nodes(nx.barbell_graph(8, 0), "<script>北京{}".format)
    nx.set_node_attributes(G, {node: "<i>" + "ab"[i // 8] for i, node in enumerate(G)}, "<u>")
    nx.set_node_attributes(G, {node: i / 3 for i, node in enumerate(G)}, "height")
    read = Page(G, attributes=["<u>", "height"], title="<b>{{ 1 }}", command="run <a>", seed=7)
    assert not read.tags & {"script", "i", "u", "b", "a", "link"}
    assert [address[:14] for address in read.images] == ["data:image/svg"] * 2
    picture = ElementTree.fromstring(base64.b64decode(read.images[0].split(",")[1]))
    assert "<script>北京7" in picture.itertext()
    expected = [
        "<b>{{ 1 }}",
        "run <a>",
        "0: <i>a",
        "<script>北京7",
        "<u>",
        "higher in 100%",
        "seed 7",
    ]
    for words in [*expected, sc.__version__, *sc.assess_communities(G, seed=7).statements()]:
        assert words in read.text


def test_given_parts_labels_positions_and_weights_are_used(capsys):
    G, options = nx.karate_club_graph(), {"labels": {0: "the instructor"}, "weight": None}
    parts = [set(range(0, 34, 2)), set(range(1, 34, 2))]
    read = Page(G, iter(parts), progress=True, **options)
    assert "assess_communities" in capsys.readouterr().err
    assert "in\n2 communities" in read.text
    assert "the instructor" in read.text
    assert "nodes that waver" in read.text
    assert sc.assess_communities(G, parts, weight=None).statements()[0] in read.text
    assert Page(G, parts, pos=nx.circular_layout(G), **options).images[0] != read.images[0]


def test_a_graph_without_edges_has_a_page():
    text = Page(nx.empty_graph(40)).text
    assert "not divided" in text
    assert "10 more" in text
