"""The user's BLAS gets its threads back, in whatever order concurrent calls end."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import numpy  # noqa: F401 (It loads the library.)
import pytest
from threadpoolctl import threadpool_limits

from nx_spectralcut.runtime.blas import _libraries, single_threaded_blas


def counts():
    return [library["num_threads"] for library in _libraries()[0].info()]


@pytest.mark.parametrize("leaving", list(permutations(range(3))))
def test_overlapping_calls_leave_every_thread_as_it_was(leaving):
    # CI starts BLAS on one thread, which would hide a limit that is never lifted.
    with ThreadPoolExecutor(1) as setter:
        original = setter.submit(threadpool_limits, 2, "blas").result()
    threads = [ThreadPoolExecutor(1) for _ in leaving]
    calls = [single_threaded_blas() for _ in leaving]
    before = [thread.submit(counts).result() for thread in threads]
    for thread, call in zip(threads, calls, strict=True):
        thread.submit(call.__enter__).result()
    for position in leaving:
        assert set(threads[position].submit(counts).result()) == {1}
        threads[position].submit(calls[position].__exit__, None, None, None).result()
    assert [thread.submit(counts).result() for thread in threads] == before
    with ThreadPoolExecutor(1) as setter:
        setter.submit(original.restore_original_limits).result()
