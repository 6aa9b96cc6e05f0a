"""Pictures of partitions, spectra and the choice of k. They need the ``plot`` extra.

Each function draws on `ax`, or on a new figure if none is given, and returns the Axes.
"""

from nx_spectralcut.plot.alluvial import flows
from nx_spectralcut.plot.curves import criteria, reweighting
from nx_spectralcut.plot.levels import hierarchy
from nx_spectralcut.plot.matrices import adjacency
from nx_spectralcut.plot.network import communities
from nx_spectralcut.plot.page import report
from nx_spectralcut.plot.pixels import segments
from nx_spectralcut.plot.spectra import embedding, spectrum

__all__ = [
    "adjacency",
    "communities",
    "criteria",
    "embedding",
    "flows",
    "hierarchy",
    "report",
    "reweighting",
    "segments",
    "spectrum",
]
