"""The adjacency matrix, reordered by part."""

from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.partitions import to_named_labels
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.plot.canvas import axes
from nx_spectralcut.plot.options import read_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# No more cells than a default figure has pixels for.
_MOST_CELLS = 300
_MOST_OUTLINES = 200
# The grey scale spans at most this ratio, so that a few tiny weights do not flatten the rest.
_CONTRAST = 1e4


def adjacency(
    G: Any, parts: Any, ax: "Axes | None" = None, *, colors: Any = None, weight: Any = "weight"
) -> "Axes":
    """Draw the adjacency matrix with each part's nodes together, and outline the parts.

    Within a part, nodes go by falling degree. Darkness shows the weight on a logarithmic scale,
    in red where it is negative.
    Above 300 nodes, each cell shows the mean weight between two runs of nodes.

    Parameters
    ----------
    G, parts, weight
        As in `describe_partition`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    colors : list or dict, optional
        As in `communities`.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    communities : The same partition as a network.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> G = nx.les_miserables_graph()
    >>> ax = plot.adjacency(G, nx.community.multiway_ncut(G, 5), Figure().add_subplot())
    >>> ax.images[0].get_array().shape
    (77, 77)
    """
    from scipy.sparse import csr_array

    snapshot = as_snapshot(G, weight)
    (labels, names), count = to_named_labels(parts, snapshot.terms), len(snapshot)
    if not snapshot.number_of_edges():
        raise nx.NetworkXError("the graph has no edges to draw")
    order = np.lexsort((-snapshot.signed.volumes, labels)).astype(np.int32)
    cells = np.arange(count) * min(count, _MOST_CELLS) // count
    averaging = csr_array((1 / np.bincount(cells)[cells], (cells.astype(np.int32), order)))
    means = (averaging @ snapshot.to_scipy_sparse_array() @ averaging.T).toarray()
    ax = axes(ax)

    from matplotlib.colors import LogNorm
    from matplotlib.patches import Rectangle

    # The scale starts below the lightest weight, which would otherwise be white.
    strengths = np.abs(means[means != 0]) if means.any() else np.ones(1)
    scale = LogNorm(max(strengths.min() / 4, strengths.max() / _CONTRAST), strengths.max())
    for cells, shades in (means, "Greys"), (-means, "Reds"):
        if (cells > 0).any():
            ax.imshow(cells, shades, scale, extent=(0, count, count, 0), interpolation="nearest")
    sizes = np.bincount(labels)
    starts, largest = np.cumsum(sizes) - sizes, np.argsort(-sizes)[:_MOST_OUTLINES]
    for start, size, colour in zip(
        starts[largest], sizes[largest], read_colours(colors, names)[largest], strict=True
    ):
        ax.add_patch(Rectangle((start, start), size, size, fill=False, color=colour, linewidth=1.5))
    ax.set(xticks=[], yticks=[], xlabel=f"{count:,} nodes, by part")
    return ax
