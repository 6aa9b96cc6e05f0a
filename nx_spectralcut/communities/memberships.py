"""How far each node belongs to each community.

Belief propagation says how sure a node's one community is. A node with many edges into each of
two would still be surely in one, so nodes may also divide their edges evenly among several
communities. How many do is fitted, and is about none where communities do not overlap.
"""

from typing import Any

import numpy as np

from nx_spectralcut.coarsening.contraction import contract
from nx_spectralcut.communities.beliefs import propagate
from nx_spectralcut.communities.hubs import without_neutral_hubs
from nx_spectralcut.communities.model import fit
from nx_spectralcut.communities.network import as_network
from nx_spectralcut.communities.passes import Grouping
from nx_spectralcut.communities.stability import EdgeSample, sample_edges
from nx_spectralcut.graph.labels import indicators
from nx_spectralcut.graph.record import Array, Floats, Graph, Indices

_SWEEPS = 30
_MOST_MEMBERSHIPS = 4
_NEAREST = 8
_FITTING_ROUNDS = 30
_FITTED_NODES = 2**14
_NEGLIGIBLE = 1e-3


def memberships(signed: Graph, labels: Indices, rng: np.random.Generator) -> Any:
    """A sparse matrix of nodes by communities. Rows sum to 1, except those of isolated nodes."""
    graph, count = as_network(signed, None, tempered=True).attraction(), int(labels.max()) + 1
    sample = sample_edges(graph, rng)
    beliefs = propagate(graph, (labels, count), sample, _SWEEPS, learn=True)
    is_linked = graph.degrees > 0
    matrix = _as_matrix(beliefs.labels, beliefs.chances * is_linked[:, None].astype(float), count)
    if count > 1 and graph.entry_count:
        likeliest = beliefs.labels[:, 0].copy()
        matrix += _doubts(
            graph, (likeliest, count), np.maximum(is_linked - matrix.sum(axis=1), 0.0)
        )
        communities, likelihoods = _divided_likelihoods(graph, (likeliest, count), sample)
        posteriors = _posteriors(likelihoods)
        matrix.data *= posteriors[:, 0].repeat(np.diff(matrix.indptr))
        # A node in its m best communities belongs to each by 1 / m.
        shares = posteriors / np.arange(1, _MOST_MEMBERSHIPS + 1)
        shares[:, 0] = 0.0
        matrix += _as_matrix(communities, np.cumsum(shares[:, ::-1], axis=1)[:, ::-1], count)
    matrix.data[matrix.data < _NEGLIGIBLE] = 0.0
    matrix.eliminate_zeros()
    matrix.data /= matrix.sum(axis=1).repeat(np.diff(matrix.indptr))
    return matrix


def _doubts(graph: Graph, grouping: Grouping, doubts: Floats) -> Any:
    """Each node's chance of being elsewhere, shared among the communities nearest to its own."""
    labels, count = grouping
    nearest, weights = _leading(contract(graph, labels, count).matrix(), None, _NEAREST)
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return _as_matrix(labels[:, None], doubts, count) @ _as_matrix(nearest, shares, count)


def _leading(matrix: Any, keys: Floats | None, width: int) -> tuple[Array, Floats]:
    """The columns and values of each row's entries with the highest keys, or values."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.lexsort((-(matrix.data if keys is None else keys), rows))
    ranks = np.arange(len(rows)) - matrix.indptr[rows]
    is_kept = ranks < width
    places, entries = (rows[is_kept], ranks[is_kept]), order[is_kept]
    columns, values = np.zeros((matrix.shape[0], width), int), np.zeros((matrix.shape[0], width))
    columns[places], values[places] = matrix.indices[entries], matrix.data[entries]
    return columns, values


def _as_matrix(columns: Array, values: Array, count: int) -> Any:
    """The matrix with as many entries in each row."""
    from scipy.sparse import csr_array

    rows, width = columns.shape
    arrays = values.ravel(), columns.ravel().astype(np.int64), np.arange(rows + 1) * width
    matrix = csr_array(arrays, (rows, count), copy=True)
    matrix.sum_duplicates()
    return matrix


def _divided_likelihoods(
    graph: Graph, grouping: Grouping, sample: EdgeSample
) -> tuple[Array, Floats]:
    """Each node's best communities, and the log-likelihood that it is in the first 1, 2, ..."""
    graph, parts, sample = without_neutral_hubs(graph, grouping, sample)
    within, between, dispersion = fit(graph, parts, sample)
    unit, contrasts = float(sample.weights.mean()) * dispersion, within / between - 1
    crowding = (within - between) * parts.volumes / parts.volumes.sum()
    priors = np.log(np.maximum(parts.sizes, 1) / parts.sizes.sum())
    ties = graph.matrix() @ indicators(parts.labels, parts.k)
    rows = np.arange(graph.node_count).repeat(np.diff(ties.indptr))

    def scores(nodes: Array, communities: Array, weights: Array, among: int) -> Floats:
        gain = weights * np.log1p(contrasts[communities] / among)
        return (gain - crowding[communities] * graph.volumes[nodes] / among) / unit + priors[
            communities
        ]

    communities, weights = _leading(
        ties, scores(rows, ties.indices, ties.data, 1), _MOST_MEMBERSHIPS
    )
    nodes, likelihoods = np.arange(graph.node_count)[:, None], np.empty(weights.shape)
    single = np.where(weights > 0, scores(nodes, communities, weights, 1), -np.inf)
    likelihoods[:, 0] = np.where(weights[:, 0] > 0, np.logaddexp.reduce(single, axis=1), 0.0)
    for among in range(2, _MOST_MEMBERSHIPS + 1):
        total = scores(nodes, communities[:, :among], weights[:, :among], among).sum(axis=1)
        orders = np.log(np.arange(1, among + 1)).sum()
        likelihoods[:, among - 1] = np.where(weights[:, among - 1] > 0, total + orders, -np.inf)
    return communities, likelihoods


def _posteriors(log_likelihoods: Floats) -> Floats:
    """Each row's probabilities, under the prior over columns that suits the rows best."""
    odds = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    fitted = odds[:: 1 + len(odds) // _FITTED_NODES]
    priors = np.full(odds.shape[1], 1 / odds.shape[1])
    for _ in range(_FITTING_ROUNDS):
        priors = np.maximum(priors * (fitted.T @ (1 / (fitted @ priors))) / len(fitted), 1e-12)
    return odds * priors / (odds @ priors)[:, None]
