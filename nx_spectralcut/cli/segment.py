"""The command that cuts a picture into segments."""

import colorsys
import math
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import nx_spectralcut as spectralcut
from nx_spectralcut.adapters.files.atomic import atomic_writer
from nx_spectralcut.api.arguments import check_count
from nx_spectralcut.cli.results import Result, as_text, save_plot
from nx_spectralcut.graph.validation import MAX_COUNT
from nx_spectralcut.runtime.extras import import_extra

# The lowest cuts of a photograph are highlights and specks. By default, a segment has at least
# this share of the mean size.
_LEAST_SHARE = 0.05
_PALETTE_SIZE, _MOST_SEGMENTS = 2**8, 2**16
_GOLDEN_TURN = (math.sqrt(5) - 1) / 2


def segment(options: Namespace) -> Result:
    small, (width, height) = _read(
        options.file, check_count("--pixels", options.pixels, 2, MAX_COUNT)
    )
    rows, columns = small.shape[:2]
    k = check_count("-k", options.k, 1, min(rows * columns, _MOST_SEGMENTS))
    least = math.ceil(_LEAST_SHARE * rows * columns / k)
    if options.min_size is not None:
        wanted = check_count("--min-size", options.min_size, 1, width * height // k)
        least = min(math.ceil(wanted * rows * columns / (width * height)), rows * columns // k)
    blur = {} if options.blur is None else {"blur": options.blur}
    G = spectralcut.SpectralGraph(spectralcut.graph_from_image(small, seed=options.seed, **blur))
    found = spectralcut.multiway_ncut(G, k, min_size=least, seed=options.seed)
    labels = found.astype(np.min_scalar_type(k - 1)).reshape(rows, columns)
    labels = labels[np.ix_(_sources(height, rows), _sources(width, columns))]
    _write(options.output, labels)
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.segments, small, found))
    facts = {
        "width": width,
        "height": height,
        "k": k,
        "sizes": np.bincount(labels.ravel()).tolist(),
        "mncut": spectralcut.mncut(G, found),
        "output": str(options.output),
    }
    return Result("", facts, as_text(facts))


def _pillow(module: str) -> Any:
    return import_extra(f"PIL.{module}", "image")


def _read(path: Path, pixels: int) -> tuple[Any, tuple[int, int]]:
    """The picture's channels, upright and shrunk to at most `pixels`, and its full size."""
    images = _pillow("Image")
    with path.open("rb") as stream:
        try:
            picture = _pillow("ImageOps").exif_transpose(images.open(stream))
        except images.UnidentifiedImageError:
            raise nx.NetworkXError(f"{path}: this is no picture in a known format") from None
        except (OSError, SyntaxError, ValueError, images.DecompressionBombError) as error:
            raise nx.NetworkXError(f"{path}: {error}") from None
    if picture.mode.startswith(("I", "F")):  # More than 8 bits, which RGB would clip.
        picture = images.fromarray(np.asarray(picture, np.float32))
    elif picture.has_transparency_data:  # Premultiplied, so that no hidden colour counts.
        picture = picture.convert("RGBA").convert("RGBa")
    else:
        picture = picture.convert("RGB")
    width, height = picture.size
    factor = min(math.sqrt(pixels / (width * height)), 1.0)
    size = [min(max(int(factor * side), 1), pixels) for side in picture.size]
    return np.asarray(picture.resize(size, images.Resampling.BOX)), (width, height)


def _sources(full: int, small: int) -> list[int]:
    """For each pixel along a side, the one under its centre in the small copy."""
    return [(2 * pixel + 1) * small // (2 * full) for pixel in range(full)]


def _write(path: Path, labels: Any) -> None:
    with atomic_writer(path) as stream:
        if path.suffix.lower() == ".npy":
            np.save(stream, labels)
        elif path.suffix.lower() == ".csv":
            np.savetxt(stream, labels, "%d", ",")
        else:
            picture = _pillow("Image").fromarray(labels)
            if labels.max() < _PALETTE_SIZE:
                # A pixel's value is still its segment, and a viewer shows it in colour.
                hues = np.arange(_PALETTE_SIZE) * _GOLDEN_TURN % 1
                colours = [colorsys.hsv_to_rgb(hue, 0.6, 230) for hue in hues]
                picture.putpalette(np.array(colours, np.uint8).tobytes())
            picture.save(stream, "png")
