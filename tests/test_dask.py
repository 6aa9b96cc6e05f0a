"""Dask tables, beside the same edges on one machine. Tiny limits force them into many shards."""

import csv
import io
import json
import os
import signal
import time

import networkx as nx
import numpy as np
import oracles
import psutil
import pytest
from oracles import allow_fringe, allow_strays, assert_connected, planted
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import nx_spectralcut as sc
from nx_spectralcut.cli import main

pd = pytest.importorskip("pandas")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

from nx_spectralcut.sharded import coarsening, engine, shards  # noqa: E402

PARTITIONERS = sc.multiway_ncut, sc.spectral_rounding, sc.spectral_communities
each_partitioner = pytest.mark.parametrize("function", PARTITIONERS, ids=lambda f: f.__name__)
BLOCKS, TRUTH = planted([300] * 4, 12, 2)


@pytest.fixture(autouse=True)
def _many_shards(monkeypatch):
    monkeypatch.setattr(shards, "GATHERED_ENTRIES", 2**12)
    monkeypatch.setattr(shards, "SHARD_ENTRIES", (2**11, 2**11))


def frame_of(A):
    edges = sparse.triu(A).tocoo()
    return pd.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})


def table_of(A):
    return dd.from_pandas(frame_of(A), 3)


def labels_of(parts):
    return parts.compute().set_index("node")["community"]


def mesh(shuffled=False):
    A = nx.to_scipy_sparse_array(nx.grid_2d_graph(25, 100), dtype=float)
    order = np.random.default_rng(0).permutation(2500) if shuffled else np.arange(2500)
    return A[order][:, order]


def untidy(name):
    """Repeated rows, both directions, loops, weights of 0 and an empty partition."""
    rng, frame = np.random.default_rng(0), frame_of(BLOCKS)
    turned = frame.sample(500, random_state=0).rename(
        columns={"source": "target", "target": "source"}
    )
    loops = pd.DataFrame({"source": [1, 1, 5], "target": [1, 1, 5], "weight": 2.0})
    frame = pd.concat([frame, turned, loops], ignore_index=True)
    frame["weight"] *= rng.uniform(0.5, 2, len(frame)) * (rng.random(len(frame)) > 0.01)
    frame = frame.assign(source=name(frame["source"]), target=name(frame["target"]))
    pieces = [dd.from_pandas(rows, 1) for rows in (frame[:999], frame[:0], frame[999:])]
    return frame, dd.concat(pieces)


NAMES = {
    "small": lambda ids: ids.astype(np.int16) - 600,
    "signed": lambda ids: (ids.astype(np.int64) - 600) * (2**63 // 601),
    "unsigned": lambda ids: np.uint64(2**64 - 1) - ids.astype(np.uint64),
    "text": lambda ids: "é" + ids.astype(str),
}


@pytest.mark.parametrize("name", NAMES)
def test_untidy_tables_mean_what_they_do_in_pandas(name):
    frame, table = untidy(NAMES[name])
    parts = sc.spectral_communities(table)
    labels = labels_of(parts)
    assert ari(TRUTH, labels[NAMES[name](pd.Series(range(1200)))]) > 0.98
    expected = sc.mncut(frame, labels)
    for form in parts, labels[::-1], labels.to_dict(), parts.compute():
        assert sc.mncut(table, form) == pytest.approx(expected, rel=1e-12)


def test_scores_agree_with_dense_algebra():
    frame, table = untidy(NAMES["small"])
    S = np.zeros((1200, 1200))
    np.add.at(S, (frame["source"] + 600, frame["target"] + 600), frame["weight"])
    S += S.T - np.diag(S.diagonal())
    parts, exact = dict(enumerate(TRUTH, -600)), oracles.eigenvalues(S)[:4].sum()
    assert sc.mncut(table, parts) == pytest.approx(oracles.mncut(S, TRUTH))
    assert 0.998 * exact < sc.mncut_lower_bound(table, 4) <= exact
    assert sc.gap(table, parts) == pytest.approx(oracles.mncut(S, TRUTH) - exact, rel=0.02)
    assert sc.mncut(table, parts, weight=None) == pytest.approx(sc.mncut(frame, parts, weight=None))


@pytest.mark.parametrize("k", [2, 6, 7, 12])
def test_the_bound_with_components(k):
    others = [nx.to_scipy_sparse_array(nx.path_graph(size)) for size in (2, 30, 300, 700)]
    A = sparse.block_diag([*others, mesh(), BLOCKS])
    exact = sc.mncut_lower_bound(A, k)
    assert 0.998 * exact <= sc.mncut_lower_bound(table_of(A), k) <= exact * (1 + 1e-6)


@pytest.mark.parametrize(
    "A", [BLOCKS, mesh(), mesh(shuffled=True)], ids=["blocks", "mesh", "shuffled"]
)
@pytest.mark.parametrize("function", PARTITIONERS[:2], ids=lambda f: f.__name__)
def test_cuts_are_as_low_as_on_one_machine(function, A):
    labels = labels_of(function(table_of(A), 4)).to_numpy()
    assert labels.max() == 3
    assert sc.mncut(A, labels) < 1.05 * sc.mncut(A, function(A, 4))


@pytest.mark.parametrize("options", [{}, {"k": 5}, {"resolution": 2}, {"effort": "fast"}], ids=str)
def test_communities_are_connected(options):
    labels = labels_of(sc.spectral_communities(table_of(A := mesh(shuffled=True)), **options))
    assert_connected(A, labels.to_numpy())
    assert labels.nunique() == options.get("k", labels.nunique()) > 3
    assert labels.value_counts().min() > 10


def modularity(A, labels):
    return nx.community.modularity(
        nx.Graph(A), [np.flatnonzero(labels == each) for each in set(labels)]
    )


def with_crumbs():
    """A network with structure at every scale, beside many small components."""
    graphs = nx.random_geometric_graph(1200, 0.05, seed=0), *[nx.path_graph(3)] * 150
    A = sparse.block_diag([nx.to_scipy_sparse_array(G) for G in graphs], "csr")
    return A[linked := np.flatnonzero(A.sum(axis=1))][:, linked]


@allow_strays
@pytest.mark.parametrize("options", [{}, {"k": 7}, {"resolution": 0.1}, {"resolution": 6}], ids=str)
def test_communities_are_about_one_machines(options):
    here = sc.spectral_communities(A := with_crumbs(), seed=0, **options)
    there = labels_of(sc.spectral_communities(table_of(A), seed=0, **options)).to_numpy()
    assert len(set(there[:-450])) == pytest.approx(len(set(here[:-450])), rel=0.3)
    assert modularity(A, there) == pytest.approx(modularity(A, here), abs=0.03)


def test_a_map_is_not_cut_into_the_patches_that_workers_formed(monkeypatch):
    monkeypatch.setattr(shards, "GATHERED_ENTRIES", 2**16)
    monkeypatch.setattr(shards, "SHARD_ENTRIES", (2**15, 2**15))
    A = nx.to_scipy_sparse_array(nx.random_geometric_graph(20_000, 0.014, seed=0))
    assert labels_of(sc.spectral_communities(table_of(A), seed=0)).nunique() < 100


def test_cliques_that_modularity_would_merge():
    A = nx.to_scipy_sparse_array(nx.ring_of_cliques(300, 6))
    assert labels_of(sc.spectral_communities(table_of(A))).nunique() == 300


def test_a_random_graph_is_one_community():
    assert not labels_of(sc.spectral_communities(table_of(planted([3000], 20, 0)[0]))).any()


def test_communities_as_small_as_the_clusters():
    A, truth = planted([30] * 400, 16, 2)
    assert ari(truth, labels_of(sc.spectral_communities(table_of(A)))) > 0.9


def test_components_keep_the_conventions():
    table = table_of(sparse.block_diag([BLOCKS, *[1 - np.eye(3)] * 20]))
    assert labels_of(sc.spectral_communities(table)).nunique() == 24
    with pytest.warns(sc.StrayNodesWarning, match="60 of the 1,260"):
        assert ari(TRUTH, labels_of(sc.spectral_communities(table, 4))[:1200]) > 0.98
    with pytest.warns(sc.FringeCutWarning):
        assert sc.mncut(table, sc.multiway_ncut(table, 4)) == 0


@allow_fringe
@allow_strays
@each_partitioner
@pytest.mark.parametrize("k", [1, 2, 150])
@pytest.mark.parametrize("G", [nx.star_graph(2100), nx.complete_graph(151)], ids=["star", "clique"])
def test_exactly_k_parts_where_coarsening_collapses_or_stalls(function, G, k, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_ENTRIES", (len(G.edges) // 2,) * 2)
    monkeypatch.setattr(coarsening, "_OVERSIZE", 6)
    assert labels_of(function(table_of(nx.to_scipy_sparse_array(G)), k)).nunique() == k


@each_partitioner
def test_a_table_that_fits_gets_one_machines_answer(function):
    A = nx.to_scipy_sparse_array(nx.les_miserables_graph(), weight=None)
    assert np.array_equal(labels_of(function(table_of(A), 4)), function(A, 4))


def test_nothing_larger_than_the_limit_is_gathered(monkeypatch):
    def gathered(graph):
        sizes.append(graph.entry_count)
        return original(graph)

    sizes, original = [], shards.Sharded.gathered
    monkeypatch.setattr(shards.Sharded, "gathered", gathered)
    sc.gap(table := table_of(mesh()), sc.multiway_ncut(table, 3))
    assert 0 < max(sizes) < 1.2 * shards.GATHERED_ENTRIES < 0.6 * mesh().nnz


def test_a_dense_graph_shrinks_until_it_fits(monkeypatch):
    monkeypatch.setattr(coarsening, "_OVERSIZE", 0)
    monkeypatch.setattr(shards, "SHARD_ENTRIES", (2**13, 2**13))
    A, truth = planted([200] * 4, 60, 60)
    assert ari(truth, labels_of(sc.spectral_communities(table_of(A)))) > 0.98
    with pytest.raises(nx.NetworkXError, match="smaller k"):
        sc.multiway_ncut(table_of(A), 100)


def test_an_empty_table():
    table = dd.from_pandas(frame_of(BLOCKS)[:0], 1)
    assert not len(sc.spectral_communities(table))
    with pytest.raises(nx.NetworkXError, match="no nodes"):
        sc.multiway_ncut(table, 2)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"weight": [1, np.nan]}, r"edge \('b', 'c'\) has weight nan"),
        ({"weight": [np.inf, 1]}, r"edge \('a', 'b'\) has weight inf"),
        ({"weight": [1, -2]}, r"edge \('b', 'c'\) has weight -2.0; .* not be negative"),
        ({"weight": ["1", "1"]}, r"edge \('.', '.'\) has weight '1'"),
        ({"target": ["b", None]}, "an edge of 'b' has no node in the column 'target'"),
        ({"target": [1, 2]}, "give both one type"),
        ({"source": [0.5, 1], "target": [1.0, 2]}, "integers or text"),
    ],
)
def test_bad_rows(columns, message):
    frame = pd.DataFrame({"source": list("ab"), "target": list("bc")} | columns)
    with pytest.raises(nx.NetworkXError, match=message):
        sc.multiway_ncut(dd.from_pandas(frame, 2), 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: sc.mncut(t, {0: 0, 1: 0}), "node 2 is missing"),
        (lambda t: sc.mncut(t, dict.fromkeys(range(4), 0)), "unknown node 3"),
        (lambda t: sc.mncut(t, pd.Series(0, [0, 1, 1, 2])), "node 1 appears more"),
        (lambda t: sc.mncut(t, pd.Series([0, None, 1])), "node 1 is NaN"),
        (lambda t: sc.mncut(t, [{0, 1, 2}]), "the columns 'node' and 'community'"),
        (lambda t: sc.multiway_ncut(t, 4), "from 1 to 3"),
        (lambda t: sc.multiway_ncut(t, 2, weight="w"), "no edge has the attribute 'w'"),
        (lambda t: sc.multiway_ncut(t[["source"]], 2), "'source' and 'target'"),
        (lambda t: sc.multiway_ncut(t, 2, max_size=2), "max_size is not supported"),
        (lambda t: sc.spectral_communities(t, initial={}), "initial is not supported"),
        (lambda t: sc.gap(t, {}, bound="routed"), "bound is not supported"),
        (lambda t: sc.community_hierarchy(t), "compute"),
        (lambda t: sc.SpectralGraph.from_edges(t), "compute"),
        (lambda t: sc.multiway_ncut(t.to_dask_array(), 2), "compute"),
        (lambda t: sc.compare_partitions(t["source"], t["source"]), "compute"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(nx.NetworkXError, match=message):
        call(table_of(nx.to_scipy_sparse_array(nx.path_graph(3))))


def test_progress(capsys):
    sc.multiway_ncut(table_of(BLOCKS), 4, progress=True)
    assert "steps" in capsys.readouterr().err


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table_of(BLOCKS).to_parquet("edges", write_index=False)
    return tmp_path


def test_the_command_writes_a_folder_whole_or_not_at_all(folder, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(dd.DataFrame, "to_parquet", lambda _, path, **__: (path / "a" / "b").touch())
        assert main(["partition", "edges", "-o", "parts/"]) == 1
    assert os.listdir() == ["edges"]
    assert main(["partition", "edges", "-o", "parts/", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["k"] == 4
    assert ari(TRUTH, pd.read_parquet("parts")["community"]) > 0.98
    with pytest.raises(SystemExit):
        main(["partition", "edges", "-o", "parts/"])
    assert "not an empty folder" in capsys.readouterr().err


def test_the_command_prints_text_as_text(folder, capsys):
    (folder / "calls").mkdir()
    pd.DataFrame({"a": ["=1", "x", "y"], "b": ["x", "y", "z"]}).to_parquet("calls/0.parquet")
    assert main(["partition", "calls", "--columns", "a", "b", "-k", "2", "-q"]) == 0
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert rows == [["node", "community"], ["'=1", "0"], ["x", "0"], ["y", "1"], ["z", "1"]]
    assert main(["partition", str(folder / "calls" / "none"), "--workers", "1"]) == 1
    (folder / "empty").mkdir()
    assert main(["partition", "empty"]) == 1
    assert "Parquet" in capsys.readouterr().err


@pytest.fixture(scope="class")
def client():
    with engine.local_cluster(2) as client:
        yield client


# Dask leaves some of its sockets to the garbage collector.
@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
class TestOnACluster:
    def test_everything_listens_on_loopback(self, client):
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [each for process in processes for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}

    @pytest.mark.parametrize("function", PARTITIONERS[::2], ids=lambda f: f.__name__)
    def test_the_same_answer_as_with_no_cluster(self, client, function):
        import dask

        table = table_of(mesh(shuffled=True))
        with dask.config.set({"scheduler": "synchronous", "dataframe.shuffle.method": "tasks"}):
            expected = labels_of(function(table, 6))
        assert labels_of(function(table, 6)).equals(expected)

    def test_an_interrupt_drops_our_tasks_and_no_others(self, client, monkeypatch):
        def interrupt(*arguments):
            raise KeyboardInterrupt(original(*arguments))

        original, tasks = coarsening.contracted, client.cluster.scheduler.tasks
        monkeypatch.setattr(coarsening, "contracted", interrupt)
        theirs = client.submit(abs, -1)
        with pytest.raises(KeyboardInterrupt) as held:  # It still refers to the shards.
            sc.multiway_ncut(table_of(BLOCKS), 4)
        deadline = time.monotonic() + 30
        while len(tasks) > 1 and time.monotonic() < deadline:
            time.sleep(0.05)
        assert held.traceback
        assert list(tasks) == [theirs.key]
        assert client.submit(abs, theirs).result(30) == 1

    def test_the_command_uses_a_scheduler(self, client, folder):
        before = client.cluster.scheduler.n_tasks
        assert (
            main(["partition", "edges", "--scheduler", client.scheduler.address, "-o", "p.csv"])
            == 0
        )
        assert ari(TRUTH, pd.read_csv("p.csv")["community"]) > 0.98
        assert client.cluster.scheduler.n_tasks > before

    def test_a_killed_worker_costs_only_time(self, client, monkeypatch):
        def contracted(*arguments):
            found = original(*arguments)
            if victims:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
            return found

        table, original = table_of(mesh()), coarsening.contracted
        expected, victims = (
            labels_of(sc.multiway_ncut(table, 6)),
            [min(client.run(os.getpid).values())],
        )
        monkeypatch.setattr(coarsening, "contracted", contracted)
        assert labels_of(sc.multiway_ncut(table, 6)).equals(expected)
        assert not victims
