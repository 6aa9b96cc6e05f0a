"""Features of any kind, as a few uncorrelated columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nx_spectralcut.graph.record import Array

_DIMENSIONS = 64
# Rounds of subspace iteration, and its spare columns. Only the span matters, and only roughly.
_ROUNDS, _SPARE = 2, 16
# In standard deviations. Further out, a few rows would be a principal component by themselves.
_FARTHEST = 5.0
# Single precision leaves directions with less than this share of the greatest variance in doubt.
_LEAST_VARIANCE = 1e-5


def reduced(blocks: Sequence[Any], size: int, rng: np.random.Generator) -> Array:
    """The principal components of matrices with a row for each node, and NaN where none is known.

    The strongest component of each block has variance 1, so that no block's units matter.
    """
    parts = [_components(_comparable(block), rng) for block in blocks if all(block.shape)]
    if not parts:
        return np.zeros((size, 0), np.float32)
    return parts[0] if len(parts) == 1 else _components(np.hstack(parts), rng)


def _comparable(block: Any) -> Any:
    """Counts as TF-IDF, and measurements standardised. Counts are mostly 0, and never below."""
    from scipy.sparse import csr_array, issparse

    values = block.data if issparse(block) else block
    if (values < 0).any() or 2 * np.count_nonzero(values > 0) > np.prod(block.shape, dtype=float):
        return _standardised(block.toarray() if issparse(block) else block)
    if not issparse(block) and np.count_nonzero(block > 0) > np.count_nonzero(block == 0):
        return _standardised(block)
    return _tf_idf(csr_array(block, dtype=float, copy=True))


def _standardised(block: Array) -> Array:
    scores = np.zeros(block.shape, np.float32, order="F")
    for column, score in zip(block.T, scores.T, strict=True):
        is_known = ~np.isnan(column := column.astype(float))
        if len(known := column[is_known]) and known.min() < known.max():
            known /= np.abs(known).max()
            known -= known.mean()
            score[is_known] = np.clip(known / known.std(), -_FARTHEST, _FARTHEST)
    return scores


def _tf_idf(counts: Any) -> Any:
    np.nan_to_num(counts.data, copy=False)
    counts.eliminate_zeros()
    rows = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    rarity = 1 + np.log(counts.shape[0] / np.bincount(counts.indices).clip(1))
    # The root keeps one much repeated word from standing for a whole text.
    values = np.sqrt(counts.data / counts.data.max(initial=0.0)) * rarity[counts.indices]
    lengths = np.sqrt(np.bincount(rows, values**2)).clip(np.finfo(float).tiny)
    counts.data = (values / lengths[rows]).astype(np.float32)
    return counts


def _components(matrix: Any, rng: np.random.Generator) -> Array:
    """A row of zeros says nothing, so it stays at the centre."""
    from scipy.linalg import lu

    is_known = np.asarray((matrix != 0).sum(axis=1)).reshape(-1, 1) > 0
    if matrix.shape[1] > 2 * _DIMENSIONS:
        basis = rng.standard_normal((matrix.shape[1], _DIMENSIONS + _SPARE), np.float32)
        for _ in range(_ROUNDS):
            basis = matrix.T @ (matrix @ lu(basis, permute_l=True, check_finite=False)[0])
        matrix = matrix @ np.linalg.qr(basis)[0]
    elif not isinstance(matrix, np.ndarray):
        matrix = matrix.toarray()
    centre = matrix.sum(axis=0, dtype=float) / max(is_known.sum(), 1)
    np.subtract(matrix, centre.astype(np.float32), out=matrix, where=is_known)
    variances, axes = np.linalg.eigh((matrix.T @ matrix).astype(float) / len(matrix))
    greatest = variances.max(initial=_LEAST_VARIANCE**2)
    kept = np.flatnonzero(variances > _LEAST_VARIANCE * greatest)[::-1][:_DIMENSIONS]
    return matrix @ (axes[:, kept] / np.sqrt(greatest)).astype(np.float32)
