"""A tally for one row at a time, whose labels are hashed if they are many.

A place for each of millions of labels would leave the cache, and be held once for every thread.
With few, hashing costs a fifth more, so kernels are compiled without it as well.
"""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Indices, Unsigned
from nx_spectralcut.runtime.kernel import subroutine
from nx_spectralcut.runtime.prefetch import prefetch

_MOST_UNHASHED = 2**18
# The table fits the nearest cache, and is so empty that a collision is rare.
_FEWEST_SLOTS, _SLOTS_PER_ENTRY = 2**10, 4
_NO_KEYS = np.empty(0, INDEX)


class RowTally(NamedTuple):
    sums: Floats  # By slot. Whoever reads them sets them back to zero.
    met: Indices  # The slots with a sum, in the order first met.
    keys: Indices  # If hashed, the label in each slot, counted from 1. Otherwise that is the slot.
    is_hashed: bool | None  # None for False, as the compiler knows a value only by its type.


def row_tally(label_count: int, longest_row: int) -> RowTally:
    met = np.empty(longest_row + 1, INDEX)
    if label_count <= _MOST_UNHASHED:
        return RowTally(np.zeros(label_count), met, _NO_KEYS, None)
    slots = max(2 * _SLOTS_PER_ENTRY * longest_row, _FEWEST_SLOTS)
    return RowTally(np.zeros(slots), met, np.zeros(slots, INDEX), True)


@subroutine
def table_mask(entries: int) -> int:
    """One less than the number of slots that a row of so many `entries` uses."""
    slots = _FEWEST_SLOTS
    while slots < _SLOTS_PER_ENTRY * entries:
        slots *= 2
    return slots - 1


@subroutine
def claim(tally: RowTally, label: int, mask: int, totals: Floats) -> Unsigned:
    """The slot of `label`, whose place in `totals` is soon to be read."""
    if tally.is_hashed is None:
        return np.uint32(label)
    prefetch(totals, label)
    keys = tally.keys
    slot = np.uint32((label * 0x9E3779B1 >> 24) & mask)
    while (keys[slot] != label + 1) & (keys[slot] != 0):
        slot = np.uint32((slot + 1) & mask)
    keys[slot] = label + 1
    return slot


@subroutine
def release(tally: RowTally, slot: int) -> Unsigned:
    """Free a slot, and return its label. Weights that cancel list it twice, and then that is 0."""
    if tally.is_hashed is None:
        return np.uint32(slot)
    key, tally.keys[np.uint32(slot)] = tally.keys[np.uint32(slot)], 0
    return np.uint32(key - (key > 0))
