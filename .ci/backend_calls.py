"""A pytest plugin that fails NetworkX's tests unless this backend really answered them.

Those tests run with fallback on, so they would also pass on a backend that declined every call.
"""

import logging
from collections import Counter

import pytest

from nx_spectralcut.plugin import ACCELERATED_FUNCTIONS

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


def pytest_sessionfinish(session):
    print(f"\nCalls answered by the backend: {dict(answered)}")
    if missed := ACCELERATED_FUNCTIONS.keys() - answered.keys() | declined.keys():
        print(f"Left to NetworkX: {sorted(missed)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
