"""The basis that block Lanczos builds."""

from typing import Any, Protocol

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.spectrum.panels import (
    inner_products,
    noise_panel,
    read_columns,
    recombine,
    zero_block,
)
from nx_spectralcut.spectrum.pencil import remove_mean

_EPSILON = float(np.finfo(float).eps)
# A direction of which orthogonalisation leaves less than this share is mostly rounding.
_EXHAUSTED = 1e-5
# Up to this loss of orthogonality, eigenvalues keep their full precision (Simon).
_MOST_LOSS = 1e-8


class Magnifier(Protocol):
    """A function of the operator that falls with the eigenvalue while above `least_image`."""

    masses: Floats  # In the order of its panels' rows,
    order: Any  # which are these nodes.
    least_image: float
    rounding: float  # What its arithmetic may add to an eigenvalue.

    def apply(self, panel: Floats, out: Floats) -> None:
        """Set `out` to the image of `panel`."""

    def preimages(self, images: Floats) -> tuple[Floats, Floats]:
        """The eigenvalues, and how steeply they fall as their images rise."""


class Basis:
    """Panels that are orthonormal under the masses, each from the image of the one before."""

    def __init__(
        self, magnifier: Magnifier, most_steps: int, deflates: bool, rng: np.random.Generator
    ) -> None:
        masses = magnifier.masses
        self._magnifier, self._deflated_mass = magnifier, float(masses.sum()) if deflates else 0.0
        self._block = zero_block(most_steps + 1, len(masses), np.float64)
        self._masses = np.zeros(self._block.shape[1])
        self._masses[: len(masses)] = masses
        # The magnifier's matrix on the basis: the lower triangle, which is block tridiagonal.
        self._projected = np.zeros(((most_steps + 1) * WIDTH, most_steps * WIDTH))
        self.steps = 0
        # Estimates of how far the last two panels are from orthogonal to the earlier ones.
        self._losses, self._largest_image = (_EPSILON, _EPSILON), 0.0
        noise_panel(masses, rng, self._block[0])
        self._orthonormalise(0)

    def extend(self) -> bool:
        """Add a panel. Return False if the images hold nothing new."""
        self._magnifier.apply(self._block[self.steps], self._block[self.steps + 1])
        self.steps += 1
        try:
            # But for rounding, the image is orthogonal to all panels before the last two.
            shadow, factor, magnification = self._orthonormalise(max(self.steps - 2, 0))
            self._largest_image = max(self._largest_image, float(np.abs(shadow).max()))
            growth = self._largest_image * magnification
            if not growth < 1 / _EXHAUSTED:
                return False
            loss = growth * (max(self._losses) + growth * _EPSILON)
            if loss > _MOST_LOSS:
                factor, loss = self._orthonormalise(0)[1] @ factor, _EPSILON
        except np.linalg.LinAlgError:
            return False
        self._losses, size = (self._losses[1], loss), self.steps * WIDTH
        self._projected[size - WIDTH : size, size - WIDTH : size] = shadow[-WIDTH:]
        self._projected[size : size + WIDTH, size - WIDTH : size] = factor
        return True

    def ritz_pairs(self) -> tuple[Floats, Floats, Floats]:
        """The images' estimates, descending, their coefficients and their residuals' lengths."""
        size = self.steps * WIDTH
        images, axes = np.linalg.eigh(self._projected[:size, :size])
        residuals = self._projected[size : size + WIDTH, size - WIDTH : size] @ axes[-WIDTH:]
        return images[::-1], axes[:, ::-1], np.linalg.norm(residuals, axis=0)[::-1]

    def read_vectors(self, axes: Floats, vectors: Floats) -> None:
        """Write the vectors with these coefficients in the nodes' order. This uses the basis up."""
        if axes.size:
            axes = np.pad(axes, [(0, 0), (0, -axes.shape[1] % WIDTH)])
            recombine(self._block, np.arange(self.steps), np.arange(axes.shape[1] // WIDTH), axes)
            read_columns(self._block, vectors, self._magnifier.order)

    def _orthonormalise(self, first: int) -> tuple[Floats, Array, float]:
        """Make the last panel orthonormal to those from `first` on.

        Return its old coefficients on them and on its new self, and by how much it was scaled up.
        """
        if self._deflated_mass:
            remove_mean(self._magnifier.masses, self._block[self.steps], self._deflated_mass)
        panels = np.arange(first, self.steps + 1)
        overlaps = inner_products(self._block, panels, panels[-1:], self._masses)
        shadow = overlaps[:-WIDTH]
        factor = np.linalg.cholesky(overlaps[-WIDTH:] - shadow.T @ shadow).T
        inverse = np.linalg.inv(factor)
        recombine(self._block, panels, panels[-1:], np.concatenate([-shadow @ inverse, inverse]))
        return shadow, factor, float(np.linalg.norm(inverse))
