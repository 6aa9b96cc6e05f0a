"""The intervening-contour graph of an image."""

import math
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from nx_spectralcut.builders.checks import check_number, check_positive, finite_array, normalise
from nx_spectralcut.graph.record import Array, Floats
from nx_spectralcut.graph.validation import check_size
from nx_spectralcut.runtime.memory import require_memory
from nx_spectralcut.runtime.seeds import as_generator, spawn
from nx_spectralcut.runtime.threads import map_parallel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Without a least weight, any speck inside a sharp outline is a cut that costs nothing.
_LEAST_WEIGHT = 1e-3
# The unit of contour is at least this share of the steepest gradient, as drawings are mostly flat.
_LEAST_UNIT = 0.01
_BYTES_PER_EDGE = 64


def graph_from_image(
    image: Any,
    *,
    radius: float = 10,
    share: float = 0.15,
    scale: float = 1.0,
    blur: float = 1.5,
    seed: Any = 0,
) -> "csr_array":
    """Join nearby pixels, weakly where a contour runs between them.

    An edge weighs ``exp(-c**2 / (2 * scale**2))``, and at least 0.001, where ``c`` is the
    strongest contour on the straight line between its pixels, in units of the image's median
    gradient. The defaults of `radius` and `share` are Tolliver and Miller's.

    Parameters
    ----------
    image : array_like
        Of shape (height, width) or (height, width, channels), in any units. All channels
        count alike.
    radius : float
        The length of the longest edges, in pixels.
    share : float
        The chance that two pixels within `radius` are joined. Pixels that share a side always
        are, so the graph is connected.
    scale : float
        Lower values let fainter contours separate pixels.
    blur : float
        The width of the Gaussian that smooths the image first, in pixels. Raise it to ignore
        noise and texture.
    seed : int, random generator or None
        The same input and seed give the same graph.

    Returns
    -------
    scipy.sparse.csr_array
        Symmetric, with the pixels in row order: ``labels.reshape(height, width)`` is an image.

    See Also
    --------
    multiway_ncut : Cuts the graph. Reshape its labels to the image's height and width.
    nx_spectralcut.plot.segments : Draws the segments.

    Notes
    -----
    A weight falls with the strongest contour on the line between two pixels [1]_, so a smooth
    change of shade separates nothing. The defaults give about 25 edges a pixel.

    References
    ----------
    .. [1] T. Leung and J. Malik, "Contour continuity in region based image segmentation", European
       Conference on Computer Vision, 1998.

    Examples
    --------
    >>> import numpy as np
    >>> from nx_spectralcut import graph_from_image, multiway_ncut
    >>> image = np.zeros((30, 40))
    >>> image[5:20, 10:30] = 1
    >>> labels = multiway_ncut(graph_from_image(image), 2).reshape(image.shape)
    >>> int(labels[12, 20]), int(labels[25, 5])
    (1, 0)
    """
    from scipy.sparse import coo_array

    radius, share = check_number("radius", radius, 1), check_number("share", share, 0, 1)
    scale, blur = check_positive("scale", scale), check_number("blur", blur, 0.5)
    channels, rng = as_channels(image), as_generator(seed)
    height, width = channels.shape[:2]
    offsets = _offsets(radius, height, width)
    pairs = sum((height - down) * (width - abs(right)) for down, right in offsets)
    edge_count = int(share * pairs) + 2 * height * width
    require_memory(
        _BYTES_PER_EDGE * edge_count,
        f"the graph of a {height:,} by {width:,} image",
        "shrink the image, or lower radius or share",
    )
    check_size(height * width, 2 * edge_count)
    with np.errstate(under="ignore", over="ignore"):
        passes = [
            np.maximum(np.exp(-0.5 * (contours / scale) ** 2), _LEAST_WEIGHT).astype(np.float32)
            for contours in _contours(channels, blur)
        ]
    pixels = np.arange(height * width, dtype=np.int32).reshape(height, width)

    def edges(task: tuple[tuple[int, int], np.random.Generator]) -> tuple[Array, Array, Array]:
        (down, right), own_rng = task
        left, rows, columns = max(-right, 0), height - down, width - abs(right)
        weights = np.ones((rows, columns), np.float32)
        for axis, row, column in _crossings(down, right):
            np.minimum(weights, passes[axis][row:, left + column :][:rows, :columns], out=weights)
        chance = 1.0 if down + abs(right) == 1 else share
        kept = np.flatnonzero(own_rng.random(weights.size, np.float32) < chance)
        sources = pixels[:rows, left : left + columns].take(kept)
        return weights.take(kept), sources, sources + np.int32(down * width + right)

    found = map_parallel(edges, list(zip(offsets, spawn(rng, len(offsets)), strict=True)))
    weights, sources, targets = map(np.concatenate, zip(*found, strict=True))
    del found
    upper = coo_array((weights, (sources, targets)), shape=(pixels.size,) * 2).tocsr()
    graph = upper + upper.T
    graph.data = graph.data.astype(float)
    return graph


def as_channels(image: Any) -> Floats:
    """A checked copy of `image`, of shape (height, width, channels), with values within ±1."""
    channels = finite_array("image", image)
    if channels.ndim not in (2, 3) or not channels.size or math.prod(channels.shape[:2]) < 2:
        raise nx.NetworkXError(
            "an image has shape (height, width) or (height, width, channels) and at least two "
            f"pixels, not shape {channels.shape}"
        )
    normalise(channels)
    return np.atleast_3d(channels)


def _contours(channels: Floats, blur: float) -> list[Floats]:
    """The contour between each pixel and the next one down, and to the right.

    Contours lie between pixels, where the Laplacian changes sign, and are as strong as the
    gradient there. The gradient alone is a wide band, which would cut off the pixels inside it.
    """
    from scipy.ndimage import gaussian_filter, gaussian_gradient_magnitude, laplace

    slopes, bends = np.zeros(channels.shape[:2]), np.empty_like(channels)
    for index, channel in enumerate(np.moveaxis(channels, 2, 0)):
        slopes += gaussian_gradient_magnitude(channel, blur) ** 2
        bends[..., index] = laplace(gaussian_filter(channel, blur))
    slopes = np.sqrt(slopes)
    slopes /= max(float(np.median(slopes)), _LEAST_UNIT * slopes.max()) or 1.0
    return [
        np.maximum(slopes[here], slopes[there]) * ((bends[here] * bends[there]).sum(axis=2) <= 0)
        for here, there in [(np.s_[:-1, :], np.s_[1:, :]), (np.s_[:, :-1], np.s_[:, 1:])]
    ]


def _offsets(radius: float, height: int, width: int) -> list[tuple[int, int]]:
    """The steps (down, right) to the later pixels within `radius`, in row order."""
    reach = min(int(radius), width - 1)
    return [
        (down, right)
        for down in range(min(int(radius) + 1, height))
        for right in range(-reach if down else 1, reach + 1)
        if math.hypot(down, right) <= radius
    ]


def _crossings(down: int, right: int) -> list[tuple[int, int, int]]:
    """The pixel borders on the line to (down, right), as (axis, row, column) in `_contours`."""
    times = [((step + 0.5) / down, 0) for step in range(down)]
    times += [((step + 0.5) / abs(right), 1) for step in range(abs(right))]
    crossings, row, column = [], 0, 0
    for _, axis in sorted(times):
        after = column + axis * (1 if right > 0 else -1)
        crossings.append((axis, row, min(column, after)))
        row, column = row + 1 - axis, after
    return crossings
