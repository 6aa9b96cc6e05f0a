"""What a new user does first, on an installed copy of the package."""

import sys
from importlib.resources import files
from pathlib import Path

import networkx as nx

G = nx.les_miserables_graph()
parts = nx.community.spectral_rounding(G, 5)
assert len(parts) == 5
assert nx.community.is_partition(G, parts)
assert 0 <= nx.community.gap(G, parts) < nx.community.mncut(G, parts)
assert nx.cut_size(G, parts[0], backend="spectralcut") == nx.cut_size(G, parts[0])

marker = Path(str(files("nx_spectralcut") / "py.typed"))
assert marker.is_file()
assert (marker.parent / "plot" / "page.html").is_file()
assert marker.is_relative_to(sys.prefix), f"{marker} is not in the environment"
