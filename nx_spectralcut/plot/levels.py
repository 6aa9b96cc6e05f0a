"""The levels of a hierarchy."""

from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.api.hierarchy import Hierarchy
from nx_spectralcut.plot import marks
from nx_spectralcut.plot.canvas import ACCENT, MUTED, axes, part_colours
from nx_spectralcut.plot.options import read_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAR_HEIGHT = 0.86
# A community with less than this share of the nodes would be thinner than its outline.
_THINNEST = 1 / 400
_PALENESS = 0.45
_FEWEST_LETTERS = 4
_CAPITAL = 1.3  # The width of one, in usual letters.


def hierarchy(found: Hierarchy, ax: "Axes | None" = None, *, names: Any = None) -> "Axes":
    """Draw each level as a row of bars, one for each community, under the one that contains it.

    A bar's width is its number of nodes. The chosen level has the colours that `communities`
    would give it, and finer levels pale shades of them. Communities too small to draw are hatched.

    Parameters
    ----------
    found : Hierarchy
        The result of `community_hierarchy`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.
    names : dict, optional
        Names for the chosen level's communities, such as ``describe_partition(...).names``. Each is
        written on its bar, as far as it fits.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.community_hierarchy : Finds the levels.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import plot
    >>> found = nx.community.community_hierarchy(nx.les_miserables_graph())
    >>> ax = plot.hierarchy(found, Figure().add_subplot())
    """
    if not isinstance(found, Hierarchy):
        kind = type(found).__name__
        raise nx.NetworkXError(f"expected the result of community_hierarchy, not {kind}")
    ax, labels = axes(ax), found.to_array()
    if hasattr(names, "items"):  # An AnnData's labels are these numbers as text.
        names = {str(label): name for label, name in names.items()}
    labels, (count, depth) = labels[np.lexsort(labels.T[::-1])], labels.shape
    for level, column in enumerate(labels.T):
        firsts = np.flatnonzero(np.diff(column, prepend=-1))
        widths = np.diff(firsts, append=count)
        is_drawn = widths >= _THINNEST * count
        colours = part_colours(labels[firsts[is_drawn], found.chosen])
        if level != found.chosen:
            colours += _PALENESS * (1 - colours)
        row = level - _BAR_HEIGHT / 2, _BAR_HEIGHT
        ax.broken_barh([(0, count)], row, facecolor="white", edgecolor=MUTED, hatch="////", lw=0)
        bars = np.column_stack([firsts, widths])[is_drawn].tolist()
        faces = MUTED if level < found.chosen else colours
        ax.broken_barh(bars, row, facecolors=faces, edgecolor="white", linewidth=0.7)
        if level == found.chosen:
            places = dict(zip(np.flatnonzero(is_drawn).tolist(), bars, strict=True))
            written = read_names(names, [str(label) for label in column[firsts]])
    ax.set(xlim=(0, count), ylim=(depth - 0.5, -0.5), xlabel="nodes", ylabel="communities")
    ax.set_yticks(range(depth), [f"{len(np.unique(column)):,}" for column in labels.T])
    right = ax.secondary_yaxis("right")
    right.set_yticks(range(depth), [f"{value:.2f}" for value in found.stability])
    right.set_ylabel("stability")
    for side in ax, right:
        side.spines[:].set_visible(False)
        side.tick_params(axis="y", length=0)
        side.get_yticklabels()[found.chosen].set(color=ACCENT, weight="bold")
    letters_per_node = marks.room(ax)[0] / count / (_CAPITAL * marks.LETTER_INCHES)
    for part in sorted(written.keys() & places.keys()):
        first, width = places[part]
        if (letters := int(width * letters_per_node)) >= _FEWEST_LETTERS:
            middle = complex(first + width / 2, found.chosen)
            marks.write(ax, middle, marks.shortened(written[part], letters))
    return ax
