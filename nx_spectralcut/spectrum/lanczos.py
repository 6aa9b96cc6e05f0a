"""Block Lanczos on a function of the operator that magnifies its lowest eigenvalues.

It does far less dense algebra than LOBPCG, but needs an exact function, and gives up on
eigenvalues that are tiny beside others or repeated more often than a panel is wide.
"""

import logging
import math

import numpy as np

from nx_spectralcut.graph.record import Floats
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.spectrum.chebyshev import chebyshev_filter
from nx_spectralcut.spectrum.inverse import sparse_inverse
from nx_spectralcut.spectrum.iteration import Accuracy
from nx_spectralcut.spectrum.krylov import Basis, Magnifier
from nx_spectralcut.spectrum.pencil import Pencil

logger = logging.getLogger(__name__)

# LOBPCG meets a looser tolerance in a few iterations.
_LOOSEST_TOLERANCE = 1e-4
# The least mass, as a share of the mean. An eigenvector's error is spread evenly over the nodes,
# so it must also leave the lightest node's entry with at most this squared relative error.
_LIGHTEST, _LIGHTEST_NODE_ERROR = 1e-12, 0.01
# Multigrid beats a polynomial on more nodes, whose panels leave the cache.
_MOST_FILTERED_NODES = 2**17
_MOST_BASIS_BYTES = 2**31
# An image's error is its squared residual over its gap to the image this far past the last.
_GUARDS = WIDTH - 2
# By how much that may be understated while the guards are far from converged.
_SLACK = 2.0
# A panel finds only as many copies of an eigenvalue as it is wide, and the last ones late. So
# this many images may hide others, unless they are some residuals apart and not all but equal.
_CROWD, _RESOLVED, _EQUAL = WIDTH - 2, 30.0, 1e-4
_IMAGE_ROUNDING = 32 * float(np.finfo(float).eps)
# Rounding may take up a tenth of the tolerance or, if that is less, this share of an eigenvalue.
_MOST_ROUNDING = 1e-10
# Each look at the eigenvalues costs a dense solve, so steps that must be needed go without.
_MOST_BLIND_STEPS = 6


def lanczos(
    pencil: Pencil, wanted: int, accuracy: Accuracy, rng: np.random.Generator, vectors: Floats
) -> tuple[Floats, Floats] | None:
    """The lowest eigenvalues, the constant one aside, and their errors. None leaves it to LOBPCG.

    The graph is connected. Eigenvectors go into the columns of `vectors`, if it has any.
    """
    node_count = len(pencil.masses)
    lightest = max(_LIGHTEST, accuracy.relative / _LIGHTEST_NODE_ERROR if vectors.size else 0.0)
    fewest_steps = 4 + wanted // 3
    most_steps = min(
        24 + wanted // 2, node_count // WIDTH - 2, _MOST_BASIS_BYTES // (8 * WIDTH * node_count)
    )
    if (
        accuracy.relative > _LOOSEST_TOLERANCE
        or pencil.masses.min() < lightest * pencil.masses.mean()
        or most_steps < fewest_steps + _MOST_BLIND_STEPS
        or (magnifier := _magnifier(pencil, wanted, rng)) is None
    ):
        return None
    basis, next_look = Basis(magnifier, most_steps, not pencil.leaks.any(), rng), fewest_steps
    while basis.steps < most_steps and basis.extend():
        report_step("eigenvectors")
        if basis.steps < min(next_look, most_steps):
            continue
        images, axes, residuals = basis.ritz_pairs()
        top, residuals, guard = images[:wanted], residuals[:wanted], images[wanted + _GUARDS]
        if not top[-1] > magnifier.least_image:
            continue
        spreads = top - images[_CROWD - 1 : wanted + _CROWD - 1]
        if (spreads < _EQUAL * top).any():
            break
        values, slopes = magnifier.preimages(top)
        noise = _IMAGE_ROUNDING * top[0]
        roundings = slopes * noise + magnifier.rounding
        if roundings.sum() >= max(accuracy.relative / 10, _MOST_ROUNDING) * values.sum():
            break
        errors = slopes * _SLACK * residuals**2 / (top - guard)
        allowed = accuracy.relative * values.sum() + accuracy.absolute
        logger.debug("step %d: error %.1e, allowed %.1e", basis.steps, errors.sum(), allowed)
        if errors.sum() > allowed:
            next_look = basis.steps + _steps_to_go(images, wanted, errors.sum() / allowed)
        elif (spreads > _RESOLVED * residuals).all():
            basis.read_vectors(axes[:, : vectors.shape[1]], vectors)
            return values, errors + roundings
    logger.debug("Lanczos gave up after %d steps", basis.steps)
    return None


def _magnifier(pencil: Pencil, wanted: int, rng: np.random.Generator) -> Magnifier | None:
    if inverse := sparse_inverse(pencil):
        return inverse
    if pencil.graph.node_count <= _MOST_FILTERED_NODES:
        return chebyshev_filter(pencil, wanted + wanted // 3 + WIDTH, rng)
    return None


def _steps_to_go(images: Floats, wanted: int, excess: float) -> int:
    """By the Kaniel-Paige rate, which depends on the gap one panel past the last wanted image."""
    beyond = images[wanted + WIDTH - 1]
    gap = (images[wanted - 1] - beyond) / max(beyond - images[-1], _IMAGE_ROUNDING * images[0])
    rate = 4 * math.asinh(math.sqrt(gap))
    return round(min(math.log(excess) / rate, _MOST_BLIND_STEPS))
