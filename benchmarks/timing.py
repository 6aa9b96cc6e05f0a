"""Clocks, time-outs and memory readings."""

import multiprocessing
import resource
import sys
import time

# Calls that take longer are steady enough to time once.
_LONG_ENOUGH = 0.5
_received = []  # In a child process, the call that it was started for.


def timed(call):
    """The seconds that `call` takes, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def best_time(call):
    """The quickest of up to three runs."""
    return _quickest(lambda: timed(call))


def timed_within(seconds, call, start="fork"):
    """`best_time` in a child process, or `seconds` and None if that is not long enough."""
    with multiprocessing.get_context(start).Pool(1, _receive, [call]) as pool:
        pool.apply(int)  # The clock starts once the child is ready.
        try:
            return _quickest(lambda: pool.apply_async(_time_received).get(seconds))
        except multiprocessing.TimeoutError:
            return seconds, None


def fastest(calls, accepts, timeout):
    """Each named call's seconds and result, and the name of the quickest that is accepted.

    A call is stopped once it cannot be the quickest, so it pays to put the likely winner first.
    """
    runs, winner = {}, None
    for name, call in calls.items():
        limit = timeout if winner is None else 1.2 * runs[winner][0] + _LONG_ENOUGH / 4
        seconds, result = timed_within(limit, call)
        runs[name] = seconds, result
        if result is not None and accepts(result) and (winner is None or seconds < runs[winner][0]):
            winner = name
    return runs, winner


def peak_gigabytes():
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9


def _quickest(run):
    runs = [run()]
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < _LONG_ENOUGH:
        runs.append(run())
    return min(runs, key=lambda run: run[0])


def _receive(call):
    _received.append(call)


def _time_received():
    return timed(_received[0])
