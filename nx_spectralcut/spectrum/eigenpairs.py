"""The lowest eigenpairs of any graph: components exactly, then a dense or an iterative solve."""

from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.components import split_components
from nx_spectralcut.graph.record import Array, Floats, Graph
from nx_spectralcut.runtime.lanes import WIDTH
from nx_spectralcut.runtime.memory import require_more_memory
from nx_spectralcut.spectrum.iteration import Accuracy, iterate, panel_count
from nx_spectralcut.spectrum.lanczos import lanczos
from nx_spectralcut.spectrum.multigrid import Multigrid
from nx_spectralcut.spectrum.pencil import Pencil

# LAPACK is quicker on this few nodes, or on this few for each vector of the iteration's block.
DENSE_NODES = 160
_DENSE_NODES_PER_VECTOR = 8
# LAPACK's error, in roundings of the matrix's norm.
_DENSE_ERROR = 32 * np.finfo(float).eps
_DENSE_COPIES, _BLOCK_COPIES = 4, 4
# Every caller makes points of the vectors, by scaling them and then rounding or spreading them.
_VECTOR_COPIES = 3


class Eigenpairs(NamedTuple):
    values: Floats  # Ascending. Each is at least the true one, but for rounding,
    errors: Floats  # and by the residuals at most this much more.
    vectors: Floats  # One column each, orthonormal under the masses; none if not asked for.

    def lower_values(self) -> Floats:
        return np.maximum(self.values - self.errors, 0.0)


def lowest_eigenpairs(
    graph: Graph,
    count: int,
    *,
    rng: np.random.Generator,
    tolerance: float = 1e-6,
    absolute_tolerance: float = 0.0,
    masses: Floats | None = None,
    regularization: float = 0.0,
    guesses: Floats | None = None,
    with_vectors: bool = True,
) -> Eigenpairs:
    """Solve (L + r I) f = lambda (M + r I) f, for `regularization` r and M = diag(`masses`).

    The masses must be positive, and default to the volumes. `tolerance` bounds the relative error
    of the eigenvalues' sum; the vectors' error is about its square root. `guesses` are the
    vectors of a similar problem. Among equal eigenvalues, larger components come first.
    """
    if with_vectors:
        _require_memory(8 * _VECTOR_COPIES * graph.node_count * count, graph.node_count, count)
    components = list(split_components(graph))
    # Without regularisation each component has one zero, which leaves fewer places for the rest.
    most_each = count if regularization else max(count - len(components), 0) + 1
    found: list[tuple[Array, Eigenpairs]] = []
    lowest = np.empty(0)
    for nodes, component in components:
        own = component.volumes if masses is None else masses[nodes]
        own = own + regularization if regularization else own
        # By Gershgorin's theorem, nothing here is lower than this.
        floor = regularization / (heaviest := own.max())
        if len(lowest) == count and floor >= lowest[-1]:
            continue
        # Where degrees are even, the eigenvalues crowd just above the floor. Taking it off them
        # all keeps the vectors, and opens the relative gaps on which every iteration depends.
        pencil, wanted = (
            Pencil(component, own, floor * (heaviest - own)),
            min(most_each, len(nodes)),
        )
        accuracy = Accuracy(tolerance, absolute_tolerance + tolerance * floor * wanted)
        own_guesses = guesses if len(components) == 1 else None
        pairs = _solve(pencil, wanted, accuracy, rng, own_guesses, with_vectors)
        pairs = pairs._replace(values=pairs.values + floor)
        if len(components) == 1:
            return pairs
        found.append((nodes, pairs))
        lowest = np.sort(np.concatenate([lowest, pairs.values]))[:count]
    return _gather(found, graph.node_count, count)


def _solve(
    pencil: Pencil,
    count: int,
    accuracy: Accuracy,
    rng: np.random.Generator,
    guesses: Floats | None,
    with_vectors: bool,
) -> Eigenpairs:
    """The eigenpairs of a connected graph."""
    node_count, known = len(pencil.masses), 0 if pencil.leaks.any() else 1
    width = WIDTH * panel_count(count - known)
    values, errors = np.zeros(count), np.zeros(count)
    vectors = np.empty((node_count, count if with_vectors else 0))
    if count == known:
        pass
    elif node_count <= max(DENSE_NODES, _DENSE_NODES_PER_VECTOR * width):
        _require_memory(8 * _DENSE_COPIES * node_count**2, node_count, count)
        if with_vectors:
            all_values, all_vectors = pencil.dense_eigenpairs()
            vectors[:] = all_vectors[:, :count]
        else:
            all_values = np.maximum(np.linalg.eigvalsh(pencil.dense_matrix()), 0.0)
        values[known:], errors[known:] = all_values[known:count], _DENSE_ERROR * all_values[-1]
    else:
        require_block(node_count, count, accuracy, vectors.nbytes)
        wanted, out = count - known, vectors[:, known:]
        found = lanczos(pencil, wanted, accuracy, rng, out) if guesses is None else None
        guesses = None if guesses is None else guesses[:, known:]
        values[known:], errors[known:] = found or iterate(
            Multigrid(pencil, width + 2, rng), wanted, accuracy, rng, guesses, out
        )
    vectors[:, :known] = 1 / np.sqrt(pencil.masses.sum())
    return Eigenpairs(values, errors, vectors)


def _gather(found: list[tuple[Array, Eigenpairs]], node_count: int, count: int) -> Eigenpairs:
    values = np.concatenate([pairs.values for _, pairs in found])
    errors = np.concatenate([pairs.errors for _, pairs in found])
    chosen = np.argsort(values, kind="stable")[:count]
    vectors = np.zeros((node_count, count if found[0][1].vectors.shape[1] else 0))
    origins = [(*component, i) for component in found for i in range(len(component[1].values))]
    for column, position in enumerate(chosen[: vectors.shape[1]]):
        nodes, pairs, own_column = origins[position]
        vectors[nodes, column] = pairs.vectors[:, own_column]
    return Eigenpairs(values[chosen], errors[chosen], vectors)


def require_block(node_count: int, count: int, accuracy: Accuracy, besides: int = 0) -> None:
    """Refuse an iteration for `count` eigenvalues whose vectors cannot fit."""
    block = node_count * WIDTH * panel_count(count - 1) * (4 if accuracy.allows_single else 8)
    _require_memory(_BLOCK_COPIES * block + besides, node_count, count)


def _require_memory(size: int, node_count: int, count: int) -> None:
    require_more_memory(
        size,
        f"{count:,} eigenvectors of {node_count:,} nodes",
        "use a smaller k, or multiway_ncut and mncut, which need no eigenvectors",
    )
