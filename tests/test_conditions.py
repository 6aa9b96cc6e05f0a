"""Threads, processes, interrupts and awkward installations."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from oracles import PARTITIONERS, allow_fringe, each
from threadpoolctl import threadpool_info, threadpool_limits

import nx_spectralcut as sc
from nx_spectralcut.runtime import memory, threads


@pytest.fixture(scope="module")
def torus():
    """Large enough for every parallel path, and so symmetric that a last bit changes answers."""
    return sc.SpectralGraph(nx.to_scipy_sparse_array(nx.grid_2d_graph(190, 190, periodic=True)))


def run(script, **environment):
    return subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    ).stdout


@each({name: PARTITIONERS[name] for name in ("rounding", "default", "meila-shi", "communities")})
def test_same_answer_at_any_thread_count(method, torus):
    answers = []
    for count in (1, 3):
        with sc.limit_threads(count), threadpool_limits(min(count, 2)):
            answers.append(method(torus, 11))
    assert np.array_equal(*answers)


def test_one_thread_starts_no_other(torus, monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", None)
    with sc.limit_threads(1):
        assert sc.spectral_rounding(torus, 3).max() == 2


@allow_fringe
def test_concurrent_calls_on_one_snapshot():
    G = nx.random_geometric_graph(1500, 0.06, seed=0)
    snapshot, before = sc.SpectralGraph(G), threadpool_info()
    calls = [
        (function, k)
        for k in (2, 5, 9)
        for function in (
            sc.spectral_rounding,
            sc.multiway_ncut,
            sc.mncut_lower_bound,
            sc.spectral_communities,
        )
    ] * 2
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda call: call[0](snapshot, call[1]), calls))
    assert answers == [function(G, k) for function, k in calls]
    assert all(library in threadpool_info() for library in before)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "start", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_child_processes(start, torus):
    expected = sc.multiway_ncut(torus, 4)
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(sc.multiway_ncut, (torus, 4)).get(300), expected)


@pytest.mark.parametrize("name", sc.COMMUNITY_FUNCTIONS)
def test_functions_pickle(name):
    assert pickle.loads(pickle.dumps(getattr(nx.community, name))) is getattr(sc, name)


def test_an_interrupt_stops_the_other_tasks_at_their_next_checkpoint():
    started, stopped = threading.Event(), threading.Event()

    def task(_):
        if threading.current_thread() is caller:
            started.wait(60)
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(6000):
                stopped.wait(0.01)
                threads.checkpoint()
        except BaseException:
            stopped.set()
            raise

    caller = threading.current_thread()
    with sc.limit_threads(2), pytest.raises(KeyboardInterrupt):
        threads.map_parallel(task, range(2))
    assert stopped.is_set()


def test_a_numba_without_the_internals_fails_at_once():
    script = """
import numba.core.cgutils
del numba.core.cgutils.do_boundscheck
try:
    from nx_spectralcut import mncut
except ImportError as error:
    print(error)
"""
    assert "does not work with numba" in run(script)


def test_blas_has_one_thread_only_while_a_solver_runs():
    def counts(_=None):
        seen.append(
            {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
        )

    seen = []
    with threadpool_limits(2, "blas"):
        counts()
        sc.spectral_rounding(nx.karate_club_graph(), 2, callback=counts)
        counts()
    assert 1 in seen[1]
    assert seen[0] == seen[-1] == {2}


@pytest.mark.parametrize("function", [sc.multiway_ncut, sc.spectral_communities])
def test_a_level_that_cannot_fit_beside_the_graph_is_refused(function, torus, monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**7)
    with pytest.raises(nx.NetworkXError, match=r"coarsening .* would need .* Dask"):
        function(torus, 4)


@pytest.mark.parametrize(
    ("groups", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/jobs/7/step", "jobs/7/memory.max"),
        ("5:cpu,cpuacct:/x\n4:memory:/docker/abc\n0::/", "memory/memory.limit_in_bytes"),
        ("4:memory:/slurm/7", "memory/slurm/7/memory.limit_in_bytes"),
    ],
)
def test_the_limit_of_a_container_or_a_batch_job_is_seen(tmp_path, monkeypatch, groups, file):
    (tmp_path / "own").write_text(groups + "\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    (tmp_path / file).write_text("1000000\n")
    assert memory.memory_limit() == 10**6
    (tmp_path / file).write_text("max\n")
    assert memory.memory_limit() > 10**8


@each({name: PARTITIONERS[name] for name in ("rounding", "default", "communities")})
def test_silent_unless_asked_for_progress(method, capsys):
    G = nx.les_miserables_graph()
    with np.errstate(all="raise"):
        quiet = method(G, 4)
    assert capsys.readouterr() == ("", "")
    assert method(G, 4, progress=True) == quiet
    assert "steps" in capsys.readouterr().err
