"""How long a call would take on more cores than this machine has.

The call runs on one thread, divided as it would be for those cores, and every stretch of it is
timed by that thread's CPU clock. The stretches are then scheduled on paper. Only kernels count as
free of the interpreter lock, though NumPy often is too. Cores are taken not to slow each other, so
the limits of memory bandwidth and of shared caches are not seen.
"""

import heapq
import sys
import time
from collections import Counter, deque
from contextlib import ExitStack
from itertools import count
from unittest.mock import patch

from numba.core.dispatcher import Dispatcher

from nx_spectralcut.runtime import threads

# Seconds: to wake a thread for a task, to pass the lock to one that waits, and for which numba
# holds the lock to read a kernel's arguments.
WAKING, HANDOVER, DISPATCH = 50e-6, 10e-6, 5e-6


class Recording:
    """A task is a list of steps: (seconds, whether locked, where), or a list of parallel tasks."""

    def __init__(self, call, cores):
        """The `call` must have run before, so that its modules and kernels are loaded."""
        self.cores, self.task = cores, []
        with ExitStack() as stack, threads.limit_threads(cores):
            for module, name, value in _globals():
                if value is _MAP_PARALLEL:
                    stack.enter_context(patch.object(module, name, self._map))
                elif isinstance(value, Dispatcher):
                    stack.enter_context(patch.object(module, name, self._timed(value)))
            self._since = time.thread_time()
            call()
            self._note_python("the end")

    def work(self):
        """The seconds of all steps together."""
        return sum(seconds for seconds, _, _ in _stretches(self.task))

    def serial(self):
        """The seconds that are outside all maps or hold the lock, by where they are spent."""
        totals = Counter()
        for step in self.task:
            for seconds, is_locked, where in _stretches([step]):
                totals[where] += seconds * (is_locked or step.__class__ is tuple)
        return totals

    def elapsed(self):
        """The seconds from start to end, if each task takes the first core that is free."""
        order, waiting, idle = count(), deque(), self.cores - 1
        # A thread is a task's steps, the thread that waits for it, and its unfinished siblings.
        events, lock_is_free = [(0.0, next(order), (iter(self.task), None, None))], 0.0
        while True:
            now, _, thread = heapq.heappop(events)
            steps, parent, unfinished = thread
            step = next(steps, None)
            if isinstance(step, tuple):
                seconds, is_locked, _ = step
                if is_locked:
                    now = now if lock_is_free <= now else lock_is_free + HANDOVER
                    lock_is_free = now + seconds
                now += seconds
            elif step:
                siblings = [len(step)]
                thread, *others = [(iter(task), thread, siblings) for task in step]
                waiting.extend(others)
                while idle and waiting:
                    idle -= 1
                    heapq.heappush(events, (now + WAKING, next(order), waiting.popleft()))
            elif parent is None:
                return now
            else:
                unfinished[0] -= 1
                if not unfinished[0]:
                    thread, now = parent, now + WAKING * (idle > 0)
                elif waiting:
                    thread = waiting.popleft()
                else:
                    idle += 1
                    continue
            heapq.heappush(events, (now, next(order), thread))

    def _note_python(self, before, more=0.0):
        now = time.thread_time()
        self.task.append((now - self._since + more, True, f"Python before {before}"))
        self._since = now

    def _timed(self, kernel):
        def timed(*arguments):
            self._note_python(kernel.__name__, DISPATCH)
            result = kernel(*arguments)
            now = time.thread_time()
            self.task.append((max(now - self._since - DISPATCH, 0.0), False, kernel.__name__))
            self._since = now
            return result

        return timed

    def _map(self, function, items):
        if len(items) < 2 or threads.thread_count() < 2:
            return list(map(function, items))
        self._note_python(function_name := getattr(function, "__qualname__", "a map"))
        outer, tasks, results = self.task, [], []
        for item in items:
            self.task = []
            results.append(function(item))
            self._note_python(f"the end of {function_name}")
            tasks.append(self.task)
        self.task = outer
        outer.append(tasks)
        return results


_MAP_PARALLEL = threads.map_parallel


def _globals():
    modules = [each for name, each in sys.modules.items() if name.startswith("nx_spectralcut")]
    return [(module, *item) for module in modules for item in vars(module).items()]


def _stretches(task):
    for step in task:
        if isinstance(step, tuple):
            yield step
        else:
            for inner in step:
                yield from _stretches(inner)
