"""The threads that all parallel work shares."""

import threading
import time

import pytest

from nx_spectralcut.runtime.threads import checkpoint, limit_threads, map_parallel


@pytest.mark.parametrize("quick", [0, 1])
def test_nested_tasks_get_every_free_thread(quick):
    def run(number):
        if number == quick:
            return 0
        time.sleep(0.05)
        return len(map_parallel(lambda _: meeting.wait(30), range(4)))

    meeting = threading.Barrier(4)
    with limit_threads(4):
        assert sum(map_parallel(run, range(2))) == 4


def test_nested_tasks_keep_the_limit_and_their_order():
    def task(number):
        running.append(number)
        seen.append(len(running))
        time.sleep(0.001)
        running.remove(number)
        return number

    running, seen = [], []
    with limit_threads(3):
        found = map_parallel(lambda at: map_parallel(task, range(at, at + 5)), range(0, 60, 5))
    assert [number for some in found for number in some] == list(range(60))
    assert sorted(seen)[len(seen) // 2] <= 3


def test_a_failure_stops_the_tasks_nested_in_its_siblings():
    def wait(_):
        started.set()
        for _ in range(3000):
            time.sleep(0.01)
            checkpoint()
        finished.append(1)

    def run(number):
        if number:
            started.wait(30)
            raise KeyError
        map_parallel(wait, range(2))

    started, finished = threading.Event(), []
    with limit_threads(3), pytest.raises(KeyError):
        map_parallel(run, range(2))
    assert not finished


def test_a_failure_that_a_task_handles_harms_no_other():
    def run(number):
        with pytest.raises(ZeroDivisionError):
            map_parallel(lambda divisor: 1 / divisor, range(2))
        return number

    with limit_threads(2):
        assert map_parallel(run, range(6)) == list(range(6))
