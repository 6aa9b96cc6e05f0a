"""What each stage of `spectral_rounding` adds, beside the refinement from a random start."""

from collections import defaultdict
from functools import partial

import numpy as np

import nx_spectralcut as sc
from benchmarks import data
from benchmarks.tables import geometric_mean, header, row
from nx_spectralcut.partition.classical.centres import as_points
from nx_spectralcut.partition.classical.roundings import pivoted_qr
from nx_spectralcut.partition.conventions import exactly
from nx_spectralcut.partition.reweighting.iteration import spectral_rounding_cut
from nx_spectralcut.partition.reweighting.schemes import SCHEMES

_MOST_EDGES = 250_000


def reweighting_alone(A, k, scheme="offset"):
    """The lowest cut that pivoted QR reads off any iterate's eigenvectors, on a connected graph.

    Unlike ``refine=False``, this does not split at severed edges and merge the pieces by MNCut.
    """

    def read_off(state, _):
        labels = pivoted_qr(as_points(state.pairs.vectors), k)
        parts = exactly(k, state.original, labels, np.zeros_like(labels))  # Fills empty parts.
        found.append((parts.mncut(), parts.labels.take(state.parents)))

    graph, found = sc.SpectralGraph(A).similarity, []
    spectral_rounding_cut(graph, k, SCHEMES[scheme], np.random.default_rng(0), read_off)
    return min(found, key=lambda pair: pair[0])[1]


def refined_from_random(A, k):
    return sc.refine_partition(A, np.random.default_rng(0).permutation(A.shape[0]) % k)


STAGES = {
    "Eigenvectors, before reweighting": partial(sc.multiway_ncut, method="qr", refine=False),
    "The reweighting alone": reweighting_alone,
    "`refine=False`": partial(sc.spectral_rounding, refine=False),
    "`spectral_rounding`": sc.spectral_rounding,
    "Eigenvectors, then refinement": partial(sc.multiway_ncut, method="qr"),
    "Random labels, then refinement": refined_from_random,
}


def run(options):
    best, ratios = data.best_peers(), defaultdict(list)
    for name, A in data.real_graphs(options.data, most_edges=_MOST_EDGES):
        for k in data.KS:
            for stage, method in STAGES.items():
                ratios[stage].append(sc.mncut(A, method(A, k)) / best[name, k])
    header("Stage", "Rows", "Cut", "Worst")
    for stage, found in ratios.items():
        row(stage, len(found), geometric_mean(found), max(found))
