"""The eigenproblem (L + diag(leaks)) f = lambda diag(masses) f, for a graph's Laplacian L."""

import math
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.record import Array, Floats, Graph, Indices
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.lanes import load, store, widen, zeros_like


class Pencil(NamedTuple):
    """With volumes for masses and no leaks, this has the normalized Laplacian's eigenvalues.

    Regularisation adds to both the masses and the leaks.
    """

    graph: Graph
    masses: Floats
    leaks: Floats

    def contracted(self, coarse: Graph, parents: Indices) -> "Pencil":
        """The same problem, on vectors that are constant on each cluster."""
        if self.masses is self.graph.volumes:
            return Pencil(coarse, coarse.volumes, np.zeros(coarse.node_count))
        masses: Array = np.bincount(parents, self.masses)
        leaks: Array = np.bincount(parents, self.leaks)
        return Pencil(coarse, masses, leaks)

    def scale(self) -> float:
        """At least half the largest eigenvalue: what rounding errors are relative to."""
        return float(((self.graph.degrees + self.leaks) / self.masses).max())

    def dense_matrix(self) -> Floats:
        """The symmetric matrix with the same eigenvalues."""
        graph, roots = self.graph, np.sqrt(self.masses)
        matrix = np.diag(graph.degrees + self.leaks)
        matrix[graph.rows(), graph.neighbours] = -graph.weights
        matrix /= roots
        matrix /= roots[:, None]
        return matrix

    def dense_eigenpairs(self) -> tuple[Floats, Floats]:
        """All eigenvalues, ascending, and eigenvectors that are orthonormal under the masses."""
        matrix, roots = self.dense_matrix(), np.sqrt(self.masses)
        if not self.leaks.any():
            # Moved below zero, the constant vector cannot mix with others that are nearly free.
            unit = roots / math.sqrt(self.masses.sum())
            matrix -= np.multiply.outer(unit, matrix.max() * unit)
        values, vectors = np.linalg.eigh(matrix)
        vectors /= roots[:, None]
        return np.maximum(values, 0.0), vectors


def multiply(pencil: Pencil, panel: Array, shifts: Array, product: Array, sums: Floats) -> None:
    """Set `product` to (L + leaks - shift * masses) x, with a shift for each vector x of `panel`.

    The two rows of `sums` receive the inner products of x with its product and with masses * x.
    """
    multiply_rows(pencil, 0, panel, shifts, product, sums)


@kernel
def multiply_rows(
    pencil: Pencil, first: int, panel: Array, shifts: Array, product: Array, sums: Floats
) -> None:
    """`multiply`, where `pencil` and `product` hold only some rows, from the `first` on."""
    graph, shift = pencil.graph, load(shifts, 0)
    with_product = with_masses = zeros_like(sums)
    for node in range(len(pencil.masses)):
        own = load(panel, first + node)
        weighted = own * pencil.masses[node]
        row = own * pencil.leaks[node] - shift * weighted
        # Differences keep their relative accuracy on smooth vectors, where D x - A x would
        # cancel. That is what lets single precision resolve eigenvalues near 1e-8.
        for entry in range(graph.starts[node], graph.starts[node + 1]):
            row += (own - load(panel, graph.neighbours[entry])) * graph.weights[entry]
        store(product, node, row)
        with_product += widen(own * row)
        with_masses += widen(own * weighted)
    store(sums, 0, with_product)
    store(sums, 1, with_masses)


@kernel
def remove_mean(masses: Floats, panel: Array, total_mass: float) -> None:
    """Make each vector of `panel` orthogonal, under the masses, to the constant vector."""
    total = widen(zeros_like(panel))
    for node in range(len(masses)):
        total += widen(load(panel, node)) * masses[node]
    mean = total * (1.0 / total_mass)
    for node in range(len(masses)):
        store(panel, node, widen(load(panel, node)) - mean)
