"""A report on a network's communities: one page of HTML that needs no other file."""

import base64
import io
import warnings
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np

from nx_spectralcut import __version__
from nx_spectralcut.adapters.snapshot import as_snapshot
from nx_spectralcut.api.assessment import SIGNIFICANT, STABLE, assess_communities
from nx_spectralcut.api.composition import read_attributes
from nx_spectralcut.api.description import describe
from nx_spectralcut.api.hierarchy import community_hierarchy
from nx_spectralcut.plot.canvas import are_strays, usual_colours
from nx_spectralcut.plot.levels import hierarchy
from nx_spectralcut.plot.network import communities
from nx_spectralcut.plot.options import read_labels
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.seeds import as_integer

_INCHES, _DPI = 10.0, 160
_HALO = "text{paint-order: stroke; stroke: white; stroke-width: 2px; stroke-opacity: 0.9}"
_MOST_COMMUNITIES = 30
_TRAITS_OF_EACH = 3
_MOST_NODES = 15


def report(
    G: Any,
    parts: Any = None,
    *,
    attributes: Any = None,
    title: str = "Communities",
    command: str | None = None,
    pos: Any = None,
    labels: Any = None,
    weight: Any = "weight",
    seed: Any = 0,
    progress: bool = False,
) -> str:
    """One page of HTML on the communities of `G`: what they hold, and whether they are real.

    The page has no script, and loads nothing. This needs the ``report`` extra.

    Parameters
    ----------
    G, parts, weight, seed, progress
        As in `assess_communities`.
    attributes : optional
        As in `describe_partition`.
    title : str
        The page's heading.
    command : str, optional
        How the page was made, to be shown at its foot.
    pos, labels : optional
        As in `communities`.

    Returns
    -------
    str
        The page, to be saved as UTF-8.

    See Also
    --------
    nx_spectralcut.assess_communities, nx_spectralcut.describe_partition

    Examples
    --------
    >>> import networkx as nx
    >>> from nx_spectralcut import plot
    >>> page = plot.report(nx.karate_club_graph(), attributes="club", title="The karate club")
    >>> "Mr. Hi" in page
    True
    """
    jinja, *_ = (import_extra(name, "report") for name in ("jinja2", "pandas", "matplotlib"))
    snapshot, seed, is_ours = as_snapshot(G, weight), as_integer(seed), parts is None
    terms, label_of = snapshot.terms, read_labels(labels, snapshot.terms.nodes)
    columns, positions = (
        read_attributes(attributes, G, terms),
        {node: i for i, node in enumerate(terms.nodes)},
    )

    def name_of(node: Hashable) -> str:
        label = label_of(positions[node])
        return str(node if label is None else label)

    found = community_hierarchy(snapshot, seed=seed, progress=progress)
    if is_ours or isinstance(parts, Iterator):
        parts = found.levels[found.chosen] if is_ours else list(parts)
    description = describe(snapshot, parts, columns, seed, name_of)
    draw = partial(communities, snapshot, parts, pos=pos, labels=labels, legend=True)
    names = description.names
    network_image = _image(partial(draw, names=names if columns else None), 7.0)
    assessment = assess_communities(snapshot, parts, seed=seed, progress=progress)
    table = description.communities
    is_stray = are_strays(table["conductance"].to_numpy() == 0, table["size"].to_numpy())
    table = table.assign(
        stability=assessment.stability.to_numpy(),
        colour=_hex(usual_colours(is_stray)),
    )
    table = table.sort_values("size", ascending=False, kind="stable")
    shown = table.head(_MOST_COMMUNITIES)
    nodes = description.nodes.assign(
        stability=assessment.node_stability.to_numpy(), degree=np.diff(snapshot.signed.starts)
    )
    environment = jinja.Environment(
        autoescape=True, undefined=jinja.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = files("nx_spectralcut.plot").joinpath("page.html").read_text("utf-8")
    return environment.from_string(template).render(
        title=title,
        command=command,
        version=__version__,
        seed=seed,
        is_ours=is_ours,
        graph=snapshot,
        assessment=assessment,
        stable=STABLE,
        names=names,
        name_of=name_of,
        has_attributes=bool(columns),
        shown=shown,
        others=table["size"].iloc[len(shown) :],
        composition=_significant(description.composition, shown.index),
        means=_significant(description.means, shown.index),
        wavering=nodes[nodes["stability"] < 0.5].nlargest(_MOST_NODES, "degree"),
        network_image=network_image,
        hierarchy_image=_image(
            partial(hierarchy, found, names=names if is_ours else None),
            1.0 + 0.28 * len(found.stability),
        ),
    )


def _significant(table: Any, parts: Any) -> Any:
    """The first few rows of each of the `parts` that chance does not explain."""
    table = table[(table["p_value"] <= SIGNIFICANT) & table["community"].isin(parts)]
    table = table.iloc[np.argsort(parts.get_indexer(table["community"]), kind="stable")]
    return table.groupby(["community", "attribute"], sort=False).head(_TRAITS_OF_EACH)


def _hex(colours: Any) -> list[str]:
    return ["#" + bytes(row).hex() for row in np.round(255 * colours).astype(np.uint8)]


def _image(draw: Callable[..., Any], height: float) -> str:
    """A picture as an address that holds it. Its words are left to the browser, for its fonts."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, stream = Figure((_INCHES, height), layout="constrained"), io.StringIO()
    with warnings.catch_warnings(), rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        ax = draw(ax=figure.add_subplot())
        for shapes in ax.collections:
            shapes.set_rasterized(True)
        for text in ax.texts:
            text.set_path_effects([])  # They would turn it into outlines.
        figure.savefig(stream, format="svg", dpi=_DPI, metadata={"Date": None})
    picture = stream.getvalue().replace("</style>", _HALO + "</style>", 1)
    return "data:image/svg+xml;base64," + base64.b64encode(picture.encode()).decode()
