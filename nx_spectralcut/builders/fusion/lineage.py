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
    A node on its own has a number, but makes no event.
    """
    last = np.full(max(own.max(initial=-1) for own in nodes) + 1, -1)
    history, numbered = _History(), []
    for time, (present, own) in enumerate(zip(nodes, labels, strict=True)):
        numbered.append(history.advance(time, _current(last[present], history.merged), own))
        last[present] = numbered[-1]
    ended = {(event.time - 1, old) for event in history.events for old in event.before}
    deaths = [
        Event(time + 1, "death", (old,), ())
        for old, (time, size) in history.seen.items()
        if size > 1 and time + 1 < len(nodes)
        if old not in history.merged and (time, old) not in ended
    ]
    return numbered, sorted(history.events + deaths)


class _History:
    def __init__(self) -> None:
        self.seen: dict[int, tuple[int, int]] = {}  # Each number's last time, and its size then.
        self.merged: dict[int, int] = {}  # What those that merged became.
        self.events: list[Event] = []

    def advance(self, time: int, olds: Array, news: Array) -> Array:
        """Numbers for the labels `news`, given the same nodes' last communities or -1."""
        sizes, seen = np.bincount(news).tolist(), self.seen
        heirs, parents = _closest(olds, news)
        numbers, offspring = {}, defaultdict(list)
        origins: dict[int, list[int]] = defaultdict(list)
        for new in sorted(range(len(sizes)), key=lambda new: -sizes[new]):
            old, shared = parents.get(new, (-1, 0))
            if shared and heirs[old][0] == new:
                smaller, larger = sorted([sizes[new], seen[old][1]])
                if _are_kin(shared, smaller) or larger == 1:
                    numbers[new] = old
                    continue
            numbers[new] = len(seen)
            seen[numbers[new]] = time, sizes[new]
            if _are_kin(shared, sizes[new]):
                offspring[old].append(numbers[new])
            elif time and sizes[new] > 1:
                self.events.append(Event(time, "birth", (), (numbers[new],)))
        living = set(numbers.values())
        for old, (new, shared) in heirs.items():
            if old not in living and _are_kin(shared, seen[old][1]):
                self.merged[old] = numbers[new]
                origins[numbers[new]] += old, parents[new][0]
        for number, joined in origins.items():
            self.events.append(Event(time, "merge", tuple(sorted(set(joined))), (number,)))
        for old, parted in offspring.items():
            rest = [old] if old in living else [self.merged[old]] if old in self.merged else []
            if parted != rest:
                self.events.append(Event(time, "split", (old,), tuple(sorted({*rest, *parted}))))
        seen.update({number: (time, sizes[new]) for new, number in numbers.items()})
        return np.array([numbers[new] for new in range(len(sizes))], np.int64)[news]


def _are_kin(shared: int, size: int) -> bool:
    return shared > max(_KINSHIP * size, 1)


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
