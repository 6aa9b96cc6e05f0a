"""The routes of large graphs, which small ones take here because the thresholds are shrunk."""

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import CUTTERS, EXTREME_WEIGHTS, allow_fringe, assert_partition, each, graphs

import nx_spectralcut as sc
from nx_spectralcut.coarsening import basins, levels
from nx_spectralcut.graph import record, rounds
from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import measure
from nx_spectralcut.partition import multilevel
from nx_spectralcut.partition.refinement import balancing, goal, merging, moves, search
from nx_spectralcut.partition.reweighting import iteration
from nx_spectralcut.partition.reweighting.schemes import SCHEMES
from nx_spectralcut.spectrum import panels

pytestmark = allow_fringe

LARGE = [
    (record, "_SMALLEST_BLOCK", 64),
    (record, "_LARGEST_BLOCK", 512),
    (rounds, "_LARGE_ENTRIES", 300),
    (rounds, "_SMALLEST_BLOCK", 32),
    (rounds, "_LARGEST_BLOCK", 128),
    (levels, "_CHEAP_ENTRIES", 100),
    (levels, "_UNHURRIED_ENTRIES", 300),
    (levels, "_PARALLEL_ENTRIES", 100),
    (multilevel, "_LEISURELY_ENTRIES", 300),
    (multilevel, "_FAST_ENTRIES", 300),
    (search, "_SHARED_ENTRIES", 300),
    (iteration, "_CONTRACT_ENTRIES", 300),
    (panels, "_SMALLEST_TASK", 2**14),
]


@pytest.fixture(params=["large", "huge"])
def small_thresholds(request, monkeypatch):
    for module, name, value in LARGE:
        monkeypatch.setattr(module, name, value)
    if request.param == "huge":
        monkeypatch.setattr(levels, "HUGE_ENTRIES", 1000)


@given(st.lists(st.integers(0, 3) | st.integers(0, 10**7), min_size=1))
def test_blocks_hold_each_row_once_and_none_is_empty(lengths):
    blocks = record.row_blocks(np.cumsum([0, *lengths]).astype(record.INDEX))
    assert all(first < stop for first, stop in blocks)
    assert [row for block in blocks for row in range(*block)] == list(range(len(lengths)))


@each({name: CUTTERS[name] for name in ("rounding", "fast", "default", "qr")})
@pytest.mark.parametrize("hub", [0, 200, 400])
def test_a_row_larger_than_a_block(method, hub, small_thresholds):
    G = nx.empty_graph(401)
    G.add_edges_from((hub, leaf) for leaf in range(401) if leaf != hub)
    parts = method(G, 2)
    assert_partition(G, parts, 2)
    assert sc.mncut_lower_bound(G, 2) == pytest.approx(1)
    assert sc.mncut(G, parts) < 1.01


SHAPES = {
    "mesh": lambda: nx.grid_2d_graph(24, 36),
    "cliques": lambda: oracles.chained_cliques(12, 20),
    "blocks": lambda: nx.planted_partition_graph(4, 150, 0.1, 0.005, seed=0),
    "tree": lambda: nx.balanced_tree(2, 9),
}
CALLS = {
    "fast": CUTTERS["fast"],
    "default": CUTTERS["default"],
    "rounding": CUTTERS["rounding"],
    "limits": lambda G, k: sc.multiway_ncut(G, k, max_size=len(G) * 11 // (10 * k)),
    "fixed": lambda G, k: sc.multiway_ncut(G, k, fixed={G.nodes[0]: "a", G.nodes[-1]: "b"}),
}


@pytest.fixture(scope="module", params=SHAPES)
def case(request):
    """A graph, with each call's cut and the bound by the routes of small graphs."""
    G = sc.SpectralGraph(SHAPES[request.param]())
    cuts = {name: sc.mncut(G, call(G, 4)) for name, call in CALLS.items()}
    return SHAPES[request.param](), cuts, sc.mncut_lower_bound(G, 4)


def test_every_route_gives_about_the_same_answer(case, small_thresholds):
    G, cuts, bound = sc.SpectralGraph(case[0]), *case[1:]
    assert sc.mncut_lower_bound(G, 4) == pytest.approx(bound, rel=2e-6)
    for name, call in CALLS.items():
        with sc.limit_threads(3):
            parts = call(G, 4)
        assert_partition(case[0], parts, 4)
        assert sc.mncut(G, parts) < 1.25 * cuts[name], name
        with sc.limit_threads(1):
            assert call(G, 4) == parts


def test_blocks_that_search_side_by_side_keep_the_totals_true(small_thresholds):
    graph = sc.SpectralGraph(SHAPES["mesh"]()).similarity
    labels = np.random.default_rng(0).integers(40, size=graph.node_count, dtype=record.INDEX)
    before, parts = measure(graph, labels.copy(), 40), measure(graph, labels, 40)
    search.search(graph, parts, goal.Goal(), search.Reach(1, 20, 1.0, 2.0, 5.0))
    assert parts.sizes.all()
    assert parts.mncut() < before.mncut() / 2
    for running, true in zip(parts, measure(graph, labels, 40), strict=True):
        assert running == pytest.approx(true)


def test_contracted_iterates_keep_their_entries_in_step(small_thresholds):
    def observe(state, _):
        assert np.array_equal(state.original.neighbours, state.reweighted.neighbours)
        counts.append(state.original.entry_count)

    graph, counts = sc.SpectralGraph(SHAPES["blocks"]()).similarity, []
    iteration.spectral_rounding_cut(graph, 2, SCHEMES["offset"], np.random.default_rng(0), observe)
    assert counts[1] < min(counts[0], levels.HUGE_ENTRIES + 1)


def test_a_huge_graph_gets_fewer_runs(monkeypatch):
    def counted(graph, run, settings, rng):
        counts.append(len(settings))
        return levels.map_runs(graph, run, settings, rng)

    counts = []
    monkeypatch.setattr(multilevel, "map_runs", counted)
    for most in 10**6, 1000:
        monkeypatch.setattr(levels, "HUGE_ENTRIES", most)
        sc.multiway_ncut(SHAPES["mesh"](), 4)
    assert counts == [4, 2, 2, 1]


@given(graphs(most=40) | graphs(weights=EXTREME_WEIGHTS), st.integers(0, 99))
def test_basins_are_connected_and_keep_zones_and_pins_apart(G, seed):
    rng, graph = np.random.default_rng(seed), sc.SpectralGraph(G).similarity
    zones, pins = rng.integers(2, size=(2, len(G)), dtype=record.INDEX)
    labels, count = basins.find_basins(graph._replace(pins=pins), rng, zones)
    assert connected_components(graph, labels)[0] == count == len(set(labels))
    assert len(set(zip(labels, zones, strict=True))) == count
    assert np.bincount(labels, pins).max() <= 1


def hub_of_cliques(count):
    G = nx.caveman_graph(count // 5, 5)
    G.add_edges_from(("hub", node) for node in range(5, count, 5))
    return nx.contracted_nodes(G, 0, "hub")


@pytest.mark.parametrize(
    ("build", "call"),
    [
        (nx.star_graph, lambda G, n: sc.multiway_ncut(G, 8, effort="fast", max_size=n // 8 + 1)),
        (nx.star_graph, lambda G, n: sc.multiway_ncut(G, n // 10, effort="fast")),
        (nx.path_graph, lambda G, n: sc.multiway_ncut(G, n // 10, effort="fast", min_size=10)),
        (hub_of_cliques, lambda G, n: sc.spectral_rounding(G, 4, refine=False)),
    ],
    ids=["star with max_size", "star in many parts", "path with min_size", "hub of cliques"],
)
def test_work_grows_in_proportion(build, call, monkeypatch):
    """The kernels run as Python here, so that the entries that they tally can be counted."""

    def counted(graph, node, *rest):
        reads[-1] += int(graph.starts[node + 1] - graph.starts[node])
        return tally(graph, node, *rest)

    call(build(120), 120)  # The other kernels must be compiled first.
    reads, tally = [], merging.tally_neighbours.py_func
    for module in balancing, merging, moves, goal:
        for name, value in list(vars(module).items()):
            if hasattr(value, "py_func"):
                monkeypatch.setattr(module, name, value.py_func)
        monkeypatch.setattr(module, "tally_neighbours", counted, raising=False)
    for count in 120, 480:
        reads.append(0)
        call(build(count), count)
    assert reads[1] < 7 * reads[0]
