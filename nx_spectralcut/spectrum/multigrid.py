"""The preconditioner: an approximate inverse from the graph's own hierarchy of clusters.

It is an aggregation K-cycle: each coarse problem gets one or two conjugate-gradient steps, which
make up for piecewise-constant interpolation. Gauss-Seidel smooths only on the way up, which
saves a residual on each level; LOBPCG does not need a symmetric preconditioner.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from nx_spectralcut.coarsening.levels import coarsen
from nx_spectralcut.graph.record import Array, Floats, Indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.lanes import WIDTH, load, store
from nx_spectralcut.runtime.threads import checkpoint
from nx_spectralcut.spectrum.panels import column_dots, zero_block
from nx_spectralcut.spectrum.pencil import Pencil, multiply

# Large clusters make a cycle cheap, and barely slow convergence.
_GROWTH = 300.0
# A second step doubles the visits to all lower levels, so a level takes one only if it is this
# many times smaller than the last that did. A visit costs as much as some thousand entries.
_SHRINKAGE_FOR_TWO_STEPS = 6
_ENTRIES_PER_VISIT = 3000


class Multigrid:
    """Approximately solves (L + leaks + shift * masses) x = b on a connected graph."""

    def __init__(self, pencil: Pencil, coarsest_size: int, rng: np.random.Generator) -> None:
        hierarchy = coarsen(pencil.graph, coarsest_size, rng, growth=_GROWTH)
        levels = sorted(hierarchy.kept)
        self.parents = [hierarchy.ancestors(*pair) for pair in pairwise(levels)]
        self.pencil, self.pencils = pencil, [pencil]
        for level, parents in zip(levels[1:], self.parents, strict=True):
            self.pencils.append(self.pencils[-1].contracted(hierarchy.kept[level], parents))
        self.coarse_values, self.coarse_vectors = self.pencils[-1].dense_eigenpairs()
        self._takes_two_steps = []
        allowance = pencil.graph.entry_count
        for graph in hierarchy.kept.values():
            affordable = (
                _SHRINKAGE_FOR_TWO_STEPS * (graph.entry_count + _ENTRIES_PER_VISIT) <= allowance
            )
            self._takes_two_steps.append(affordable)
            if affordable:
                allowance = graph.entry_count

    def multiply(self, panel: Array, shifts: Array, product: Array, sums: Floats) -> None:
        multiply(self.pencil, panel, shifts, product, sums)

    def workspace(self, dtype: Any) -> list[Array]:
        """Scratch panels for one thread's calls of `solve`."""
        return [zero_block(5, len(pencil.masses), dtype) for pencil in self.pencils[1:]]

    def solve(
        self, given: Array, shift: float, answer: Array, work: list[Array], level: int = 0
    ) -> None:
        """One cycle for the panel `given`, into `answer`."""
        checkpoint()
        pencil, parents = self.pencils[level], self.parents[level]
        coarse_given, correction = work[level][:2]
        coarse_given.fill(0)
        _restrict(parents, given, coarse_given)
        if level + 1 == len(self.parents):
            vectors, count = self.coarse_vectors, len(self.coarse_values)
            scaled = vectors.T @ coarse_given[:count] / (self.coarse_values + shift)[:, None]
            correction[:count] = vectors @ scaled
        else:
            self._solve_coarse(shift, work, level + 1)
        _interpolate(parents, correction, answer)
        _relax(pencil, shift, given, answer, True)
        _relax(pencil, shift, given, answer, False)

    def _solve_coarse(self, shift: float, work: list[Array], level: int) -> None:
        given, first, first_product, second, second_product = work[level - 1]
        pencil = self.pencils[level]
        shifts = np.full((1, WIDTH), -shift, given.dtype)
        sums, steps = np.empty((4, WIDTH)), np.zeros((2, WIDTH), given.dtype)
        self.solve(given, shift, first, work, level)
        multiply(pencil, first, shifts, first_product, sums)
        column_dots(first, given, sums[1:])
        first_energy = sums[0].copy()
        first_step = _ratio(sums[1], first_energy)
        if self._takes_two_steps[level]:
            steps[0], steps[1] = 1, -first_step
            _mix(given, first_product, steps)
            self.solve(given, shift, second, work, level)
            multiply(pencil, second, shifts, second_product, sums)
            column_dots(second, given, sums[1:])
            column_dots(second, first_product, sums[2:])
            overlap = _ratio(sums[2], first_energy)
            steps[1] = _ratio(sums[1], sums[0] - overlap * sums[2])
            first_step -= overlap * steps[1]
        steps[0] = first_step
        _mix(first, second, steps)


def _ratio(gain: Floats, energy: Floats) -> Floats:
    """A step length, which is zero along a direction that has vanished."""
    return gain / np.where(energy > 0, energy, np.inf)


@kernel
def _relax(pencil: Pencil, shift: float, given: Array, answer: Array, backward: bool) -> None:
    graph, last = pencil.graph, len(pencil.masses) - 1
    for step in range(last + 1):
        node = np.uint32(last - step if backward else step)
        total = load(given, node)
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            total += load(answer, graph.neighbours[entry]) * graph.weights[entry]
        diagonal = graph.degrees[node] + pencil.leaks[node] + shift * pencil.masses[node]
        store(answer, node, total * (1.0 / diagonal))


@kernel
def _restrict(parents: Indices, fine: Array, coarse: Array) -> None:
    for node in range(len(parents)):
        store(coarse, parents[node], load(coarse, parents[node]) + load(fine, node))


@kernel
def _interpolate(parents: Indices, coarse: Array, answer: Array) -> None:
    for node in range(len(parents)):
        store(answer, node, load(coarse, parents[node]))


@kernel
def _mix(panel: Array, other: Array, factors: Array) -> None:
    """Set `panel` to factors[0] * panel + factors[1] * other, column by column."""
    for row in range(len(panel)):
        store(panel, row, load(panel, row) * load(factors, 0) + load(other, row) * load(factors, 1))
