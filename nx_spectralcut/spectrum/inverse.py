"""The operator's exact inverse, which magnifies its lowest eigenvalues the most."""

import numpy as np

from nx_spectralcut.graph.record import Floats
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.lanes import load, store
from nx_spectralcut.spectrum.elimination import Factor, factorise
from nx_spectralcut.spectrum.pencil import Pencil

# A Laplacian is singular. This shift, relative to its scale, is just clear of rounding.
_SHIFT = 2.0**-40


class Inverse:
    """A `Magnifier` that maps each eigenvalue to 1 / (eigenvalue + shift)."""

    least_image = 0.0
    rounding = 0.0

    def __init__(self, factor: Factor, masses: Floats, shift: float) -> None:
        self._factor, self._shift = factor, shift
        self.masses, self.order = masses, slice(None)

    def apply(self, panel: Floats, out: Floats) -> None:
        _solve(self._factor, self.masses, panel, out)

    def preimages(self, images: Floats) -> tuple[Floats, Floats]:
        return 1 / images - self._shift, images**-2.0


def sparse_inverse(pencil: Pencil) -> Inverse | None:
    """None if the graph has no sparse factor that is quick to find."""
    shift = _SHIFT * pencil.scale()
    factor = factorise(pencil.graph, pencil.leaks + shift * pencil.masses)
    return None if factor is None else Inverse(factor, pencil.masses, shift)


@kernel
def _solve(factor: Factor, masses: Floats, panel: Floats, out: Floats) -> None:
    count = len(masses)
    for node in range(count):
        store(out, node, load(panel, node) * masses[node])
    for step in range(count):
        own = load(out, factor.order[step])
        for entry in range(factor.starts[step], factor.starts[step + 1]):
            heir = factor.heirs[entry]
            store(out, heir, load(out, heir) + own * factor.shares[entry])
    for steps_back in range(count):
        earlier = np.uint32(count - 1 - steps_back)
        own = load(out, factor.order[earlier]) * (1.0 / factor.pivots[earlier])
        for entry in range(factor.starts[earlier], factor.starts[earlier + 1]):
            own += load(out, factor.heirs[entry]) * factor.shares[entry]
        store(out, factor.order[earlier], own)
