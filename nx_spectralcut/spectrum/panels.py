"""Dense algebra on tall blocks of vectors.

A *panel* holds eight vectors as an array of shape (rows, 8); a *block* is a stack of panels.
Rows are padded with zeros to a multiple of eight. These kernels stand in for BLAS, which is slow
on panels, and whose own threads would make sums depend on the thread count.
"""

import math
from typing import Any

import numpy as np

from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.runtime.kernel import kernel, subroutine
from nx_spectralcut.runtime.lanes import WIDTH, Lanes, load, store, widen, zeros_like
from nx_spectralcut.runtime.threads import map_parallel

# Rows summed in the block's own precision, and kept in cache meanwhile.
_CHUNK = 128
# Multiplications in one task: enough to repay starting a thread, few enough for a prompt Ctrl-C.
_SMALLEST_TASK = 2**22
_LARGEST_TASK = 2**31
_TASKS = 8
_CACHE_LINE = 64

Quad = tuple[Lanes, Lanes, Lanes, Lanes]


def zero_block(panel_count: int, node_count: int, dtype: Any) -> Array:
    """A block in which no row straddles two cache lines."""
    shape = panel_count, node_count + -node_count % WIDTH, WIDTH
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def noise_panel(masses: Floats, rng: np.random.Generator, panel: Array) -> None:
    """Fill `panel` with vectors that have, on average, as much of every eigenvector."""
    rows = panel[: len(masses)]
    rng.random(dtype=rows.dtype, out=rows)
    rows -= 0.5
    rows /= np.sqrt(masses)[:, None]


def write_columns(block: Array, columns: Array) -> None:
    """Copy the columns of a matrix into the leading vectors of `block`."""
    for panel, first in zip(block, range(0, columns.shape[1], WIDTH), strict=False):
        some = columns[:, first : first + WIDTH]
        panel[: len(some), : some.shape[1]] = some


def read_columns(block: Array, columns: Array, rows: Array | slice = slice(None)) -> None:
    """Copy the leading vectors of `block` into the columns of a matrix, as its `rows`."""
    for panel, first in zip(block, range(0, columns.shape[1], WIDTH), strict=False):
        some = columns[:, first : first + WIDTH]
        some[rows] = panel[: len(some), : some.shape[1]]


def inner_products(block: Array, left: Array, right: Array, scales: Array) -> Floats:
    """For the panels numbered `left` and `right`, the matrix L^T diag(scales) R."""

    def partial(rows: tuple[int, int]) -> Floats:
        products = np.zeros((len(right), len(left) * WIDTH, WIDTH))
        _add_products(block, left, right, scales, products, *rows)
        return products

    total = sum(
        map_parallel(partial, row_ranges(block.shape[1], len(left) * len(right) * WIDTH**2))
    )
    return np.hstack(total)  # type: ignore[call-overload]


def recombine(block: Array, sources: Array, targets: Array, coefficients: Floats) -> None:
    """Set the panels numbered `targets` to those numbered `sources` times `coefficients`."""
    by_panel = coefficients.reshape(len(coefficients), len(targets), WIDTH).transpose(1, 0, 2)
    by_panel = np.ascontiguousarray(by_panel, block.dtype)

    def partial(rows: tuple[int, int]) -> None:
        buffer = np.empty((len(targets), WIDTH, WIDTH), block.dtype)
        _recombine_rows(block, sources, targets, by_panel, buffer, *rows)

    map_parallel(partial, row_ranges(block.shape[1], coefficients.size))


def row_ranges(rows: int, work_per_row: int) -> list[tuple[int, int]]:
    """Tasks for threads. They do not depend on the thread count."""
    work = rows * work_per_row
    count = max(1, min(work // _SMALLEST_TASK, _TASKS), work // _LARGEST_TASK)
    step = _CHUNK * -(-rows // (count * _CHUNK))
    return [(first, min(first + step, rows)) for first in range(0, rows, step)]


@subroutine
def _add_multiples(sums: Quad, lanes: Lanes, a: float, b: float, c: float, d: float) -> Quad:
    """Independent sums keep the processor's multipliers busy."""
    return sums[0] + lanes * a, sums[1] + lanes * b, sums[2] + lanes * c, sums[3] + lanes * d


@kernel
def _add_products(
    block: Array, left: Array, right: Array, scales: Array, products: Floats, first: int, stop: int
) -> None:
    zero = zeros_like(block)
    while first < stop:
        end = first + _CHUNK if first + _CHUNK < stop else stop
        for i in range(len(left)):
            for j in range(len(right)):
                x, y, tile = block[left[i]], block[right[j]], products[j]
                low = high = zero, zero, zero, zero
                for row in range(np.uint64(first), np.uint64(end)):
                    lanes = load(y, row) * scales[row]
                    low = _add_multiples(low, lanes, x[row, 0], x[row, 1], x[row, 2], x[row, 3])
                    high = _add_multiples(high, lanes, x[row, 4], x[row, 5], x[row, 6], x[row, 7])
                for lane in range(4):
                    line = i * WIDTH + lane
                    store(tile, line, load(tile, line) + widen(low[lane]))
                    store(tile, line + 4, load(tile, line + 4) + widen(high[lane]))
        first = end


@kernel
def _recombine_rows(
    block: Array,
    sources: Array,
    targets: Array,
    coefficients: Array,
    buffer: Array,
    first: int,
    stop: int,
) -> None:
    """Eight rows at a time, through a buffer, as the targets may be among the sources."""
    zero = zeros_like(block)
    for row in range(first, stop, WIDTH):
        for j in range(len(targets)):
            low = high = zero, zero, zero, zero
            for i in range(len(sources)):
                x = block[sources[i], row:]
                for at in range(WIDTH):
                    lanes = load(coefficients[j], i * WIDTH + at)
                    low = _add_multiples(low, lanes, x[0, at], x[1, at], x[2, at], x[3, at])
                    high = _add_multiples(high, lanes, x[4, at], x[5, at], x[6, at], x[7, at])
            for offset in range(4):
                store(buffer[j], offset, low[offset])
                store(buffer[j], offset + 4, high[offset])
        for j in range(len(targets)):
            for offset in range(WIDTH):
                store(block[targets[j]], row + offset, load(buffer[j], offset))


@kernel
def column_dots(left: Array, right: Array, dots: Floats) -> None:
    """Write the inner products of two panels' matching columns into the one row of `dots`."""
    total = zeros_like(dots)
    for row in range(len(left)):
        total += widen(load(left, row)) * widen(load(right, row))
    store(dots, 0, total)
