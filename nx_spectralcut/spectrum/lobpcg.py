"""Locally optimal block preconditioned conjugate gradients (Knyazev), on a connected graph."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.runtime.seeds import spawn
from nx_spectralcut.runtime.threads import map_parallel, map_serial
from nx_spectralcut.spectrum.panels import (
    column_dots,
    inner_products,
    noise_panel,
    recombine,
    write_columns,
    zero_block,
)
from nx_spectralcut.spectrum.pencil import Pencil, remove_mean

# The preconditioner's shift, as a share of the block's top eigenvalue. It stops eigenvalues
# near zero from swamping every direction, and is too small to slow convergence.
_SHIFT = 0.02
# By how much the preconditioner may understate the inverse.
_PRECONDITIONER_SLACK = 2.0
# Eigenvalues repeated past the block's end show no gap at all; this stands in for it.
_LEAST_RELATIVE_GAP = 1e-3
# A new direction is dropped once what it adds is within this many roundings of nothing.
_DEPENDENCE = 1e3
# Directions that add less than this are made orthonormal in place and measured again, as their
# large coefficients would magnify the errors already in the basis.
_SECOND_PASS = 1e-3
# Lengths this many roundings away from 1 mean that the basis is not orthonormal any more.
_DRIFT = 1e4
_PARALLEL_ENTRIES = 2**15


class Operator(Protocol):
    """A problem's products and its preconditioner, as `Multigrid` has them."""

    pencil: Pencil  # Only its arrays by node are read.
    coarse_values: Floats

    def multiply(self, panel: Array, shifts: Array, product: Array, sums: Floats) -> None: ...

    def workspace(self, dtype: Any) -> list[Array]: ...

    def solve(self, given: Array, shift: float, answer: Array, work: list[Array]) -> None: ...


class Lobpcg:
    """The state of the iteration: `panel_count` panels each of vectors, steps and directions.

    The vectors and steps are kept orthonormal, so only the directions need new inner products.
    Without leaks, the constant eigenvector is known and is left out.
    """

    def __init__(self, operator: Operator, panel_count: int, dtype: Any) -> None:
        self._operator, self._pencil = operator, operator.pencil
        masses = self._pencil.masses
        self._block = zero_block(4 * panel_count, len(masses), dtype)
        self.vectors, _, self.directions, self._products = np.split(self._block, 4)
        self._masses = np.zeros(self._block.shape[1], dtype)
        self._masses[: len(masses)] = masses
        self._ones = np.ones_like(self._masses)
        self._deflated_mass = 0.0 if self._pencil.leaks.any() else float(masses.sum())
        self._workspaces: list[list[Array]] = []
        self._map = (
            map_parallel if self._pencil.graph.entry_count > _PARALLEL_ENTRIES else map_serial
        )
        # The panels of vectors and steps in use, and the operator's matrix on them.
        self._known = np.empty(0, np.intp)
        self._projected = np.empty((0, 0))
        self.rounding = float(np.finfo(dtype).eps)
        self.has_drifted = False
        # Eigenvalues below this cannot be told from zero.
        self.least_value = 4 * np.finfo(float).eps * self._pencil.scale()
        self.values = np.zeros(panel_count * WIDTH)
        self.energies, self.errors = np.full((2, panel_count * WIDTH), np.inf)

    def start(self, guesses: Floats | None, rng: np.random.Generator) -> None:
        """Begin from `guesses`, and smoothed noise for the remaining vectors.

        Noise has a share of every eigenvector. Vectors from the coarsest graph would converge
        sooner, but can miss an eigenvector that lives on a few nodes.
        """
        count, values = len(self.vectors), self._operator.coarse_values
        shift = _SHIFT / 2 * values[min(count * WIDTH, len(values) - 1)]
        shift += self.least_value
        guessed = 0 if guesses is None else guesses.shape[1] // WIDTH
        masses, generators = self._pencil.masses, spawn(rng, count)

        def smoothed_noise(panel: int) -> None:
            given = self._products[panel]
            noise_panel(masses, generators[panel], given)
            given *= self._masses[:, None]
            self._smooth(given, shift, self.directions[panel])

        self._map(smoothed_noise, range(guessed, count))
        if guesses is not None:
            write_columns(self.directions, guesses)
        self._known, self._projected = self._known[:0], self._projected[:0, :0]
        self.has_drifted = False
        if not self.advance(range(count)):
            for panel in range(count):
                noise_panel(masses, generators[panel], self.directions[panel])
            self.advance(range(count))

    def precondition(self, panels: Sequence[int]) -> None:
        """Turn the residuals of `panels` into directions, and update their values and errors."""
        top = max(self.values[-1], self.least_value)

        def one(panel: int) -> None:
            columns = slice(panel * WIDTH, (panel + 1) * WIDTH)
            residual, direction = self._products[panel], self.directions[panel]
            sums = self._multiply(self.vectors[panel], self.values[columns], residual)
            if not (np.abs(sums[1] - 1) < _DRIFT * self.rounding + 1e-9).all():
                self.has_drifted = True
                return
            values = self.values[columns] = np.maximum(self.values[columns] + sums[0] / sums[1], 0)
            self._smooth(residual, _SHIFT * top, direction)
            # An eigenvalue's error is its residual's energy over its relative gap to the rest.
            column_dots(residual, direction, sums)
            self.energies[columns] = np.abs(sums[0])
            gaps = np.maximum(1 - values / top, _LEAST_RELATIVE_GAP)
            self.errors[columns] = _PRECONDITIONER_SLACK * self.energies[columns] / gaps

        self._map(one, panels)

    def deflate(self) -> None:
        """Take out what rounding has added of the constant vector, before it can grow."""
        if self._deflated_mass:
            for panel in self._known:
                remove_mean(self._pencil.masses, self._block[panel], self._deflated_mass)

    def advance(self, panels: Sequence[int]) -> bool:
        """Take the best vectors in the span of the vectors, the steps and these directions.

        Return False, and change nothing, if that span is too small or has overflowed.
        """
        count = len(self.vectors)

        def prepare(panel: int) -> None:
            if self._deflated_mass:
                remove_mean(self._pencil.masses, self.directions[panel], self._deflated_mass)
            self._multiply(self.directions[panel], np.zeros(WIDTH), self._products[panel])

        active = np.array(panels, np.intp)
        directions, products = 2 * count + active, 3 * count + active
        basis = np.concatenate([self._known, directions])
        for last_pass in (False, True):
            self._map(prepare, panels)
            overlaps = inner_products(self._block, basis, directions, self._masses)
            if not np.isfinite(overlaps).all():  # Beyond single precision's range.
                self.has_drifted = True
                return False
            frame, least_novelty = self._orthonormal_frame(overlaps)
            if last_pass or least_novelty > _SECOND_PASS:
                break
            new = np.pad(frame, [(0, 0), (0, len(frame) - frame.shape[1])])[
                :, len(self._projected) :
            ]
            recombine(self._block, basis, directions, new)
        projected = self._project(frame, inner_products(self._block, basis, products, self._ones))
        width = count * WIDTH
        if len(projected) < width:
            return False
        values, rotation = np.linalg.eigh(projected)
        chosen, rest = rotation[:, :width], rotation[:, width:]
        # A resting vector that another displaces must be looked at again.
        self.errors += np.abs(values[:width] - self.values)
        self.values = np.maximum(values[:width], 0)

        # The steps: what the active vectors just left behind, made orthonormal to the new ones.
        step_panels = min(len(active), rest.shape[1] // WIDTH)
        moving = (active[:step_panels, None] * WIDTH + np.arange(WIDTH)).ravel()
        steps = np.linalg.qr(rest[moving].T)[0]
        self._known = np.arange(count + step_panels)
        self._projected = np.diag(np.concatenate([values[:width], np.zeros(len(moving))]))
        self._projected[width:, width:] = steps.T @ (values[width:, None] * steps)
        recombine(self._block, basis, self._known, frame @ np.hstack([chosen, rest @ steps]))
        return True

    def _orthonormal_frame(self, overlaps: Floats) -> tuple[Floats, float]:
        """Coefficients of an orthonormal basis, and the least share of a direction that was new."""
        known = len(self._projected)
        lengths = np.sqrt(np.diag(overlaps[known:]))
        scales = 1 / np.where(lengths > 0, lengths, np.inf)
        shadow = overlaps[:known] * scales
        novelty, axes = np.linalg.eigh(
            overlaps[known:] * scales * scales[:, None] - shadow.T @ shadow
        )
        is_new = novelty > _DEPENDENCE * self.rounding
        axes = axes[:, is_new] / np.sqrt(novelty[is_new])
        frame = np.eye(len(overlaps), known + axes.shape[1])
        frame[:known, known:], frame[known:, known:] = -shadow @ axes, scales[:, None] * axes
        return frame, novelty[is_new].min(initial=1.0)

    def _project(self, frame: Floats, energies: Floats) -> Floats:
        """The operator's matrix in the basis `frame`."""
        known, operator = len(self._projected), np.empty((len(frame),) * 2)
        operator[:known, :known] = self._projected
        operator[known:], operator[:, known:] = energies.T, energies
        projected = frame.T @ operator @ frame
        return (projected + projected.T) / 2

    def _multiply(self, panel: Array, shifts: Floats, product: Array) -> Floats:
        sums = np.empty((2, WIDTH))
        self._operator.multiply(panel, shifts.astype(panel.dtype)[None], product, sums)
        return sums

    def _smooth(self, given: Array, shift: float, answer: Array) -> None:
        try:
            work = self._workspaces.pop()
        except IndexError:
            work = self._operator.workspace(given.dtype)
        self._operator.solve(given, shift, answer, work)
        self._workspaces.append(work)
