"""Eigenvalues and eigenvectors."""

from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import to_named_labels
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.api.arguments import check_count
from nx_spectralcut.api.embedding import Embedding
from nx_spectralcut.plot.canvas import ACCENT, INK, axes, count_along_x
from nx_spectralcut.plot.options import read_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 20_000


def spectrum(embedding: Embedding, ax: "Axes | None" = None) -> "Axes":
    """Draw the normalized Laplacian's lowest eigenvalues, and mark the widest gap between them.

    A wide gap after the k-th eigenvalue is a sign of k well separated parts.

    Parameters
    ----------
    embedding : Embedding
        The result of `spectral_embedding`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.spectral_embedding : Computes the eigenvalues.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> embedding = nx.community.spectral_embedding(nx.ring_of_cliques(4, 8), 10)
    >>> plot.spectrum(embedding, Figure().add_subplot()).get_legend_handles_labels()[1]
    ['widest gap, after k = 4']
    """
    values = _checked(embedding).eigenvalues
    ax = axes(ax)
    ax.plot(np.arange(1, len(values) + 1), values, "o", color=INK, markersize=4, zorder=3)
    if len(values) > 1:
        k = int(np.diff(values).argmax()) + 1
        ax.plot([k, k + 1], values[k - 1 : k + 1], color=ACCENT, label=f"widest gap, after k = {k}")
        ax.legend(loc="lower right", frameon=False)
    ax.set_ylabel("eigenvalue")
    count_along_x(ax, "k")
    return ax


def embedding(
    embedding: Embedding,
    parts: Any = None,
    ax: "Axes | None" = None,
    *,
    columns: tuple[int, int] = (1, 2),
    colors: Any = None,
) -> "Axes":
    """Draw each node at its entries in two eigenvectors, coloured by part.

    Above 20,000 nodes it draws a sample, in which small parts are kept whole.

    Parameters
    ----------
    embedding : Embedding
        The result of `spectral_embedding`.
    parts : optional
        A partition, as in `mncut`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    columns : pair of int
        Which columns of ``embedding.vectors`` to draw. Column 0 is constant on a connected graph.
    colors : list or dict, optional
        As in `communities`.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.spectral_embedding : Computes the points.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> G = nx.karate_club_graph()
    >>> clubs = dict(G.nodes(data="club"))
    >>> ax = plot.embedding(nx.community.spectral_embedding(G, 3), clubs, Figure().add_subplot())
    """
    count, k = _checked(embedding).vectors.shape
    x, y = (check_count("a column", c, 0, k - 1, f" (there are {k} vectors)") for c in columns)
    parts = np.zeros(count, int) if parts is None else parts
    labels, names = to_named_labels(parts, Terms(embedding.nodes))
    sizes, rng = np.bincount(labels), np.random.default_rng(0)
    # Each part gets its share of the points, or an equal share if that is more.
    chances = _MOST_POINTS * np.maximum(1 / count, 1 / (len(sizes) * sizes))
    shown = rng.permutation(np.flatnonzero(rng.random(count) < chances[labels]))
    ax = axes(ax)
    ax.scatter(
        embedding.vectors[shown, x],
        embedding.vectors[shown, y],
        s=np.clip(5000 / len(shown), 3, 30),
        c=read_colours(colors, names)[labels[shown]],
        alpha=0.8,
        linewidths=0,
    )
    ax.set(xlabel=f"vectors[:, {x}]", ylabel=f"vectors[:, {y}]")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _checked(embedding: Any) -> Embedding:
    if not isinstance(embedding, Embedding):
        raise nx.NetworkXError(
            f"expected the result of spectral_embedding, not {type(embedding).__name__}"
        )
    return embedding
