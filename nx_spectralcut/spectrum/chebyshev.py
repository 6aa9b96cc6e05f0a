"""A polynomial of the operator that magnifies its lowest eigenvalues, and how to choose one."""

import math

import numpy as np

from nx_spectralcut.graph.record import INDEX, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.lanes import HALF_WIDTH, WIDTH, load_half, store
from nx_spectralcut.runtime.threads import checkpoint, map_parallel, map_serial
from nx_spectralcut.spectrum.panels import noise_panel, zero_block
from nx_spectralcut.spectrum.pencil import Pencil

# The logarithm of a typical wanted eigenvalue's image, and the most for that of zero. More would
# waste products and digits, and less would need a larger basis.
_TYPICAL_GROWTH, _MOST_GROWTH = 5.0, 9.0
# The probe ends when its lowest node stands for at most this many times the wanted count.
_RESOLUTION = 2.5
_LEAST_PROBES, _PROBES_PER_LOOK = 8, 4
# The degree grows with the probe's length, and multigrid is quicker beyond some length. That is
# this many probes, over the root of a row's cost in entries.
_MOST_PROBES, _MORE_PROBES_PER_PANEL, _ROW_OVERHEAD = 60, 24, 6
_MOST_DEGREE_PER_PROBE = 0.65
# A shorter Lanczos vector means that there are only a few distinct eigenvalues.
_EXHAUSTED = 1e-6
# Rows longer than this need no sorting, and shorter keys sort in linear time.
_LONG_ROW = 2**15
_PARALLEL_ENTRIES = 2**19


class _Operator:
    """The pencil as one matrix, laid out for hundreds of products.

    Its rows go from the shortest to the longest, so that the processor can predict where each ends.
    """

    def __init__(self, pencil: Pencil) -> None:
        graph, lengths = pencil.graph, np.diff(pencil.graph.starts)
        self.order = np.minimum(lengths, _LONG_ROW).astype(np.uint16).argsort(kind="stable")
        self.masses = pencil.masses[self.order]
        ranks, starts = np.empty(graph.node_count, INDEX), np.zeros(graph.node_count + 1, INDEX)
        ranks[self.order] = np.arange(graph.node_count)
        np.cumsum(lengths[self.order], out=starts[1:])
        columns, entries = np.empty_like(graph.neighbours), np.empty_like(graph.weights)
        _copy_rows(graph, pencil.masses, ranks, starts, columns, entries)
        diagonal = (graph.degrees + pencil.leaks)[self.order] / self.masses
        self._arrays = starts, columns, entries, diagonal
        self.ceiling = 2 * float(diagonal.max())  # No eigenvalue is higher.
        self.entry_count = graph.entry_count

    def recur(self, half: Floats, shift: float, scale: float, carry: float, out: Floats) -> None:
        """Set `out` to scale * (shift - operator) `half` + carry * `out`, for half panels."""
        checkpoint()
        _recur(*self._arrays, half, shift, scale, carry, out)


class Chebyshev:
    """A `Magnifier` that stays within [-1, 1] on all eigenvalues above `edge`."""

    least_image = 1.0

    def __init__(self, operator: _Operator, edge: float, typical: float, spare: Floats) -> None:
        self._operator, self._edge, self._spare = operator, edge, spare
        self._span = operator.ceiling - edge
        self.masses, self.order = operator.masses, operator.order
        self.rounding = 4 * float(np.finfo(float).eps) * operator.ceiling
        degree = min(_TYPICAL_GROWTH / self._growth(typical), _MOST_GROWTH / self._growth(0.0))
        self.degree = max(round(degree), 1)

    def apply(self, panel: Floats, out: Floats) -> None:
        """Each half of the panel has a thread, and a core's cache, to itself."""
        centre, scale = self._edge + self._span / 2, 2 / self._span

        def one(side: int) -> None:
            current, previous = self._spare[side]
            _copy_half(panel.reshape(-1, HALF_WIDTH), side, 2, previous, 0, 1)
            self._operator.recur(previous, centre, scale, 0.0, current)
            for _ in range(self.degree - 1):
                self._operator.recur(current, centre, 2 * scale, -1.0, previous)
                current, previous = previous, current
            _copy_half(current, 0, 1, out.reshape(-1, HALF_WIDTH), side, 2)

        is_large = self.degree * self._operator.entry_count > _PARALLEL_ENTRIES
        (map_parallel if is_large else map_serial)(one, range(2))

    def preimages(self, images: Floats) -> tuple[Floats, Floats]:
        angles = np.arccosh(images) / self.degree
        slopes = self._span / 2 * np.sinh(angles) / (self.degree * np.sqrt(images**2 - 1))
        return self._edge - self._span * np.sinh(angles / 2) ** 2, slopes

    def _growth(self, value: float) -> float:
        """What each degree adds to the logarithm of an eigenvalue's image."""
        return 2 * math.asinh(math.sqrt((self._edge - value) / self._span))


def chebyshev_filter(pencil: Pencil, count: int, rng: np.random.Generator) -> Chebyshev | None:
    """A polynomial with `count` eigenvalues below its edge. None if its degree would be high.

    Lanczos steps on noise give a Gauss quadrature of the spectrum. By the Chebyshev-Markov
    inequalities, the weights of the nodes before any one count eigenvalues below it.
    """
    operator = _Operator(pencil)
    row_cost = operator.entry_count / len(pencil.masses) + _ROW_OVERHEAD
    allowance = (_MOST_PROBES + _MORE_PROBES_PER_PANEL * (count // WIDTH)) / math.sqrt(row_cost)
    most = max(
        round(allowance / _PROBES_PER_LOOK) * _PROBES_PER_LOOK, _LEAST_PROBES + _PROBES_PER_LOOK
    )
    spare = zero_block(2, len(pencil.masses), np.float64).reshape(2, 2, -1, HALF_WIDTH)
    current, previous = spare[0]
    noise_panel(operator.masses, rng, current)
    tridiagonal, sums = np.zeros((most + 1, most + 1)), np.empty((1, HALF_WIDTH))
    length = math.sqrt(operator.masses @ np.square(current[: len(pencil.masses)]).sum(axis=1))
    carry = 0.0
    for steps in range(1, most + 1):
        # The panel counts as one long vector, which is left at its `length`.
        operator.recur(current, 0.0, -1 / length, carry, previous)
        along, following = _orthogonalise(operator.masses, current, length, previous, sums)
        if not following > _EXHAUSTED * operator.ceiling:
            return None
        tridiagonal[steps - 1 : steps + 1, steps - 1] = along, following
        current, previous, carry, length = previous, current, -following / length, following
        if steps < _LEAST_PROBES or steps % _PROBES_PER_LOOK:
            continue
        nodes, vectors = np.linalg.eigh(tridiagonal[:steps, :steps])
        counts = np.cumsum(vectors[0] ** 2) * len(pencil.masses)
        if counts[0] <= _RESOLUTION * count:
            last = int(np.searchsorted(counts, count))
            if last + 2 >= steps or nodes[last] <= 0:
                return None
            found = Chebyshev(operator, nodes[last + 1], nodes[last], spare)
            return found if found.degree <= _MOST_DEGREE_PER_PROBE * most else None
        # On meshes of up to three dimensions the count falls no faster than this.
        if counts[0] * (steps / most) ** 3 > _RESOLUTION * count:
            return None
    return None


@kernel
def _copy_rows(
    graph: Graph, masses: Floats, ranks: Indices, starts: Indices, columns: Indices, entries: Floats
) -> None:
    for node in range(len(ranks)):
        slot, scale = starts[ranks[node]], 1.0 / masses[node]
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            columns[slot] = ranks[graph.neighbours[entry]]
            entries[slot] = graph.weights[entry] * scale
            slot += np.uint32(1)


@kernel
def _copy_half(
    source: Floats, first: int, step: int, target: Floats, target_first: int, target_step: int
) -> None:
    for row in range(len(source) // step):
        store(target, target_first + row * target_step, load_half(source, first + row * step))


@kernel
def _recur(
    starts: Indices,
    columns: Indices,
    entries: Floats,
    diagonal: Floats,
    panel: Floats,
    shift: float,
    scale: float,
    carry: float,
    out: Floats,
) -> None:
    """Two sums for each row, so that neither waits for the other."""
    one = np.uint64(1)
    for row in range(np.uint64(len(diagonal))):
        even, odd = load_half(panel, row) * shift, load_half(panel, row) * -diagonal[row]
        entry, end = np.uint64(starts[row]), np.uint64(starts[row + one])
        while entry + one < end:
            even += load_half(panel, columns[entry]) * entries[entry]
            odd += load_half(panel, columns[entry + one]) * entries[entry + one]
            entry += one + one
        if entry < end:
            odd += load_half(panel, columns[entry]) * entries[entry]
        store(out, row, (even + odd) * scale + load_half(out, row) * carry)


@kernel
def _orthogonalise(
    masses: Floats, panel: Floats, length: float, other: Floats, sums: Floats
) -> tuple[float, float]:
    """Take `panel`, of this `length`, out of `other`. Return the lengths taken and left."""
    along = left = load_half(panel, 0) * 0.0
    for node in range(len(masses)):
        along += load_half(panel, node) * load_half(other, node) * masses[node]
    store(sums, 0, along)
    component = 0.0
    for lane in range(HALF_WIDTH):
        component += sums[0, lane] / length
    for node in range(len(masses)):
        rest = load_half(other, node) - load_half(panel, node) * (component / length)
        store(other, node, rest)
        left += rest * rest * masses[node]
    store(sums, 0, left)
    squares = 0.0
    for lane in range(HALF_WIDTH):
        squares += sums[0, lane]
    return component, math.sqrt(squares)
