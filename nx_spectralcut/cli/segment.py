"""The command that cuts a picture into segments.

The parser imports this module, so the numerical packages are imported only when it runs.
"""

import colorsys
import math
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

SUMMARY = "cut a picture into segments, and save each pixel's segment"
SUFFIXES = ".png", ".npy", ".csv"

# The graph has about 25 edges a pixel, and more detail than this seldom changes the segments.
_PIXELS = 150_000
# The lowest cuts of a photograph are highlights and specks. By default, a segment has at least
# this share of the mean size.
_LEAST_SHARE = 0.05
_PALETTE_SIZE, _MOST_SEGMENTS = 2**8, 2**16
_GOLDEN_TURN = (math.sqrt(5) - 1) / 2


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE", help="a PNG, JPEG, TIFF or other picture")
    add("-k", type=int, required=True, help="the number of segments")
    add(
        "-o",
        "--output",
        "--segments",
        dest="segments",
        type=Path,
        metavar="OUT",
        help="save the segments as .png, .npy or .csv (default: NAME-K-segments.png, here)",
    )
    add("--plot", type=Path, metavar="FIGURE", help="draw their outlines, as .png, .pdf or .svg")
    add(
        "--min-size",
        type=int,
        metavar="N",
        help="the fewest pixels in a segment (default: a twentieth of the mean)",
    )
    add("--blur", type=float, metavar="WIDTH", help="raise it to ignore texture (default: 1.5)")
    add(
        "--pixels",
        type=int,
        default=_PIXELS,
        metavar="N",
        help=f"cut a copy of at most N pixels (default: {_PIXELS})",
    )
    add("--seed", type=int, default=0, help="the random seed (default: 0)")
    add("-q", "--quiet", action="store_true", help="show no summary")


def segment(options: Namespace) -> tuple[str, str]:
    """Write the files, and return the text for standard output and for standard error."""
    import networkx as nx
    import numpy as np

    import nx_spectralcut as spectralcut
    from nx_spectralcut.api.arguments import check_count
    from nx_spectralcut.cli.results import as_json, as_text, save_plot
    from nx_spectralcut.graph.validation import MAX_COUNT

    path = options.segments or Path(f"{options.image.stem}-{options.k}-segments.png")
    if not options.segments and path.exists():
        raise nx.NetworkXError(f"{path} exists; give -o {path} to replace it")
    small, (width, height) = _read(
        options.image, check_count("--pixels", options.pixels, 2, MAX_COUNT)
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
    _write(path, labels)
    if options.plot:
        save_plot(options.plot, partial(spectralcut.plot.segments, small, found))
    facts = {
        "width": width,
        "height": height,
        "k": k,
        "sizes": np.bincount(labels.ravel()).tolist(),
        "mncut": spectralcut.mncut(G, found),
        "output": str(path),
    }
    return as_json(facts) if options.json else "", "" if options.quiet else as_text(facts)


def _pillow(module: str) -> Any:
    from nx_spectralcut.runtime.extras import import_extra

    return import_extra(f"PIL.{module}", "image")


def _read(path: Path, pixels: int) -> tuple[Any, tuple[int, int]]:
    """The picture's channels, upright and shrunk to at most `pixels`, and its full size."""
    import networkx as nx
    import numpy as np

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
    import numpy as np

    from nx_spectralcut.adapters.files.atomic import atomic_writer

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
