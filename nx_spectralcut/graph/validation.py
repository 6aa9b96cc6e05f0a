"""From untrusted sparse rows to a `Graph`. No other kernel sees an array before this has."""

import math
from array import array
from collections.abc import Iterable
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from nx_spectralcut.graph.record import (
    INDEX,
    Array,
    Floats,
    Graph,
    Indices,
    as_indices,
    for_kernels,
    from_rows,
    row_blocks,
    square_matrix,
)
from nx_spectralcut.runtime.kernel import kernel
from nx_spectralcut.runtime.memory import require_memory
from nx_spectralcut.runtime.threads import map_parallel

# SciPy's 32-bit indices bound both the nodes and the stored entries (two for each edge).
MAX_COUNT = 2**31 - 1
# Weights of about 1e-301 to 1e301 leave room to add up millions of the largest.
_MAX_BINARY_SPAN = 2000
# Weights that span less than this are scaled to a maximum of 1; others are centred on 1.
_NARROW_BINARY_SPAN = 200
# Rounding off the last bits makes w and c * w the same numbers, so ties break alike in both.
_DROPPED_BITS = 8
# To convert a graph and hold it. The solvers check what they add, as they go.
_BYTES_PER_NODE, _BYTES_PER_ENTRY = 100, 24


class InvalidWeight(nx.NetworkXError):
    """A weight that is no finite number. Adapters restate it with node names."""

    rule = "weights must be finite numbers"

    def __init__(self, source: object, target: object, weight: object) -> None:
        super().__init__(source, target, weight)

    def __str__(self) -> str:
        source, target, weight = self.args
        return f"edge ({source!r}, {target!r}) has weight {weight!r}; {self.rule}"


class NegativeWeight(InvalidWeight):
    """A weight that only community detection can use."""

    rule = (
        "cuts and eigenvectors need weights that are not negative. "
        "For a signed network, call spectral_communities"
    )


class Rows(NamedTuple):
    """A square matrix in compressed sparse rows, in the user's own units."""

    starts: Array
    columns: Array
    weights: Floats


class Matrix(NamedTuple):
    """A user's valid matrix, with its direction, signs and units."""

    symmetric: Rows  # A, or A + A^T if it has direction. Sorted, with no repeat and no zero.
    arcs: Rows | None  # A in the same form, if it has direction.
    # The ends and weight of a negative edge, even one that a parallel edge outweighs.
    negative: tuple[int, int, float] | None


class _Survey(NamedTuple):
    lightest: float  # These two ignore the signs.
    heaviest: float
    has_loops: bool
    is_canonical: bool  # Sorted, with no repeated entry and no stored zero.
    is_symmetric: bool
    negative: tuple[int, int, float] | None = None


def check_size(node_count: int, entry_count: int) -> None:
    """Refuse a graph that is past the index limit or cannot fit in memory."""
    description = f"a graph of {node_count:,} nodes and {entry_count:,} matrix entries"
    if max(node_count, entry_count) > MAX_COUNT:
        raise nx.NetworkXError(f"{description} is past the limit of {MAX_COUNT:,} of either")
    size = _BYTES_PER_NODE * node_count + _BYTES_PER_ENTRY * entry_count
    require_memory(size, description, "use a subgraph, or a machine with more memory")


def build_from_edges(
    node_count: int, sources: Array, targets: Array, weights: Any, *, directed: bool
) -> tuple[Matrix, Graph]:
    """`build_graph` for a list of edges, each given once. Repeated edges add up."""
    from scipy.sparse import coo_array

    def first_edge(where: Array) -> tuple[int, int, float]:
        edge = where.argmax()
        return int(sources[edge]), int(targets[edge]), float(weights[edge])

    check_size(node_count, 2 * len(weights))
    if not isinstance(weights, np.ndarray) or weights.dtype == object:
        weights = as_floats(weights, zip(sources, targets, weights, strict=True))
    if not (is_finite := np.isfinite(weights)).all():
        raise InvalidWeight(*first_edge(~is_finite))
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    summed = arcs = coo_array((weights, ends), shape=(node_count, node_count)).tocsr()
    if not directed:
        summed = arcs + arcs.T
        if (loops := np.flatnonzero(diagonal := arcs.diagonal())).size:
            summed[loops, loops] = diagonal[loops]
    del arcs
    matrix, graph = build_graph(Rows(summed.indptr, summed.indices, summed.data), directed=directed)
    negative = first_edge(weights < 0) if weights.min(initial=0) < 0 else None
    return matrix._replace(negative=negative), graph


def as_floats(weights: Iterable[Any], edges: Iterable[tuple[Any, Any, Any]]) -> Floats:
    """Python numbers as an array. `edges` is read only to name the one whose weight is none."""
    try:
        # Unlike NumPy, array refuses None and text such as "3".
        return np.frombuffer(array("d", weights))
    except (TypeError, OverflowError):
        for source, target, weight in edges:
            try:
                array("d", [weight])
            except (TypeError, OverflowError):
                raise InvalidWeight(source, target, weight) from None
        raise


def build_graph(rows: Rows, *, directed: bool = False) -> tuple[Matrix, Graph]:
    """Validate `rows`, and return them with their `Graph`, whose weights keep their signs.

    A matrix that is `directed` or asymmetric has the graph of A + A^T. The input is never
    changed, but the results may share its arrays.
    """
    rows = well_formed(rows, len(rows.starts) - 1)
    survey, arcs = _survey(rows), None
    negative = survey.negative
    if not survey.is_canonical:
        rows, survey = _canonical(rows)
    if directed or not survey.is_symmetric:
        arcs, (rows, survey) = rows, _surveyed(as_csr(rows) + as_csr(rows).T)
    return Matrix(rows, arcs, negative), _as_graph(rows, survey)


def as_csr(rows: Rows, *, copy: bool = False) -> Any:
    """Valid rows as a SciPy array."""
    return square_matrix(*rows, copy=copy)


def _as_graph(rows: Rows, survey: _Survey) -> Graph:
    starts, columns, _ = rows
    weights, loops = _rescaled(rows.weights, survey), None
    if survey.has_loops:
        on_diagonal = columns == np.repeat(np.arange(len(starts) - 1, dtype=INDEX), np.diff(starts))
        loops = np.zeros(len(starts) - 1)
        loops[columns[on_diagonal]] = weights[on_diagonal]
        starts = starts - np.concatenate([[0], np.cumsum(loops != 0)])
        columns, weights = columns[~on_diagonal], weights[~on_diagonal]
    all_ones = survey.lightest == survey.heaviest and not survey.negative
    return from_rows(starts, columns, weights, loops, all_ones=all_ones)


def well_formed(rows: Rows, column_count: int) -> Rows:
    """`rows` in the types that kernels take, if every index in them is in range."""
    starts, columns, weights = rows
    node_count, entry_count = len(starts) - 1, int(starts[-1])
    check_size(node_count, entry_count)
    stored = min(len(columns), len(weights))
    if starts[0] != 0 or entry_count > stored or (starts[1:] < starts[:-1]).any():
        raise nx.NetworkXError("malformed sparse matrix: its index pointers do not fit its entries")
    columns = columns[:entry_count]
    if entry_count and not 0 <= columns.min() <= columns.max() < column_count:
        raise nx.NetworkXError("malformed sparse matrix: an index is out of range")
    weights = for_kernels(weights[:entry_count], np.float64)
    return Rows(as_indices(starts), as_indices(columns), weights)


def _canonical(rows: Rows) -> tuple[Rows, _Survey]:
    matrix = as_csr(rows, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return _surveyed(matrix)


def _surveyed(matrix: Any) -> tuple[Rows, _Survey]:
    check_size(matrix.shape[0], len(matrix.data))
    rows = Rows(as_indices(matrix.indptr), as_indices(matrix.indices), matrix.data)
    try:
        return rows, _survey(rows)
    except InvalidWeight:  # Each was valid by itself.
        raise nx.NetworkXError(
            "the weights add up to more than a float holds; scale them down"
        ) from None


def _survey(rows: Rows) -> _Survey:
    starts, columns, weights = rows
    if not len(weights):
        return _Survey(1.0, 1.0, has_loops=False, is_canonical=True, is_symmetric=True)
    lightest, heaviest = float(weights.min()), float(weights.max())
    if not -math.inf < lightest <= heaviest < math.inf:
        raise InvalidWeight(*_first_edge(rows, ~np.isfinite(weights)))
    negative = None
    if lightest < 0:
        negative = _first_edge(rows, weights < 0)
        lightest, heaviest = float(np.abs(weights).min()), max(heaviest, -lightest)
    bits = weights.view(np.uint64)
    found = map_parallel(lambda block: _scan(starts, columns, bits, *block), row_blocks(starts))
    loops, unsorted, imbalance = map(sum, zip(*found, strict=True))
    is_canonical = lightest > 0 and not unsorted
    return _Survey(lightest, heaviest, loops > 0, is_canonical, imbalance % 2**64 == 0, negative)


def _first_edge(rows: Rows, where: Array) -> tuple[int, int, float]:
    entry = where.argmax()
    source = int(np.searchsorted(rows.starts, entry, side="right")) - 1
    return source, int(rows.columns[entry]), float(rows.weights[entry])


@kernel
def _scan(
    starts: Indices, columns: Indices, weight_bits: Array, first: int, stop: int
) -> tuple[int, int, np.uint64]:
    """Count self-loops and entries out of order, and sum a hash of each entry, signed by its side.

    The hashes of a symmetric matrix cancel. Those of another do so with probability 2^-64, and
    unlike a comparison with the transpose this reads memory in order.
    """
    loops = unsorted = 0
    imbalance = np.uint64(0)
    for row in range(first, stop):
        previous = -1
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            loops += column == row
            unsorted += column <= previous
            previous = column
            pair = (row << 32) + column if row < column else (column << 32) + row
            digest = np.uint64(pair) * np.uint64(0x9E3779B97F4A7C15)
            digest = (digest ^ (digest >> np.uint64(29))) + weight_bits[entry]
            digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
            digest = (digest ^ (digest >> np.uint64(31))) * np.uint64(0x94D049BB133111EB)
            imbalance += digest * np.uint64((row < column) - (row > column))
    return loops, unsorted, imbalance


def _rescaled(weights: Floats, survey: _Survey) -> Floats:
    """Weights in units that depend only on their ratios, and in which no volume overflows."""
    if survey.lightest == survey.heaviest:
        return weights if survey.heaviest == 1 else np.sign(weights)
    mantissa, exponent = math.frexp(survey.heaviest)
    span = exponent - math.frexp(survey.lightest)[1]
    if span > _MAX_BINARY_SPAN:
        raise nx.NetworkXError(
            f"the weights range from {survey.lightest!r} to {survey.heaviest!r}, "
            "which is too wide for floating point; drop the lightest edges"
        )
    scaled = np.ldexp(weights, (span // 2 if span > _NARROW_BINARY_SPAN else 0) - exponent)
    scaled /= mantissa
    bits = scaled.view(np.int64)
    bits += 1 << (_DROPPED_BITS - 1)
    bits &= -1 << _DROPPED_BITS
    return scaled
