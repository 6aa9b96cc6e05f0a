"""The routes of large graphs, which small ones take here because the thresholds are shrunk."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import CUTTERS, allow_fringe, assert_partition, each

import nx_spectralcut as sc
from nx_spectralcut.graph import record

pytestmark = allow_fringe


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(record, "_SMALLEST_BLOCK", 16)
    monkeypatch.setattr(record, "_LARGEST_BLOCK", 256)


@given(st.lists(st.integers(0, 3) | st.integers(0, 10**7), min_size=1))
def test_blocks_hold_each_row_once_and_none_is_empty(lengths):
    blocks = record.row_blocks(np.cumsum([0, *lengths]).astype(record.INDEX))
    assert all(first < stop for first, stop in blocks)
    assert [row for block in blocks for row in range(*block)] == list(range(len(lengths)))


@each(CUTTERS)
@pytest.mark.parametrize("hub", [0, 200, 400])
def test_a_row_larger_than_a_block(method, hub, small_blocks):
    G = nx.empty_graph(401)
    G.add_edges_from((hub, leaf) for leaf in range(401) if leaf != hub)
    parts = method(G, 2)
    assert_partition(G, parts, 2)
    assert sc.mncut_lower_bound(G, 2) == pytest.approx(1)
    assert sc.mncut(G, parts) < 1.01
