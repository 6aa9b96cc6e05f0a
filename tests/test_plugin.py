"""The entry points and the import hook, each in an interpreter that has imported nothing yet."""

import subprocess
import sys
import textwrap

import networkx as nx
import pytest

import nx_spectralcut


def run(code):
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(code)]
    process = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert process.returncode == 0, process.stderr
    return process


def test_importing_networkx_loads_only_the_plugin_and_leaves_no_hook():
    process = run("""
        import sys
        finders = list(sys.meta_path)
        import networkx as nx
        assert sys.meta_path == finders
        assert "spectral_rounding" in dir(nx.community)
        assert not hasattr(nx.community, "no_such_function")
        roots = "nx_spectralcut", "numpy", "scipy", "numba"
        print(*sorted(name for name in sys.modules if name.split(".")[0] in roots))
    """)
    assert process.stdout.split() == ["nx_spectralcut", "nx_spectralcut.plugin"]
    assert not process.stderr


def test_backend_priority_loads_no_numerical_library_for_other_functions():
    run("""
        import sys
        import networkx as nx
        nx.config.backend_priority = ["spectralcut"]
        G = nx.path_graph(100)
        assert nx.is_connected(G) and nx.cut_size(G, range(50)) == 1
        assert "nx_spectralcut.backend.scores" in sys.modules
        assert not {"numpy", "numba"} & sys.modules.keys()
    """)


def test_the_names_arrive_when_this_package_is_imported_first():
    run("""
        from nx_spectralcut import mncut
        import networkx.algorithms.community as community
        from networkx.algorithms.community import mncut as the_same
        assert community.mncut is mncut is the_same
    """)


@pytest.mark.parametrize("name", nx_spectralcut.COMMUNITY_FUNCTIONS)
def test_each_function_is_on_nx_community(name):
    assert getattr(nx.community, name) is getattr(nx_spectralcut, name)
    assert {name, "louvain_communities"} <= set(dir(nx.community))


def test_networkx_keeps_its_own_names_and_its_own_module_getattr():
    run("""
        import sys

        class FutureNetworkX:
            def find_spec(self, name, path, target=None):
                if name == "networkx.algorithms.community.louvain":
                    community = sys.modules["networkx.algorithms.community"]
                    community.gap = "theirs"
                    community.__getattr__ = lambda name: f"their {name}"

        sys.meta_path.insert(0, FutureNetworkX())
        import networkx as nx
        assert nx.community.gap == "theirs"
        assert nx.community.renamed == "their renamed"
        assert "mncut" in dir(nx.community)
    """)


def test_the_hook_hides_no_import_from_other_hooks():
    run("""
        import sys
        seen = set()

        class Recorder:
            def find_spec(self, name, path, target=None):
                seen.add(name)

        sys.meta_path.insert(0, Recorder())
        import networkx
        assert {name for name in sys.modules if name.startswith("networkx")} <= seen
    """)


@pytest.mark.parametrize("part", ["_CommunityWatcher", "_extend", "find_spec"])
def test_a_failing_hook_cannot_break_importing_networkx(part):
    process = run(f"""
        from nx_spectralcut import plugin

        def fail(*args):
            raise RuntimeError("out of order")

        plugin.{part} = fail
        import networkx as nx
        G = nx.barbell_graph(3, 0)
        assert len(nx.community.louvain_communities(G, seed=0)) == 2
        assert nx.cut_size(G, [0, 1, 2], backend="spectralcut") == 1
    """)
    assert "out of order" in process.stderr


def test_networkx_documents_the_accelerated_functions():
    assert "spectralcut :" in nx.fiedler_vector.__doc__
    assert "spectralcut" in nx.community.modularity.backends
