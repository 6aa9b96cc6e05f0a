"""A max-heap for kernels. Keys are never updated: readers skip or re-queue what is stale."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Indices
from nx_spectralcut.runtime.kernel import subroutine


class Heap(NamedTuple):
    """Storage only. Its user keeps the length, and reads the top at index 0."""

    keys: Floats
    items: Indices


def empty_heap(capacity: int) -> Heap:
    return Heap(np.empty(capacity), np.empty(capacity, INDEX))


@subroutine
def push(heap: Heap, length: int, key: float, item: int) -> int:
    """Add an item and return the new length. A full heap ignores it."""
    if length == len(heap.keys):
        return length
    slot = length
    while slot > 0:
        parent = (slot - 1) >> 1
        if heap.keys[parent] > key:
            break
        heap.keys[slot], heap.items[slot] = heap.keys[parent], heap.items[parent]
        slot = parent
    heap.keys[slot], heap.items[slot] = key, item
    return length + 1


@subroutine
def drop_top(heap: Heap, length: int) -> int:
    """Remove the top item and return the new length."""
    length -= 1
    key, item = heap.keys[length], heap.items[length]
    slot, child = 0, 1
    while child < length:
        child += child + 1 < length and heap.keys[child + 1] > heap.keys[child]
        if heap.keys[child] < key:
            break
        heap.keys[slot], heap.items[slot] = heap.keys[child], heap.items[child]
        slot, child = child, 2 * child + 1
    heap.keys[slot], heap.items[slot] = key, item
    return length
