"""Where LOBPCG's usual estimate of an eigenvalue's error is too low, and by how much."""

import numpy as np

from nx_spectralcut.graph.record import Floats
from nx_spectralcut.spectrum.lobpcg import Lobpcg

# Values within this many residuals of the guards are not told apart from them,
_RESOLVED = 30.0
# and may be off by this many. That matters while their relative residuals are within this range.
_HIDDEN, _CLOSE_ENOUGH, _FAR_OFF = 4.0, 1e-8, 1e-3
_MIXING_ROUNDINGS = 16
_CALIBRATION = 4


def crowding_errors(solver: Lobpcg, wanted: int) -> Floats:
    """Values that fill the block may have equals beyond it, and be off by their whole residual."""
    values, energies = solver.values[:wanted], solver.energies[:wanted]
    residuals = np.sqrt(energies * values)
    is_crowded = solver.values[-2] - values < _RESOLVED * residuals
    is_open = (_CLOSE_ENOUGH * values < residuals) & (residuals < _FAR_OFF * values)
    errors = np.where(is_crowded & is_open, _HIDDEN * residuals, 0.0)
    # A guard that is still falling may end below the last value.
    lowest = (solver.values - _HIDDEN * solver.energies)[wanted:-1].min()
    errors[-1] = max(errors[-1], values[-1] - max(lowest, 0.0))
    return errors


def mixing_error(solver: Lobpcg, wanted: int) -> float:
    """Rounding, on the scale of the block's top, mixes in close guards and hides small values."""
    blur = _MIXING_ROUNDINGS * solver.rounding * solver.values[-1]
    values = solver.values[:wanted]
    gaps = np.minimum(solver.values[wanted:].min() - values, values)
    return float((blur**2 / np.maximum(gaps, blur)).sum()) if blur else 0.0


def understatement(history: list[tuple[float, float]]) -> float:
    """How much further the eigenvalues have lately fallen than their estimated errors have.

    The estimates come from the preconditioner, and are too low wherever it is weak.
    """
    (total_before, error_before), (total, error) = history[-_CALIBRATION:][0], history[-1]
    return (
        max((total_before - total) / (error_before - error), 1.0) if error_before > error else 1.0
    )
