"""Results as text, JSON, graph files and pictures."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nx_spectralcut.adapters.files.atomic import atomic_writer
from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.export import write_gexf, write_graphml
from nx_spectralcut.adapters.files.partition_tables import partition_csv
from nx_spectralcut.runtime.extras import import_extra

_GRAPH_WRITERS = {".graphml": write_graphml, ".gexf": write_gexf}
_SIZES_SHOWN = 12
_PLOT_INCHES, _PLOT_DPI = (8, 6.5), 150


def as_text(facts: dict[str, Any]) -> str:
    width = max(map(len, facts))
    return "".join(f"{name:<{width}}  {_shown(value)}\n" for name, value in facts.items())


def as_json(facts: dict[str, Any]) -> str:
    return json.dumps(_finite(facts), allow_nan=False) + "\n"


def save_partition(path: Path, contents: Contents, labels: Sequence[int]) -> None:
    with atomic_writer(path) as stream:
        if write := _GRAPH_WRITERS.get(path.suffix.lower()):
            write(contents, labels, stream)
        else:
            stream.write(partition_csv(contents.nodes, labels).encode())


def save_plot(path: Path, draw: Callable[..., Any]) -> None:
    # A bare figure needs no display and no pyplot.
    figure = import_extra("matplotlib.figure", "plot").Figure(_PLOT_INCHES, layout="constrained")
    draw(ax=figure.add_subplot())
    with atomic_writer(path) as stream:
        figure.savefig(stream, format=path.suffix.lower()[1:], dpi=_PLOT_DPI)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value[:_SIZES_SHOWN])) + " ..." * (len(value) > _SIZES_SHOWN)
    if isinstance(value, float):
        return f"{value:.6g}"
    return "none" if value is None else str(value)


def _finite(value: Any) -> Any:
    """The same data with null for NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
