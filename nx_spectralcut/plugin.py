"""What ``import networkx`` loads: the backend's description, and the names on ``nx.community``.

This runs before most of NetworkX exists, so it imports the standard library only.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import nx_spectralcut

# Name -> module of `nx_spectralcut.backend`, for NetworkX's own functions.
ACCELERATED_FUNCTIONS = {
    "algebraic_connectivity": "fiedler",
    "fiedler_vector": "fiedler",
    "spectral_bisection": "fiedler",
    "spectral_ordering": "fiedler",
    "leiden_communities": "leiden",
    "leiden_partitions": "leiden",
    "louvain_communities": "louvain",
    "louvain_partitions": "louvain",
    "conductance": "scores",
    "cut_size": "scores",
    "is_partition": "scores",
    "modularity": "scores",
    "normalized_cut_size": "scores",
    "partition_quality": "scores",
    "volume": "scores",
}
_NOTES = {
    "fiedler": {"additional_docs": "Every `method` runs the same multilevel eigensolver."},
    "leiden": {"additional_docs": "Refinement takes the best merge, so `theta` has no effect."},
    "louvain": {"additional_docs": "Every community is connected."},
}


def backend_info() -> dict[str, Any]:
    """Describe the backend to NetworkX, and arrange for ``nx.community`` to get the new names."""
    with _never_failing():
        sys.meta_path.insert(0, _CommunityWatcher())
    return {
        "backend_name": "spectralcut",
        "project": "nx-spectralcut",
        "package": "nx_spectralcut",
        "short_summary": "Communities, normalized cuts and Fiedler vectors on compiled kernels.",
        "functions": {name: _NOTES.get(file, {}) for name, file in ACCELERATED_FUNCTIONS.items()},
    }


class _CommunityWatcher:
    """An import hook that waits for ``nx.community`` to load, extends it, and removes itself."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        # A package gets a submodule as its attribute only once that has finished loading.
        community = getattr(sys.modules.get("networkx.algorithms"), "community", None)
        if community is None or not name.startswith("networkx."):
            return None
        with _never_failing():
            _extend(community)
        with _never_failing():
            sys.meta_path.remove(self)
            # Python is looping over the list just shortened, and would skip the next finder.
            return find_spec(name)
        return None


def _extend(community: ModuleType) -> None:
    """Add the names lazily. Python asks ``__getattr__`` last, so NetworkX's own names win."""
    names = vars(community)
    own_getattr = names.get("__getattr__")
    own_dir = names.get("__dir__", names.keys)

    def extended_getattr(name: str) -> Any:
        if name in nx_spectralcut.COMMUNITY_FUNCTIONS:
            return getattr(nx_spectralcut, name)
        if own_getattr is not None:
            return own_getattr(name)
        raise AttributeError(f"module {community.__name__!r} has no attribute {name!r}")

    def extended_dir() -> list[str]:
        return sorted({*own_dir(), *nx_spectralcut.COMMUNITY_FUNCTIONS})

    names.update(__getattr__=extended_getattr, __dir__=extended_dir)


@contextmanager
def _never_failing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Logged, because under ``-W error`` even a warning would break ``import networkx``.
        logging.getLogger(__name__).warning(
            "nx-spectralcut could not add its functions to nx.community (%r); "
            "import them from nx_spectralcut",
            error,
        )
