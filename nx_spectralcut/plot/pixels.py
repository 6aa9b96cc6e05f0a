"""An image's segments."""

from typing import TYPE_CHECKING, Any

import numpy as np

from nx_spectralcut.adapters.partitions import to_labels
from nx_spectralcut.adapters.terms import ArrayTerms
from nx_spectralcut.builders.image import as_channels
from nx_spectralcut.plot.canvas import axes, part_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TINT = 0.4
# A larger image is thinned to about this many pixels a side, which also keeps borders visible.
_LONGEST_SIDE = 600


def segments(image: Any, labels: Any, ax: "Axes | None" = None) -> "Axes":
    """Draw `image` in grey, with each segment tinted and outlined.

    Parameters
    ----------
    image : array_like
        As in `graph_from_image`.
    labels : array_like
        Each pixel's segment, flat or in the shape of the image.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    See Also
    --------
    nx_spectralcut.graph_from_image : The graph to cut.

    Examples
    --------
    >>> import numpy as np
    >>> from matplotlib.figure import Figure
    >>> from nx_spectralcut import graph_from_image, multiway_ncut, plot
    >>> image = np.tri(30)
    >>> ax = plot.segments(image, multiway_ncut(graph_from_image(image), 2), Figure().add_subplot())
    """
    channels = as_channels(image)
    height, width = channels.shape[:2]
    labels = to_labels(np.ravel(labels), ArrayTerms(height * width)).reshape(height, width)
    stride = -(-max(height, width) // _LONGEST_SIDE)
    grey, labels = channels[::stride, ::stride].mean(axis=2), labels[::stride, ::stride]
    ax = axes(ax)
    brightness = (grey - grey.min()) / (np.ptp(grey) or 1.0)
    picture = (1 - _TINT) * brightness[..., None] + _TINT * part_colours(labels)
    picture[1:][labels[1:] != labels[:-1]] = picture[:, 1:][labels[:, 1:] != labels[:, :-1]] = 1.0
    ax.imshow(picture, extent=(-0.5, width - 0.5, height - 0.5, -0.5))
    ax.set_axis_off()
    return ax
