"""Communities and lowest normalized cuts for NetworkX and graph-tool.

``import networkx`` imports this module, so every export is loaded on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nx_spectralcut import plot as plot
    from nx_spectralcut.adapters.files import read_graph as read_graph
    from nx_spectralcut.adapters.snapshot import SpectralGraph as SpectralGraph
    from nx_spectralcut.api.assessment import Assessment as Assessment
    from nx_spectralcut.api.assessment import assess_communities as assess_communities
    from nx_spectralcut.api.communities import StrayNodesWarning as StrayNodesWarning
    from nx_spectralcut.api.communities import spectral_communities as spectral_communities
    from nx_spectralcut.api.comparison import Comparison as Comparison
    from nx_spectralcut.api.comparison import compare_partitions as compare_partitions
    from nx_spectralcut.api.cuts import FringeCutWarning as FringeCutWarning
    from nx_spectralcut.api.cuts import multiway_ncut as multiway_ncut
    from nx_spectralcut.api.cuts import refine_partition as refine_partition
    from nx_spectralcut.api.cuts import spectral_rounding as spectral_rounding
    from nx_spectralcut.api.description import Description as Description
    from nx_spectralcut.api.description import describe_partition as describe_partition
    from nx_spectralcut.api.embedding import Embedding as Embedding
    from nx_spectralcut.api.embedding import spectral_embedding as spectral_embedding
    from nx_spectralcut.api.fusion import fuse as fuse
    from nx_spectralcut.api.hierarchy import Hierarchy as Hierarchy
    from nx_spectralcut.api.hierarchy import community_hierarchy as community_hierarchy
    from nx_spectralcut.api.local import local_community as local_community
    from nx_spectralcut.api.memberships import Memberships as Memberships
    from nx_spectralcut.api.memberships import community_memberships as community_memberships
    from nx_spectralcut.api.scores import certify_partition as certify_partition
    from nx_spectralcut.api.scores import gap as gap
    from nx_spectralcut.api.scores import mncut as mncut
    from nx_spectralcut.api.scores import mncut_lower_bound as mncut_lower_bound
    from nx_spectralcut.api.scores import variation_of_information as variation_of_information
    from nx_spectralcut.api.selection import Selection as Selection
    from nx_spectralcut.api.selection import select_k as select_k
    from nx_spectralcut.api.steps import ReweightingStep as ReweightingStep
    from nx_spectralcut.api.tracking import Tracks as Tracks
    from nx_spectralcut.api.tracking import track_communities as track_communities
    from nx_spectralcut.builders.blocks import block_stochastic_matrix as block_stochastic_matrix
    from nx_spectralcut.builders.image import graph_from_image as graph_from_image
    from nx_spectralcut.builders.points import graph_from_points as graph_from_points
    from nx_spectralcut.estimator import SpectralCut as SpectralCut
    from nx_spectralcut.quality.certificate import Certificate as Certificate
    from nx_spectralcut.runtime.threads import limit_threads as limit_threads

__version__ = "0.2.0"

# Name -> module, for the functions that are also attributes of ``nx.community``.
COMMUNITY_FUNCTIONS = {
    "assess_communities": "api.assessment",
    "certify_partition": "api.scores",
    "community_hierarchy": "api.hierarchy",
    "community_memberships": "api.memberships",
    "compare_partitions": "api.comparison",
    "describe_partition": "api.description",
    "fuse": "api.fusion",
    "gap": "api.scores",
    "local_community": "api.local",
    "mncut": "api.scores",
    "mncut_lower_bound": "api.scores",
    "multiway_ncut": "api.cuts",
    "refine_partition": "api.cuts",
    "select_k": "api.selection",
    "spectral_communities": "api.communities",
    "spectral_embedding": "api.embedding",
    "spectral_rounding": "api.cuts",
    "track_communities": "api.tracking",
    "variation_of_information": "api.scores",
}
_EXPORTS = COMMUNITY_FUNCTIONS | {
    "Assessment": "api.assessment",
    "Certificate": "quality.certificate",
    "Comparison": "api.comparison",
    "Description": "api.description",
    "Embedding": "api.embedding",
    "FringeCutWarning": "api.cuts",
    "Hierarchy": "api.hierarchy",
    "Memberships": "api.memberships",
    "ReweightingStep": "api.steps",
    "Selection": "api.selection",
    "SpectralGraph": "adapters.snapshot",
    "StrayNodesWarning": "api.communities",
    "Tracks": "api.tracking",
    "block_stochastic_matrix": "builders.blocks",
    "graph_from_image": "builders.image",
    "graph_from_points": "builders.points",
    "limit_threads": "runtime.threads",
    "read_graph": "adapters.files",
}
# ``SpectralCut`` and ``plot`` need extras, which a star import must not.
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module(f"{__name__}.plot")
    module = "estimator" if name == "SpectralCut" else _EXPORTS.get(name)
    if module is None:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = export = getattr(import_module(f"{__name__}.{module}"), name)
    return export


def __dir__() -> list[str]:
    return sorted({*globals(), *_EXPORTS, "SpectralCut", "plot"})
