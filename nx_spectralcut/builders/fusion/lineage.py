"""Numbers that follow communities through time, and the events between them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.record import Array

# Two communities are kin if they share more than this part of the nodes of one of them.
_KINSHIP = 1 / 3


class Event(NamedTuple):
    time: int  # The first at which it has happened.
    event: str
    before: tuple[int, ...]
    after: tuple[int, ...]


def follow(nodes: Sequence[Array], labels: Sequence[Array]) -> tuple[list[Array], list[Event]]:
    """Each time's labels as lasting numbers, and the events in order of time.

    A node remembers its last community, so one whose nodes are all away for a while lives on.
    """
    last = np.full(max((own.max(initial=-1) for own in nodes), default=-1) + 1, -1)
    # For each number, when it was last seen and its size then; and what merged ones became.
    seen: dict[int, tuple[int, int]] = {}
    merged: dict[int, int] = {}
    numbered, events = [], []
    for time, (present, own) in enumerate(zip(nodes, labels, strict=True)):
        sizes = np.bincount(own).tolist()
        heirs, parents = _closest(_current(last[present], merged), own)
        numbers, origins, offspring = {}, defaultdict(list), defaultdict(list)
        for new in sorted(range(len(sizes)), key=lambda new: -sizes[new]):
            old, shared = parents.get(new, (-1, 0))
            if (
                shared
                and heirs[old][0] == new
                and shared > _KINSHIP * min(sizes[new], seen[old][1])
            ):
                numbers[new] = old
                continue
            numbers[new] = len(seen)
            seen[len(seen)] = time, sizes[new]
            if shared > _KINSHIP * sizes[new]:
                offspring[old].append(numbers[new])
            elif time:
                events.append(Event(time, "birth", (), (numbers[new],)))
        living = set(numbers.values())
        for old, (new, shared) in heirs.items():
            if old not in living and shared > _KINSHIP * seen[old][1]:
                merged[old] = numbers[new]
                origins[numbers[new]].append(old)
        for number, olds in origins.items():
            own_past = [number] if seen[number][0] < time else []
            events.append(Event(time, "merge", tuple(sorted(own_past + olds)), (number,)))
        for old, news in offspring.items():
            rest = [old] if old in living else [merged[old]] if old in merged else []
            events.append(Event(time, "split", (old,), tuple(sorted({*rest, *news}))))
        seen |= {number: (time, sizes[new]) for new, number in numbers.items()}
        numbered.append(np.array([numbers[new] for new in range(len(sizes))], np.int64)[own])
        last[present] = numbered[-1]
    ended = {(event.time - 1, old) for event in events for old in event.before}
    events += [
        Event(time + 1, "death", (old,), ())
        for old, (time, _) in seen.items()
        if time + 1 < len(nodes) and old not in merged and (time, old) not in ended
    ]
    return numbered, sorted(events)


def _current(numbers: Array, merged: dict[int, int]) -> Array:
    """What the communities have become."""
    distinct, places = np.unique(numbers, return_inverse=True)
    for place, number in enumerate(distinct.tolist()):
        while number in merged:
            number = merged[number]
        distinct[place] = number
    return distinct[places]


def _closest(olds: Array, news: Array) -> tuple[dict[int, tuple[int, int]], ...]:
    """For each old community, the new one that shares most nodes, and how many; and the reverse."""
    is_known = olds >= 0
    olds, news, counts = overlay_cells(olds[is_known], news[is_known])
    # Later entries replace earlier ones, so the most nodes win, and then the oldest number.
    cells = np.column_stack([olds, news, counts])[np.lexsort((-news, -olds, counts))].tolist()
    return {old: (new, n) for old, new, n in cells}, {new: (old, n) for old, new, n in cells}
