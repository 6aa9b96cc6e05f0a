"""A pytest plugin that fails NetworkX's tests unless this backend really answered them.

Those tests run with fallback on, so they would also pass on a backend that declined every call.
"""

import logging
from collections import Counter

import networkx as nx
import pytest

from nx_spectralcut.plugin import ACCELERATED_FUNCTIONS

# These expect what one seed happens to give. NetworkX's own code fails each under other seeds.
# They may pass here by the same luck, so a pass is no failure.
PINNED_TO_THE_RANDOM_STREAM = {
    "test_louvain.py": {
        "test_karate_club_partition",
        "test_multigraph",
        "test_none_weight_param",
        "test_petersen",
        "test_undirected_selfloops",
    },
    "test_leiden.py": {
        "test_comms_change_after_aggregation",
        "test_cpm_node_weights_on_G",
        "test_directed_weights_matter",
        "test_expected_stable_across_code_changes_cpm",
        "test_resolution_kwarg_cpm",
        "test_undirected_selfloops",
        "test_weights_matter",
    },
}

answered, declined = Counter(), Counter()


class DispatchLog(logging.Handler):
    def emit(self, record):
        for name in ACCELERATED_FUNCTIONS.keys() & {a for a in record.args if isinstance(a, str)}:
            if record.msg.startswith("Using backend") and record.args[0] == "spectralcut":
                answered[name] += 1
            elif "falling back" in record.msg.lower():
                declined[name] += 1


def pytest_sessionstart():
    logger = logging.getLogger("networkx.utils.backends")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(DispatchLog())
    # pytest would format each record, and so print whole graphs.
    logger.propagate = False


def pytest_collection_modifyitems(items):
    pinned = pytest.mark.xfail(reason="pinned to NetworkX's random stream", raises=AssertionError)
    for item in items:
        if item.originalname in PINNED_TO_THE_RANDOM_STREAM.get(item.path.name, ()):
            item.add_marker(pinned)


def pytest_sessionfinish(session):
    print(f"\nCalls answered by the backend: {dict(answered)}")
    # NetworkX 3.4 has no Leiden.
    declared = {
        name
        for name in ACCELERATED_FUNCTIONS
        if "leiden" not in name or hasattr(nx.community, name)
    }
    if missed := declared - answered.keys() | declined.keys():
        print(f"Left to NetworkX: {sorted(missed)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
