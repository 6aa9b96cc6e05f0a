"""The graph record, and the ways to divide and view it."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Unsigned, because numba then compiles no test for negative indices into the inner loops.
INDEX = np.uint32
Indices = NDArray[np.uint32]
Floats = NDArray[np.float64]
Array = NDArray[Any]
# In kernels, an integer whose width and sign are chosen for the code that they compile to.
Unsigned = Any

# Entries in a block of rows: enough to repay waking a thread, few enough for a prompt Ctrl-C.
_SMALLEST_BLOCK = 2**16
_LARGEST_BLOCK = 2**22
_BLOCKS = 32


class Graph(NamedTuple):
    """An undirected graph in compressed sparse rows, with positive weights.

    Each edge is stored in both directions. Self-loops are not stored: they are the amount by
    which a node's volume exceeds its degree. Only community detection is given negative weights.
    """

    starts: Indices  # Node i's entries are starts[i]:starts[i + 1].
    neighbours: Indices
    weights: Floats
    degrees: Floats  # Weight to other nodes.
    volumes: Floats
    sizes: Indices  # How many of the user's nodes each node stands for.
    pins: Indices  # 1 for nodes that must all end in different parts, else 0.

    @property
    def node_count(self) -> int:
        return len(self.volumes)

    @property
    def entry_count(self) -> int:
        return len(self.neighbours)

    @property
    def loops(self) -> Floats:
        return np.maximum(self.volumes - self.degrees, 0.0)

    def matrix(self) -> "csr_array":
        """The adjacency matrix without its diagonal. It shares this graph's arrays."""
        return square_matrix(self.starts, self.neighbours, self.weights)

    def rows(self) -> Indices:
        """The node that each entry starts from."""
        return np.arange(self.node_count, dtype=INDEX).repeat(self.starts[1:] - self.starts[:-1])

    def reweighted(self, weights: Floats) -> "Graph":
        """The same edges and self-loops, with new weights on the edges."""
        degrees = row_sums(self.starts, weights)
        return self._replace(weights=weights, degrees=degrees, volumes=degrees + self.loops)

    def subgraph(self, nodes: Array) -> "Graph":
        """The graph on `nodes`, in that order. Edges that leave them are dropped."""
        inner = self.matrix()[nodes][:, nodes]
        loops = np.maximum(self.volumes[nodes] - self.degrees[nodes], 0.0)
        graph = from_rows(inner.indptr, inner.indices, inner.data, loops)
        return graph._replace(sizes=self.sizes[nodes], pins=self.pins[nodes])

    def closed_range(self, first: int, stop: int) -> "Graph":
        """The graph on a range of nodes that no edge leaves, in time linear in its size."""
        nodes, entries = slice(first, stop), slice(self.starts[first], self.starts[stop])
        return Graph(
            self.starts[first : stop + 1] - self.starts[first],
            self.neighbours[entries] - INDEX(first),
            self.weights[entries],
            *self.of_nodes(nodes),
        )

    def of_nodes(self, nodes: Array | slice) -> tuple[Floats, Floats, Indices, Indices]:
        """What some nodes carry: the fields after the edges."""
        return self.degrees[nodes], self.volumes[nodes], self.sizes[nodes], self.pins[nodes]


def from_rows(
    starts: Array,
    neighbours: Array,
    weights: Floats,
    loops: Floats | None,
    *,
    all_ones: bool = False,
) -> Graph:
    """Wrap rows that are known to be symmetric, positive and free of self-loops."""
    starts, neighbours = as_indices(starts), as_indices(neighbours)
    degrees = np.diff(starts).astype(float) if all_ones else row_sums(starts, weights)
    volumes = degrees if loops is None else degrees + loops
    sizes, pins = np.ones(len(degrees), INDEX), np.zeros(len(degrees), INDEX)
    return Graph(starts, neighbours, weights, degrees, volumes, sizes, pins)


def edgeless(volumes: Floats) -> Graph:
    """Nodes whose edges are elsewhere."""
    return from_rows(np.zeros(len(volumes) + 1, INDEX), np.empty(0, INDEX), np.empty(0), volumes)


def square_matrix(
    starts: Indices, columns: Indices, values: Array, *, copy: bool = False
) -> "csr_array":
    from scipy.sparse import csr_array

    arrays = values, columns.view(np.int32), starts.view(np.int32)
    return csr_array(arrays, (len(starts) - 1,) * 2, copy=copy)


def as_indices(values: Array) -> Indices:
    """Non-negative integers as the one array type that kernels are compiled for."""
    if values.dtype == np.int32:
        values = values.view(INDEX)
    return for_kernels(values, INDEX)


def for_kernels(values: Array, dtype: type) -> Array:
    """Contiguous, aligned and writeable: any other array would have every kernel compiled again."""
    return values if values.dtype == dtype and values.flags.carray else values.astype(dtype)


def row_sums(starts: Indices, values: Floats) -> Floats:
    """The sum of `values` over each row's entries."""
    filled = starts[1:] > starts[:-1]
    if np.count_nonzero(filled) == len(filled):
        return np.add.reduceat(values, starts[:-1])
    sums = np.zeros(len(filled))
    sums[filled] = np.add.reduceat(values, starts[:-1][filled])
    return sums


def row_blocks(starts: Array, most: int = _BLOCKS) -> list[tuple[int, int]]:
    """Ranges of rows with about as many entries each. They do not depend on the thread count.

    None is empty, unless there are no rows. A row longer than a block makes for fewer blocks.
    """
    rows, entries = len(starts) - 1, int(starts[-1])
    count = max(min(entries // _SMALLEST_BLOCK, _BLOCKS, most), entries // _LARGEST_BLOCK)
    if count < 2:
        return [(0, rows)]
    return list(pairwise(sorted(set(row_bounds(starts, count).tolist()))))


def row_bounds(starts: Array, count: int) -> Array:
    """The bounds of `count` ranges of rows, some perhaps empty, with about as many entries each."""
    targets = np.arange(count + 1) * int(starts[-1]) // count
    bounds = starts.searchsorted(targets.astype(starts.dtype))
    bounds[-1] = len(starts) - 1
    return bounds
