"""Driving LOBPCG to a checked answer: block size, precision, restarts and giving up."""

import logging
from typing import NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.graph.record import Floats
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.spectrum.doubts import crowding_errors, mixing_error, understatement
from nx_spectralcut.spectrum.lobpcg import Lobpcg, Operator
from nx_spectralcut.spectrum.panels import read_columns

logger = logging.getLogger(__name__)

# Vectors beyond the wanted ones open the gap on which convergence depends.
_LEAST_GUARDS = 3
_GUARD_SHARE = 0.15
# Single precision halves time and memory. Its rounding adds about 1e-15 to an eigenvalue, and
# its range must hold the masses and their squares.
_SINGLE_TOLERANCE = 1e-7
_SINGLE_NOISE = 1e-14
_SINGLE_MASSES = 1e-12, 1e12
# An attempt is given up when this many iterations have not lowered the eigenvalues by as much
# as the error that is allowed.
_PATIENCE = 30
_MAX_ITERATIONS = 2000
# Each attempt starts from the last one's vectors, made orthonormal again.
_DOUBLE_ATTEMPTS = 4
_DEFLATION_PERIOD = 6
# The last iteration may lower the eigenvalues by this many times the error that is allowed.
_SUDDEN = 1e4
# Eigenvalues and errors within this factor of double precision's floor count as zero.
_NOISE_MARGIN = 16


class Accuracy(NamedTuple):
    """The errors of the wanted eigenvalues may add up to `relative` * their sum + `absolute`."""

    relative: float
    absolute: float = 0.0

    @property
    def allows_single(self) -> bool:
        return self.relative >= _SINGLE_TOLERANCE


def panel_count(wanted: int) -> int:
    return -(-(wanted + max(_LEAST_GUARDS, int(_GUARD_SHARE * wanted))) // WIDTH)


def iterate(
    operator: Operator,
    wanted: int,
    accuracy: Accuracy,
    rng: np.random.Generator,
    guesses: Floats | None,
    vectors: Floats,
) -> tuple[Floats, Floats]:
    """The lowest eigenvalues, the constant one aside, and their errors.

    The graph is connected. Eigenvectors go into the columns of `vectors`, if it has any.
    """
    panels, pencil = panel_count(wanted), operator.pencil
    lightest, heaviest = _SINGLE_MASSES
    precisions: list[type] = [np.float64] * _DOUBLE_ATTEMPTS
    if accuracy.allows_single and (
        lightest < pencil.masses.min() <= pencil.masses.max() < heaviest
    ):
        precisions.insert(0, np.float32)
    for precision in precisions:
        solver = Lobpcg(operator, panels, precision)
        solver.start(guesses, rng)
        if _converges(solver, wanted, accuracy):
            read_columns(solver.vectors, vectors)
            # Refreshing the values can swap equal ones by a rounding.
            order = solver.values[:wanted].argsort()
            values = solver.values[order]
            return values, solver.errors[order] + solver.rounding * values
        guesses = np.empty((len(pencil.masses), panels * WIDTH))
        read_columns(solver.vectors, guesses)
        np.nan_to_num(guesses, copy=False, posinf=0.0, neginf=0.0)
    raise nx.ExceededMaxIterations(
        f"the lowest {wanted} eigenvalues did not converge to a relative error of "
        f"{accuracy.relative:g}; the estimated error is still {solver.errors[:wanted].sum():.1e}"
    )


def _converges(solver: Lobpcg, wanted: int, accuracy: Accuracy) -> bool:
    is_single = solver.vectors.dtype == np.float32
    active, history = range(len(solver.vectors)), []
    for iteration in range(_MAX_ITERATIONS):
        solver.precondition(active)
        if solver.has_drifted or not np.isfinite(solver.errors).all():
            return False
        values = solver.values[:wanted]
        history.append((float(values.sum()), float(solver.errors[:wanted].sum())))
        # No eigenvalue is negative, so none is further off than its own size.
        errors = np.minimum(solver.errors[:wanted] * understatement(history), values)
        allowed = accuracy.relative * values.sum() + accuracy.absolute
        has_stalled = (
            iteration >= _PATIENCE and history[-_PATIENCE][0] - history[-1][0] < allowed / _PATIENCE
        )
        # In double precision, a long standstill is the better evidence that nothing is hidden.
        if is_single or not has_stalled:
            errors = np.maximum(errors, crowding_errors(solver, wanted))
        error = errors.sum()
        logger.debug("iteration %d: error %.1e, allowed %.1e", iteration, error, allowed)
        report_step("eigenvectors")
        # A preconditioner that is blind to some vectors makes convergence look sudden.
        is_sudden = iteration and history[-2][0] - history[-1][0] > _SUDDEN * allowed
        noise = _NOISE_MARGIN * solver.least_value
        is_noise = values[-1] <= noise or (has_stalled and error <= noise * wanted)
        if is_noise or (error <= allowed and not is_sudden):
            if is_single and mixing_error(solver, wanted) > allowed / 4:
                return False
            solver.errors[:wanted] = np.where(values <= noise, values, errors)
            return True
        if has_stalled or (is_single and allowed < _SINGLE_NOISE * wanted):
            return False
        # Leading panels rest while they use under half of the error that is allowed.
        first_open = int(np.argmax(np.cumsum(errors) > allowed / 2)) // WIDTH
        if first_open < active.start:
            solver.precondition(range(first_open, active.start))
        active = range(first_open, active.stop)
        if iteration % _DEFLATION_PERIOD == _DEFLATION_PERIOD - 1:
            solver.deflate()
        solver.advance(active)
    return False
