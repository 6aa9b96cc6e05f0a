"""What the eigensolver's two Lanczos routes save: the bound's time without each, over that with."""

from collections import defaultdict
from functools import partial
from unittest.mock import patch

import nx_spectralcut as sc
from benchmarks import data
from benchmarks.tables import geometric_mean, header, row
from benchmarks.timing import timed
from nx_spectralcut.spectrum import lanczos
from nx_spectralcut.spectrum.pencil import Pencil

_MOST_EDGES = 400_000


def run(options):
    ratios = defaultdict(lambda: defaultdict(list))
    for _, A in data.real_graphs(options.data, 1000, _MOST_EDGES):
        graph = sc.SpectralGraph(A).similarity
        is_thin = lanczos.sparse_inverse(Pencil(graph, graph.volumes, 0 * graph.volumes))
        route = "sparse_inverse" if is_thin else "chebyshev_filter"
        for k in data.KS:
            call = partial(sc.mncut_lower_bound, A, k)
            seconds = min(timed(call)[0] for _ in range(2))
            with patch.object(lanczos, route, return_value=None):
                ratios[route][k].append(min(timed(call)[0] for _ in range(2)) / seconds)
    header("Without", "Graphs", *(f"k = {k}" for k in data.KS))
    for route, found in ratios.items():
        row(route, len(found[data.KS[0]]), *map(geometric_mean, found.values()))
